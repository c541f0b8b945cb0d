"""Defines a loss: what a leaf predicts for its rows, and what that costs. See docs/own-objective.md."""

import math
from abc import ABC, abstractmethod
from typing import Any, ClassVar, NamedTuple

import numpy as np
from numpy.typing import NDArray

from mintree.data.dataset import Dataset
from mintree.errors import InputError
from mintree.plugins import class_named
from mintree.tree.check import LeafMaker, class_leaves, rows_by_leaf
from mintree.tree.ensemble import Model, trees_of
from mintree.tree.nodes import Leaf, node_values, predictions
from mintree.tree.shares import shares_of
from mintree.tree.tally import from_nonzero, nonzero

Weights = NDArray[Any] | None  # one for each row; None gives each the weight 1
_WIDEST_RANGE = 1e130  # of a numeric target: its square, times all the weights, is still a float


class Assessment(NamedTuple):
    """How a model does on a table."""

    cost: float  # the weighted sum over the rows
    wrong_rows: int | None  # None if the leaves are numbers


class Loss(ABC):
    """The base class of losses. A subclass writes `sums`, `predict`, `cost` and `row_costs`.

    An objective sees a tree's total cost as its `errors`. Solvers find that total with `cost`, and the check
    of their trees finds it again with `row_costs`.

    Attributes
    ----------
    quantity : str
        What messages and reports call the total cost, such as "squared error".
    tolerance : float
        The rounding that is allowed for, as a share of a single leaf's cost. A tree is optimal if the bound
        comes that close to it.

    Examples
    --------
    >>> import mintree
    >>> class Squared(mintree.Loss):
    ...     def sums(self, targets, weights):
    ...         return weights.sum(), weights @ targets, weights @ targets**2
    ...     def predict(self, sums):
    ...         return sums[1] / sums[0]
    ...     def cost(self, sums):
    ...         return sums[2] - sums[1] ** 2 / sums[0]
    ...     def row_costs(self, targets, predictions):
    ...         return (targets - predictions) ** 2
    >>> X, y = [[0], [1], [2]], [1.0, 2.0, 9.0]
    >>> result = mintree.solve(X, y, loss=Squared, max_size=1, solver="exhaustive")
    >>> result.objective, result.tree.predict(X).tolist()
    (0.5, [1.5, 1.5, 9.0])
    """

    name: ClassVar[str]
    quantity: ClassVar[str] = "loss"
    tolerance: ClassVar[float] = 1e-9
    has_numeric_target: ClassVar[bool] = True
    by_name: ClassVar[dict[str, type["Loss"]]] = {}

    def __init_subclass__(cls, name: str = "") -> None:
        cls.name = name or f"{cls.__module__}.{cls.__qualname__}"
        Loss.by_name[cls.name] = cls

    @abstractmethod
    def sums(self, targets: NDArray, weights: NDArray[np.float64]) -> Any:
        """Return what a leaf needs to keep of its rows. There is at least one, and all have weight."""

    @abstractmethod
    def predict(self, sums: Any) -> Any:
        """Return the prediction that costs a leaf with these sums the least."""

    @abstractmethod
    def cost(self, sums: Any) -> float:
        """Return the weighted sum of `row_costs` under that prediction."""

    @abstractmethod
    def row_costs(self, targets: NDArray, predictions: NDArray) -> NDArray:
        """Return the cost of each prediction for a row of weight 1. None is below 0."""

    def worst_row_cost(self, data: Dataset) -> float:
        """Bound what a row of weight 1 can cost in any leaf. It lets a search drop very rare categories."""
        return math.inf

    def unavoidable_cost(self, data: Dataset) -> float:
        """Bound every tree's cost, in the units of `data.table`: equal rows reach the same leaf."""
        groups, targets, weights = data.table.groups, self.targets(data), data.table.weights
        shared = np.flatnonzero(np.bincount(groups)[groups] > 1)
        shared = shared[np.argsort(groups[shared], kind="stable")]
        parts = np.split(shared, np.flatnonzero(np.diff(groups[shared])) + 1)
        return math.fsum(self.leaf_cost(targets[rows], weights[rows]) for rows in parts)

    def rounded_down(self, cost: float) -> float:
        """Lower a cost by more than its rounding but far less than the tolerance, to serve as a bound."""
        return cost * (1 - self.tolerance / 1000) if self.tolerance else cost

    def leaf_cost(self, targets: NDArray, weights: NDArray) -> float:
        """Return the cost of one leaf with these rows, of which any may have the weight 0."""
        counted = weights > 0
        return self.cost(self.sums(targets[counted], weights[counted].astype(float))) if counted.any() else 0

    def scale(self, data: Dataset) -> float:
        """Return what `sparse` divides the cost by, in the units of `data.table`: a single leaf's cost."""
        targets, weights = self.targets(data), data.unranked.weights
        if not np.ptp(targets[weights > 0]):  # the cost would be nothing but rounding
            return 1
        prediction = self.leaves(data, weights)(0, np.arange(len(data))).value
        return self._total(targets, np.full(len(data), prediction), weights) or 1

    def targets(self, data: Dataset) -> NDArray:
        """Return each row's target, as `sums` and `row_costs` take it."""
        return data.numeric_targets if self.has_numeric_target else data.labels

    def leaves(self, data: Dataset, weights: Weights) -> LeafMaker:
        """Return a function that makes the leaf for some rows. The solver's label means nothing to it."""
        targets, each = self.targets(data), np.ones(len(data)) if weights is None else weights.astype(float)

        def leaf(label: int, rows: NDArray[np.intp]) -> Leaf:
            counted = rows[each[rows] > 0]
            # Where no row has weight, any prediction costs nothing.
            own = (targets[counted], each[counted]) if len(counted) else (targets[rows], np.ones(len(rows)))
            with np.errstate(over="ignore", invalid="ignore"):
                variance = _means_and_costs(np.zeros(len(own[0]), np.intp), *own)[1].item() / own[1].sum()
            spread = math.sqrt(variance) if variance < math.inf else None
            summed = () if weights is None else (float(each[rows].sum()),)
            return Leaf(0, (len(rows),), summed, float(self.predict(self.sums(*own))), spread)

        return leaf

    def assess(self, model: Model, data: Dataset, weights: Weights) -> Assessment:
        """Apply the model to the rows, and add up what its predictions cost."""
        (tree,) = trees_of(model)
        return Assessment(self._total(self.targets(data), predictions(tree, data.values), weights), None)

    def _total(self, targets: NDArray, predicted: NDArray, weights: Weights) -> float:
        with np.errstate(over="ignore", invalid="ignore"):
            total = float(np.sum(self.row_costs(targets, predicted) * (1 if weights is None else weights)))
        if not 0 <= total < math.inf:
            fault = f"gives these targets the cost {total}, but it must be a finite number of 0 or more"
            raise InputError(f"the loss {self.name} {fault}")
        return total


