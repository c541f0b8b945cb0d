"""Optimises an objective by repeatedly asking whether some tree fits a budget.

The objective says which budgets decide it. Within each, the three strategies (Staus 2024, section 8.1) differ
only in which size, or number of errors, they ask about next.
"""

from bisect import bisect_left
from collections.abc import Callable
from dataclasses import replace
from itertools import chain, pairwise

from mintree.errors import CheckError
from mintree.problem.budget import Budget
from mintree.problem.options import Option
from mintree.search.costs import MinLeaf
from mintree.solving.run import Run
from mintree.tree.check import Measures
from mintree.tree.rank_tree import RankModel

# Given that the answer lies in low..high, and that `high` needs no asking: the next value to ask about.
STRATEGIES: dict[str, Callable[[int, int], int]] = {
    "ascending": lambda low, high: low,
    "descending": lambda low, high: high - 1,
    "binary": lambda low, high: (low + high - 1) // 2,
}
STRATEGY = Option("strategy", "ascending", "the order in which budgets are tried", tuple(STRATEGIES))

# Returns a tree or an ensemble within the budget, or None if it is proven that there is none.
DecideModel = Callable[[Budget], RankModel | None]
# Offers the run a tree with the fewest errors within the budget, if there is one. Meanwhile it may pass
# bounds on those errors to its second argument.
Minimise = Callable[[Budget, Callable[[int], None]], None]


def widest_budget(run: Run, limited: bool = True) -> Budget:
    """The largest budget worth asking about: more cuts would leave a leaf empty or too small.

    If `limited`, it also keeps the goal's limits on size and depth.
    """
    useful = min(int(run.table.groups.max()), MinLeaf.of(run.table, run.goal).most_leaves(run.table) - 1)
    size, depth = (run.goal.max_size, run.goal.max_depth) if limited else (None, None)
    return Budget.tight(useful if size is None else min(useful, size), depth)


def optimise(run: Run, decide: DecideModel, strategy: str, minimise: Minimise | None = None) -> None:
    """Settle `run.goal` by asking `decide`; or, for the fewest errors, `minimise` if there is one."""
    goal, table = run.goal, run.table
    # A perfect tree has a leaf per class. Run has tried the single leaf, so any other tree has a cut.
    cuts = max(1, table.class_count - 1) if goal.is_perfect else 1
    least = Measures(cuts, cuts.bit_length(), table.unavoidable_errors)
    widest = widest_budget(run)
    budgets = chain(goal.objective_function.budgets(least, widest, run.value), [(None, widest)])
    for (floor, budget), (next_floor, _) in pairwise(budgets):
        if run.is_settled or not floor:
            break
        _BudgetSearch(run, floor, budget, next_floor).search(decide, STRATEGIES[strategy], minimise)
    run.prove(*run.required_bounds(run.best))


class _BudgetSearch:
    """The search within one of the objective's budgets. It minimises one measure: the errors, or the size.

    `floor` has the least measures of the trees that this budget adds, and `next_floor` those of the next.
    """

    def __init__(self, run: Run, floor: Measures, budget: Budget, next_floor: Measures | None) -> None:
        self.run, self.floor, self.budget, self.next_floor = run, floor, budget, next_floor
        self.by_errors = run.goal.counts_errors

    def search(self, decide: DecideModel, pick: Callable[[int, int], int], minimise: Minimise | None) -> None:
        low = self._first_to_reach((self.run.lower_bound, self.run.tie_bound))
        while low < (high := self._first_to_reach(self.run.required_bounds(self.run.best))):
            self.prove(low)
            if minimise and self.by_errors:
                minimise(replace(self.budget, errors=high - 1), self.prove)
                break
            if not self._fits(decide, self._budget_at(asked := pick(low, high), low)):
                low = asked + 1
        self.run.prove(*min(map(self.run.required_bounds, (self.run.best, self.next_floor))))

    def prove(self, low: int) -> None:
        """Report a bound within this budget. Earlier budgets are done, and later ones have a floor."""
        self.run.prove(
            *min(map(self.run.required_bounds, (self.run.best, self._tree_at(low), self.next_floor)))
        )

    def _tree_at(self, amount: int) -> Measures:
        return self.floor._replace(errors=amount) if self.by_errors else self.floor._replace(size=amount)

    def _budget_at(self, amount: int, low: int) -> Budget:
        if self.by_errors:
            return replace(self.budget, errors=amount)
        return Budget(amount, self.budget.depth, self.run.max_errors, least_size=low)

    def _first_to_reach(self, bounds: tuple[object, int]) -> int:
        """The least size or errors at which a tree's value reaches `bounds`, or the most + 1."""
        low = self.floor.errors if self.by_errors else self.floor.size
        amounts = range(low, (self.run.table.total_weight if self.by_errors else self.budget.size) + 1)
        return low + bisect_left(
            amounts, True, key=lambda at: self.run.required_bounds(self._tree_at(at)) >= bounds
        )

    def _fits(self, decide: DecideModel, budget: Budget) -> bool:
        self.run.check_time()
        self.run.count("questions")
        if budget.depth_limit == budget.size:
            budget = replace(budget, depth=None)
        if (tree := decide(budget)) is None:
            return False
        found = self.run.offer(tree)
        if self.run.required_bounds(found) < self.run.required_bounds(self.run.best):
            raise CheckError(f"the solver answered {budget} with a tree of {found} that breaks a constraint")
        if not budget.holds(found) or found.errors > budget.errors:
            raise CheckError(f"the solver answered {budget} with a tree of {found}")
        return True
