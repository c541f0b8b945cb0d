"""A table as the kernel for squared error takes it, and the search of that table. See docs/squares.md."""

import math
from dataclasses import dataclass, replace
from fractions import Fraction
from typing import TYPE_CHECKING, Any, NamedTuple, Self

import numpy as np
from numpy.typing import NDArray

from mintree.data.ranks import RankedTable, sum_by
from mintree.problem.goal import Goal
from mintree.search.costs import MOST_COST, CostTable, MinLeaf
from mintree.search.fewest_errors import ErrorSearch
from mintree.search.native import kernel

if TYPE_CHECKING:
    from mintree.search.native._bitsets import Engine

SWITCHES = ("depth_two", "neighbour_bound", "tolerance", "similarity_bound", "cousin_bound", "error_cache")
_MOST_SQUARES = 2**48  # in units of cost, so that a double's rounding stays far below one unit
_UNITS_PER_LEAF = 3  # the most by which the kernel's rounding moves a leaf's cost
_FLOAT_ERROR = 1e-12  # a generous share of all squares, for the rounding of the few steps that are not exact


class _Targets(NamedTuple):
    """Each row's target as a vector: `values` on a first axis, and with labels on the label's axis too."""

    values: NDArray[np.float64]
    labels: NDArray[np.int32]
    loss_per_square: float

    @classmethod
    def of_numbers(cls, numbers: NDArray, weights: NDArray, loss_per_square: float = 1) -> Self:
        """Measured from the target nearest the mean. Under a large offset that subtraction is exact."""
        numbers = np.where(weights > 0, numbers, numbers[weights.argmax()])
        offsets = numbers - numbers[weights.argmax()]
        values = numbers - numbers[np.abs(offsets - np.average(offsets, weights=weights)).argmin()]
        exponent = math.frexp(np.abs(values).max())[1]
        labels = np.zeros(len(values), np.int32)
        return cls(np.ldexp(values, -exponent), labels, math.ldexp(loss_per_square, 2 * exponent))

    @classmethod
    def of_classes(cls, table: RankedTable) -> Self:
        """The classes as 0/1 columns. That of the heaviest is turned round, which keeps the sums small."""
        is_other = (table.labels != table.commonest_label) & (table.weights > 0)
        if table.class_count <= 2:
            return cls(is_other.astype(float), np.zeros(len(table), np.int32), 2)
        labels = np.unique(np.where(is_other, table.labels, -1), return_inverse=True)[1]
        return cls(is_other.astype(float), labels.astype(np.int32), 1)


