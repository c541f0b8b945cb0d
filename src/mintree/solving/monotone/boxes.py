"""Boxes: the sets of all possible rows that reach a node. They tell which leaves limit each other's value."""

from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from mintree.data.dataset import EDGE, Dataset
from mintree.tree.conditions import BELOW_EDGE


class Box(NamedTuple):
    """For each feature: the values above `low` and up to `high`, and perhaps a missing value."""

    low: NDArray[np.float64]
    high: NDArray[np.float64]
    missing: NDArray[np.bool_]


class Grid:
    """Numbers all cuts of a table, by feature and then by rank. A feature's top rank is a cut of no use."""

    def __init__(self, data: Dataset, directions: dict[str, int]) -> None:
        features = data.features
        values = [np.unique(data.values[:, place]) for place in range(len(features))]
        self.starts = np.cumsum([0, *map(len, values)])  # each feature's first cut
        self.feature_of = np.repeat(np.arange(len(features)), list(map(len, values)))
        # Any point of the gap serves, as the finished tree puts all cuts of one gap at the same threshold.
        self._thresholds = np.concatenate([np.where(np.roll(v, -1) == EDGE, BELOW_EDGE, v) for v in values])
        self._columns = np.unique([feature.column for feature in features], return_inverse=True)[1]
        self._is_category = [feature.kind == "category" for feature in features]
        self._missing_left = np.array([feature.missing == "left" for feature in features])
        self.signs = np.array([directions.get(feature.column, 0) for feature in features])
        has_missing = np.array([feature.missing is not None for feature in features])
        self.sure_signs = (self.signs * ~has_missing)[self.feature_of]  # `sibling_signs` in any box, or 0
        self.column_of = self._columns[self.feature_of]
        self.is_plain = np.bincount(self._columns)[self.column_of] == 1  # on its column's only feature
        self.whole = Box(np.full(len(features), -EDGE), np.full(len(features), BELOW_EDGE), has_missing)

    def split(self, box: Box, cut: int) -> tuple[Box, Box]:
        feature, threshold = self.feature_of[cut], self._thresholds[cut]
        same_column, (low, high, missing) = self._columns == self._columns[feature], box
        if self._is_category[feature]:  # a row of this category is of no other
            own = np.arange(len(low)) == feature
            left = Box(low, np.where(own, threshold, high), missing)
            return left, Box(np.where(own, threshold, low), np.where(same_column & ~own, 0, high), missing)
        goes_left = self._missing_left[feature]
        lower = np.where(same_column, np.minimum(high, threshold), high)
        higher = np.where(same_column, np.maximum(low, threshold), low)
        return (
            Box(low, lower, missing & (~same_column | goes_left)),
            Box(higher, high, missing & (~same_column | ~goes_left)),
        )

    def relation(self, box: Box, other: Box) -> tuple[int, Box] | None:
        """Whether some row of `box` is in the disjoint `other` after a change to one monotone column.

        If so: 1 if the value in `box` must be at least the other's, or else -1; and the box of those rows.
        """
        low, high = np.maximum(box.low, other.low), np.minimum(box.high, other.high)
        missing = box.missing & other.missing
        apart = np.flatnonzero((low >= high) & ~missing)
        first = apart[0]
        if not self.signs[first] or (self._columns[apart] != self._columns[first]).any():
            return None
        if box.low[first] >= box.high[first] or other.low[first] >= other.high[first]:
            return None  # a missing value is neither above nor below any other
        low[apart], high[apart] = box.low[apart], box.high[apart]
        sign = self.signs[first] if box.low[first] > other.low[first] else -self.signs[first]
        return int(sign), Box(low, high, missing)

    def sides_reached(self, box: Box, cuts: NDArray[np.intp]) -> tuple[NDArray[np.bool_], NDArray[np.bool_]]:
        """For each cut, whether some row of the box goes left, and whether some goes right."""
        features, thresholds = self.feature_of[cuts], self._thresholds[cuts]
        low, high, missing = (part[features] for part in box)
        has_values, missing_left = low < high, self._missing_left[features]
        return (
            (has_values & (low < thresholds)) | (missing & missing_left),
            (has_values & (high > thresholds)) | (missing & ~missing_left),
        )

    def sibling_signs(self, box: Box, cuts: NDArray[np.intp]) -> NDArray[np.intp]:
        """For each cut of the box: 1 if its right leaf must be at least its left, -1 if at most, or 0."""
        features, thresholds = self.feature_of[cuts], self._thresholds[cuts]
        return self.signs[features] * ((box.low[features] < thresholds) & (thresholds < box.high[features]))
