"""Optimisation on top of one question: is there a tree within this budget?

The three strategies (Staus 2024, section 8.1) differ only in which budget they ask about next.
"""

import math
from abc import abstractmethod
from collections.abc import Callable
from dataclasses import dataclass, replace
from fractions import Fraction
from functools import cache, partial
from itertools import count
from typing import ClassVar

from mintree.errors import CheckError
from mintree.solving.greedy import SCIKIT_LEARN, greedy_tree, warm_up
from mintree.solving.options import Option
from mintree.solving.run import Run
from mintree.solving.solver import Library, Solver
from mintree.tree.check import Measures
from mintree.tree.rank_tree import RankTree

# Given that the answer lies in low..high, and that `high` needs no asking: the next value to ask about.
STRATEGIES: dict[str, Callable[[int, int], int]] = {
    "ascending": lambda low, high: low,
    "descending": lambda low, high: high - 1,
    "binary": lambda low, high: (low + high - 1) // 2,
}
STRATEGY = Option("strategy", "ascending", "the order in which budgets are tried", tuple(STRATEGIES))


@dataclass(frozen=True)
class Budget:
    """The most cuts, levels and errors that a tree may have."""

    size: int
    depth: int | None = None
    errors: int = 0
    least_size: int = 1  # trees with fewer cuts are already ruled out, so a solver need not find them


# Returns a tree within the budget, or None if it is proven that there is none.
Decide = Callable[[Budget], RankTree | None]
# Offers the run a tree with the fewest errors within the budget and returns those, or None if there is none.
Minimise = Callable[[Budget], int | None]


class DecisionSolver(Solver):
    """A solver that answers only whether a tree fits a budget. Subclasses write `decider`."""

    options: ClassVar[tuple[Option, ...]] = (STRATEGY,)
    libraries: ClassVar[tuple[Library, ...]] = (SCIKIT_LEARN,)

    def load(self) -> None:
        super().load()
        warm_up()

    @abstractmethod
    def decider(self, run: Run) -> Decide:
        """Set up for `run.table`, and return the function that answers each budget."""

    def search(self, run: Run) -> None:
        run.offer(greedy_tree(run.table, run.goal))
        decider = cache(partial(self.decider, run))  # not set up if the greedy tree settles the goal
        optimise(run, lambda budget: decider()(budget), str(self.settings.get("strategy", "ascending")))


def optimise(run: Run, decide: Decide, strategy: str, minimise: Minimise | None = None) -> None:
    """Settle `run.goal` by asking `decide`; or, for the fewest errors, `minimise` if there is one."""
    if not run.is_settled:
        search = _Search(run, decide, strategy, minimise)
        {
            "size": search.least_size,
            "depth": search.least_depth,
            "errors": search.fewest_errors,
            "regularized": search.least_regularized,
        }[run.goal.objective]()


class _Search:
    def __init__(self, run: Run, decide: Decide, strategy: str, minimise: Minimise | None) -> None:
        self.run, self.goal, self.pick = run, run.goal, STRATEGIES[strategy]
        self.decide, self.minimise = decide, minimise
        self.floor = run.table.unavoidable_errors
        # A perfect tree has a leaf per class. Run has tried the single leaf, so any other tree has a cut.
        self.fewest_cuts = max(1, run.table.class_count - 1) if run.goal.is_perfect else 1

    def least_size(self) -> None:
        self.run.prove(self.fewest_cuts)
        if not self.run.is_settled:
            low = int(self.run.lower_bound)
            if not self._shrink(self.goal.max_depth, low, self.run.best, self.run.prove):
                self.run.refute()

    def least_depth(self) -> None:
        for depth in count(self.fewest_cuts.bit_length()):
            self.run.prove(depth)
            if self.run.is_settled:
                return
            known = self.run.best if self.run.upper_bound == depth else None
            if self._shrink(depth, max(depth, self.fewest_cuts), known, partial(self.run.prove, depth)):
                return
            if depth >= self._most_cuts(None):
                self.run.refute()
                return

    def fewest_errors(self) -> None:
        self._mend(self.goal.max_depth, int(self.run.upper_bound), self.run.prove)

    def least_regularized(self) -> None:
        run, price, rows = self.run, self.goal.price_of_depth, len(self.run.table)

        def prove(depth: int, errors: int) -> None:
            """Shallower trees are done with; deeper ones pay for a level more."""
            here = price * depth + Fraction(errors, rows)
            deeper = price * (depth + 1) + Fraction(self.floor, rows)
            run.prove(min(run.upper_bound, here, deeper if depth < deepest else math.inf))

        deepest = min(self._most_cuts(None), rows if self.goal.max_depth is None else self.goal.max_depth)
        for depth in range(1, deepest + 1):
            prove(depth, self.floor)
            if run.is_settled:
                return
            too_many = math.ceil((run.upper_bound - price * depth) * rows)
            self._mend(depth, too_many, partial(prove, depth))
        run.prove(run.upper_bound)

    def _most_cuts(self, depth: int | None) -> int:
        """No useful tree has more leaves than there are distinct rows, or than its depth allows."""
        most = int(self.run.table.groups.max())
        if depth is not None and depth < most.bit_length():
            most = 2**depth - 1
        return most if self.goal.max_size is None else min(most, self.goal.max_size)

    def _shrink(
        self, depth: int | None, low: int, known: Measures | None, prove: Callable[[int], None]
    ) -> bool:
        """Find the fewest cuts within `depth`; False if there is no such tree."""
        beyond = self._most_cuts(depth) + 1
        high = known.size if known else beyond
        while low < high:
            prove(low)
            size = self.pick(low, high)
            if found := self._ask(Budget(size, depth, self.goal.max_errors or 0, least_size=low)):
                high = found.size
            else:
                low = size + 1
        if high < beyond:
            prove(high)
        return high < beyond

    def _mend(self, depth: int | None, high: int, prove: Callable[[int], None]) -> None:
        """Find the fewest errors within `depth`, if that is below `high`."""
        low, size = self.floor, self._most_cuts(depth)
        while size and low < high:
            prove(low)
            if self.minimise:
                fewest = self.minimise(Budget(size, depth, high - 1))
                high = high if fewest is None else fewest
                break
            errors = self.pick(low, high)
            if found := self._ask(Budget(size, depth, errors)):
                high = found.errors
            else:
                low = errors + 1
        prove(high)

    def _ask(self, budget: Budget) -> Measures | None:
        self.run.check_time()
        self.run.count("questions")
        if budget.depth is not None and budget.depth >= budget.size:
            budget = replace(budget, depth=None)
        if (tree := self.decide(budget)) is None:
            return None
        found = self.run.offer(tree)
        if (
            found.size > budget.size
            or found.depth > (budget.depth or budget.size)
            or found.errors > budget.errors
        ):
            raise CheckError(f"the solver answered {budget} with a tree of {found}")
        return found
