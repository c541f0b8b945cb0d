"""A matrix whose columns of many categories are held as codes, not as a column of 0 and 1 for each."""

from collections.abc import Mapping
from dataclasses import dataclass, replace
from typing import Any, Self

import numpy as np
from numpy.lib.mixins import NDArrayOperatorsMixin
from numpy.typing import ArrayLike, NDArray

FEW_CATEGORIES = 32  # in a column; these are always expanded
FEW_CELLS = 2**19  # of an expansion; these are too


def columns_to_code(rows: int, categories: Mapping[str, int]) -> set[str]:
    """Given the number of categories in each column."""
    many = {column: count for column, count in categories.items() if count > FEW_CATEGORIES}
    return set(many) if rows * sum(many.values()) > FEW_CELLS else set()


@dataclass(frozen=True, eq=False)
class CodedValues(NDArrayOperatorsMixin):
    """Reads like the array that it stands for. Only picking rows or columns avoids building all of that."""

    held: NDArray[np.float64]
    sources: NDArray[np.intp]  # each feature's column of `held`
    codes: NDArray[np.float64]  # a feature is 1 where its source holds this; NaN: it is the source itself

    @property
    def shape(self) -> tuple[int, int]:
        return len(self.held), len(self.sources)

    @property
    def size(self) -> int:
        return len(self.held) * len(self.sources)

    def __len__(self) -> int:
        return len(self.held)

    def __getitem__(self, key: Any) -> Any:
        rows, features = key if isinstance(key, tuple) and len(key) == 2 else (key, slice(None))
        if not isinstance(key, tuple) and (isinstance(rows, slice) or np.ndim(rows) == 1):
            return replace(self, held=self.held[rows])
        if isinstance(features, int | np.integer):
            cells, code = self.held[rows, self.sources[features]], self.codes[features]
            return cells if np.isnan(code) else (cells == code).astype(np.float64)
        if isinstance(rows, slice) and features is not None:
            return np.asarray(self[rows].with_features(np.arange(len(self.sources))[features]))
        return np.asarray(self)[key]

    def with_features(self, places: ArrayLike) -> Self:
        chosen = np.asarray(places, dtype=np.intp)
        used, sources = np.unique(self.sources[chosen], return_inverse=True)
        return replace(self, held=self.held[:, used], sources=sources, codes=self.codes[chosen])

    def sums(self, weights: NDArray | None = None) -> NDArray[np.float64]:
        """For each category, its rows or their weight; infinite for the other features."""
        sums = np.full(len(self.sources), np.inf)
        for source in np.unique(self.sources[is_coded := ~np.isnan(self.codes)]):
            places = np.flatnonzero(is_coded & (self.sources == source))
            codes = self.codes[places].astype(np.intp)
            sums[places] = np.bincount(self.held[:, source].astype(np.intp), weights, codes.max() + 1)[codes]
        return sums

    def __array__(self, dtype: Any = None, copy: bool | None = None) -> NDArray:
        dense = np.empty(self.shape, dtype or np.float64, order="F")
        for feature in range(len(self.sources)):
            dense[:, feature] = self[:, feature]
        return dense

    def __array_ufunc__(self, ufunc: Any, method: str, *inputs: Any, **settings: Any) -> Any:
        arrays = (np.asarray(each) if isinstance(each, CodedValues) else each for each in inputs)
        return getattr(ufunc, method)(*arrays, **settings)

    def __getattr__(self, name: str) -> Any:
        if name.startswith("_") or not hasattr(np.ndarray, name):
            raise AttributeError(name)
        return getattr(np.asarray(self), name)
