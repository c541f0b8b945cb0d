"""Drives the searches for perfect trees. See docs/cores.md.

The exact search and the boxes raise the bound, and local search and the scout shrink the tree. Further
threads serve only the exact search and the scout, and go on with that during the turns of the others.
"""

from collections.abc import Mapping
from itertools import count
from typing import NamedTuple

from mintree.problem.objectives import FewestCuts, LeastDepth
from mintree.problem.options import Option, Setting
from mintree.search.cores import CoreSearch, Refutation
from mintree.solvers.cores.box_bound import BoxBound
from mintree.solvers.cores.scheduler import next_due
from mintree.solvers.cores.scout import Scout
from mintree.solvers.cores.small_trees import NO_LIMIT, SmallTrees
from mintree.solving.run import Run
from mintree.solving.strategies import optimise
from mintree.tree.check import Measures
from mintree.tree.rank_tree import RankTree

OPTIONS = (
    Option("core_store", True, "keep each core, to refute the sets that contain it"),
    Option("recent", True, "try a direction's last few answers before the stores"),
    Option("reach", True, "let the core of one rest refute the rests of other directions"),
    Option("pooling", True, "let every core of a step refute the prefixes of all directions"),
    Option("interior", True, "try the rows outside all one-class prefixes first"),
    Option("groups", True, "refute the rests of several directions at once, by their common rows"),
    Option("deepest", True, "start a step with the stored cores that lie deepest in its set"),
    Option("liked_rows", True, "prefer rows that are in a core already, then rows near other classes"),
    Option("class_bound", True, "refute a budget with fewer leaves than the set has classes"),
    Option("shrink", True, "improve the greedy tree by local search"),
    Option("squeeze", True, "let local search also drop a cut, and then mend the errors"),
    Option("scout", True, "look for a smaller tree among those with a balanced root first"),
    Option("boxes", True, "while the gap is wide, bound the leaves by covering rows with pure boxes"),
    Option("working_set", True, "on a tall table, search some rows and add those that go wrong"),
)

_LEAST_SLICE, _SLICE_DIVISOR = 8_000, 8  # slices of exact search grow with its work, as resuming has a cost
_PATIENCE = 2_000_000  # after this much exact work, a wide gap is unlikely to close
_NEAR = 0.75  # a bound of this share of the best tree is likely to reach it
_WIDE_GAP = 12  # cuts, each of which takes about twice as long as the last
_CLOSE_GAP = 2  # within it, the scout finds the last tree sooner than local search


class _Shares(NamedTuple):
    """Work per unit of exact work. The last two phase in while the exact search uses `_PATIENCE`.

    A unit of local search or of the boxes takes about a quarter as long as one of the exact search.
    """

    local: float
    more_local: float
    boxes: float


_NEAR_AND_GAINING = _Shares(0.2, 0.25, 0)  # finding the last tree can take as long as the proof
_NEAR_AND_STALLED = _Shares(0.05, 0.25, 0)
_NARROW = _Shares(0.2, 1.2, 0)  # the boxes are too weak for such a gap
_BOXES_LEAD = _Shares(0, 10, 7)  # the exact search adds nothing any more
_BOXES_MAY_LEAD = _Shares(0.2, 2, 1.5)
_BOXES_LAG = _Shares(0.2, 2, 0.2)


def search(run: Run, settings: Mapping[str, Setting]) -> None:
    """Settle any goal that `is_perfect`."""
    driver = _Driver(run, {option.name: bool(settings[option.name]) for option in OPTIONS})
    searches = {FewestCuts: driver.least_size, LeastDepth: driver.least_depth}
    try:
        searches.get(type(run.goal.objective_function), driver.any_objective)()
    except MemoryError:
        raise MemoryError("the search outgrew the memory limit") from None
    finally:
        driver.publish_counters()


