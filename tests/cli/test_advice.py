import shlex

import pandas as pd
import pytest

import mintree
from mintree.cli import main
from mintree.data.generators import hidden_tree

NOISY = hidden_tree(300, 2, 1, 0, noise=0.2)


def test_the_command_that_solve_advises_runs_as_it_is_printed(tmp_path, monkeypatch, capsys):
    monkeypatch.chdir(tmp_path)
    frame = pd.DataFrame({"it's $y": NOISY.labels, "-a; b": NOISY.values[:, 0], "c": NOISY.values[:, 1]})
    frame.to_csv("my table.csv", index=False)
    flags = ["my table.csv", "--target", "it's $y", "--drop", "-a; b"]
    assert main(["solve", *flags, "--solver", "cart"]) == 0
    *_, warning, command = capsys.readouterr().err.splitlines()
    assert "probably fits noise" in warning
    assert shlex.split(command) == ["mintree", "frontier", *flags, "--folds", "5", "--out", "tree.json"]
    assert main([*shlex.split(command)[1:], "--max-size", "1"]) == 0
    assert mintree.Tree.load("tree.json").size <= 1


@pytest.mark.parametrize("table", ["iris", "wine", "breast_cancer"])
def test_a_clean_table_gets_no_advice(table, capsys):
    assert main(["solve", table, "--time-limit", "0.2"]) == 0
    assert "noise" not in capsys.readouterr().err


def test_python_warns_too():
    with pytest.warns(UserWarning, match="fits noise"):
        mintree.solve(NOISY.values, NOISY.labels, solver="cart")


def test_the_single_leaves_of_an_ensemble_are_no_sign_of_noise(recwarn):
    assert mintree.solve([[0], [1]], [0, 1], trees=99).size == 1 and not recwarn
