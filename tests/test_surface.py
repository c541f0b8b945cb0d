"""The public names are a promise: this list may grow, but never shrink."""

import subprocess
import sys
from pathlib import Path

import numpy as np
import pandas as pd
import pytest

import mintree

SOLVING = (
    "solve MinTreeClassifier MinTreeClassifierCV Result Tree Ensemble get_solver Problem Dataset Goal Limits"
    " MinTreeRegressor MinTreeRegressorCV alternatives Alternatives"
)
ERRORS = "InputError CheckError SolverCrash Interrupted"
OWN_SOLVER = "Solver DecisionSolver Run RankTree RankEnsemble Budget Option Library Objective Loss"
OWN_ENCODING = "ModelSolver Cuts solve_cnf"
REFERENCE = "".join(page.read_text() for page in (Path(__file__).parents[1] / "docs" / "site").glob("*.rst"))
XOR = [[0, 0], [0, 1], [1, 0], [1, 1]], ["same", "other", "other", "same"]


def test_the_public_names():
    assert sorted(mintree.__all__) == sorted(f"{SOLVING} {ERRORS} {OWN_SOLVER} {OWN_ENCODING}".split())
    for name in mintree.__all__:
        assert getattr(mintree, name).__name__ == name
        assert name in dir(mintree)
        assert f":: {name}\n" in REFERENCE
    assert not hasattr(mintree, "Missing")


def test_importing_the_package_imports_nothing_heavy():
    script = "import sys, mintree; print(*sys.modules)"
    modules = subprocess.check_output([sys.executable, "-c", script], text=True).split()
    loaded = {name for name in modules if name.startswith(("mintree", "numpy"))}
    assert loaded == {"mintree"}


def test_a_solver_can_be_written_from_the_public_names_alone():
    class Stumps(mintree.DecisionSolver):
        handles = ("errors", "max_size")
        options = (mintree.Option("column", 0, "the column to cut"),)

        @classmethod
        def supports(cls, goal: mintree.Goal):
            return goal.max_size == 1

        def decider(self, run: mintree.Run):
            def decide(budget: mintree.Budget):
                leaves = mintree.RankTree.leaf(0), mintree.RankTree.leaf(1)
                stump = mintree.RankTree.cut(self.settings["column"], 0, *leaves)
                return stump if run.offer(stump).errors <= budget.errors else None

            return decide

    result = mintree.solve([[0], [1], [1]], [0, 1, 0], solver=Stumps(), objective="errors", max_size=1)
    assert (result.status, result.errors, result.stats.get("questions", 0)) == ("optimal", 1, 0)
    result = mintree.solve(*XOR, solver=Stumps(column=1), objective="errors", max_size=1)
    assert (result.status, result.errors, result.stats["questions"]) == ("optimal", 2, 2)


@pytest.mark.parametrize("form", [list, np.array, pd.DataFrame])
def test_solve_takes_lists_arrays_and_frames(form):
    seen = []
    result = mintree.solve(form(XOR[0]), XOR[1], on_progress=seen.append)
    assert isinstance(result, mintree.Result)
    assert (result.status, result.size, result.lower_bound, seen[-1].size) == ("optimal", 3, 3, 3)
    assert list(result.tree.predict(form(XOR[0]))) == XOR[1]


@pytest.mark.parametrize(
    ("settings", "objective"),
    [
        ({"max_errors": 1}, 2),
        ({"max_depth": 1}, None),
        ({"objective": "depth"}, 2),
        ({"objective": "errors", "max_size": 2}, 1),
        ({"objective": "regularized", "lambda_": 0.1}, 0.2),
    ],
)
def test_solve_takes_every_objective(settings, objective):
    assert mintree.solve(*XOR, **settings).objective == objective


def test_solve_certifies_only_if_asked():
    assert mintree.solve(*XOR).certificate is None
    assert mintree.solve(*XOR, certify=True).certificate


def test_solve_overrules_conflicts_only_if_asked():
    torn = [[0], [0], [0], [1]], [0, 0, 1, 1]
    assert mintree.solve(*torn).status == "infeasible"
    assert mintree.solve(*torn, conflicts="majority").size == 1


def test_solve_reads_categories_and_missing_values():
    frame = pd.DataFrame({"code": [1, 2, 3, 1], "age": [30, 30, 30, None]})
    tree = mintree.solve(frame, [0, 1, 0, 1], categorical="code", missing="value").tree
    assert tree.size == 2
    assert "code is 2" in tree.to_text()


@pytest.mark.parametrize(
    ("settings", "cause"),
    [({"solver": 3}, "solver must be"), ({"time_limit": -1}, "time limit"), ({"y": [0, 1]}, "4")],
)
def test_solve_refuses_bad_input(settings, cause):
    with pytest.raises(mintree.InputError, match=cause):
        mintree.solve(**{"X": XOR[0], "y": XOR[1]} | settings)
