"""From ranks back to the user's values."""

import math

import pytest
from hypothesis import given
from hypothesis import strategies as st

from mintree import CheckError, Dataset, Problem, RankTree, get_solver
from mintree.tree.check import measure
from mintree.tree.rank_tree import LEAF
from mintree.tree.thresholds import midpoint, place_thresholds

A, B = RankTree.leaf(0), RankTree.leaf(1)
FINITE = st.floats(allow_nan=False, allow_infinity=False)


@given(FINITE, FINITE)
def test_a_midpoint_parts_any_two_floats(one, other):
    low, high = sorted((one, other))
    for upper in (high, math.nextafter(low, math.inf)):
        assert not low < upper < math.inf or low <= midpoint(low, upper) < upper


def test_a_midpoint_has_no_stray_digits():
    assert midpoint(0.1, 0.2) == 0.15


@pytest.mark.parametrize(
    ("low", "high"),
    [
        (0, 1e-7),
        (16777216, 16777217),
        (1e308, 1.7e308),
        (-1.7e308, 1.7e308),
        (1.0000000000000002, 1.0000000000000004),
        (0, 5e-324),
        (-5e-324, 0),
    ],
)
def test_awkward_neighbours_are_parted_by_one_cut(low, high):
    result = get_solver("cart").solve(Problem(Dataset.from_arrays([[low], [high]], [0, 1])))
    assert (result.status, result.size, result.errors) == ("optimal", 1, 0)
    assert low <= result.to_dict()["tree"]["threshold"] < high


def test_zero_and_minus_zero_are_one_value():
    assert Dataset.from_arrays([[0.0], [-0.0]], [0, 1]).table.unavoidable_errors == 1


def test_a_threshold_lies_midway_between_the_rows_that_reach_it():
    data = Dataset.from_arrays([[0, 1], [1, 0], [1, 10]], [0, 0, 1])
    tree = place_thresholds(RankTree.cut(0, 0, A, RankTree.cut(1, 0, A, B)), data)
    assert tree.to_nested()["right"]["threshold"] == 5


@pytest.mark.parametrize(
    "idle",
    [
        lambda tree: RankTree.cut(0, 9, tree, RankTree.cut(0, 0, B, A)),
        lambda tree: RankTree.cut(0, -1, RankTree.cut(0, 0, B, A), tree),
        lambda tree: RankTree.cut(0, 0, A, RankTree.cut(0, 0, A, tree)),
    ],
)
def test_cuts_that_part_no_rows_are_dropped(idle):
    data = Dataset.from_arrays([[0], [1]], [0, 1])
    useful = RankTree.cut(0, 0, A, B)
    assert place_thresholds(idle(useful), data).nodes == place_thresholds(useful, data).nodes


def test_depth_has_no_limit():
    rows = 1500
    data = Dataset.from_arrays([[row] for row in range(rows)], [row % 2 for row in range(rows)])
    chain = [node for row in range(rows - 1) for node in ((0, row), (LEAF, row % 2))]
    tree = place_thresholds(RankTree.from_preorder([*chain, (LEAF, 1)]), data)
    assert measure(tree, data) == (rows - 1, rows - 1, 0)


@pytest.mark.parametrize(
    "nodes",
    [[], [(0, 0), (LEAF, 0)], [(LEAF, 0), (LEAF, 1)], [(LEAF, 2)], [(1, 0), (LEAF, 0), (LEAF, 1)]],
    ids=["empty", "child missing", "node left over", "unknown class", "unknown column"],
)
def test_a_malformed_tree_fails_the_check(nodes):
    with pytest.raises(CheckError, match="malformed"):
        place_thresholds(RankTree.from_preorder(nodes), Dataset.from_arrays([[0], [1]], [0, 1]))
