"""Finds the cheapest tree within one budget, and keeps a good tree and a bound at hand meanwhile."""

from collections.abc import Callable
from contextlib import suppress
from functools import cached_property, partial
from itertools import chain, islice
from math import ceil, inf
from time import monotonic

from mintree.errors import CheckError
from mintree.problem.budget import Budget
from mintree.solvers.cores import polish, regrowth
from mintree.solvers.cores.engines import Engines
from mintree.solvers.cores.levels import Levels
from mintree.solvers.cores.matching_bound import matchings
from mintree.solvers.cores.side_jobs import Turns
from mintree.solvers.cores.size_bounds import MOST_SIZES, SizeBounds
from mintree.tree.rank_tree import RankTree

QUICK_DEPTH = 5  # up to here, exact search has good trees sooner than greedy growth has any
_QUICK_DEPTH_WITH_SIZE = 3  # the same under a limit on the size
_LEAST_PACED_DEPTH = 4
_MANY_COLUMNS = 24  # then a few are a fair sample of a search, and the matching proves nothing at that depth
_TURNS_BEFORE_REGROWTH = 4  # of plain local search, with its two greedy trees
_SHARE_OF_POLISH = 0.35  # of the time left, for one smaller budget
# Up to this size, or QUICK_DEPTH, local search finds as good trees, and the levels need the time.
_SMALL_SIZE, _SMALL_SHARE_OF_POLISH = 8, 0.08
_MOST_CUTS_FOR_MATCHING = 30  # from depth 5 on it proves nothing, and takes the time of local search
_MOST_SMALLER_BUDGETS = 12
_MOST_WITH_A_PRICE = 3  # a price soon binds more than the budget, and then each search repeats the last


