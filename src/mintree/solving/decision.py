"""The base of the solvers that answer only whether a tree fits a budget."""

from abc import abstractmethod
from functools import cache, partial
from typing import ClassVar

from mintree.problem.options import Option
from mintree.solving.greedy import SCIKIT_LEARN, greedy_tree, is_quick, stoppable_tree, warm_up
from mintree.solving.run import Run
from mintree.solving.single_first import offer_single_trees
from mintree.solving.solver import Library, Solver
from mintree.solving.strategies import STRATEGY, DecideModel, Minimise, optimise


class DecisionSolver(Solver):
    """A solver that answers only whether a tree fits a budget. Subclasses write `decider`."""

    options: ClassVar[tuple[Option, ...]] = (STRATEGY,)
    libraries: ClassVar[tuple[Library, ...]] = (SCIKIT_LEARN,)

    def load(self) -> None:
        super().load()
        warm_up()

    @abstractmethod
    def decider(self, run: Run) -> DecideModel:
        """Set up for `run.table`, and return the function that answers each budget."""

    def minimiser(self, run: Run) -> Minimise | None:
        """A faster way to the fewest errors within a budget than asking `decider` about each number."""
        return None

    def search(self, run: Run) -> None:
        run.offer(greedy_tree(run.table, run.goal) if is_quick(run.table) else stoppable_tree(run))
        if run.goal.trees > 1:
            offer_single_trees(run, self.search)
        decider = cache(partial(self.decider, run))  # not set up if the greedy tree settles the goal
        strategy = str(self.settings.get("strategy", "ascending"))
        optimise(run, lambda budget: decider()(budget), strategy, self.minimiser(run))