class Errors(Loss, name="errors"):
    """A leaf predicts a class, and costs the weight of its rows of other classes. The counts are exact."""

    quantity, tolerance, has_numeric_target = "errors", 0, False

    def sums(self, targets: NDArray, weights: NDArray[np.float64]) -> NDArray:
        return np.bincount(targets, weights)

    def predict(self, sums: NDArray) -> int:
        return int(sums.argmax())

    def cost(self, sums: NDArray) -> int:
        return int(sums.sum() - sums.max())

    def row_costs(self, targets: NDArray, predictions: NDArray) -> NDArray[np.bool_]:
        return targets != predictions

    def worst_row_cost(self, data: Dataset) -> int:
        return 1

    def unavoidable_cost(self, data: Dataset) -> int:
        return data.table.unavoidable_errors

    def scale(self, data: Dataset) -> int:
        """The weight of all rows, so that `sparse` counts the share that is wrong."""
        return data.unranked.total_weight

    def leaves(self, data: Dataset, weights: Weights) -> LeafMaker:
        """A leaf keeps the solver's class, since in an ensemble the best one may be the minority's."""
        return class_leaves(data, weights)

    def assess(self, model: Model, data: Dataset, weights: Weights) -> Assessment:
        wrong = self.row_costs(data.labels, model.labels(data.values))
        count = int(np.count_nonzero(wrong))
        return Assessment(count if weights is None else weights[wrong].sum().item(), count)


