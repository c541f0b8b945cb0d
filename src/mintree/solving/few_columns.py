"""Finds the best tree that cuts on at most `max_columns` columns, by branch and bound over sets of columns.

A branch holds the sets with all of its `chosen` columns and any of its `open` ones. The best tree on all of
them together bounds the branch. If that tree has too many, the branch is split on the columns that it uses.
An inner search that takes long is put off, and tried again with twice the time. `subsearches` counts them.
"""

import heapq
import math
from collections import Counter
from dataclasses import replace
from itertools import count
from typing import NamedTuple

from mintree.problem.budget import Budget
from mintree.problem.objective import Value
from mintree.problem.problem import Problem
from mintree.problem.rules import directions, rule_text
from mintree.solving.events import BoundProven, Event, TreeFound
from mintree.solving.run import Run
from mintree.solving.subsearch import Search, subsearch
from mintree.tree.rank_tree import LEAF, RankTree, widened

_FIRST_SHARE = 0.05  # of the time limit, for one inner search; each further try gets twice as much
_MOST_FIRST_SECONDS = 3.0

Bounds = tuple[Value, int]  # on the objective, and on the size if that breaks ties


class _Branch(NamedTuple):
    bounds: Bounds
    chosen: tuple[str, ...]
    open: tuple[str, ...]
    tries: int = 0


def search_few_columns(run: Run, search: Search) -> None:
    """Settle `run.goal` with a search that knows no limit on the columns."""
    _ColumnSearch(run, search).settle()


class _ColumnSearch:
    def __init__(self, run: Run, search: Search) -> None:
        self._run, self._search, self._most = run, search, run.goal.max_columns or 0
        self._column_of = [feature.column for feature in run.problem.searched.features]
        self._seconds = min(_FIRST_SHARE * run.limits.seconds, _MOST_FIRST_SECONDS)
        self._waiting: list[tuple[int, Bounds, int, _Branch]] = []
        self._numbers = count()
        self._open_bounds = Counter[Bounds]()  # those of the waiting branches
        self._closed_bounds: Bounds = math.inf, 0  # the least of the others

    def settle(self) -> None:
        run, columns = self._run, tuple(dict.fromkeys(self._column_of))
        if min(len(columns), Budget.tight(run.goal.max_size, run.goal.max_depth).size) <= self._most:
            self._seconds, self._most = math.inf, len(columns)  # no tree can break the rule
        if not self._most:
            run.prove(*run.required_bounds(run.best))  # the run has tried the single leaf
        self._add(_Branch((0, 0), (), columns))
        while self._waiting and not run.is_settled:
            branch = heapq.heappop(self._waiting)[-1]
            if self._is_beaten(branch.bounds):
                self._close(branch.bounds)
            else:
                self._explore(branch)
            self._open_bounds -= Counter([branch.bounds])
            run.prove(*min(run.required_bounds(run.best), self._closed_bounds, *self._open_bounds))

    def _add(self, branch: _Branch) -> None:
        """Every branch has a first try before any has a second. Of equal bounds, the earliest is first."""
        if len(branch.chosen) == self._most:
            branch = branch._replace(open=())
        elif len(branch.chosen) + len(branch.open) <= self._most:
            branch = branch._replace(chosen=branch.chosen + branch.open, open=())
        heapq.heappush(self._waiting, (branch.tries, branch.bounds, next(self._numbers), branch))
        self._open_bounds[branch.bounds] += 1

    def _is_beaten(self, bounds: Bounds) -> bool:
        return (bounds[0] + self._run.slack, bounds[1]) >= self._run.required_bounds(self._run.best)

    def _close(self, bounds: Bounds) -> None:
        self._closed_bounds = min(self._closed_bounds, bounds)

    def _explore(self, branch: _Branch) -> None:
        if branch.open and len(branch.chosen) + 1 == self._most:
            for column in branch.open:  # a search of each set takes less than one of all those columns
                self._add(_Branch(branch.bounds, (*branch.chosen, column), ()))
            return
        inner, used = self._solve(branch)
        bounds = max(branch.bounds, (inner.lower_bound, inner.tie_bound))
        if self._is_beaten(bounds):
            self._close(bounds)
        elif not branch.open:
            self._add(branch._replace(bounds=bounds, tries=branch.tries + 1))
        else:
            # The first child has the tree's main columns. Each other lacks one, and has those before it.
            ranked = sorted(branch.open, key=lambda column: -used[column])
            for taken in reversed(range(self._most - len(branch.chosen) + 1)):
                self._add(_Branch(bounds, (*branch.chosen, *ranked[:taken]), tuple(ranked[taken + 1 :])))

    def _solve(self, branch: _Branch) -> tuple[Run, Counter[str]]:
        """Search the branch's columns. Also gives `_leaves_by_column` of the best tree."""
        run, columns = self._run, {*branch.chosen, *branch.open}
        places = [place for place, column in enumerate(self._column_of) if column in columns]
        signs = {column: sign for column, sign in directions(run.goal.monotone).items() if column in columns}
        goal = replace(run.goal, max_columns=None, class_weight=None, monotone=rule_text("monotone", signs))

        def listen(inner: Run, event: Event) -> None:
            if isinstance(event, TreeFound) and isinstance(event.tree, RankTree):
                if inner.required_bounds(inner.best) <= run.required_bounds(run.best):
                    run.offer(widened(event.tree, places))
            elif isinstance(event, BoundProven):
                bounds = event.lower_bound, event.tie_bound
                if len(places) == len(self._column_of):
                    run.prove(*bounds)
                if self._is_beaten(bounds):
                    raise TimeoutError

        problem = Problem(run.problem.searched.with_features(places), goal)
        seconds = self._seconds * 2 ** min(branch.tries, 60)
        run.count("subsearches")
        inner = subsearch(run, self._search, problem, seconds, listen, is_optional=bool(branch.open))
        nodes = widened(inner.best_tree, places).nodes if inner.best_tree else ()
        return inner, _leaves_by_column(nodes, self._column_of)


def _leaves_by_column(nodes: tuple[tuple[int, int], ...], column_of: list[str]) -> Counter[str]:
    """The leaves below the cuts on each column, as a measure of how much the tree relies on it."""
    leaves, below = Counter[str](), list[int]()
    for feature, _ in reversed(nodes):
        below.append(1 if feature == LEAF else below.pop() + below.pop())
        if feature != LEAF:
            leaves[column_of[feature]] += below[-1]
    return leaves
