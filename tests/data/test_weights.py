from fractions import Fraction

import numpy as np
import pytest

from mintree import Dataset, InputError
from mintree.data.weights import in_whole_units


@pytest.mark.parametrize(
    ("weights", "units", "unit"),
    [
        ([2, 0, 6], [1, 0, 3], 2),
        ([0.1 * 3, 0.25], [6, 5], Fraction(1, 20)),
        ([1 / 3, 1000 / 1402, 1], [701, 1500, 2103], Fraction(1, 2103)),
    ],
)
def test_simple_fractions_are_exact(weights, units, unit):
    found = in_whole_units(np.array(weights, dtype=float))
    assert (found[0].tolist(), found[1]) == (units, unit)


@pytest.mark.parametrize("scale", [1e-300, 1, 1e300])
def test_other_weights_are_rounded_finely_at_any_scale(scale):
    weights = np.random.default_rng(0).random(500) * scale
    units, unit = in_whole_units(weights)
    assert units.sum() <= 2**50 + 500
    assert [float(whole * unit) for whole in units.tolist()] == pytest.approx(weights, rel=1e-9, abs=0)


def test_a_tiny_weight_is_not_lost_and_its_rounding_is_told():
    with pytest.warns(UserWarning, match="rounded"):
        assert in_whole_units(np.array([1e30, 1e-30, 0]))[0][1:].tolist() == [1, 0]


@pytest.mark.parametrize(
    ("weights", "cause"),
    [
        ([1, -1], "row 1: the weight is -1"),
        ([np.nan, 1], "row 0: the weight is missing"),
        ([1, np.inf], "row 1: the weight is inf"),
        ([0, 0], "zero"),
        ([1e308, 1e308], "infinity"),
        ([1], "2 rows need as many weights"),
    ],
)
def test_bad_weights_are_refused(weights, cause):
    with pytest.raises(InputError, match=cause):
        Dataset.from_arrays([[0], [1]], [0, 1], weights=weights)
