"""What users stored with release 0.1.0 opens whole. make_files_0_1.py says how the files were made."""

import json
import pickle
from pathlib import Path

import pandas as pd
import pytest
from sklearn.base import clone
from sklearn.datasets import load_iris

import mintree
from mintree import analysis
from mintree.cli import main

MEMBERS_TREE = """\
17 rows
|-- plan is gold: stayed (4 rows)
`-- plan is not gold (13 rows)
    |-- joined <= 2024-02-01: left (6 rows)
    `-- joined > 2024-02-01 (7 rows)
        |-- visits <= 5: left (3 rows)
        `-- (visits > 5 or missing): stayed (4 rows)"""


@pytest.fixture
def members():
    X = pd.read_csv("members.csv", parse_dates=["joined"])
    return X, list(X.pop("outcome"))


def unpickle(name):
    return pickle.loads(Path(f"{name}.pickle").read_bytes())


def read_json(name):
    return json.loads(Path(name).read_text())


@pytest.mark.parametrize("file", ["iris.json", "iris.nested.json"])
def test_a_tree_of_numbers(file):
    tree, iris = mintree.Tree.load(file), load_iris(as_frame=True)
    assert (tree.size, tree.depth) == (7, 5)
    assert tree.to_nested() == read_json("iris.nested.json")["tree"]
    assert list(tree.predict(iris.data)) == list(iris.target_names[iris.target])


@pytest.mark.parametrize("file", ["members.json", "members.nested.json"])
def test_a_tree_with_categories_dates_and_missing_values(file, members, capsys):
    assert mintree.Tree.load(file).to_nested() == read_json("members.nested.json")["tree"]
    assert main(["predict", file, "members.csv", "--missing", "value"]) == 0
    assert capsys.readouterr().out.split() == members[1]


def test_a_tree_file_keeps_its_counts_and_unused_features(capsys):
    assert main(["show", "members.json"]) == 0
    assert capsys.readouterr().out.strip() == MEMBERS_TREE
    mintree.Tree.load("members.json").save("again.json")
    assert read_json("again.json").items() >= read_json("members.json").items()


@pytest.mark.parametrize(
    ("arguments", "size"), [("iris.proof iris", 7), ("members.proof members.csv --missing value", 3)]
)
def test_a_certificate(arguments, size, capsys):
    assert main(["verify", *arguments.split()]) == 0
    out = capsys.readouterr().out
    assert out.startswith("verified: optimal")
    assert f"No perfect tree has a size below {size}." in out


def test_a_study_resumes_without_a_rerun():
    records = Path("study/runs.jsonl").read_text()
    assert main(["bench", "study.toml", "--no-report", "--out", "study"]) == 0
    assert Path("study/runs.jsonl").read_text() == records


def test_records_are_reused_with_every_field():
    assert main(["bench", "study.toml", "--no-report", "--reuse", "study", "--out", "copy"]) == 0
    old, new = (
        sorted(map(json.loads, Path(folder, "runs.jsonl").read_text().splitlines()), key=_measured)
        for folder in ("study", "copy")
    )
    assert len(old) == 18
    for stored, copied in zip(old, new, strict=True):
        assert _only_keys_of(stored, copied) == stored | {"format": copied["format"]}


def _measured(record):
    return record["wall_seconds"], record["instance"], record["label"], record["goal"]["objective"]


def _only_keys_of(old, new):
    return {key: _only_keys_of(old[key], new[key]) for key in old} if isinstance(old, dict) else new


def test_records_give_their_report():
    runs = analysis.load_runs(["study"])
    columns = "label instance given_label given_instance dataset sample goal limits machine versions solved"
    assert {*f"{columns} time_limit certify certificate run look n d c nodes".split()} <= {*runs.columns}
    ours = runs[(runs["label"] == "Ours") & (runs["instance"] == "members")]
    assert dict(zip(ours["goal"], ours["objective"], strict=True)) == {
        "objective size": 3,
        "objective errors, max-depth 1": 4,
        "objective regularized, lambda 0.15": pytest.approx(2 * 0.15 + 1 / 17),
    }
    assert (len(runs), runs["solved"].sum(), (runs["certificate"] == "verified").sum()) == (18, 10, 2)
    assert not analysis.disagreements(runs)
    report = analysis.write_report(runs[runs["goal"] == "objective size"], "report", formats=["svg"])
    assert not report.disagreements
    assert "SAT (glucose4)" in report.page.read_text()


@pytest.mark.filterwarnings("ignore::sklearn.exceptions.InconsistentVersionWarning")
@pytest.mark.parametrize("name", ["estimator", "estimator_with_solver"])
def test_a_pickled_estimator_predicts_and_fits_again(name, members):
    model, (X, y) = unpickle(name), members
    assert (model.status_, model.objective_, model.lower_bound_) == ("optimal", 3, 3)
    assert (list(model.classes_), list(model.feature_names_in_)) == (["left", "stayed"], list(X))
    assert model.tree_.rules("stayed")[-1] == "if plan is gold then stayed (4 rows)"
    assert list(model.predict(X)) == y
    assert model.predict_proba(X[1:3]).tolist() == [[1, 0], [0, 1]]
    given = {"solver": model.solver, "missing": "value", "time_limit": 20 if name == "estimator" else 60}
    assert model.get_params() == mintree.MinTreeClassifier(**given).get_params()
    assert "missing='value'" in repr(model)
    for again in (clone(model), pickle.loads(pickle.dumps(model)), model):
        assert (again.fit(X, y).status_, again.tree_.size, again.score(X, y)) == ("optimal", 3, 1)


def test_a_pickled_result():
    result = unpickle("result")
    printed = read_json("members.nested.json") | {"seconds": result.seconds}
    assert result.to_dict().items() >= printed.items()
    assert result.tree.to_text().strip() == MEMBERS_TREE
    assert repr(result).startswith("Result(solver='cores', status='optimal'")
    Path("pickled.proof").write_bytes(result.certificate)
    assert main(["verify", "pickled.proof", "members.csv", "--missing", "value"]) == 0


def test_a_pickled_problem_with_its_limits():
    problem, limits = unpickle("problem")
    assert problem.goal == mintree.Goal(objective="regularized", lambda_=0.1, max_size=3)
    assert limits == mintree.Limits(seconds=20, memory_mb=500, threads=2)
    assert problem.data.take([1, 3]).values.tolist() == [[0, 1], [1, 1]]
    result = mintree.get_solver("cores").solve(problem, limits)
    assert (result.status, result.objective, result.size) == ("optimal", 0.2, 3)
    assert list(result.tree.predict(pd.DataFrame({"q": [0, 1], "p": [1, 1]}))) == ["b", "a"]


def test_pickled_solvers_have_the_settings_of_new_ones():
    solvers = unpickle("solvers")
    assert len(solvers) == 9
    for name, solver in solvers.items():
        assert vars(solver) == vars(type(solver)())
        assert solver.spec == name


def test_other_pickled_objects():
    assert unpickle("exact_cover").planted == ((2, 3, 5), (0, 1, 4))
    *parts, error = unpickle("parts")
    assert parts == [
        mintree.Budget(3, 2, 1),
        mintree.Option("width", 2, "how wide", least=1),
        mintree.Library("numpy", "numpy"),
        mintree.RankTree.cut(1, 0, mintree.RankTree.leaf(0), mintree.RankTree.leaf(1)),
    ]
    assert (type(error), str(error)) == (mintree.InputError, "no rows")
    for name, thing in unpickle("names").items():
        assert thing is getattr(mintree, name)
