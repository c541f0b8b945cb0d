import numpy as np
import pytest

from mintree.data.ranks import RankedTable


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