class Squared(Loss, name="squared"):
    """A leaf predicts the weighted mean of its rows, and costs their squared distances from it."""

    quantity = "squared error"

    def sums(self, targets: NDArray, weights: NDArray[np.float64]) -> tuple[float, float]:
        """The mean and the cost. Plain sums of squares would lose every digit of 10^9 plus small noise."""
        means, costs = _means_and_costs(np.zeros(len(targets), np.intp), targets, weights)
        return means.item(), costs.item()

    def predict(self, sums: tuple[float, float]) -> float:
        return sums[0]

    def cost(self, sums: tuple[float, float]) -> float:
        return sums[1]

    def row_costs(self, targets: NDArray, predictions: NDArray) -> NDArray:
        return (targets - predictions) ** 2

    def worst_row_cost(self, data: Dataset) -> float:
        return float(np.ptp(self.targets(data))) ** 2

    def unavoidable_cost(self, data: Dataset) -> float:
        return float(_means_and_costs(data.table.groups, self.targets(data), data.table.weights)[1].sum())

    def scale(self, data: Dataset) -> float:
        return self.leaf_cost(self.targets(data), data.unranked.weights) or 1

    def targets(self, data: Dataset) -> NDArray[np.float64]:
        targets = data.numeric_targets
        low, high = float(targets.min()), float(targets.max())
        if low < high and not 1 / _WIDEST_RANGE < high - low < _WIDEST_RANGE:
            fault = "a float cannot hold its squared errors; give it in another unit"
            raise InputError(f"the target runs from {low:g} to {high:g}, so {fault}")
        return targets

    def assess(self, model: Model, data: Dataset, weights: Weights) -> Assessment:
        """A leaf stands for the exact mean, so the rounding of its value to a float does not count."""
        (tree,) = trees_of(model)
        leaves, each = tree.apply(data.values), np.ones(len(data)) if weights is None else weights
        values = node_values(tree)
        residuals = self.targets(data) - values[leaves]
        biases = _means_and_costs(leaves, residuals, each)[0]
        rounding = np.where(np.abs(biases) <= np.spacing(np.abs(values[: len(biases)])), biases, 0)
        return Assessment(self._total(residuals, rounding[leaves], weights), None)


def _means_and_costs(groups: NDArray[np.intp], targets: NDArray, weights: NDArray) -> tuple[NDArray, NDArray]:
    """Each group's weighted mean, and its sum of squares about that mean, to nearly all their digits."""
    totals = np.bincount(groups, weights)
    shares = weights / np.where(totals > 0, totals, 1)[groups]
    rough = np.bincount(groups, shares * targets)
    for _ in range(2):  # the second pass makes a constant's mean exact
        rough += np.bincount(groups, shares * (targets - rough[groups]))
    offsets = targets - rough[groups]
    offsets -= np.bincount(groups, shares * offsets)[groups]
    return rough, np.bincount(groups, weights * offsets**2)


class Brier(Loss, name="brier"):
    """A leaf predicts each class's share of its weight. A row costs its squared error over all classes."""

    quantity, has_numeric_target = "Brier sum", False

    def sums(self, targets: NDArray, weights: NDArray[np.float64]) -> NDArray:
        return np.bincount(targets, weights)

    def predict(self, sums: NDArray) -> NDArray:
        return sums / sums.sum()

    def cost(self, sums: NDArray) -> float:
        return float(sums @ (sums.sum() - sums) / sums.sum())

    def row_costs(self, targets: NDArray, predictions: NDArray) -> NDArray:
        """`predictions` has one probability for each class, which all these rows share."""
        squares, top = predictions**2, predictions.argmax()
        others = squares.sum() - squares
        others[top] = squares[:top].sum() + squares[top + 1 :].sum()  # subtracting would lose digits
        return ((1 - predictions) ** 2 + others)[targets]

    def worst_row_cost(self, data: Dataset) -> int:
        return 2

    def unavoidable_cost(self, data: Dataset) -> float:
        table, classes = data.table, len(data.classes)
        pairs, pair_of = np.unique(table.groups * classes + table.labels, return_inverse=True)
        own = np.bincount(pair_of, table.weights)
        whole = np.bincount(table.groups, table.weights)[pairs // classes]
        return float(np.sum(own * (whole - own) / np.maximum(whole, 1)))

    def scale(self, data: Dataset) -> float:
        return self.leaf_cost(data.labels, data.unranked.weights) or 1

    def leaves(self, data: Dataset, weights: Weights) -> LeafMaker:
        counted = class_leaves(data, weights)

        def leaf(label: int, rows: NDArray[np.intp]) -> Leaf:
            plain = counted(label, rows)
            amounts = nonzero(plain.weights) or nonzero(plain.counts)
            total = math.fsum(amounts.values())
            shares = from_nonzero({at: amount / total for at, amount in amounts.items()}, len(data.classes))
            return plain._replace(label=max(amounts, key=amounts.__getitem__), probabilities=shares)

        return leaf

    def assess(self, model: Model, data: Dataset, weights: Weights) -> Assessment:
        (tree,) = trees_of(model)
        costs, wrong = [], 0
        for _, leaf, rows in rows_by_leaf(tree, data):
            labels, shares = data.labels[rows], shares_of(leaf, len(tree.classes))
            costs.append(self._total(labels, shares, None if weights is None else weights[rows]))
            wrong += int(np.count_nonzero(labels != leaf.label))
        return Assessment(math.fsum(costs), wrong)


BUILT_IN = {name: kind for name, kind in Loss.by_name.items() if kind.__module__ == __name__}


def loss_named(name: str) -> Loss:
    """The loss behind a built-in name or `package.module.Class`."""
    return class_named(name, Loss, BUILT_IN)()
