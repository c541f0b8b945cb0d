"""The strategies, on an oracle that answers each budget by trying every tree."""

import math
from functools import cache

import numpy as np
import pytest

from mintree import CheckError, Dataset, DecisionSolver, Goal, Problem, RankTree, Solver
from mintree.solving.strategies import STRATEGIES, STRATEGY, optimise
from mintree.testing.exhaustive import optimum, random_table

GOALS = [
    Goal(),
    Goal(max_size=2),
    Goal(max_depth=2),
    Goal(max_errors=1),
    Goal(max_errors=2, max_depth=1, max_size=3),
    Goal(max_size=0),
    Goal(max_depth=0),
    Goal(objective="depth"),
    Goal(objective="depth", max_size=3),
    Goal(objective="depth", max_depth=2),
    Goal(objective="depth", max_errors=1),
    Goal(objective="errors", max_size=0),
    Goal(objective="errors", max_size=2),
    Goal(objective="errors", max_depth=2),
    Goal(objective="errors", max_depth=2, max_size=2),
    Goal(objective="regularized", lambda_=0),
    Goal(objective="regularized", lambda_=0.1),
    Goal(objective="regularized", lambda_=0.03, max_size=2),
    Goal(objective="regularized", lambda_=0.125, max_depth=1),
    Goal(objective="regularized", lambda_=0.01, max_depth=0),
    Goal(objective="regularized", lambda_=0.01, max_size=0),
]


@cache
def every_tree(table, rows):
    """One tree for each (size, depth, errors) that is possible on `rows`."""
    counts = np.bincount(table.labels[list(rows)])
    found = {(0, 0, len(rows) - counts.max()): RankTree.leaf(counts.argmax())}
    for column, ranks in enumerate(table.ranks.T.tolist()):
        for rank in sorted({ranks[row] for row in rows})[:-1]:
            left = frozenset(row for row in rows if ranks[row] <= rank)
            for a, low in every_tree(table, left).items():
                for b, high in every_tree(table, rows - left).items():
                    measures = a[0] + b[0] + 1, max(a[1], b[1]) + 1, a[2] + b[2]
                    if measures not in found:
                        found[measures] = RankTree.cut(column, rank, low, high)
    return found


def oracle(run):
    """As unhelpful as Budget permits: it gives the worst tree that fits, and none below `least_size`."""
    trees = every_tree(run.table, frozenset(range(len(run.table))))

    def decide(budget):
        deepest = math.inf if budget.depth is None else budget.depth
        fitting = [
            (size, depth, errors)
            for size, depth, errors in trees
            if budget.least_size <= size <= budget.size and depth <= deepest and errors <= budget.errors
        ]
        return trees[max(fitting)] if fitting else None

    return decide


class Oracle(DecisionSolver):
    handles = ("any_objective", "max_size", "max_depth", "max_errors")

    def decider(self, run):
        return oracle(run)


class OracleWithoutGreedyStart(Solver):
    options = (STRATEGY,)
    handles = Oracle.handles

    def search(self, run):
        optimise(run, oracle(run), self.settings["strategy"])


@cache
def table_and_optimum(seed, goal):
    data = small_table(seed)
    return data, optimum(data, goal)


@cache
def small_table(seed):
    return random_table(seed, rows=9, conflicts=seed % 3 == 0)


@pytest.mark.parametrize("solver", [Oracle, OracleWithoutGreedyStart])
@pytest.mark.parametrize("strategy", STRATEGIES)
@pytest.mark.parametrize("goal", GOALS, ids=str)
def test_every_goal_agrees_with_exhaustive_search_and_no_bound_overshoots(solver, strategy, goal):
    for seed in range(20):
        data, best = table_and_optimum(seed, goal)
        seen = []
        result = solver(strategy=strategy).solve(Problem(data, goal), on_progress=seen.append)
        if best is None:
            assert result.status == "infeasible", seed
            continue
        assert (result.status, result.objective) == ("optimal", float(best[0])), seed
        assert goal.counts_errors or result.size == best[1], seed
        assert all(step.lower_bound <= result.objective for step in seen), seed


ALTERNATING = Dataset.from_arrays([[value] for value in range(8)], [0, 1, 0, 1, 1, 1, 1, 1])


@pytest.mark.parametrize(
    ("strategy", "sizes"),
    [("ascending", [1, 2, 3]), ("descending", [7, 6, 5, 4, 3, 2]), ("binary", [4, 2, 3])],
)
def test_the_order_of_the_questions(strategy, sizes):
    asked = []

    class Recording(Solver):
        def search(self, run):
            decide = oracle(run)
            optimise(run, lambda budget: asked.append(budget.size) or decide(budget), strategy)

    assert Recording().solve(Problem(ALTERNATING)).stats["questions"] == len(sizes)
    assert asked == sizes


def test_a_question_cut_short_is_not_a_no():
    class Slow(DecisionSolver):
        def decider(self, run):
            def decide(budget):
                if budget.size > 1:
                    raise TimeoutError

            return decide

    result = Slow().solve(Problem(ALTERNATING))
    assert (result.status, result.lower_bound, result.ended) == ("feasible", 2, "timeout")


def test_an_answer_outside_its_budget_fails_the_check():
    class Careless(DecisionSolver):
        def decider(self, run):
            return lambda budget: RankTree.leaf(0)

    with pytest.raises(CheckError, match="answered Budget"):
        Careless().solve(Problem(ALTERNATING))
