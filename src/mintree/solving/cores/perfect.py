"""What `cores` does for perfect trees: exact search raises the bound, local search lowers the tree.

They take turns by counted work rather than by the clock, so that a run on one thread repeats exactly.
Further threads do exact search only, and go on with it during the turns of local search.
"""

from collections.abc import Mapping
from itertools import count

from mintree.problem.objectives import FewestCuts, LeastDepth
from mintree.problem.options import Option, Setting
from mintree.search.cores import CoreSearch, Refutation
from mintree.search.native import kernel
from mintree.solving.run import Run
from mintree.solving.strategies import optimise
from mintree.tree.check import Measures
from mintree.tree.rank_tree import RankTree

OPTIONS = (
    Option("core_store", True, "keep each core, to refute the sets that contain it"),
    Option("tree_store", True, "keep each tree's right rows, to settle the sets within them"),
    Option("recent", True, "try a direction's last few answers before the stores"),
    Option("reach", True, "let the core of one rest refute the rests of other directions"),
    Option("pooling", True, "let every core of a step refute the prefixes of all directions"),
    Option("interior", True, "try the rows outside all one-class prefixes first"),
    Option("liked_rows", True, "prefer rows that are in a core already, then rows near other classes"),
    Option("class_bound", True, "refute a budget with fewer leaves than the set has classes"),
    Option("shrink", True, "improve the greedy tree by local search"),
    Option("working_set", True, "on a tall table, search some rows and add those that go wrong"),
)

# A unit of work takes about half a microsecond.
LEAST_SLICE = 8_000
MOST_LOCAL_SLICE = 100_000  # so that a better tree is reported soon after it is found
PATIENCE = 2_000_000  # after this much work, a wide gap is unlikely to close
NO_LIMIT = 2**31 - 1


def search(run: Run, settings: Mapping[str, Setting]) -> None:
    """Settle any goal that `is_perfect`."""
    race = _Race(run, {option.name: bool(settings[option.name]) for option in OPTIONS})
    try:
        {FewestCuts: race.least_size, LeastDepth: race.least_depth}.get(
            type(run.goal.aim), race.any_objective
        )()
    except MemoryError:
        raise MemoryError("the search outgrew the memory limit") from None
    finally:
        race.publish_counters()


class _Race:
    def __init__(self, run: Run, switches: dict[str, bool]) -> None:
        self.run, self.goal, self.has_local_search = run, run.goal, switches["shrink"]
        self.fewest_cuts = run.table.class_count - 1  # each class needs a leaf
        run.prove(run.value(Measures(self.fewest_cuts, self.fewest_cuts.bit_length(), 0)))
        switches["log_lemmas"] = run.goal.certify
        self.exact = CoreSearch(run.table, switches, run.limits.usable_threads, _store_bytes(run))
        whole = self.exact.whole
        self.local = kernel("cores").LocalSearch(
            whole.ranks, whole.labels, self.exact.whole_prover, run.seconds_left
        )
        self.exact_work = self.local_work = self.work_at_last_gain = 0
        self.credit = 0.0  # work that local search is owed
        self._offer_local()

    def least_size(self) -> None:
        depth = self.goal.max_depth
        if depth is not None and not self.run.is_settled:
            self._aim_at(depth)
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
            self.run.prove(depth + 1) if depth < self._most_cuts(NO_LIMIT) else self.run.refute()
            if self.run.is_settled:
                return
        self._aim_at(depth)
        for size in count(self.fewest_cuts):
            self.run.prove(depth, size)
            if self._fits(size, depth, "tie"):
                return

    def any_objective(self) -> None:
        optimise(
            self.run,
            lambda at: self.run.best_tree if self._fits(at.size, at.levels, "") else None,
            "ascending",
        )

    def publish_counters(self) -> None:
        self.run.stats |= self.exact.counters | {"shrink": self.local.moves}

    def _most_cuts(self, depth: int) -> int:
        """A size that does not bind is given as the full tree's, which the kernel need not share out."""
        useful = len(self.exact.whole) - 1
        if self.goal.max_size is not None and self.goal.max_size < useful:
            return self.goal.max_size
        return 2**depth - 1 if depth < 31 else useful

    def _fits(self, size: int, depth: int, purpose: str) -> bool:
        """Whether a tree fits the budget. The run gets the tree, or else the proof for this `purpose`."""
        while not ((best := self.run.best) and best.size <= size and best.depth <= depth):
            self.run.check_time()
            if self.credit >= self._least_local_slice() and not self.exact.others_are_idle:
                self._search_locally()
                continue
            before = self.exact.work
            work = max(LEAST_SLICE, self.exact_work // 8)
            answer = self.exact.decide(size, min(depth, size), work, self.run.seconds_left)
            self.exact_work += self.exact.work - before
            team_work = (self.exact.work - before) * self.run.limits.usable_threads  # `work` is one thread's
            self.credit += self._local_share() * team_work
            if isinstance(answer, Refutation):
                if self.goal.certify:
                    self.run.proofs[purpose] = answer.lemmas
                return False
            if answer:
                self._offer(answer)
                return True
        return True

    def _local_share(self) -> float:
        """Work for local search per unit of exact work: little while a proof looks near, much if not."""
        if not self.has_local_search:
            return 0
        if self.run.lower_bound < 0.75 * self.run.upper_bound:
            return 0.2 + min(1.0, self.exact_work / PATIENCE)
        return 0.2 if self.local_work < 4 * self.work_at_last_gain + PATIENCE / 40 else 0.05

    def _least_local_slice(self) -> int:
        """Checking a tree takes time too, so a large one is reported less often."""
        size = self.run.best.size if self.run.best else 0
        return max(LEAST_SLICE // 8, size * min(size, 1000))

    def _search_locally(self) -> None:
        work = min(int(self.credit), max(MOST_LOCAL_SLICE, self._least_local_slice()))
        self.credit -= work
        self.local_work += work
        enough = self.run.tie_bound if self.goal.aim.breaks_ties else int(self.run.lower_bound)
        before = self.local.improvements
        try:
            self.local.improve(work, enough, self.run.seconds_left)
        finally:
            if self.local.improvements > before:
                self.work_at_last_gain = self.local_work
                self._offer_local()

    def _offer_local(self) -> None:
        self._offer(self.exact.whole.restore(self.local.best))
        if isinstance(self.goal.aim, LeastDepth) and not self.run.is_settled:
            one_level_less = min(self.run.upper_bound - 1, self.goal.max_depth or NO_LIMIT)
            self._aim_at(int(max(one_level_less, self.run.lower_bound)))

    def _aim_at(self, depth: int) -> None:
        self.local.limit_depth(min(depth, NO_LIMIT))

    def _offer(self, tree: RankTree) -> None:
        self.publish_counters()
        self.run.offer(tree)


def _store_bytes(run: Run) -> int:
    """The limit, less room for the interpreter and for the copies of the table."""
    reserve = min(run.limits.memory_bytes // 2, 150 * 2**20 + 8 * run.table.ranks.nbytes)
    return (run.limits.memory_bytes - reserve) * 7 // 8
