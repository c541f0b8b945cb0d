import numpy as np
import pytest

from mintree.data.ranks import RankedTable, by_columns


@pytest.mark.parametrize(("columns", "values"), [(0, 2), (1, 1), (3, 3), (150, 2), (40, 50)])
def test_ranks_and_groups_are_those_of_sorting(columns, values):
    random = np.random.default_rng(0)
    matrix = random.integers(values, size=(60, columns))[random.integers(60, size=200)] / 3 - 1
    matrix[::2, -1:] = 7  # rows that differ only in the last column
    table = RankedTable.from_values(matrix, np.zeros(200))
    for column, ranks in zip(matrix.T, table.ranks.T, strict=True):
        assert ranks.tolist() == np.unique(column, return_inverse=True)[1].tolist()
    rows = sorted(set(map(tuple, matrix)))
    assert table.groups.tolist() == [rows.index(tuple(row)) for row in matrix]


def test_a_tall_table_ranks_floats_that_differ_only_in_their_last_bits():
    random = np.random.default_rng(0)
    near = random.choice([-1e300, -3.0, -0.0, 0.0, 5e-324, 1.0], 40_000)
    matrix = np.stack(
        [near, near * (1 + random.integers(0, 999, len(near)) * 2.0**-52), random.normal(size=len(near))], 1
    )
    table = RankedTable.from_values(matrix, np.zeros(len(near)))
    assert table.ranks.flags.c_contiguous
    assert np.array_equal(by_columns(matrix, np.float64), matrix)
    for column, ranks in zip(matrix.T, table.ranks.T, strict=True):
        assert np.array_equal(ranks, np.unique(column, return_inverse=True)[1])
