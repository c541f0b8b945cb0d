"""Defines the Goal: what a solver is asked to minimise, and under which constraints."""

import math
from collections.abc import Collection
from dataclasses import dataclass
from fractions import Fraction
from functools import cached_property

from mintree.errors import InputError
from mintree.problem.class_weight import as_text
from mintree.problem.constraints import CONSTRAINTS, Constraint, whole_number
from mintree.problem.loss import BUILT_IN as BUILT_IN_LOSSES
from mintree.problem.loss import Errors, Loss, loss_named
from mintree.problem.objective import Objective, Value
from mintree.problem.objectives import FewestErrors, objective_class
from mintree.problem.rules import rule_text
from mintree.problem.spec import parse_spec
from mintree.tree.check import Measures
from mintree.wording import Keyword

ANY_OBJECTIVE = "any_objective"  # claimed by a solver that decides whichever budgets it is asked
ANY_LOSS = "any_loss"  # claimed by a solver that learns what a leaf costs from the goal's loss
MOST_TREES = 99


def default_objective(loss: object) -> str:
    """A loss other than the default says that the user wants to minimise it."""
    return "size" if getattr(loss, "name", loss) == Errors.name else "errors"


@dataclass(frozen=True, kw_only=True)
class Goal:
    """An objective with its loss and its constraints. See docs/objectives.md.

    Parameters
    ----------
    objective : str or subclass of Objective, default="size"
        What to minimise.
    max_size, max_depth, max_errors, lambda_, min_leaf, min_leaf_share, class_weight, trees, certify, loss
        As in `solve`.
    thresholds, max_columns, monotone, group_categories
        The rules, as in `solve`.
    weighted : bool, default=False
        Whether the rows have weights of their own. A `Problem` sets it.

    Raises
    ------
    InputError
        For a bad value, or settings that do not go together.

    Examples
    --------
    >>> goal = Goal(objective="errors", max_depth=3, min_leaf=5)
    >>> print(goal)
    objective errors, max-depth 3, min-leaf 5
    >>> sorted(goal.needs)
    ['max_depth', 'min_leaf']
    """

    objective: str = "size"
    max_size: int | None = None
    max_depth: int | None = None
    max_errors: int | None = None  # None means 0, unless the objective counts errors
    lambda_: float | None = None
    certify: bool = False  # the result must come with a certificate
    min_leaf: int | None = None  # rows, whatever their weights
    min_leaf_share: float | None = None  # the least weight of a leaf, as a share of the table's
    class_weight: str | None = None  # a mapping is taken too
    weighted: bool = False
    trees: int = 1  # that vote by majority; the size is their total
    loss: str = Errors.name  # what the objective's errors add up; a subclass of Loss is taken too
    thresholds: str | None = None  # as with `monotone`, a mapping or a list of texts is taken too
    max_columns: int | None = None
    monotone: str | None = None
    group_categories: bool = False

    def __post_init__(self) -> None:
        object.__setattr__(self, "objective", str(getattr(self.objective, "name", self.objective)))
        object.__setattr__(self, "loss", str(getattr(self.loss, "name", self.loss)))
        object.__setattr__(self, "class_weight", as_text(self.class_weight))
        for constraint in CONSTRAINTS:
            object.__setattr__(
                self, constraint.keyword, constraint.checked(getattr(self, constraint.keyword))
            )
        object.__setattr__(self, "trees", whole_number("trees", self.trees, least=1))
        self._check_rules()
        if not self.has_default_loss:
            self._check_loss()
        if self.trees > 1:
            self._check_ensemble()
        if self.counts_errors and self.max_errors is not None:
            raise InputError(Keyword("max_errors"), f" goes with size and depth, not with {self.objective}")
        if self.objective_function.needs_a_limit and self.max_size is None and self.max_depth is None:
            limits = Keyword("max_size"), ", ", Keyword("max_depth")
            # Another loss implies this objective, so the user may never have named it.
            subject = (
                f"the objective {self.objective}" if self.has_default_loss else Keyword("loss", self.loss)
            )
            raise InputError(subject, " needs ", *limits, " or both")
        if self.certify and not (self.is_perfect and self.objective_function.has_certificates):
            raise InputError("a certificate covers perfect trees only, of the least size or depth")
        if self.certify and (self.has_weights or self.limits_leaves):
            leaf = "min_leaf_share" if self.min_leaf_share else "min_leaf"
            raise InputError("a certificate covers neither weights nor ", Keyword(leaf))

    def _check_rules(self) -> None:
        for keyword in ("thresholds", "monotone"):
            object.__setattr__(self, keyword, rule_text(keyword, getattr(self, keyword)))
        if (groups := self.group_categories) not in (True, False):
            raise InputError(Keyword("group_categories"), f" must be True or False, not {groups!r}")
        object.__setattr__(self, "group_categories", bool(groups))
        if self.certify and self.rules:
            raise InputError("a certificate does not go with ", Keyword(next(iter(self.rules))))
        if self.monotone and self.loss not in BUILT_IN_LOSSES:
            raise InputError(Keyword("monotone"), f" needs one of the losses {', '.join(BUILT_IN_LOSSES)}")

    def _check_loss(self) -> None:
        if self.loss_function.has_numeric_target and self.class_weight:
            raise InputError(Keyword("class_weight"), f" needs classes, and the loss {self.loss} has none")
        if not self.counts_errors:
            fault = " needs an objective that minimises it, such as errors or sparse"
            raise InputError(Keyword("loss"), f"{fault}, not {self.objective}")

    def _check_ensemble(self) -> None:
        if self.trees % 2 == 0 or self.trees > MOST_TREES:
            fault = f" must be odd, so that no vote is tied, and at most {MOST_TREES}, not {self.trees}"
            raise InputError(Keyword("trees"), fault)
        if self.certify:
            raise InputError("a certificate covers a single tree, so it does not go with ", Keyword("trees"))
        others: list[object] = [] if self.objective == "size" else [f"the objective {self.objective}"]
        for need in sorted(self.needs - {"trees", "max_size"}):
            others.append(need if need == "weights" else Keyword(need))
        if others:
            finds = " finds a vote without errors and with the fewest cuts, so it does not go with "
            raise InputError(Keyword("trees"), finds, others[0])

    @cached_property
    def objective_function(self) -> Objective:
        name, settings = parse_spec(self.objective)
        return objective_class(name)(**settings | ({} if self.lambda_ is None else {"lambda_": self.lambda_}))

    @cached_property
    def loss_function(self) -> Loss:
        return loss_named(self.loss)

    @property
    def has_default_loss(self) -> bool:
        return self.loss == Errors.name

    @property
    def _minimises_own_loss(self) -> bool:
        return self.objective == FewestErrors.name and not self.has_default_loss

    @property
    def quantity(self) -> str:
        """What a sentence calls the objective's value."""
        return (self.loss_function if self._minimises_own_loss else self.objective_function).quantity

    @property
    def title(self) -> str:
        """What an axis calls the optimum."""
        return f"Least {self.quantity}" if self._minimises_own_loss else self.objective_function.title

    @property
    def constraints(self) -> dict[Constraint, float]:
        values = {constraint: getattr(self, constraint.keyword) for constraint in CONSTRAINTS}
        return {constraint: value for constraint, value in values.items() if value is not None}

    @property
    def rules(self) -> dict[str, object]:
        """The user's rules that are set, by keyword."""
        names = "thresholds", "max_columns", "monotone", "group_categories"
        return {name: x for name in names if (x := getattr(self, name)) is not None and x is not False}

    @property
    def needs(self) -> set[str]:
        """What a solver must claim, beside the objective and the loss. A run recodes for the other rules."""
        needs = {one.keyword for one, value in self.constraints.items() if value != one.harmless}
        others = {"certify": self.certify, "weights": self.has_weights, "trees": self.trees > 1}
        others["monotone"] = self.monotone is not None
        return needs | {name for name, is_needed in others.items() if is_needed}

    def is_within(self, claims: Collection[str]) -> bool:
        if not (self.has_default_loss or self.loss in claims or ANY_LOSS in claims):
            return False
        by_budgets = {ANY_OBJECTIVE, *(f"max_{measure}" for measure in self.objective_function.minds)}
        return self.needs.issubset(claims) and (
            self.objective_function.name in claims or by_budgets.issubset(claims)
        )

    def takes_classes(self, count: int) -> bool:
        return count <= 2 or (
            self.trees == 1 and (not self.monotone or self.loss_function.has_numeric_target)
        )

    @property
    def has_weights(self) -> bool:
        return self.weighted or self.class_weight is not None

    @property
    def model_noun(self) -> str:
        """What messages call the answer."""
        return "ensemble" if self.trees > 1 else "tree"

    @property
    def least_leaf(self) -> int:
        """`min_leaf` as a number: 1 if it is not given."""
        return self.min_leaf or 1

    def min_leaf_weight(self, total_weight: int) -> int:
        """The least weight of a leaf, in the whole units in which the table weighs `total_weight`."""
        if not (share := self.min_leaf_share):
            return 0
        simple = Fraction(share).limit_denominator(10**9)  # 0.1 of 30 rows is 3, though the float is larger
        return math.ceil(total_weight * (simple if float(simple) == share else Fraction(share)))

    @property
    def limits_leaves(self) -> bool:
        """Whether a leaf needs more than one row of any weight."""
        return self.least_leaf > 1 or bool(self.min_leaf_share)

    @property
    def is_whole(self) -> bool:
        """Whether the objective's values are whole numbers."""
        is_fractional = self.has_weights or not self.has_default_loss
        return self.objective_function.is_whole and not (self.counts_errors and is_fractional)

    @property
    def counts_errors(self) -> bool:
        """Whether errors are part of the objective, rather than limited."""
        return "errors" in self.objective_function.minds

    @property
    def is_perfect(self) -> bool:
        """Whether the tree must get every row right."""
        return not self.counts_errors and not self.max_errors

    def allows(self, tree: Measures) -> bool:
        """Whether the measures keep their limits. The least leaf and the rules are not among them."""
        limits = (self.max_size, self.max_depth, None if self.counts_errors else self.max_errors or 0)
        return all(limit is None or value <= limit for value, limit in zip(tree, limits, strict=True))

    def value(self, tree: Measures, rows: Value) -> Value:
        return self.objective_function.value(tree, rows)

    def reported(self, value: Value) -> float | None:
        """An exact value of the objective as a result holds it. Infinity is None."""
        if value == math.inf:
            return None
        return int(value) if self.is_whole else float(value)

    def __str__(self) -> str:
        parts = [constraint.worded(value) for constraint, value in self.constraints.items()]
        others = {
            f"loss {self.loss}": not self.has_default_loss,
            f"lambda {self.lambda_}": self.lambda_ is not None,
            "weighted rows": self.weighted,
            f"class-weight {self.class_weight}": self.class_weight,
            f"thresholds {self.thresholds}": self.thresholds,
            f"monotone {self.monotone}": self.monotone,
            "grouped categories": self.group_categories,
            "a certificate": self.certify,
            f"{self.trees} trees": self.trees > 1,
        }
        parts += [words for words, applies in others.items() if applies]
        return ", ".join([f"objective {self.objective}", *parts])
