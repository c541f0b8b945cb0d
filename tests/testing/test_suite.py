"""The suite passes the documented solver, and catches solvers that are wrong."""

import re
import time
from pathlib import Path

import pytest

from mintree import CheckError, DecisionSolver, RankTree, Solver
from mintree.testing import check, limits
from mintree.testing.__main__ import main


def test_the_documented_solver_conforms(tmp_path, monkeypatch, capsys):
    page = (Path(__file__).parents[2] / "docs" / "own-solver.md").read_text()
    (tmp_path / "halving.py").write_text(re.search(r"```python\n(.*?)```", page, re.DOTALL)[1])
    monkeypatch.syspath_prepend(tmp_path)
    assert main(["halving.Halving"]) == 0, capsys.readouterr().out


class AlwaysNo(DecisionSolver):
    def decider(self, run):
        return lambda budget: None


class GivesUp(Solver):
    def search(self, run):
        run.offer(RankTree.leaf(0))


class Deaf(Solver):
    def search(self, run):
        time.sleep(60)


@pytest.mark.parametrize(
    ("solver", "name", "message"),
    [
        (AlwaysNo, "exhaustive", "but a tree has"),
        (AlwaysNo, "strategies", "but a tree has"),
        (AlwaysNo, "time_limit", "claims the status optimal"),
        (GivesUp, "cases", "without a proof"),
    ],
)
def test_a_wrong_solver_fails(solver, name, message):
    with pytest.raises(CheckError, match=message):
        check(solver(), name)


def test_a_solver_that_never_stops_fails(monkeypatch):
    monkeypatch.setattr(limits, "_SLACK_SECONDS", 0.1)
    with pytest.raises(CheckError, match="did not stop"):
        check(Deaf(), "time_limit")


def test_an_unknown_solver_is_a_usage_error(capsys):
    with pytest.raises(SystemExit) as stop:
        main(["nonesuch"])
    assert stop.value.code == 2
    assert "unknown solver" in capsys.readouterr().err