@dataclass(frozen=True)
class SquaresTable(CostTable):
    """A leaf costs its rows' `squares`, less the squared length of their `sums` over their weight.

    Rows of equal features and label are one row here, so the squared error among them is left out.
    """

    sums: NDArray[np.float64]  # any of these add up exactly, and so do the squares
    squares: NDArray[np.float64]
    most_costs: NDArray[np.int64]  # of each row, in the worst leaf
    class_target: float  # with two classes, the target of the lighter; the other's is 0
    loss_per_cost: float  # in the units of the ranked table's weights
    merged_loss: float  # what is left out
    margin: float  # the most by which the rounding of the targets changes a tree's cost

    @classmethod
    def of_loss(
        cls, table: RankedTable, numbers: NDArray | None, goal: Goal, price: Fraction | int = 0
    ) -> Self:
        """Under the squared error of `numbers`, or else the Brier score. `price` is a cut's, as a loss."""
        targets = (
            _Targets.of_classes(table) if numbers is None else _Targets.of_numbers(numbers, table.weights)
        )
        axes, divisor = 1 + int(targets.labels.any()), int(np.gcd.reduce(table.weights))
        each = table.weights // divisor
        exact = each * targets.values
        rounded = exact if numbers is None else _on_a_grid(exact, np.rint)
        total = axes * float(exact @ targets.values)

        keys = table.groups * (int(targets.labels.max()) + 1) + targets.labels
        _, rows, kind_of, counts = np.unique(keys, return_index=True, return_inverse=True, return_counts=True)
        weights, sums = sum_by(kind_of, each), np.bincount(kind_of, rounded)
        means = sums / np.maximum(weights, 1)
        squares = _on_a_grid(axes * sums * means, np.floor)
        drift = _drift(rounded - exact, each, total) + float(np.sum(axes * sums * means - squares))
        farthest = 2 if axes > 1 else np.maximum(means - means.min(), means.max() - means) ** 2
        most_costs = np.minimum(weights * farthest, total)

        room = min(_MOST_SQUARES / (total or 1), MOST_COST / 2 / (most_costs.sum() or 1))
        stretch = math.ldexp(1, (math.frexp(room)[1] - 1) // 2)  # a power of two keeps the sums exact
        loss_per_square = targets.loss_per_square * divisor
        price_in_squares = float(min(price / Fraction(loss_per_square), 2 * Fraction(total)))
        least = MinLeaf.of(table, goal)
        return cls(
            ranks=table.ranks[rows],
            labels=targets.labels[rows],
            weights=weights,
            counts=counts.astype(np.int32),
            min_leaf=MinLeaf(least.rows, -(-least.weight // divisor)),
            error_cost=1,
            cut_cost=int(price_in_squares * stretch**2),
            sums=np.multiply(sums, stretch),
            squares=squares * stretch**2,
            most_costs=np.ceil(most_costs * stretch**2).astype(np.int64),
            class_target=stretch if numbers is None and axes == 1 else 0,
            loss_per_cost=loss_per_square / stretch**2,
            merged_loss=axes * float(each @ (targets.values - means[kind_of]) ** 2) * loss_per_square,
            margin=(drift + _FLOAT_ERROR * total) * stretch**2,
        )

    def least_loss(self, cost: int, budget_size: int) -> float:
        """A true bound on the loss with the price of the cuts, from the kernel's bound on the cost."""
        affordable = cost // self.cut_cost if self.cut_cost else budget_size
        leaves = 1 + min(budget_size, affordable, len(self))
        return max(
            0.0, (cost - _UNITS_PER_LEAF * leaves - self.margin) * self.loss_per_cost + self.merged_loss
        )

    def cost_below(self, loss: float, size: int) -> int:
        """No more than the kernel finds for a tree of this loss and size, with the price of its cuts."""
        rounding = self.margin + _UNITS_PER_LEAF * (size + 1)
        return (
            max(0, math.floor((loss - self.merged_loss) / self.loss_per_cost - rounding))
            + size * self.cut_cost
        )

    def moments(self) -> tuple[Any, ...]:
        return self.sums, self.squares, self.most_costs, self.class_target

    def take(self, rows: NDArray[np.integer]) -> Self:
        arrays = {name: getattr(self, name)[rows] for name in ("sums", "squares", "most_costs")}
        return replace(super().take(rows), **arrays)

    def leaf_cost(self, rows: NDArray[np.int32], label: int) -> int:
        sums = self.sums[rows]
        length = sums.sum() ** 2
        if self.labels[rows].any():
            length += np.sum(np.bincount(self.labels[rows], sums) ** 2)
        return max(0, round(self.squares[rows].sum() - length / max(1, self.weights[rows].sum())))


def _on_a_grid(numbers: NDArray[np.float64], rounding: np.ufunc) -> NDArray[np.float64]:
    """Rounded to multiples of the least power of two for which every sum of them is exact in a double."""
    exponent = math.frexp(float(np.abs(numbers).sum()) * (1 + 2**-20))[1] - 53
    return np.ldexp(rounding(np.ldexp(numbers, -exponent)), exponent)


def _drift(changes: NDArray[np.float64], weights: NDArray[np.int64], total: float) -> float:
    """The most by which these changes of weight x target move any tree's cost, for targets within -1 to 1.

    The root of a tree's cost is the length of a projection of the targets, so it moves no more than they do.
    Where weights are very uneven it is better to say that no row lies further than 2 from its leaf's mean.
    """
    moved = float(changes @ (changes / np.maximum(weights, 1)))
    return moved + 2 * min(math.sqrt(total * moved), 2 * float(np.abs(changes).sum()))


class SquaresSearch(ErrorSearch):
    """One table's exact search for the least squared error."""

    def _new_engine(self, table: CostTable, memory_bytes: int) -> "Engine":
        assert isinstance(table, SquaresTable)
        resources = (
            memory_bytes,
            self._resources.threads,
            {name: self._resources.switches[name] for name in SWITCHES},
        )
        return kernel("squares").Engine(*table.arguments(), *resources, *table.moments())
