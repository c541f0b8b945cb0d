"""What `cores` does for perfect trees: exact search and boxes raise the bound, and the rest lower the tree.

They take turns by counted work rather than by the clock, so that a run on one thread repeats exactly.
Further threads do exact search and scout only, and go on with that during the turns of the others.
"""

from collections.abc import Mapping
from itertools import count

from mintree.problem.objectives import FewestCuts, LeastDepth
from mintree.problem.options import Option, Setting
from mintree.search.cores import CoreSearch, Refutation
from mintree.solvers.cores.box_bound import BoxBound
from mintree.solvers.cores.scout import Scout
from mintree.solvers.cores.small_trees import NO_LIMIT, SmallTrees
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
    Option("deepest", True, "start a step with the stored cores that lie deepest in its set"),
    Option("liked_rows", True, "prefer rows that are in a core already, then rows near other classes"),
    Option("class_bound", True, "refute a budget with fewer leaves than the set has classes"),
    Option("shrink", True, "improve the greedy tree by local search"),
    Option("squeeze", True, "let local search also drop a cut, and then mend the errors"),
    Option("scout", True, "look for a smaller tree among those with a balanced root first"),
    Option("boxes", True, "while the gap is wide, bound the leaves by covering rows with pure boxes"),
    Option("working_set", True, "on a tall table, search some rows and add those that go wrong"),
)

LEAST_SLICE = 8_000
PATIENCE = 2_000_000  # after this much work, a wide gap is unlikely to close
SCOUTS_SHARE = 400  # at a gap of one cut
FAR = 12  # cuts, each of which takes about twice as long as the last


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
        self.run, self.goal = run, run.goal
        self.fewest_cuts = run.table.class_count - 1  # each class needs a leaf
        run.prove(run.value(Measures(self.fewest_cuts, self.fewest_cuts.bit_length(), 0)))
        switches["log_lemmas"] = run.goal.certify
        self.exact = CoreSearch(run.table, switches, run.limits.usable_threads, store_bytes(run))
        self.trees = SmallTrees(run, self.exact, switches)
        self.boxes = BoxBound(run, self.exact.whole, switches["boxes"])
        self.scout = Scout(run, self.exact, switches["scout"] and isinstance(run.goal.aim, FewestCuts))
        self.exact_work = 0
        jobs: list[SmallTrees | BoxBound | Scout] = [self.trees, self.boxes, self.scout]
        self.credits = dict.fromkeys(jobs, 0.0)  # work that is owed
        self._offer_news()

    def least_size(self) -> None:
        depth = self.goal.max_depth
        if depth is not None and not self.run.is_settled:
            self.trees.aim_at(depth)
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
        self.trees.aim_at(depth)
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
            due = next((job for job, credit in self.credits.items() if credit >= job.least_turn), None)
            if due and not self.exact.others_are_idle:
                try:
                    self.credits[due] -= due.take_turn(self.credits[due])
                finally:
                    self._offer_news()
            elif isinstance(answer := self._search_exactly(size, depth), Refutation):
                if answer.lemmas:
                    self.run.proofs[purpose] = answer.lemmas
                return False
            elif answer:
                self._offer(answer)
                return True
        return True

    def _search_exactly(self, size: int, depth: int) -> RankTree | Refutation | None:
        before, work = self.exact.work, max(LEAST_SLICE, self.exact_work // 8)
        answer = self.exact.decide(size, min(depth, size), work, self.run.seconds_left)
        self.exact_work += self.exact.work - before
        team_work = (self.exact.work - before) * self.run.limits.usable_threads  # `work` is one thread's
        for job, share in zip(self.credits, (*self._shares(), self._scouts_share()), strict=True):
            self.credits[job] += job.is_on * share * team_work
        return answer

    def _shares(self) -> tuple[float, float]:
        """Work for local search and for boxes per unit of exact work: little while a proof looks near."""
        lower, upper = self.run.lower_bound, self.run.upper_bound
        despair = min(1.0, self.exact_work / PATIENCE)
        if lower >= 0.75 * upper:  # the exact search may take as long to find the last tree as to prove it
            is_gaining = self.trees.work < 4 * self.trees.work_at_last_gain + PATIENCE / 40
            return (0.2 if is_gaining else 0.05) + 0.25 * despair, 0
        if upper - lower <= FAR:
            return 0.2 + despair, 0
        if self.boxes.least_size >= lower:  # the exact search has been overtaken
            return 10 * despair, 7 * despair
        has_lost = self.boxes.work > PATIENCE / 2 and self.boxes.least_size < 0.75 * lower
        return 0.2 + 2 * despair, (0.2 if has_lost else 1.5) * despair

    def _scouts_share(self) -> float:
        """Near the best tree the scout goes first, as a proof would have to ask all that it does anyway."""
        gap = max(1, self.run.upper_bound - self.run.lower_bound)
        return SCOUTS_SHARE / gap**2 / self.run.limits.usable_threads  # all threads work for it

    def _offer_news(self) -> None:
        if scouted := self.scout.news():
            self._offer(scouted)
        if not (tree := self.trees.news()):
            return
        self._offer(tree)
        if isinstance(self.goal.aim, LeastDepth) and not self.run.is_settled:
            one_level_less = min(self.run.upper_bound - 1, self.goal.max_depth or NO_LIMIT)
            self.trees.aim_at(int(max(one_level_less, self.run.lower_bound)))

    def _offer(self, tree: RankTree) -> None:
        self.publish_counters()
        self.run.offer(tree)


def store_bytes(run: Run) -> int:
    """The limit, less room for the interpreter and for the copies of the table."""
    reserve = min(run.limits.memory_bytes // 2, 150 * 2**20 + 8 * run.table.ranks.nbytes)
    return (run.limits.memory_bytes - reserve) * 7 // 8
