"""The solver `aghaei`: the ILP flow model of Aghaei, Gómez and Vayanos, solved through PuLP."""

import math
from fractions import Fraction

from mintree.encodings.cuts import Cuts
from mintree.problem.budget import Budget
from mintree.problem.goal import Goal
from mintree.solvers.models.base import build
from mintree.solvers.models.pulp_backend import BACKEND, PULP, NoAnswer, minimise, require_backend
from mintree.solvers.one_call import seconds_for_library, settle_single_leaf, usable_budget
from mintree.solving.decision import offer_greedy_tree
from mintree.solving.greedy import SCIKIT_LEARN, warm_up
from mintree.solving.run import Run
from mintree.solving.solver import Solver
from mintree.tree.check import Measures


class AghaeiSolver(Solver):
    """ILP: the flow model of Aghaei, Gómez and Vayanos, on a complete tree."""

    handles = ("size", "errors", "sparse", "max_size", "max_depth", "max_errors")
    libraries = (SCIKIT_LEARN, PULP)
    options = (BACKEND,)
    isolated = True

    def is_anytime(self, goal: Goal) -> bool:
        return False

    def load(self) -> None:
        super().load()
        require_backend(str(self.settings["backend"]))
        warm_up()

    def search(self, run: Run) -> None:
        """Solve one integer program if the goal counts errors within a depth, or else one for each depth.

        A tree deeper than d has more than d cuts, so the depth rises only until no such tree can be better.
        """
        offer_greedy_tree(run)
        if settle_single_leaf(run):
            return
        cuts = Cuts.of(run.table, ordered=False)
        widest = usable_budget(cuts, run)
        errors = run.table.total_weight if run.goal.counts_errors else run.max_errors
        is_one_program = run.goal.counts_errors and run.goal.max_depth is not None
        for depth in range(widest.depth_limit if is_one_program else 1, widest.depth_limit + 1):
            try:
                self._offer_best(cuts, Budget.tight(widest.size, depth, errors), run)
            except NoAnswer as stop:
                run.message = str(stop)
                return
            deeper = Measures(depth + 1, depth + 1, run.table.unavoidable_errors)
            run.prove(min(run.upper_bound, run.value(deeper)))
            if run.is_settled:
                return
        run.prove(run.upper_bound)

    def _offer_best(self, cuts: Cuts, budget: Budget, run: Run) -> None:
        """Offer ever better trees, and return once it is proven that none within `budget` is better."""
        from mintree.encodings.flow import FlowIlp

        per_error, per_cut = 0, 1
        if run.goal.counts_errors:
            price = run.goal.objective_function.price_per_cut(run.table.total_weight) or Fraction(0)
            largest = max(budget.size, run.best.size if run.best else 0)
            per_cut, per_error = simplest_price(price, largest).as_integer_ratio()
        program = build(FlowIlp, cuts, budget, run, per_error, per_cut)

        def best_cost() -> int | None:
            return run.best and per_error * run.best.errors + per_cut * run.best.size

        with run.timing("solve_seconds"):
            minimise(
                program.problem,
                str(self.settings["backend"]),
                run.limits.threads,
                seconds_for_library(run),
                on_solution=lambda: run.offer(program.decode()),
                best_cost=best_cost,
            )


def simplest_price(price: Fraction, largest_size: int) -> Fraction:
    """A price per cut, with a small denominator, that ranks all trees up to this size as `price` does.

    The costs are then small whole numbers, so no tolerance of a back end can make two of them a tie. Two
    trees change places only at a price of (difference in errors) / (difference in size). So any price between
    the two nearest such fractions will do, and their mediant is the simplest.
    """
    sizes = range(1, largest_size + 1)
    below = max(Fraction(math.floor(price * size), size) for size in sizes)
    above = min(Fraction(math.ceil(price * size), size) for size in sizes)
    return Fraction(below.numerator + above.numerator, below.denominator + above.denominator)
