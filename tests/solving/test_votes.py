"""What a goal of several trees means to a run, whichever solver searches."""

from itertools import product

import numpy as np
import pytest

from mintree import CheckError, Dataset, Goal, InputError, Limits, Problem, RankTree, Run, get_solver
from mintree.testing.exhaustive import optimum, random_table
from mintree.testing.exhaustive_votes import fewest_cuts
from mintree.tree.rank_tree import RankEnsemble

BITS = np.array(list(product((0, 1), repeat=3)))
MAJORITY = Dataset.from_arrays(BITS, (BITS.sum(axis=1) > 1).astype(int))
NO, YES = RankTree.leaf(0), RankTree.leaf(1)
STUMPS = tuple(RankTree.cut(column, 0, NO, YES) for column in range(3))


def run_for(**goal):
    return Run("test", Problem(MAJORITY, Goal(**goal)), Limits())


def test_the_majority_of_three_bits():
    assert [fewest_cuts(MAJORITY, trees) for trees in (1, 3, 5)] == [5, 3, 3]


@pytest.mark.parametrize("seed", range(30))
def test_the_two_exhaustive_searches_agree_on_one_tree(seed):
    data = random_table(seed, rows=8, classes=2, conflicts=seed % 3 == 0)
    assert fewest_cuts(data, 1) == (optimum(data) or [None])[0]


def test_a_run_keeps_only_a_perfect_vote():
    run = run_for(trees=3)
    assert run.offer(RankEnsemble((*STUMPS[:2], NO))) == (2, 1, 2)
    assert run.status == "unknown"
    assert run.offer(RankEnsemble(STUMPS)) == (3, 1, 0)
    run.prove(3)
    result = run.result("finished")
    assert (result.status, result.size, result.tree) == ("optimal", 3, None)
    assert [tree["feature"] for tree in result.to_dict()["trees"]] == ["x0", "x1", "x2"]


def test_a_single_tree_gets_leaves_beside_it():
    run, either = run_for(trees=5), RankTree.cut(1, 0, STUMPS[2], YES)
    run.offer(RankTree.cut(0, 0, RankTree.cut(1, 0, NO, STUMPS[2]), either))
    assert [tree.size for tree in run.result("timeout").trees] == [5, 0, 0, 0, 0]


def test_the_limit_is_on_the_total_size():
    run = run_for(trees=3, max_size=2)
    run.offer(RankEnsemble(STUMPS))
    run.prove(3)
    assert run.status == "infeasible"


@pytest.mark.parametrize("trees", [1, 5])
def test_the_wrong_number_of_trees_fails_the_check(trees):
    with pytest.raises(CheckError, match=f"has 3 trees, not {trees}"):
        run_for(trees=trees).offer(RankEnsemble(STUMPS))


@pytest.mark.parametrize(
    ("goal", "message"),
    [
        ({"trees": 2}, "must be odd"),
        ({"trees": 101}, "at most 99"),
        ({"trees": 0}, "whole number of 1 or more"),
        ({"max_depth": 2}, "not go with max_depth"),
        ({"max_errors": 1}, "not go with max_errors"),
        ({"min_leaf": 2}, "not go with min_leaf"),
        ({"objective": "errors"}, "not go with the objective errors"),
        ({"class_weight": "balanced"}, "not go with weights"),
        ({"certify": True}, "certificate covers a single tree"),
    ],
)
def test_other_goals_are_refused(goal, message):
    with pytest.raises(InputError, match=message):
        Goal(**{"trees": 3} | goal)


def test_three_classes_and_unable_solvers_are_refused():
    with pytest.raises(InputError, match="needs two classes, and the table has 3"):
        Problem(Dataset.from_arrays(BITS[:3], np.arange(3)), Goal(trees=3))
    with pytest.raises(InputError, match=r"cart does not support .*3 trees"):
        get_solver("cart").solve(Problem(MAJORITY, Goal(trees=3)))
