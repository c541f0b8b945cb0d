"""What a leaf means: its probabilities and number, and how text and pictures show them."""

import io
import json
import re

import numpy as np
import pandas as pd
import pytest

import mintree
from mintree import InputError, MinTreeClassifier, Tree
from mintree.cli import main

X = pd.DataFrame({"age": [30] * 100 + [60] * 300})
BUYS = ["yes"] * 11 + ["no"] * 89 + ["yes"] * 3 + ["no"] * 297


def fitted(y=BUYS, X=X, **settings):
    return mintree.solve(X, y, objective="errors", max_size=1, solver="exhaustive", **settings).tree


@pytest.mark.parametrize(
    ("settings", "leaf"),
    [
        ({"class_weight": "balanced"}, "yes (100 rows, 89 wrong; 11% yes, 3.5% overall)"),
        ({"loss": "brier", "y": [int(x == "yes") for x in BUYS]}, "11% class 1 (100 rows; 3.5% overall)"),
        ({"loss": "brier"}, "11% yes (100 rows; 3.5% overall)"),
        (
            {"loss": "brier", "class_weight": "balanced"},
            "77% yes by weight (100 rows; 11% yes, 3.5% overall)",
        ),
        ({"loss": "squared", "y": [1, 3] * 50 + [0] * 300}, "2 (100 rows; sd 1)"),
        (
            {"loss": "squared", "y": 1e9 + np.array([1, 4] * 50 + [0] * 300) / 1000},
            "1000000000.0025 (100 rows; sd 0.0015)",
        ),
        ({"loss": "brier", "y": list("abbc") * 25 + ["c"] * 300}, "50% b (100 rows; 12% overall)"),
    ],
)
def test_a_leaf_shows_its_true_rate_or_its_spread(settings, leaf):
    tree = fitted(**settings)
    assert f"|-- age <= 45: {leaf}\n" in tree.to_text()
    assert f"if age <= 45 then {leaf}" in tree.rules()
    assert (
        tree.plot().axes[0].texts[1].get_text().split()
        == re.sub("[(),;]", "", leaf).replace("rows 89", "rows, 89").split()
    )


def test_only_none_and_all_are_0_and_100_percent():
    tree = fitted(["a"] + ["b"] * 9999 + ["a"] * 9998 + ["b"], [[0]] * 10_000 + [[1]] * 9999, loss="brier")
    assert re.findall(r"then (\S+) a", "\n".join(tree.rules())) == ["99.99%", "0.01%"]


@pytest.mark.parametrize("settings", [{"loss": "brier"}, {"loss": "squared", "y": [5] * 100 + [1] * 300}])
def test_the_leaf_with_the_higher_rate_or_mean_is_darker(settings):
    tree = fitted(**settings)
    high, low = (sum(text.get_bbox_patch().get_facecolor()) for text in tree.plot().axes[0].texts[1:3])
    assert high < low and len(set(re.findall("#[0-9a-f]{6}", tree.to_dot()))) == 2


def test_no_name_breaks_within_a_word():
    name = "NumberOfTimesMoreThanNinetyDaysLate in_the_last_two_years"
    text = fitted(X=X.rename(columns={"age": name}), loss="brier").plot().axes[0].texts[0].get_text()
    assert text.splitlines()[:2] == name.split()


def test_only_a_column_that_had_gaps_says_or_missing():
    table = pd.DataFrame({"whole": [1, 1, 1, 2, 2], "gapped": [1, np.nan, 3, 1, np.nan]})
    text = MinTreeClassifier(missing="value").fit(table, list("aabcc")).tree_.to_text()
    assert "whole <=" in text and re.findall(r"(\w+) \S+ \S+ or missing", text) == ["gapped"]


@pytest.mark.parametrize("settings", [{"loss": "brier"}, {"class_weight": {"yes": 10}}])
def test_the_command_and_python_give_the_same_scores(settings, tmp_path, monkeypatch, capsys):
    monkeypatch.chdir(tmp_path)
    (tree := fitted(**settings)).save("tree.json")
    (tmp_path / "new.csv").write_text("age,leaf\n20,a\n,b\n70,c\n")
    expected = [0.11, 0.01] if "loss" in settings else [110 / 199, 30 / 327]
    assert tree.predict_proba([[20], [70]])[:, 1] == pytest.approx(expected)

    def predict(flags):
        assert main(f"predict tree.json new.csv --missing drop {flags}".split()) == 0
        return capsys.readouterr().out

    printed = pd.read_csv(io.StringIO(predict("--proba")))
    assert list(printed) == ["probability_no", "probability_yes"]
    assert printed["probability_yes"].tolist() == pytest.approx(
        [expected[0], np.nan, expected[1]], nan_ok=True
    )
    assert predict("--leaf") == "1\n\n2\n"
    predict("--proba --leaf --out all.csv")
    assert list(pd.read_csv("all.csv")) == ["age", "leaf", "prediction", *printed, "new leaf"]
    assert main(["show", "tree.json", "--leaf", "--proba", "--sql", "tree.sql"]) == 0
    assert "(leaf 2; 300 rows" in capsys.readouterr().out
    assert (tmp_path / "tree.sql").read_text() == tree.to_sql(proba=True, leaf=True) + "\n"


def test_a_tree_without_probabilities_says_why(tmp_path):
    (tmp_path / "result.json").write_text(json.dumps(mintree.solve([[0], [1]], ["a", "b"]).to_dict()))
    numbers = fitted([1] * 100 + [2] * 300, loss="squared")
    for tree, cause in ((Tree.load(tmp_path / "result.json"), "no counts"), (numbers, "are numbers")):
        with pytest.raises(InputError, match=cause):
            tree.predict_proba([[0]])
        with pytest.raises(InputError, match=cause):
            tree.to_sql(proba=True)
