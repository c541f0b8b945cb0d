"""What an objective is. The built-in ones are in objectives.py, and a user's own is written like them."""

from abc import ABC, abstractmethod
from collections.abc import Callable, Iterator, Mapping
from contextlib import suppress
from fractions import Fraction
from heapq import heappop, heappush
from typing import Any, ClassVar

from mintree.errors import InputError
from mintree.problem.budget import Budget
from mintree.tree.check import Measures
from mintree.wording import Keyword

Value = int | Fraction | float


class Objective(ABC):
    """The base class of objectives. A subclass writes `value`. See docs/own-objective.md.

    Attributes
    ----------
    title : str
        What an axis calls the optimum.
    parameters : dict
        Each parameter's name and meaning. The values are in `settings`, as exact fractions of 0 or more.
        The flag `--lambda` sets one that is named `lambda_`.
    minds : tuple of str
        Those of "size", "depth" and "errors" on which the value depends; by default all. Without "errors",
        the goal's `max_errors` limits them instead.

    Examples
    --------
    >>> import mintree
    >>> class Questions(mintree.Objective):
    ...     def value(self, tree, rows):
    ...         return tree.size + 2 * tree.errors
    >>> mintree.solve([[0], [1]], ["no", "yes"], objective=Questions).objective
    1.0
    """

    name: ClassVar[str]
    title: ClassVar[str] = "Optimal objective"
    quantity: ClassVar[str] = "objective"  # in a sentence
    minds: ClassVar[tuple[str, ...]] = Measures._fields
    parameters: ClassVar[dict[str, str]] = {}
    example: ClassVar[dict[str, Any]] = {}  # keywords that complete a Goal with this objective
    is_whole: ClassVar[bool] = False
    needs_a_limit: ClassVar[bool] = False  # on size or depth
    breaks_ties: ClassVar[bool] = False  # a tree is optimal only with the fewest cuts among its equals
    has_certificates: ClassVar[bool] = False
    by_name: ClassVar[dict[str, type["Objective"]]] = {}

    def __init_subclass__(cls, name: str = "") -> None:
        cls.name = name or f"{cls.__module__}.{cls.__qualname__}"
        Objective.by_name[cls.name] = cls

    def __init__(self, /, **given: object) -> None:
        for key in given.keys() - self.parameters.keys():
            takers = " or ".join(name for name, kind in self.by_name.items() if key in kind.parameters)
            fault = f"goes with the objective {takers}, not" if takers else "is no parameter of"
            raise InputError(Keyword(key), f" {fault} {self.name}")
        for key in self.parameters.keys() - given.keys():
            raise InputError(f"the objective {self.name} needs ", Keyword(key), f", {self.parameters[key]}")
        self.settings: Mapping[str, Fraction] = {key: _as_written(key, given[key]) for key in given}

    @abstractmethod
    def value(self, tree: Measures, rows: Value) -> Value:
        """What to minimise. It must not fall when the tree's size, depth or errors rise.

        With weights, the errors and `rows` are sums of weights, as exact fractions. Under another loss, the
        errors are its total, and `rows` is its `scale`.
        """

    def price_per_cut(self, rows: Value) -> Fraction | None:
        """The P for which the value rises with errors + P x size alone, if there is one."""
        return None

    def budgets(
        self, least: Measures, widest: Budget, value: Callable[[Measures], Value]
    ) -> Iterator[tuple[Measures, Budget]]:
        """Budgets that between them hold every tree from `least` to `widest`, the most promising first.

        Each comes with the least measures of the trees that it adds. Among those trees, the value depends
        only on the errors or, if errors are not among `minds`, on the size. So a search minimises that alone.
        """
        by_size, by_depth = {"size", "errors"} <= set(self.minds), "depth" in self.minds
        waiting = [(value(least), least)]
        while waiting:
            size, depth, errors = corner = heappop(waiting)[1]
            budget = Budget.tight(size if by_size else widest.size, depth if by_depth else widest.depth)
            if size > min(budget.size, widest.size) or depth > widest.depth_limit:
                continue
            yield corner, budget
            if by_size:
                larger = Measures(size + 1, depth, errors)
                heappush(waiting, (value(larger), larger))
            if by_depth and (size == depth or not by_size):  # each depth is entered once, at its least size
                deeper = Measures(max(size, depth + 1), depth + 1, errors)
                heappush(waiting, (value(deeper), deeper))


def _as_written(key: str, number: object) -> Fraction:
    """The decimal that the user wrote, and not the nearest float, so that ties are exact."""
    with suppress(ValueError, ZeroDivisionError):
        if (exact := Fraction(str(number))) >= 0:
            return exact
    raise InputError(Keyword(key), f" must be a finite number of 0 or more, not {number!r}")
