"""Defines the Problem: a table together with a goal."""

from dataclasses import dataclass, replace
from functools import cached_property

import numpy as np

from mintree.data.dataset import Dataset
from mintree.errors import InputError
from mintree.problem.class_weight import row_weights
from mintree.problem.goal import Goal
from mintree.problem.rules import allowed_thresholds, directions, ordered_feature
from mintree.wording import Keyword


@dataclass(frozen=True)
class Problem:
    """A table with a goal, which any solver can be given.

    Parameters
    ----------
    data : Dataset
    goal : Goal, optional
        By default, the smallest perfect tree.

    Examples
    --------
    >>> import mintree
    >>> problem = Problem(Dataset.from_arrays([[0], [1], [2]], ["a", "b", "a"]))
    >>> mintree.get_solver().solve(problem).size
    2
    """

    data: Dataset
    goal: Goal = Goal()

    def __post_init__(self) -> None:
        if self.goal.weighted != (weighted := self.data.weights is not None):
            object.__setattr__(self, "goal", replace(self.goal, weighted=weighted))
        self.goal.loss_function.targets(self.data)  # refuses text where the loss needs numbers
        if not self.goal.takes_classes(classes := len(self.data.classes)):
            keyword = Keyword("monotone" if self.goal.monotone else "trees")
            raise InputError(keyword, f" needs two classes, and the table has {classes}")
        allowed_thresholds(self.goal.thresholds, self.data.features)
        for column in directions(self.goal.monotone):
            ordered_feature("monotone", column, self.data.features)

    @cached_property
    def searched(self) -> Dataset:
        """The rows that matter, with their final weights. A weight of 0 matters only to a least leaf."""
        if (weights := row_weights(self.data, self.goal.class_weight)) is None:
            return self.data
        data = self.data if weights is self.data.weights else replace(self.data, weights=weights)
        if self.goal.least_leaf > 1 or weights.all():
            return data
        numbered = data if data.origins is not None else replace(data, origins=np.arange(len(data)))
        return numbered.take(weights > 0)
