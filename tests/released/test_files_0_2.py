"""What users stored with release 0.2.0 opens whole. make_files_0_2.py says how the files were made."""

import json
import pickle
import re
from pathlib import Path

import numpy as np
import pandas as pd
import pytest
from sklearn.base import clone

import mintree
from mintree import analysis
from mintree.cli import main

pytestmark = pytest.mark.filterwarnings("ignore::sklearn.exceptions.InconsistentVersionWarning")
TABLES = {"colours": "spellings", "ensemble": "members"}


@pytest.fixture(autouse=True)
def in_the_releases_folder(in_a_copy_of_the_files, monkeypatch):
    monkeypatch.chdir("0.2.0")


@pytest.fixture
def members():
    X = pd.read_csv("members.csv", parse_dates=["joined"])
    return X, list(X.pop("outcome"))


def unpickle(name):
    return pickle.loads(Path(f"{name}.pickle").read_bytes())


def read_json(name):
    return json.loads(Path(name).read_text())


@pytest.mark.parametrize(
    "name", ["spellings", "colours", "years", "times", "members", "many", "stamps", "ensemble"]
)
def test_a_model_shows_and_predicts_as_it_did_also_when_saved_again(name, capsys):
    shown, predicted = read_json("answers.json")[f"{name}.json"]
    kind = mintree.Ensemble if name == "ensemble" else mintree.Tree
    kind.load(f"{name}.json").save("again.json")
    for file in (f"{name}.json", "again.json"):
        assert main(["show", file]) == 0
        assert capsys.readouterr().out == shown
    for file in (f"{name}.json", "again.json", f"{name}.nested.json"):
        assert main(["predict", file, f"{TABLES.get(name, name)}.csv", "--missing", "value"]) == 0
        assert capsys.readouterr().out == predicted


def test_a_certificate(capsys):
    assert main(["verify", "members.proof", "members.csv", "--missing", "value"]) == 0
    printed, said = capsys.readouterr()
    assert "No perfect tree has a depth below 3." in printed and "warning" not in said


def test_a_study_resumes_without_a_rerun_and_reports():
    records = Path("study/runs.jsonl").read_text()
    assert main(["bench", "study.toml", "--no-report", "--out", "study"]) == 0
    assert Path("study/runs.jsonl").read_text() == records
    runs, stored = analysis.load_runs(["study"]), list(map(json.loads, records.splitlines()))
    proven = sorted(record["objective"] for record in stored if record["status"] == "optimal")
    assert (len(runs), sorted(runs[runs["solved"]]["objective"])) == (8, proven)
    report = analysis.write_report(runs, "report", formats=["svg"])
    assert not report.disagreements and "cart" in report.page.read_text()


@pytest.mark.parametrize("name", ["estimator", "pruned", "tuned"])
def test_a_pickled_estimator_predicts_and_fits_again(name, members):
    model, (X, y) = unpickle(name), members
    text, shares = read_json("answers.json")[f"{name}.pickle"]
    # The text has since gained each leaf's rate, and says "or missing" only of a column that had gaps.
    assert not X["joined"].isna().any()
    text = re.sub(r"\((joined \S+ \S+) or missing\)", r"\1", text)
    assert re.sub(r"; \d+% \w+, \d+% overall", "", model.tree_.to_text()) == text
    assert np.allclose(model.predict_proba(X), shares)
    assert "missing='value'" in repr(model)
    for again in (clone(model), pickle.loads(pickle.dumps(model)), model):
        assert again.fit(X, y).status_ == "optimal"


def test_a_pickled_estimator_keeps_the_spellings_that_it_told_apart():
    table = pd.read_csv("spellings.csv")
    assert list(unpickle("spellings").predict(table[["age", "colour"]])) == list(table["buys"])


@pytest.mark.parametrize("name", ["result", "ensemble"])
def test_a_pickled_result(name, members):
    result, (X, y) = unpickle(name), members
    assert (result.status, result.to_dict()["errors"]) == ("optimal", 0)
    assert list((result.tree or result.ensemble).predict(X)) == y


def test_a_pickled_problem_with_its_limits():
    problem, limits = unpickle("problem")
    assert problem.goal == mintree.Goal(objective="sparse", lambda_=0.05, max_depth=2, min_leaf=2)
    assert limits == mintree.Limits(seconds=20, memory_mb=500, threads=2)
    result = mintree.get_solver("cores").solve(problem, limits)
    assert (result.status, result.objective, result.size) == ("optimal", 0.25, 0)


def test_pickled_solvers_have_the_settings_of_new_ones():
    solvers = unpickle("solvers")
    assert len(solvers) >= 12
    for name, solver in solvers.items():
        assert vars(solver) == vars(type(solver)())
        assert solver.spec == name


def test_other_pickled_objects():
    cover, data = unpickle("generated")
    assert cover.planted == ((2, 3, 5), (0, 1, 4))
    assert data.values.shape == (12, 2)
    for name, thing in unpickle("names").items():
        assert thing is getattr(mintree, name)
