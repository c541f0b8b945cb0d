import random

import numpy as np
import pytest

from mintree.benchmarks import thesis
from mintree.data.dataset import Dataset
from mintree.data.ranks import RankedTable
from mintree.data.shape import shape
from mintree.search.reductions import REDUCTION_RULES, reduce
from mintree.testing.exhaustive import random_table, undominated
from mintree.tree.rank_tree import RankTree

TABLE_2 = RankedTable.from_values(
    np.array([[0, 1, 0], [1, 0, 0], [2, 2, 2], [3, 2, 1]]), np.array([0, 0, 1, 0])
)


def columns(reduced):
    return reduced.table.ranks.T.tolist()


def original_cut(reduced, column, rank):
    return reduced.restore(RankTree.cut(column, rank, RankTree.leaf(0), RankTree.leaf(1))).nodes[0]


def test_table_2_has_three_cuts_that_part_a_and_b_from_the_rest():
    reduced = reduce(TABLE_2, ["equivalent_cuts"])
    assert columns(reduced) == [[0, 1, 2, 3], [1, 0, 1, 1], [0, 0, 1, 0]]
    assert reduced.counters == {"removed_equivalent_cuts": 2}


def test_table_2_loses_its_narrow_cuts_with_one_class_on_a_side():
    reduced = reduce(TABLE_2, ["dimension_reduction"])
    assert columns(reduced) == [[0, 0, 1, 2], [0, 0, 1, 1], [0, 0, 1, 0]]
    assert original_cut(reduced, 0, 0) == (0, 1)


def test_table_3_merges_the_second_and_third_column():
    reduced = reduce(TABLE_2, ["dimension_merge"])
    assert columns(reduced) == [[0, 1, 2, 3], [1, 0, 3, 2]]
    assert [original_cut(reduced, 1, rank) for rank in range(3)] == [(1, 0), (1, 1), (2, 1)]


def test_repeated_rows_and_constant_columns_go_but_contradictions_stay():
    table = RankedTable.from_values(np.array([[5, 1], [5, 1], [5, 2], [5, 2]]), np.array([0, 0, 0, 1]))
    reduced = reduce(table, ["remove_duplicates", "remove_dimensions"])
    assert (columns(reduced), reduced.table.labels.tolist()) == ([[0, 1, 1]], [0, 0, 1])
    assert reduced.counters == {"removed_duplicates": 1, "removed_dimensions": 1}
    assert original_cut(reduced, 0, 0) == (1, 0)


@pytest.mark.parametrize("values", [np.empty((3, 0)), np.zeros((3, 2)), np.arange(3)[:, None]])
def test_tables_with_nothing_to_separate(values):
    reduced = reduce(RankedTable.from_values(values, np.zeros(3)), REDUCTION_RULES)
    assert reduced.table.ranks.shape[1] <= 1
    assert reduced.restore(RankTree.leaf(0)) == RankTree.leaf(0)


def test_any_choice_of_rules_keeps_the_sizes_and_depths_of_perfect_trees():
    for seed in range(500):
        data, chance = random_table(seed, rows=9, columns=5, values=5, classes=4), random.Random(seed)
        table = reduce(data.table, [rule for rule in REDUCTION_RULES if chance.random() < 0.7]).table
        # A constant column keeps the data set valid when no other is left.
        smaller = Dataset.from_arrays(np.c_[table.ranks, np.zeros(len(table))], table.labels)
        assert undominated(smaller, perfect=True) == undominated(data, perfect=True), seed


def test_each_cut_is_restored_to_one_that_parts_the_rows_alike():
    for seed in range(300):
        table = random_table(seed, rows=8, columns=8).table
        reduced = reduce(table, set(REDUCTION_RULES) - {"remove_duplicates"})
        for column, ranks in enumerate(reduced.table.ranks.T):
            assert set(ranks) == set(range(ranks.max() + 1))
            for rank in range(ranks.max()):
                original, threshold = original_cut(reduced, column, rank)
                assert ((ranks <= rank) == (table.ranks[:, original] <= threshold)).all(), seed


def test_the_clock_can_stop_every_long_rule():
    def clock_readings(*rules):
        readings = []
        reduce(TABLE_2, rules, lambda: readings.append(None))
        return len(readings)

    for rule in set(REDUCTION_RULES) - {"remove_dimensions"}:
        assert clock_readings(rule) >= clock_readings() + TABLE_2.ranks.shape[1]


def test_an_unknown_rule_is_refused():
    with pytest.raises(ValueError, match="unknown reduction rule 'merge'"):
        reduce(TABLE_2, ["merge"])


@pytest.mark.parametrize(
    ("name", "n", "d", "c", "delta", "most_values"),
    [
        ("appendicitis", 106, 7, 460, 7, 98),
        ("australian", 690, 16, 1119, 15, 350),
        ("auto", 202, 35, 916, 29, 182),
        ("breast-cancer", 266, 25, 40, 15, 11),
        ("cars", 388, 11, 531, 9, 266),
        ("dermatology", 366, 101, 188, 53, 61),
        ("ecoli", 326, 5, 233, 5, 59),
        ("lupus", 79, 2, 78, 2, 53),
        ("lymphography", 148, 37, 50, 23, 3),
        ("new-thyroid", 214, 5, 232, 5, 73),
        ("soybean", 622, 73, 108, 49, 7),
    ],
)
def test_table_5_nearly(pmlb_folder, name, n, d, c, delta, most_values):
    """Which of two equivalent cuts stays decides what can be merged, so only n and c are exact."""
    found = shape(reduce(thesis.whole_set(name).table, REDUCTION_RULES).table)
    assert (found["n"], found["c"]) == (n, c)
    assert [found["d"], found["delta"], found["D"]] == pytest.approx([d, delta, most_values], rel=0.1, abs=2)
