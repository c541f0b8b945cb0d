"""What `cores` does when a tree may make errors: a greedy tree first, then exact searches of growing size."""

from collections.abc import Iterator, Mapping

import numpy as np

from mintree.problem.budget import Budget
from mintree.problem.options import Option, Setting
from mintree.search import polish
from mintree.search.fewest_errors import SWITCHES, ErrorSearch
from mintree.solving.run import Run
from mintree.solving.strategies import optimise
from mintree.tree.check import Measures
from mintree.tree.rank_tree import RankTree

OPTIONS = (
    Option("depth_two", True, "with errors: solve depth 2 in one sweep of each column"),
    Option("neighbour_bound", True, "with errors: let a solved threshold rule out its neighbours"),
    Option("similarity_bound", True, "with errors: bound a set of rows by recent sets like it"),
    Option("error_cache", True, "with errors: remember the answer for each set of rows"),
    Option("polish", True, "with errors: improve the best tree by solving its small subtrees exactly"),
)
# The fewest errors of a larger size cost far more than refuting a small error budget at the next one.
_LARGEST_SEED = 3


def search(run: Run, settings: Mapping[str, Setting]) -> None:
    """Settle any goal that is not `is_perfect`."""
    switches = {name: bool(settings[name]) for name in SWITCHES}
    engine = ErrorSearch(run.table, switches, run.limits.memory_bytes, lambda: run.seconds_left)
    questions = _Questions(run, engine, bool(settings["polish"]))
    try:
        questions.start()
        optimise(run, questions.decide, "ascending", questions.minimise)
    finally:
        run.stats |= engine.counters


class _Questions:
    def __init__(self, run: Run, engine: ErrorSearch, polishes: bool) -> None:
        self.run, self.goal, self.engine, self.polishes = run, run.goal, engine, polishes
        self.allowed = self._useful(run.goal.max_size, run.goal.max_depth)
        self.enough = run.goal.max_errors or run.table.unavoidable_errors
        self.too_shallow = 0  # no tree of this depth meets the constraints
        run.count("polish", 0)

    def start(self) -> None:
        """Offer greedy trees, and the bound that a tree names no more classes than it has leaves."""
        counts = np.sort(np.bincount(self.run.table.labels))[::-1]
        unnamed = len(self.run.table) - counts.cumsum()  # by size
        if self.goal.counts_errors:
            self.run.prove(
                self.run.value(Measures(0, 0, int(unnamed[min(self.allowed.size, len(counts) - 1)])))
            )
        else:
            self.run.prove(self.run.value(Measures(int(np.argmax(unnamed <= self.enough)), 0, 0)))
        if not self.goal.price_of_depth:
            self._offer(self.engine.grow(self.allowed, self.enough))
        if "depth" in self.goal.aim.minds:
            self._grow_ever_deeper()

    def minimise(self, budget: Budget) -> None:
        allowed, below = self._useful(budget.size, budget.depth), budget.errors + 1
        for tree in self._previews(allowed):
            errors = self._offer(tree)
            self.run.count("polish", errors < below)
            below = min(below, errors)
            if below <= self.enough:
                return
        self.engine.minimise(allowed, below, on_tree=self._offer)

    def decide(self, budget: Budget) -> RankTree | None:
        allowed = self._useful(budget.size, budget.depth)
        if budget.depth is not None and not self._is_deep_enough(budget.depth):
            return None
        if self.polishes and self.run.best and self.run.best.size > budget.size:
            self._polish(Budget.tight(budget.size - 1, allowed.levels))
        if self.run.best and self.run.best.size <= allowed.size and self.run.best.depth <= allowed.levels:
            return self.run.best_tree
        return self._within_errors(allowed)

    def _grow_ever_deeper(self) -> None:
        depth = 0
        while depth < self.allowed.levels and self.run.seconds_left:
            depth = min(depth + 1 + depth // 8, self.allowed.levels)
            if self.run.value(Measures(0, depth, 0)) >= self.run.upper_bound:
                return
            tree = self.engine.grow(self._useful(self.goal.max_size, depth), self.enough)
            if self._offer(tree) <= self.enough:
                return

    def _previews(self, allowed: Budget) -> Iterator[RankTree]:
        """Good trees, from exact searches that are each much cheaper than the one for `allowed`."""
        if not self.polishes:
            return
        if allowed == Budget.tight(None, allowed.levels):
            efforts = (Budget.tight(None, depth) for depth in range(2, allowed.levels))
        else:
            efforts = (Budget.tight(size, allowed.levels) for size in range(2, allowed.size))
        best = None
        for effort in efforts:
            best = polish.lower_errors(self.engine, best or self.engine.grow(allowed), allowed, effort)
            yield best
            top = self.engine.minimise(effort, len(self.run.table))
            rival = polish.lower_errors(self.engine, self.engine.grow(allowed, seed=top), allowed, effort)
            if self.engine.measure(rival).errors < self.engine.measure(best).errors:
                best = rival
                yield best

    def _polish(self, effort: Budget) -> None:
        """Shrink the best tree, and a greedy one that starts from the best tree within `effort`."""
        assert self.run.best and self.run.best_tree
        before = self.run.best
        allowed = self._useful(None, before.depth) if "depth" in self.goal.aim.minds else self.allowed
        self._drop_cuts(self.run.best_tree, allowed, effort)
        if 2 <= effort.size <= _LARGEST_SEED:
            seed = self.engine.minimise(effort, len(self.run.table))
            self._drop_cuts(self.engine.grow(allowed, self.enough, seed), allowed, effort)
        self.run.count("polish", self.run.best != before)

    def _drop_cuts(self, tree: RankTree, allowed: Budget, effort: Budget) -> None:
        while self._offer(tree) <= self.enough:
            if (smaller := polish.drop_cuts(self.engine, tree, allowed, self.enough, effort)) == tree:
                return
            tree = smaller

    def _is_deep_enough(self, depth: int) -> bool:
        """One search with every cut allowed spares a search for each size."""
        if depth > self.too_shallow and not (self.run.best and self.run.best.depth <= depth):
            allowed = self._useful(self.goal.max_size, depth)
            previews = (tree for tree in self._previews(allowed) if self._offer(tree) <= self.enough)
            if tree := next(previews, None) or self._within_errors(allowed):
                self._offer(tree)
            else:
                self.too_shallow = depth
        return depth > self.too_shallow

    def _within_errors(self, allowed: Budget) -> RankTree | None:
        return self.engine.minimise(allowed, self.enough + 1, enough=self.enough)

    def _useful(self, size: int | None, depth: int | None) -> Budget:
        """A size that no useful tree exceeds is dropped, which spares sharing it out at each cut."""
        most = int(self.run.table.groups.max())
        if depth is not None and depth < 30 and size is not None and size >= most:
            size = None
        return Budget.tight(size, depth)

    def _offer(self, tree: RankTree) -> int:
        """Returns its errors."""
        self.run.stats |= self.engine.counters
        return self.run.offer(tree).errors
