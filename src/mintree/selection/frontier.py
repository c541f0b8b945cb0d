"""Holds what `frontier` found: the best tree for each goal, its held-out score, and the chosen goal."""

from dataclasses import dataclass, replace
from functools import cached_property
from typing import Any, NamedTuple

from mintree.problem.goal import Goal
from mintree.problem.limits import Limits
from mintree.selection.choice import Rule, Score, choose, summarise
from mintree.selection.folds import Outcome
from mintree.selection.metrics import Metric
from mintree.selection.sweep import Point
from mintree.solving.advice import Stop, explain
from mintree.wording import Message

FORMAT = 1


class Fold(NamedTuple):
    """The outcomes of the goals for which the limits allowed a tree in one fold."""

    searched: dict[Goal, Outcome]
    cart: dict[Goal, Outcome]
    proven: set[Goal]


@dataclass(frozen=True, kw_only=True)
class Frontier:
    solver: str
    limits: Limits
    rows: int
    metric: Metric
    rule: Rule
    points: list[Point]  # from the smallest size up
    cart: dict[Goal, Point]  # scikit-learn's trees for the whole table
    folds: list[Fold]  # those that were finished
    folds_asked: int
    folds_usable: int  # those that the metric can score
    fold_stops: list[Stop]  # why folds or goals have no score
    seconds: float
    interrupted: bool

    @cached_property
    def scores(self) -> dict[Goal, Score]:
        return summarise((point.goal for point in self.points), [fold.searched for fold in self.folds])

    @cached_property
    def cart_scores(self) -> dict[Goal, Score]:
        return summarise(self.scores, [fold.cart for fold in self.folds])

    @cached_property
    def candidates(self) -> dict[tuple[Goal, bool], Score]:
        """The scores by goal and by whether the tree is the greedy one, in the order of preference.

        The best tree for the training rows can fit their noise more than the greedy one does. For the fewest
        errors that makes no difference beyond chance, so there the greedy tree is only shown.
        """
        scores = {(goal, False): score for goal, score in self.scores.items()}
        if not self.goal.has_default_loss:
            scores |= {(goal, True): score for goal, score in self.cart_scores.items() if goal in self.cart}
        return dict(sorted(scores.items(), key=lambda item: (item[0][0].max_size, item[0][1])))

    @cached_property
    def chosen(self) -> Point | None:
        if not self.scores:
            return None
        goal, is_greedy = choose(self.candidates, self.rule)
        best = next(point for point in self.points if point.goal == goal)
        if not is_greedy:
            return best
        return self.cart[goal]._replace(lower_bound=best.lower_bound, slack=best.slack)

    @cached_property
    def curve(self) -> list[Point]:
        """The points that are shown: one for each size, under the chosen constraints or else the first."""
        shown = (self.chosen or self.points[0]).goal
        return [point for point in self.points if point.goal == replace(shown, max_size=point.size)]

    @property
    def goal(self) -> Goal:
        """The first goal, whose loss and weights all share."""
        return self.points[0].goal

    @property
    def score_title(self) -> str:
        if self.goal.has_weights and self.metric.name == "accuracy":
            return f"weighted {self.metric.title}"
        return self.metric.title

    @property
    def shortfall(self) -> Message | None:
        """Which folds and sizes have no score, and which limit is to blame."""
        gaps = []
        if self.folds_usable and not self.scores:
            gaps.append("no fold was finished")
        elif len(self.folds) < self.folds_usable:
            gaps.append(f"only {len(self.folds)} of {self.folds_usable} folds were finished")
        if self.scores and (unscored := [one.size for one in self.curve if one.goal not in self.scores]):
            gaps.append(f"sizes above {unscored[0] - 1} have no score")
        if not gaps:
            return None
        return Message(
            f"a limit came first, so {', and '.join(gaps)}. ", explain(self.fold_stops, self.limits)
        )

    def to_dict(self) -> dict[str, Any]:
        """The object that `frontier --json` prints."""
        facts = {name: getattr(self, name) for name in ("solver", "rows", "seconds", "interrupted", "rule")}
        facts |= {"folds": len(self.folds), "metric": self.metric.name}
        facts["chosen_size"] = self.chosen.size if self.chosen else None
        facts["loss"] = self.goal.loss
        facts["chosen"] = self.chosen and {
            **_candidate(self.chosen.goal, self.chosen.is_greedy),
            "tree": self.chosen.tree.to_nested(),
        }
        facts["candidates"] = [
            _candidate(*key) | {"score": self.metric.sign * score.mean}
            for key, score in self.candidates.items()
        ]
        points = [self.facts_of(point) | {"tree": point.tree.to_nested()} for point in self.curve]
        return {"format": FORMAT, **facts, "points": points}

    def facts_of(self, point: Point) -> dict[str, Any]:
        """The fields of a point in the JSON object, but for its tree."""
        facts = {key: getattr(point, key) for key in ("size", "errors", "objective", "lower_bound", "proven")}
        facts["ended"] = "finished" if point.proven else point.stop.ended
        for prefix, scores in (("", self.scores), ("sklearn_", self.cart_scores)):
            score = scores.get(point.goal)
            facts[f"{prefix}accuracy"] = score.accuracy if score else None
            facts[f"{prefix}score"] = self.metric.sign * score.mean if score else None
            facts[f"{prefix}standard_error"] = score.standard_error if score else None
        proven_folds = sum(point.goal in fold.proven for fold in self.folds)
        return facts | {"proven_folds": proven_folds if point.goal in self.scores else None}


def _candidate(goal: Goal, is_greedy: bool) -> dict[str, Any]:
    return {"size": goal.max_size, "min_leaf_share": goal.min_leaf_share, "greedy": is_greedy}
