"""What `cores` does when a tree may make errors: a greedy tree first, then exact searches of growing size."""

from collections.abc import Iterator, Mapping

import numpy as np

from mintree.search import polish
from mintree.search.fewest_errors import SWITCHES, FewestErrors, Room
from mintree.solving.options import Option, Setting
from mintree.solving.run import Run
from mintree.solving.strategies import Budget, optimise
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
    engine = FewestErrors(run.table, switches, run.limits.memory_bytes, lambda: run.seconds_left)
    questions = _Questions(run, engine, bool(settings["polish"]))
    try:
        questions.start()
        optimise(run, questions.decide, "ascending", questions.minimise)
    finally:
        run.stats |= engine.counters


class _Questions:
    def __init__(self, run: Run, engine: FewestErrors, polishes: bool) -> None:
        self.run, self.goal, self.engine, self.polishes = run, run.goal, engine, polishes
        self.room = self._room(run.goal.max_size, run.goal.max_depth)
        self.enough = run.goal.max_errors or run.table.unavoidable_errors
        self.best = RankTree.leaf(run.table.commonest_label)  # while `run.best` is set
        self.too_shallow = 0  # no tree of this depth meets the constraints
        run.count("polish", 0)

    def start(self) -> None:
        """Offer greedy trees, and the bound that a tree names no more classes than it has leaves."""
        counts = np.sort(np.bincount(self.run.table.labels))[::-1]
        unnamed = len(self.run.table) - counts.cumsum()  # by size
        if self.goal.objective == "errors":
            self.run.prove(int(unnamed[min(self.room.size, len(counts) - 1)]))
        elif self.goal.objective == "size":
            self.run.prove(int(np.argmax(unnamed <= self.enough)))
        if not self.goal.price_of_depth:
            self._offer(self.engine.grow(self.room, self.enough))
        if self.goal.objective == "depth" or self.goal.price_of_depth:
            self._grow_ever_deeper()

    def minimise(self, budget: Budget) -> int | None:
        room, below = self._room(budget.size, budget.depth), budget.errors + 1
        for tree in self._previews(room):
            errors = self._offer(tree)
            self.run.count("polish", errors < below)
            below = min(below, errors)
            if below <= self.enough:
                return below
        if fewest := self.engine.minimise(room, below, on_tree=self._offer):
            return self.engine.measure(fewest).errors
        return below if below <= budget.errors else None

    def decide(self, budget: Budget) -> RankTree | None:
        room = self._room(budget.size, budget.depth)
        if budget.depth is not None and not self._is_deep_enough(budget.depth):
            return None
        if self.polishes and self.run.best and self.run.best.size > budget.size:
            self._polish(Room.of(budget.size - 1, room.depth))
        if self.run.best and self.run.best.size <= room.size and self.run.best.depth <= room.depth:
            return self.best
        return self._within_errors(room)

    def _grow_ever_deeper(self) -> None:
        price, depth = self.goal.price_of_depth or 1, 0
        while depth < self.room.depth and self.run.seconds_left:
            depth = min(depth + 1 + depth // 8, self.room.depth)
            if depth * price >= self.run.upper_bound:
                return
            tree = self.engine.grow(self._room(self.goal.max_size, depth), self.enough)
            if self._offer(tree) <= self.enough:
                return

    def _previews(self, room: Room) -> Iterator[RankTree]:
        """Good trees, from exact searches that are each much cheaper than the one for `room`."""
        if not self.polishes:
            return
        if room == Room.of(None, room.depth):
            efforts = (Room.of(None, depth) for depth in range(2, room.depth))
        else:
            efforts = (Room.of(size, room.depth) for size in range(2, room.size))
        best = None
        for effort in efforts:
            best = polish.mend(self.engine, best or self.engine.grow(room), room, effort)
            yield best
            top = self.engine.minimise(effort, len(self.run.table))
            rival = polish.mend(self.engine, self.engine.grow(room, seed=top), room, effort)
            if self.engine.measure(rival).errors < self.engine.measure(best).errors:
                best = rival
                yield best

    def _polish(self, effort: Room) -> None:
        """Shrink the best tree, and a greedy one that starts from the best tree within `effort`."""
        assert self.run.best
        before = self.run.best
        room = self._room(None, before.depth) if self.goal.objective == "depth" else self.room
        self._shrink(self.best, room, effort)
        if 2 <= effort.size <= _LARGEST_SEED:
            seed = self.engine.minimise(effort, len(self.run.table))
            self._shrink(self.engine.grow(room, self.enough, seed), room, effort)
        self.run.count("polish", self.run.best != before)

    def _shrink(self, tree: RankTree, room: Room, effort: Room) -> None:
        while self._offer(tree) <= self.enough:
            if (smaller := polish.shrink(self.engine, tree, room, self.enough, effort)) == tree:
                return
            tree = smaller

    def _is_deep_enough(self, depth: int) -> bool:
        """One search with every cut allowed spares a search for each size."""
        if depth > self.too_shallow and not (self.run.best and self.run.best.depth <= depth):
            room = self._room(self.goal.max_size, depth)
            previews = (tree for tree in self._previews(room) if self._offer(tree) <= self.enough)
            if tree := next(previews, None) or self._within_errors(room):
                self._offer(tree)
            else:
                self.too_shallow = depth
        return depth > self.too_shallow

    def _within_errors(self, room: Room) -> RankTree | None:
        return self.engine.minimise(room, self.enough + 1, enough=self.enough)

    def _room(self, size: int | None, depth: int | None) -> Room:
        """A size that no useful tree exceeds is dropped, which spares sharing it out at each cut."""
        most = int(self.run.table.groups.max())
        if depth is not None and depth < 30 and size is not None and size >= most:
            size = None
        return Room.of(size, depth)

    def _offer(self, tree: RankTree) -> int:
        """Returns its errors."""
        before = self.run.best
        self.run.stats |= self.engine.counters
        errors = self.run.offer(tree).errors
        if self.run.best != before:
            self.best = tree
        return errors
