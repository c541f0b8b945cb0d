"""What a row of totals looks like: its label, and numbers that add up the rows above."""

import re
from collections.abc import Iterator

import numpy as np
from numpy.typing import NDArray

TOTAL = re.compile(r"(?i)\b(?:sub-?)?(?:totals?|sum|overall)\b")
STATISTIC = re.compile(r"(?i)(?:(?:grand )?totals?|sum|overall|average|mean|median|count|min|max):?")
_SURE_BITS = 11  # chance explains such sums in about one table of 2**11
_LABEL_BITS = 6  # what a label adds to that evidence, and so does a sum further up
_MEAN_ROUNDING, _SUM_ROUNDING = 2e-3, 1e-3  # as shares; a sheet saves fractions as it shows them
_LEAST_GROWTH = 1.01  # of a sum over its largest term; with less, the row merely repeats that term
_BITS_A_GROWTH = 1.5  # the evidence in each multiple of the largest term that a sum reaches
_FRACTION_VALUES = 200  # a sum with decimals counts as a match with one of so many values
_FIRST_BLOCK = 64  # rows; a longer group is searched in ever longer blocks


@np.errstate(all="ignore")
def sum_rows(values: NDArray, is_labelled: NDArray) -> list[int]:
    """The first row, if it adds up the others. Or else each that adds up its group, or all rows above."""
    others = np.nan_to_num(values[1:])
    if _bits(values[:1], others.sum(axis=0), np.abs(others).max(axis=0))[0] >= _SURE_BITS:
        return [0]
    return list(_sums_below(values, is_labelled))


@np.errstate(all="ignore")
def ends_in_mean(values: NDArray) -> bool:
    means = np.nansum(values[:-1], axis=0) / np.isfinite(values[:-1]).sum(axis=0)
    return bool(np.isclose(values[-1], means, rtol=_MEAN_ROUNDING).any())


def _sums_below(values: NDArray, is_labelled: NDArray) -> Iterator[int]:
    start, size = 0, _FIRST_BLOCK
    above = top = zeros = np.zeros(values.shape[1])  # the sums and the largest terms of the earlier groups
    while start < len(values):
        block, has_label = values[start : start + size], is_labelled[start:][: min(size, len(values) - start)]
        terms = np.nan_to_num(np.vstack([zeros, block[:-1]]))
        sums, largest = terms.cumsum(axis=0), np.maximum.accumulate(np.abs(terms))
        if not start:  # the 3 of 1, 2, 3, 4 is no sum, as the next value is larger still
            block = np.where(
                (np.abs(block) < np.abs([*block[1:], zeros])) & ~has_label[:, None], np.nan, block
            )
        bits = np.maximum(_bits(block, sums, largest), _bits(block, above + sums, np.maximum(top, largest)))
        if (is_sum := bits + np.where(has_label | (start > 0), _LABEL_BITS, 0) >= _SURE_BITS).any():
            yield start + (row := int(is_sum.argmax()))
            above, top = above + sums[row], np.maximum(top, largest[row])
            start, size = start + row + 1, _FIRST_BLOCK
        elif start + size >= len(values):
            return
        else:
            size *= 8


def _bits(rows: NDArray, sums: NDArray, largest: NDArray) -> NDArray:
    """How unlikely it is that chance makes each row equal the sums, whose largest terms are given.

    A match counts for more the more digits it has, and the more it exceeds the largest term.
    """
    growth, is_whole = np.abs(sums) / largest, rows == np.floor(rows)
    slack = np.where(is_whole | (growth < 2), 1e-9, _SUM_ROUNDING)
    is_sum = (np.abs(rows - sums) <= slack * np.abs(rows)) & (growth > _LEAST_GROWTH)
    step = np.gcd(rows.astype(np.int64), largest.astype(np.int64))  # round numbers meet more often
    bits = np.log2(np.where(is_whole, np.abs(rows) / step, _FRACTION_VALUES)) + _BITS_A_GROWTH * growth
    # A row of totals has a sum in at least a third of its columns.
    are_enough = 3 * is_sum.sum(axis=1) >= np.count_nonzero(np.isfinite(rows) & (sums != 0), axis=1)
    return np.where(is_sum & are_enough[:, None], bits, 0).sum(axis=1)
