"""A validated table: finite float64 features and a class for each row."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass, field, replace
from functools import cached_property
from typing import Any, Literal, Self

import numpy as np
from numpy.typing import ArrayLike, NDArray

from mintree.data.coded import CodedValues
from mintree.data.ranks import RankedTable
from mintree.data.weights import in_whole_units
from mintree.errors import InputError

Label = str | int | float | bool
Kind = Literal["number", "date", "time", "ordered", "category"]
Side = Literal["left", "right"]
EDGE = float(np.finfo(np.float64).max)  # stands for a missing number; no real value may equal it

Case = Literal["fold", "keep"]
DecimalMark = Literal["point", "comma"]
DateOrder = Literal["dmy", "mdy", "ymd"]
ShortTimes = Literal["hm", "ms"]


@dataclass(frozen=True)
class Notation:
    """How a column's training cells were read, so that new ones are read alike. None: they did not show."""

    missing: tuple[str, ...] = ()  # the cells that mean "missing", besides the usual ones
    case: Case = "keep"  # with "fold", letter case and runs of spaces do not tell categories apart
    case_is_given: bool = False  # if the user did not ask to fold, only plain words are folded
    decimal: DecimalMark | None = None
    unit: str = ""  # a currency, or %
    dates: DateOrder | None = None
    years_from: int | None = None  # two-digit years lie in the hundred years from this one
    times: ShortTimes | None = None  # what 3:45 means: hours and minutes, or minutes and seconds
    time_parts: int | None = None  # without `times`: 2 if the times were written like 3:45, or 3


@dataclass(frozen=True)
class Feature:
    """One column of `Dataset.values`, and the user's column that it comes from.

    A date is held as seconds since 1970, a time of day or a duration as seconds, and an ordered category as
    its position in `levels`. If a column of these or of numbers has missing values, it becomes two features,
    one with them at -EDGE and one at EDGE, so that each cut can send them either way.
    """

    column: str
    kind: Kind = "number"
    category: str | None = None  # the feature is 1 where the user's column holds this ("": nothing), else 0
    missing: Side | None = None  # where cuts send a missing value
    levels: tuple[str, ...] = ()
    origin: int | None = None  # the midnight that dates count from, if from 1970 a float would merge some
    notation: Notation = field(default=Notation(), compare=False, repr=False)


def notations_of(features: Sequence[Feature]) -> dict[str, dict[str, Any]]:
    """As files store them: by column, and without what is as by default."""
    usual, notations = vars(Notation()).items(), {one.column: one.notation for one in features}
    entries = {name: dict(x for x in vars(one).items() if x not in usual) for name, one in notations.items()}
    return {name: entry for name, entry in entries.items() if entry}


