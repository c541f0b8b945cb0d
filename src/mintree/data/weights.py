"""Weights as whole numbers of one unit, so that every sum and comparison in a search is exact."""

import math
import warnings
from fractions import Fraction

import numpy as np
from numpy.typing import NDArray

_MOST_UNITS = 2**50  # in all
_MOST_UNITS_TIMES_ROWS = 2**62  # leaves the kernels room for a price per cut
_FLOAT_NOISE = 2.0**-50  # a few last places: 0.1 * 3 stands for 0.3
_COARSE_UNITS = 2**10  # a weight that is rounded to fewer units keeps under three digits


def in_whole_units(weights: NDArray[np.float64]) -> tuple[NDArray[np.int64], Fraction]:
    """Exact if the weights are fractions with a small common denominator; else rounded, but never to 0."""
    most = min(_MOST_UNITS, _MOST_UNITS_TIMES_ROWS // len(weights))
    if scale := _common_denominator(weights, most):
        units, unit = np.rint(weights * scale).astype(np.int64), Fraction(1, scale)
    else:
        shift = most.bit_length() - 1 - math.frexp(weights.sum())[1]
        units, unit = np.rint(scaled := np.ldexp(weights, shift)).astype(np.int64), Fraction(2) ** -shift
        units = np.maximum(units, weights > 0)
        if ((units != scaled) & (units < _COARSE_UNITS)).any():
            warnings.warn(
                f"the weights differ so much that they are rounded to {float(unit):.3g}", stacklevel=2
            )
    common = int(np.gcd.reduce(units))
    return units // common, unit * common


def _common_denominator(weights: NDArray[np.float64], most: int) -> int | None:
    scale, total = 1, float(weights.sum())
    while scale <= most and scale * total <= most:
        scaled = weights * scale
        is_broken = np.abs(np.rint(scaled) - scaled) > _FLOAT_NOISE * scaled
        if not is_broken.any():
            return scale
        factor = Fraction(float(scaled[is_broken.argmax()])).limit_denominator(10**6).denominator
        if factor == 1:
            break
        scale *= factor
    return None
