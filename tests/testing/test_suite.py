"""The suite passes the documented solver, and catches solvers that are wrong."""

import re
import time
from contextlib import suppress
from pathlib import Path

import numpy as np
import pytest

from mintree import CheckError, DecisionSolver, Goal, RankTree, Solver
from mintree.encodings.cpsat import SlotModel
from mintree.solvers.cpsat import CpSatSolver
from mintree.solving.greedy import greedy_tree
from mintree.testing import CHECKS, check, limits
from mintree.testing.__main__ import main


def test_the_documented_solver_conforms(tmp_path, monkeypatch, capsys):
    page = (Path(__file__).parents[2] / "docs" / "own-solver.md").read_text()
    (tmp_path / "halving.py").write_text(re.search(r"```python\n(.*?)```", page, re.DOTALL)[1])
    monkeypatch.syspath_prepend(tmp_path)
    status, printed = main(["halving.Halving"]), capsys.readouterr().out
    assert status == 0, printed
    assert re.findall(r"^skipped halving.Halving (\w+)", printed, re.MULTILINE) == ["ensembles", "losses"]
    assert len(re.findall("^ok ", printed, re.MULTILINE)) == len(CHECKS) - 2


class AlwaysNo(DecisionSolver):
    def decider(self, run):
        return lambda budget: None


class GivesUp(Solver):
    def search(self, run):
        run.offer(RankTree.leaf(0))


class Shallow(Solver):
    """Honest: it tries every tree of up to two levels, and declares no more."""

    handles = ("errors", "max_depth")

    @classmethod
    def supports(cls, goal):
        return super().supports(goal) and goal.max_depth <= 2

    def thresholds(self, ranks):
        return range(ranks.max())

    def search(self, run):
        ranks, labels = run.table.ranks, run.table.labels
        cuts = [(column, rank) for column, own in enumerate(ranks.T) for rank in self.thresholds(own)]

        def best(rows, depth):
            run.check_time()
            counts = np.bincount(labels[rows], minlength=1)
            found = [(len(rows) - counts.max(), RankTree.leaf(counts.argmax()))]
            for column, rank in cuts if depth and found[0][0] else ():
                left = ranks[rows, column] <= rank
                (a, low), (b, high) = best(rows[left], depth - 1), best(rows[~left], depth - 1)
                found.append((a + b, RankTree.cut(column, rank, low, high)))
            return min(found, key=lambda one: one[0])

        run.prove(run.offer(best(np.arange(len(labels)), run.goal.max_depth)[1]).errors)


class EightThresholds(Shallow):
    def thresholds(self, ranks):
        return np.unique(np.linspace(0, ranks.max(), 10)[1:-1].astype(int))


class ProvesAtTheLimit(Shallow):
    def search(self, run):
        with suppress(TimeoutError):
            super().search(run)
        run.prove(run.upper_bound)


class IgnoresWeights(Shallow):
    handles = (*Shallow.handles, "weights")


class IgnoresLimitsUnderBrier(Solver):
    handles = ("errors", "brier", "max_size", "max_depth")
    exact = False

    def search(self, run):
        run.checker.allows = lambda tree, measures: True  # or the run itself would turn the tree down
        run.offer(greedy_tree(run.table, Goal()))


class IgnoresLeastLeaf(CpSatSolver):
    isolated = False

    def build_whole(self, cuts, question, run):
        return SlotModel(cuts, question)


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
        (EightThresholds, "thresholds", "but a tree has 0"),
        (ProvesAtTheLimit, "time_limit", "claims the status optimal"),
        (IgnoresWeights, "exhaustive", "refutes|but a tree has"),
        (IgnoresLimitsUnderBrier, "losses", "breaks a constraint"),
        (IgnoresLeastLeaf, "exhaustive", "breaks a constraint|but a tree has"),
    ],
)
def test_a_wrong_solver_fails(solver, name, message):
    with pytest.raises(CheckError, match=message):
        check(solver(), name)


def test_a_solver_that_is_capped_in_depth_conforms():
    check(Shallow(), "exhaustive", "cases", "refusals", "time_limit", "ctrl_c")


def test_a_solver_that_never_stops_fails(monkeypatch):
    monkeypatch.setattr(limits, "_SLACK_SECONDS", 0.1)
    with pytest.raises(CheckError, match="did not stop"):
        check(Deaf(), "time_limit")


def test_an_unknown_solver_is_a_usage_error(capsys):
    with pytest.raises(SystemExit) as stop:
        main(["nonesuch"])
    assert stop.value.code == 2
    assert "unknown solver" in capsys.readouterr().err