@dataclass(frozen=True, eq=False)
class Dataset:
    """A validated table of finite numbers, with a target for each row.

    Attributes
    ----------
    values : ndarray of shape (rows, features)
    labels : ndarray of shape (rows,)
        Each row's target, as a position in `classes`.
    features : tuple of Feature
    classes : tuple
        The target's distinct values, also where it is a number.
    weights : ndarray of shape (rows,), or None

    Examples
    --------
    >>> data = Dataset.from_arrays([[1.5], [2], [4]], ["go", "wait", "go"], names=["speed"])
    >>> data.classes, data.labels.tolist()
    (('go', 'wait'), [0, 1, 0])
    """

    values: NDArray[np.float64]  # rows x features; with very many categories, CodedValues stand for it
    labels: NDArray[np.int32]
    features: tuple[Feature, ...]
    classes: tuple[Label, ...]
    lines: NDArray[np.int64] | None = None  # each row's line in its file
    origins: NDArray[np.intp] | None = None  # without lines: each row's position before some were dropped
    weights: NDArray[np.float64] | None = None
    reading: dict[str, str | int] | None = None  # the flags for reading that its trees keep

    def __post_init__(self) -> None:
        if not len(self.labels):
            raise InputError("the table has no rows")
        if self.values.shape != (len(self.labels), len(self.features)):
            raise InputError(
                f"{len(self.labels)} classes and {len(self.features)} feature names "
                f"do not fit a table of shape {self.values.shape}"
            )
        if not isinstance(self.values, CodedValues) and not np.isfinite(self.values).all():
            row, column = np.argwhere(~np.isfinite(self.values))[0]
            raise InputError(
                f"{self.name_rows([row])}, column {self.features[column].column!r}: "
                f"{self.values[row, column]} is not a finite number"
            )
        if self.weights is not None:
            self._check_weights(self.weights)

    def _check_weights(self, weights: NDArray[np.float64]) -> None:
        if weights.shape != self.labels.shape:
            raise InputError(f"{len(self)} rows need as many weights, but their shape is {weights.shape}")
        if len(bad := np.flatnonzero(~(np.isfinite(weights) & (weights >= 0)))):
            found = "missing" if np.isnan(weights[bad[0]]) else f"{weights[bad[0]]:g}"
            raise InputError(
                f"{self.name_rows(bad[:1])}: the weight is {found}, but must be a finite number of 0 or more"
            )
        with np.errstate(over="ignore"):
            total = weights.sum()
        if not 0 < total < np.inf:
            raise InputError("the weights add up to infinity" if total else "every row's weight is zero")

    @classmethod
    def from_arrays(
        cls,
        values: ArrayLike,
        classes: ArrayLike,
        names: list[str] | None = None,
        weights: ArrayLike | None = None,
    ) -> Self:
        """Make a table from a matrix of numbers.

        Parameters
        ----------
        values : array-like of shape (rows, columns)
            Finite numbers.
        classes : array-like of shape (rows,)
            Each row's class, or its number for regression.
        names : list of str, optional
            The columns' names; by default x0, x1 and so on.
        weights : array-like of shape (rows,), optional
            A weight of 0 or more for each row.

        Returns
        -------
        Dataset
        """
        matrix = np.array(values, dtype=np.float64)
        distinct, labels = np.unique(np.asarray(classes), return_inverse=True)
        names = names or [f"x{column}" for column in range(matrix.shape[-1])]
        data = cls(matrix, labels.astype(np.int32), tuple(map(Feature, names)), tuple(distinct.tolist()))
        return data if weights is None else replace(data, weights=np.array(weights, dtype=np.float64))

    def __len__(self) -> int:
        return len(self.labels)

    @property
    def total_weight(self) -> float:
        """The sum of the weights; without any, the number of rows."""
        return len(self) if self.weights is None else float(self.weights.sum())

    @cached_property
    def numeric_targets(self) -> NDArray[np.float64]:
        """Each row's target as a number. InputError if the classes are text."""
        try:
            if not any(isinstance(value, str) for value in self.classes):
                return np.array(self.classes, dtype=np.float64)[self.labels]
        except OverflowError:
            raise InputError("the target holds a number that is too large for a float") from None
        found = self.classes[self.labels[0]]
        raise InputError(f"{self.name_rows([0])}: the target is the text {found!r}, but must be a number")

    @cached_property
    def table(self) -> RankedTable:
        """The rows as solvers see them."""
        return self.ranked(bool)

    def ranked(self, check_time: Callable[[], object]) -> RankedTable:
        """`table`, for a caller with a deadline."""
        if "table" not in vars(self):
            ranks = RankedTable.from_values(np.asarray(self.values), self.labels, check_time).ranks
            vars(self)["table"] = replace(self.unranked, ranks=ranks)
        return self.table

    @cached_property
    def unranked(self) -> RankedTable:
        """`table` without its columns: the classes and weights, which take no time."""
        no_ranks, labels = np.empty((len(self), 0), np.int32), np.ascontiguousarray(self.labels, np.int32)
        return RankedTable(no_ranks, labels, *(() if self.weights is None else in_whole_units(self.weights)))

    @property
    def compact(self) -> "Dataset":
        """With any codes left as numbers. The same rows are equal, which is all that it is good for."""
        return self._coded if isinstance(self.values, CodedValues) else self

    @cached_property
    def _coded(self) -> "Dataset":
        values: Any = self.values
        firsts = np.unique(values.sources, return_index=True)[1]
        features = tuple(self.features[place] for place in firsts)
        return replace(self, values=values.held, features=features)

    def with_features(self, places: Sequence[int]) -> "Dataset":
        values: Any = self.values
        chosen: Any = values.with_features(places) if isinstance(values, CodedValues) else values[:, places]
        return replace(self, values=chosen, features=tuple(self.features[place] for place in places))

    def expanded(self, places: NDArray[np.intp]) -> "Dataset":
        """These features in a plain array. The last answer is kept, as many searches may ask for it."""
        known, data = vars(self).get("_expanded", (None, None))
        if data is None or not np.array_equal(known, places):
            data = replace(
                self, values=self.values[:, places], features=tuple(self.features[at] for at in places)
            )
            vars(self)["_expanded"] = places, data
        return data

    def take(self, rows: ArrayLike) -> "Dataset":
        chosen = np.asarray(rows)
        per_row = {name: getattr(self, name) for name in ("values", "labels", "lines", "origins", "weights")}
        return replace(self, **{name: each[chosen] for name, each in per_row.items() if each is not None})

    def name_rows(self, rows: ArrayLike, most: int = 8) -> str:
        """For a message: 'lines 2 and 4', or rows counted from 0 if the data came from no file."""
        chosen = np.asarray(rows) if self.origins is None else self.origins[np.asarray(rows)]
        noun, numbers = ("row", chosen) if self.lines is None else ("line", self.lines[chosen])
        words = [str(number) for number in numbers[:most]]
        if len(numbers) > most:
            words.append(f"{len(numbers) - most} more")
        return f"{noun} {words[0]}" if len(words) == 1 else f"{noun}s {', '.join(words[:-1])} and {words[-1]}"
