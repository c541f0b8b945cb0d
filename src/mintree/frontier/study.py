"""A table's frontier and its cross-validation, under one time limit."""

import time
from collections.abc import Callable
from dataclasses import dataclass, replace
from itertools import zip_longest
from typing import Any

from mintree.benchmarks.sampling import assign_folds
from mintree.data.dataset import Dataset
from mintree.frontier.folds import Score, pool, score_folds
from mintree.frontier.points import Frontier, Point
from mintree.problem.limits import Limits
from mintree.solving.solver import Solver

FORMAT = 1


@dataclass(frozen=True, kw_only=True)
class FrontierStudy:
    solver: str
    rows: int
    points: list[Point]
    scores: list[Score]  # one for each point; none without a finished fold
    folds: int  # those that were finished
    seconds: float
    interrupted: bool

    def to_dict(self) -> dict[str, Any]:
        """The object that `frontier --json` prints."""
        facts = {name: getattr(self, name) for name in ("solver", "rows", "folds", "seconds", "interrupted")}
        points = [_point_dict(point, score) for point, score in zip_longest(self.points, self.scores)]
        return {"format": FORMAT, **facts, "points": points}


def _point_dict(point: Point, score: Score | None) -> dict[str, Any]:
    return {
        **{name: getattr(point, name) for name in ("size", "errors", "lower_bound", "proven")},
        **{name: score and getattr(score, name) for name in ("accuracy", "sklearn_accuracy", "proven_folds")},
        "tree": point.tree.to_nested(),
    }


def study_frontier(
    data: Dataset,
    solver: Solver,
    limits: Limits,
    max_size: int,
    folds: int | None = None,
    seed: int = 0,
    on_step: Callable[[str], object] = str,
) -> FrontierStudy:
    """With folds, the whole table gets up to half of the time. Ctrl-C returns what has been found."""
    start = time.monotonic()
    fold_of = None if folds is None else assign_folds(data, folds, seed)
    frontier = Frontier(data, max_size)
    finished: list[list[Score]] = []
    interrupted = False
    try:
        share = limits if fold_of is None else replace(limits, seconds=limits.seconds / 2)
        frontier.search(solver, share, lambda size: on_step(f"size {size}"))
        if fold_of is not None:
            rest = replace(limits, seconds=max(limits.seconds - (time.monotonic() - start), share.seconds))
            largest = frontier.points[-1].size
            for scores in score_folds(
                data,
                fold_of,
                largest,
                solver,
                rest,
                lambda fold, size: on_step(f"fold {fold + 1}, size {size}"),
            ):
                finished.append(scores)
    except KeyboardInterrupt:
        interrupted = True
    return FrontierStudy(
        solver=solver.spec,
        rows=len(data),
        points=frontier.points,
        scores=pool(finished),
        folds=len(finished),
        seconds=time.monotonic() - start,
        interrupted=interrupted,
    )
