"""Defines Alternatives: the trees near a problem's optimum, counted, summarised and listed within limits."""

import math
import time
from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import replace
from fractions import Fraction
from functools import cached_property
from itertools import islice
from typing import Any

import numpy as np

from mintree.errors import CheckError
from mintree.problem.budget import Budget
from mintree.problem.limits import Limits
from mintree.problem.objective import Value
from mintree.problem.problem import Problem
from mintree.problem.result import Result, Status
from mintree.search.near_optimal import Listed, NearOptimalTrees
from mintree.solving.alternatives.request import DEFAULT_TOP, Request
from mintree.solving.alternatives.summary import Summary, columns_cut_on, summarise
from mintree.solving.alternatives.without_columns import trees_without_columns
from mintree.solving.run import Run
from mintree.solving.solver import Solver
from mintree.tree.ensemble import trees_of
from mintree.tree.rank_tree import RankTree

FORMAT = 1
SAMPLE_SIZE = 1000
MANY_CUTS = 10_000  # with more, at depth 3, it takes minutes to reach the next set of columns in order
_SHARE_OF_COUNT = 0.2  # of the time limit, on such a table, for a count that nobody asked for


class Alternatives:
    """The trees near the optimum. Iterating gives a `Result` for each, the best first, as it is found.

    `mintree.alternatives` makes it. Listing, counting and the summary happen on first use, and share what the
    search for the optimum has left of the time limit. The clock stands still in between.

    Attributes
    ----------
    best : Result
        The answer of `solve`.
    objective : float or None
        The optimum, if `best.status` is "optimal".
    ended : {"finished", "timeout", "memory", "interrupted"}
        The limit that has cut any work short so far.

    Examples
    --------
    >>> import mintree
    >>> near = mintree.alternatives([[0, 0], [1, 1]], ["no", "yes"], within=0)
    >>> near.count, near.complete, near.summary.at_root
    (2, True, {'x0': 0.5, 'x1': 0.5})
    """

    def __init__(
        self, solver: Solver, problem: Problem, best: Result, limits: Limits, request: Request
    ) -> None:
        self.best, self.objective, self.ended = best, best.objective, best.ended
        self._solver, self._problem, self._limits, self._request = solver, problem, limits, request
        self._seconds, self._deadline = limits.seconds - best.seconds, 0.0
        self._most_listed = int(best.tree is not None)
        self._first: list[tuple[Value, Result]] = []  # the `top` trees so far, so that a limit loses none

    def __iter__(self) -> Iterator[Result]:
        return (result for _, result in self._listed())

    @property
    def count(self) -> int:
        """The number of all trees within the margin, listed or not; a lower bound unless `complete`."""
        return self._count[0]

    @property
    def complete(self) -> bool:
        """Whether `count` is exact, and no limit has cut a listing short."""
        return self._count[1] and self.ended == "finished"

    @property
    def within(self) -> float:
        """The margin: as given, or else that of the last tree listed; but then 0 on a large table."""
        if self._request.within is not None:
            return self._request.within
        return float(self._last - self._first[0][0]) if self._last is not None and self._first else 0

    @cached_property
    def summary(self) -> Summary | None:
        """How often each column is used, and how far the trees disagree. None if a limit comes first."""
        if not (self.count and self.complete):
            return None
        ended = self.ended
        with self._searching():
            return summarise(self._sample(), self._run.problem, self._seconds_left)
        self.ended = "interrupted" if self.ended == "interrupted" else ended  # the count still stands
        return None

    def to_dict(self) -> dict[str, Any]:
        """Give the object that `mintree alternatives --json` prints.

        Returns
        -------
        dict
            `format`, the `status` of `best`, and `objective`, `within`, `count`, `complete` and `ended` as
            they are here. `trees` has the object of `solve --json` for each tree that is listed. `summary`
            is None at a limit. Otherwise it has the number of `trees` looked at, each column's share of them
            in `used` and `at_root`, and the `disagreement`: the share of the rows to which two trees give
            different classes. For a numeric target, `spread` is instead the mean distance between a row's
            highest and lowest prediction.
        """
        trees = [result.to_dict() for result in self]
        counts = {"count": self.count, "complete": self.complete}
        return {
            "format": FORMAT,
            "status": self.best.status,
            "objective": self.objective,
            "within": self.within if self.within < math.inf else None,
            **counts,
            "summary": self.summary and vars(self.summary),
            "ended": self.ended,
            "trees": trees,
        }

    @contextmanager
    def _searching(self) -> Iterator[None]:
        """Runs the clock, and notes a limit instead of raising it."""
        self._deadline = time.monotonic() + self._seconds
        try:
            yield
        except (TimeoutError, MemoryError, RecursionError) as limit:
            self._note(limit)
        except KeyboardInterrupt:
            self.ended = "interrupted"
            raise
        finally:
            self._seconds = self._deadline - time.monotonic()

    def _note(self, limit: Exception) -> None:
        self.ended = "timeout" if isinstance(limit, TimeoutError) else "memory"

    def _seconds_left(self) -> float:
        return max(self._deadline - time.monotonic(), 0)

    @cached_property
    def _run(self) -> Run:
        """Checks each tree on the original rows. Its own clock must not run out."""
        return Run(self.best.solver, self._problem, replace(self._limits, seconds=math.inf))

    @cached_property
    def _trees(self) -> NearOptimalTrees:
        run = self._run
        return NearOptimalTrees(run.problem.searched, run.goal, self._limits.memory_bytes, self._seconds_left)

    @property
    def _can_search(self) -> bool:
        return self.best.status == "optimal" and self.ended != "interrupted"

    @property
    def _limits_columns(self) -> bool:
        """The search cannot keep that rule, so each tree is then listed and tested."""
        limit = self._run.goal.max_columns
        return limit is not None and limit < len({one.column for one in self._run.problem.data.features})

    @property
    def _optimum(self) -> Fraction:
        return Fraction(self.objective or 0)

    @cached_property
    def _last(self) -> Value | None:
        """The objective of the last tree that is listed, where that sets the margin."""
        if not self._can_search or self._is_large:
            return None
        return max(objective for objective, _ in self._listed())

    @property
    def _most(self) -> Value:
        """The highest objective that may be listed."""
        within = math.inf if self._request.within is None else self._request.within
        return self._optimum + Fraction(str(within)) if within < math.inf else math.inf

    @cached_property
    def _after_first(self) -> Iterator[tuple[Value, Result]]:
        return self._search()

    def _listed(self) -> Iterator[tuple[Value, Result]]:
        top = self._request.most_listed
        rest, position = self._search() if top is None else self._after_first, 0
        while position != top:
            found = self._first[position : position + 1]
            if not found and self._can_search:
                with self._searching():
                    found = list(islice(rest, 1))
                self._first.extend(found if top else ())
            if not found:
                break
            position += 1
            if not self._is_large:  # there, the trees may lie outside the margin
                self._most_listed = max(self._most_listed, position)
            yield found[0]
        if not position and self.best.tree:
            yield self._optimum, self.best

    @cached_property
    def _is_large(self) -> bool:
        """Whether a few trees that differ are better found by leaving out columns."""
        if self._request.all or self._request.within is not None:
            return False
        goal, cuts = self._run.goal, self._run.table.ranks.max(axis=0).sum()
        return cuts > MANY_CUTS and Budget.tight(goal.max_size, goal.max_depth).depth_limit > 2

    def _without_columns(self) -> Iterator[tuple[Value, Result]]:
        results, best, wanted = [self.best], self.best.tree, (self._request.top or DEFAULT_TOP) - 1
        assert best
        used = frozenset(best.features[at].column for at in best.used_features)
        try:
            for tree in trees_without_columns(self._solver, self._run, used, wanted, self._seconds_left):
                results.append(self._result_of(tree))
        except (TimeoutError, MemoryError) as limit:
            self._note(limit)
        return iter(sorted(((result.objective or 0, result) for result in results), key=lambda pair: pair[0]))

    def _result_of(self, tree: RankTree) -> Result:
        """Check a tree on the original rows, and describe it beside the best."""
        run, best = self._run, self.best
        if (found := run.checker.accept(run.checker.measure(tree))) is None:
            raise CheckError(f"a near-optimal tree breaks a constraint ({self._problem.goal})")
        objective = run.goal.reported(run.value(found.measures))
        assert objective is not None and best.objective is not None
        if objective < best.objective - 2 * run.slack:
            raise CheckError(f"{best.solver} proved {best.objective} optimal, but a tree has {objective}")
        status: Status = "optimal" if objective <= best.objective + run.slack else "feasible"
        result = best.with_trees(trees_of(found.model))
        return replace(result, status=status, objective=objective, errors=found.wrong_rows, stats={})

    def _search(self) -> Iterator[tuple[Value, Result]]:
        if self._is_large:
            yield from self._without_columns()
            return
        for listed in self._in_order(self._most, not self._request.all):
            yield listed.objective, self._result_of(listed.tree)

    def _in_order(self, most: Value, is_distinct: bool = False) -> Iterator[Listed]:
        limit = self._run.goal.max_columns
        for listed in self._trees.in_order(self._optimum, most, is_distinct):
            if limit is None or len(set(columns_cut_on(listed.tree, self._run.problem))) <= limit:
                yield listed

    @cached_property
    def _bound(self) -> Value:
        return (self._last or self._optimum) if self._request.within is None else self._most

    @cached_property
    def _count(self) -> tuple[int, bool]:
        if not self._can_search:
            return self._most_listed, self.best.status == "infeasible"
        bound, reached = self._bound, 0
        is_whole_table = not self._run.checker.narrowing.lacks_categories
        if self._is_large:
            self._seconds = min(self._seconds, _SHARE_OF_COUNT * self._limits.seconds)
        with self._searching():
            if self._limits_columns:
                for _ in self._in_order(bound):
                    reached += 1
                return reached, is_whole_table
            try:
                return self._trees.count(bound), is_whole_table
            except OverflowError:
                pass
            finally:
                reached = self._trees.counted if "_trees" in vars(self) else 0
        return max(reached, self._most_listed), False

    def _sample(self) -> list[RankTree]:
        if not self._limits_columns:
            return self._trees.sample(self._bound, SAMPLE_SIZE)
        chosen = set(np.random.default_rng(0).permutation(self.count)[:SAMPLE_SIZE].tolist())
        return [listed.tree for at, listed in enumerate(self._in_order(self._bound)) if at in chosen]