class _Driver:
    """Turns the goal into budgets for the exact search, and gives the jobs their turns."""

    def __init__(self, run: Run, switches: dict[str, bool]) -> None:
        self.run, self.goal = run, run.goal
        self.fewest_cuts = run.table.class_count - 1  # each class needs a leaf
        run.prove(run.value(Measures(self.fewest_cuts, self.fewest_cuts.bit_length(), 0)))
        switches["log_lemmas"] = run.goal.certify
        self.exact = CoreSearch(run.table, switches, run.limits.usable_threads, store_bytes(run))
        self.trees = SmallTrees(run, self.exact, switches)
        self.boxes = BoxBound(run, self.exact.whole, switches["boxes"])
        self.scout = Scout(
            run, self.exact, switches["scout"] and isinstance(run.goal.objective_function, FewestCuts)
        )
        self.exact_work = 0
        self._offer_new_trees()

    def least_size(self) -> None:
        depth = self.goal.max_depth
        if depth is not None and not self.run.is_settled:
            self.trees.limit_depth(depth)
            # Without a tree, one question about the depth spares a question for every size.
            if not self.run.best and not self._fits(self._most_cuts(depth), depth, "bound"):
                self.run.refute()
        while not self.run.is_settled:
            size = int(self.run.lower_bound)
            if not self._fits(size, size if depth is None else depth, "bound"):
                self.run.prove(size + 1)

    def least_depth(self) -> None:
        if self.run.is_settled:
            return
        for depth in count(int(self.run.lower_bound)):
            if self._fits(self._most_cuts(depth), depth, "bound"):
                break
            if depth < self._most_cuts(NO_LIMIT):
                self.run.prove(depth + 1)
            else:
                self.run.refute()
            if self.run.is_settled:
                return
        self.trees.limit_depth(depth)
        for size in count(self.fewest_cuts):
            self.run.prove(depth, size)
            if self._fits(size, depth, "tie"):
                return

    def any_objective(self) -> None:
        optimise(
            self.run,
            lambda at: self.run.best_tree if self._fits(at.size, at.depth_limit, "") else None,
            "ascending",
        )

    def publish_counters(self) -> None:
        self.run.stats |= self.exact.counters | self.trees.counters
        self.run.stats |= {"scout": self.scout.answers, "boxes": self.boxes.steps}

    def _most_cuts(self, depth: int) -> int:
        """A size that does not bind is given as the full tree's, which the kernel need not share out."""
        useful = len(self.exact.whole) - 1
        if self.goal.max_size is not None and self.goal.max_size < useful:
            return self.goal.max_size
        return 2**depth - 1 if depth < 31 else useful

    def _fits(self, size: int, depth: int, purpose: str) -> bool:
        """Whether a tree fits the budget. The run gets the tree, or else the proof for this `purpose`."""
        while not ((best := self.run.best) and best.size <= size and best.depth <= depth):
            if size < self.boxes.least_size:
                return False
            self.run.check_time()
            due = next_due((self.trees, self.boxes, self.scout))
            if due and not self.exact.others_are_idle:
                try:
                    due.take_turn()
                finally:
                    self._offer_new_trees()
            elif isinstance(answer := self._search_exactly(size, depth), Refutation):
                if answer.lemmas:
                    self.run.proofs[purpose] = answer.lemmas
                return False
            elif answer:
                self._offer(answer)
                return True
        return True

    def _search_exactly(self, size: int, depth: int) -> RankTree | Refutation | None:
        before, work = self.exact.work, max(_LEAST_SLICE, self.exact_work // _SLICE_DIVISOR)
        answer = self.exact.decide(size, min(depth, size), work, self.run.seconds_left)
        self._credit_jobs(self.exact.work - before)
        return answer

    def _credit_jobs(self, work: int) -> None:
        """`work` is that of one thread. All threads serve the scout, but the other jobs have only one."""
        self.exact_work += work
        shares, patience_used = self._shares(), min(1.0, self.exact.work / _PATIENCE)
        all_work = work * self.run.limits.usable_threads
        self.trees.earn((shares.local + shares.more_local * patience_used) * all_work)
        self.boxes.earn(shares.boxes * patience_used * all_work)
        self.scout.earn_share(work)

    def _shares(self) -> _Shares:
        lower, upper = self.run.lower_bound, self.run.upper_bound
        is_near = lower >= _NEAR * upper
        if is_near and upper - lower <= _CLOSE_GAP:
            return _NEAR_AND_GAINING if self.trees.is_gaining else _NEAR_AND_STALLED
        if is_near or upper - lower <= _WIDE_GAP:
            return _NARROW
        if self.boxes.least_size >= lower:
            return _BOXES_LEAD
        if self.boxes.work > _PATIENCE / 2 and self.boxes.least_size < _NEAR * lower:
            return _BOXES_LAG
        return _BOXES_MAY_LEAD

    def _offer_new_trees(self) -> None:
        if scouted := self.scout.new_tree():
            self._offer(scouted)
            self.trees.adopt(self.exact.last_tree)
        if not (tree := self.trees.new_tree()):
            return
        self._offer(tree)
        if isinstance(self.goal.objective_function, LeastDepth) and not self.run.is_settled:
            one_level_less = min(self.run.upper_bound - 1, self.goal.max_depth or NO_LIMIT)
            self.trees.limit_depth(int(max(one_level_less, self.run.lower_bound)))

    def _offer(self, tree: RankTree) -> None:
        self.publish_counters()
        self.run.offer(tree)
        if self.run.best:
            self.exact.note_best_size(self.run.best.size)


def store_bytes(run: Run) -> int:
    """The limit, less room for the interpreter and for the copies of the table."""
    reserve = min(run.limits.memory_bytes // 2, 150 * 2**20 + 8 * run.table.ranks.nbytes)
    return (run.limits.memory_bytes - reserve) * 7 // 8