class Cheapest:
    """Offers the run the cheapest tree within `budget`, if it costs less than `below`.

    `prove` gets each bound on the cost of the trees within the budget.
    """

    def __init__(self, engines: Engines, budget: Budget, below: int, prove: Callable[[int], None]) -> None:
        self.engines, self.run = engines, engines.run
        self.budget, self.below, self.prove = budget, below, prove
        self.tree, self.cost = RankTree.leaf(self.run.table.commonest_label), float("inf")
        if self.run.best and self.run.best_tree and budget.holds(self.run.best):
            self.tree, self.cost = self.run.best_tree, engines.cost(self.run.best)
        self.bounds = SizeBounds(budget.size, engines.table.cut_cost, engines.forced)
        self.bound = 0

    @property
    def cutoff(self) -> int:
        return int(min(self.below, self.cost))

    def search(self) -> None:
        engines, budget = self.engines, self.budget
        trees = engines.search_locally(budget, self._offer, lambda: self.tree)
        if regrows := regrowth.suits(engines, budget):
            trees = chain(islice(trees, _TURNS_BEFORE_REGROWTH), self._regrow())
        quick_depth = _QUICK_DEPTH_WITH_SIZE if budget.limits_size else QUICK_DEPTH
        is_quick = budget.depth_limit <= quick_depth or self._is_by_size(self.cutoff)
        with engines.side_jobs.until(self._is_found, trees, self._bound_by_matching()):
            if (is_quick or self._polish()) and self._try_for_a_while():
                return
            if is_quick and not regrows:
                self._polish()
            self._raise_levels()

    @property
    def _is_wide(self) -> bool:
        is_shallow = self.budget.depth_limit == _LEAST_PACED_DEPTH
        return self._is_paced and is_shallow and self.engines.table.ranks.shape[1] >= _MANY_COLUMNS

    @cached_property
    def _is_paced(self) -> bool:
        """Whether the levels are lowered to fit the time. The search must then be one even sweep."""
        engines, budget = self.engines, self.budget
        return (
            bool(engines.settings["pacing"] and engines.settings["rising_level"])
            and self.run.seconds_left < inf
            and _LEAST_PACED_DEPTH <= budget.depth_limit <= QUICK_DEPTH
            and not (budget.limits_size or engines.table.cut_cost)
            and engines.exact.kernel == "bins"
        )

    def _try_for_a_while(self) -> bool:
        """Whether the search ended. If not, it will find in its cache most of what it has done."""
        engines, seconds = self.engines, self.engines.share_of_proof * self.run.seconds_left
        with suppress(TimeoutError):
            if self._is_paced and not self._is_found():
                # The search begins with one level less anyway, and then takes over that long for each column.
                engines.exact.minimise(
                    Budget.tight(None, self.budget.depth_limit - 1),
                    self.cutoff,
                    enough=engines.enough,
                    on_tree=self._offer,
                    most_seconds=seconds / max(1, engines.table.ranks.shape[1]),
                )
            self._search_below(self.cutoff, seconds)
            return True
        return False

    def _raise_levels(self) -> None:
        engines = self.engines
        if self._is_paced:
            engines.side_jobs.keep_steady(engines.exact.work)
        levels = Levels(self._is_paced, may_drop=self._is_wide)

        def work() -> int:
            return engines.exact.work - start

        while not self._is_found():
            start, before, level, pace = engines.exact.work, self.bound, self.cutoff, None
            if engines.settings["rising_level"]:
                level = levels.next(self.bound, self.cutoff, self.run.seconds_left)
            if self._is_paced and level < self.cutoff:
                pace = levels.pace(level, self.bound, self.cutoff, work, lambda: self.run.seconds_left)
            self._search_below(level, pace=pace)
            self.run.count("rising_level", before < self.bound and level < self.cutoff)
            self.run.count("pacing", self.bound < min(level, self.cutoff))
            levels.record(min(level, self.bound) if pace else level, work())

    def _search_below(
        self, level: int, most_seconds: float = inf, pace: Callable[[float], int] | None = None
    ) -> None:
        """Finds the cheapest tree if it costs less than `level`, and else proves that level."""
        engines, exact = self.engines, self.engines.exact
        if self._is_found():
            return
        if not self._is_by_size(level):
            exact.minimise(
                self.budget,
                level,
                enough=engines.enough,
                on_tree=self._offer,
                on_bound=self._prove,
                most_seconds=most_seconds,
                pace=pace,
            )
            return
        deadline = monotonic() + most_seconds
        for size in self.bounds.sizes:
            if self.bounds.costs()[size] < (level := min(level, self.cutoff)):
                self.run.count("size_by_size")
                exact.minimise(
                    Budget.tight(size, self.budget.depth),
                    level - size * engines.table.cut_cost,
                    on_tree=self._offer,
                    on_bound=partial(self._prove_errors, size),
                    most_seconds=deadline - monotonic(),
                    priced=False,
                )
        self._prove(min(self.bounds.costs().values()))

    def _is_by_size(self, level: int) -> bool:
        """Whether to ask for each size in turn: small ones are quick, and large ones allow few errors.

        That pays only for `bins`, and only if the price or the size keeps the trees from filling the depth.
        """
        engines, budget = self.engines, self.budget
        if not (
            engines.settings["size_by_size"] and engines.table.cut_cost and engines.exact.kernel == "bins"
        ):
            return False
        is_small = budget.limits_size and budget.size <= MOST_SIZES
        return budget.depth_limit > _QUICK_DEPTH_WITH_SIZE and (
            is_small or self.bounds.costs()[budget.size] >= level
        )

    def _prove(self, bound: int) -> None:
        if bound > self.bound:
            self.bound = bound
            self.prove(bound)

    def _prove_errors(self, size: int, errors: int) -> None:
        self.bounds.raise_errors(size, errors)
        self._prove(min(self.bounds.costs().values()))

    def _is_found(self) -> bool:
        return self.cost <= self.engines.enough or self.bound >= self.cutoff or self.run.is_settled

    def _offer(self, tree: RankTree) -> bool:
        """Whether it is the cheapest so far."""
        if tree == self.tree and self.cost < inf:  # on a small table, checking it again is much of the time
            return False
        run, found = self.run, self.run.offer(tree)
        # Its cost becomes the limit of the proof, so a tree that the run refused would end that too soon.
        if run.required_bounds(found) < run.required_bounds(run.best) or not self.budget.holds(found):
            raise CheckError(f"cores answered {self.budget} with a tree of {found} that breaks a constraint")
        if is_cheaper := (cost := self.engines.cost(found)) < self.cost:
            self.tree, self.cost = tree, cost
        return is_cheaper

    def _polish(self) -> bool:
        """Solves smaller budgets, for the sake of their trees. Returns whether all ended in time."""
        engines, budget, timeouts = self.engines, self.budget, 0
        if not engines.settings["polish"]:
            return True
        is_small = (
            budget.size <= _SMALL_SIZE or budget.depth_limit <= QUICK_DEPTH or self._is_by_size(self.cutoff)
        )
        share = _SMALL_SHARE_OF_POLISH if is_small else _SHARE_OF_POLISH
        # Budgets of few levels and budgets of few cuts take turns, and either kind may be the first too slow.
        most_timeouts = 2 if budget.limits_size else 1
        most = _MOST_WITH_A_PRICE if engines.is_priced else _MOST_SMALLER_BUDGETS
        for smaller in islice(polish.smaller_budgets(budget), most):
            if self._is_found() or timeouts == most_timeouts:
                break
            try:
                top = engines.exact.minimise(
                    smaller, on_tree=self._offer, most_seconds=share * self.run.seconds_left
                )
            except TimeoutError:
                timeouts += 1
                continue
            if top and budget.depth_limit > QUICK_DEPTH:
                top = engines.local.greedy(budget, engines.enough, seed=top)
            for tree in dict.fromkeys(filter(None, (top, self.tree))):
                better = polish.with_best_subtrees(
                    engines.exact, tree, budget, smaller, share * self.run.seconds_left
                )
                self.run.count("polish", self._offer(better))
        return not timeouts

    def _regrow(self) -> Turns:
        """A side job. It sets up nothing before its first turn."""
        yield from regrowth.Regrowth(self.engines, self.budget).turns(self._offer, lambda: self.tree)

    def _bound_by_matching(self) -> Turns:
        """A side job. It works on the size with the weakest bound."""
        engines, bounds = self.engines, self.bounds
        is_too_large = self.budget.size > _MOST_CUTS_FOR_MATCHING and not engines.table.cut_cost
        if is_too_large or self._is_wide or not engines.settings["matching_bound"]:
            return
        for matching, work in matchings(engines.table, bounds.weakest, engines.resources.memory_bytes // 2):
            before = bounds.costs()
            if matching:
                for size in bounds.sizes:
                    bounds.raise_errors(size, ceil(matching.least_errors(size)) * engines.table.error_cost)
                self._prove(min(bounds.costs().values()))
            self.run.count("matching_bound", has_gained := bounds.costs() != before)
            yield work, has_gained or not matching
