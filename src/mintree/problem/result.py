"""Defines the Result of a search: its status, best tree and proven bound."""

from collections.abc import Sequence
from dataclasses import dataclass, field, replace
from typing import Any, Literal, Self

from mintree.data.dataset import notations_of
from mintree.tree.ensemble import Ensemble, Model, model_of, trees_of
from mintree.tree.tree import Tree

FORMAT = 1
Status = Literal["optimal", "feasible", "infeasible", "unknown"]
Ending = Literal["running", "finished", "timeout", "memory", "interrupted"]


@dataclass(frozen=True, kw_only=True)
class Result:
    """What a search found and proved.

    Attributes
    ----------
    solver : str
        The solver's name and options.
    status : {"optimal", "feasible", "infeasible", "unknown"}
        "feasible" is a tree without a proof, and "unknown" is neither a tree nor a proof.
    objective : float or None
        The tree's value.
    lower_bound : float or None
        No tree within the constraints has a lower value. None if there is no such tree.
    tree, ensemble : Tree or Ensemble or None
        The best that was found. `model` is whichever the goal asks for.
    errors : int or None
        The rows that it gets wrong. None if its leaves are numbers.
    seconds : float
        The wall time of the search.
    stats : dict
        The solver's counters.
    ended : {"running", "finished", "timeout", "memory", "interrupted"}
        Why the search stopped, whatever it found.
    message : str
        For people: why there is no tree, or no proof.
    certificate : bytes or None
        The content of a certificate file, if one was asked for.
    narrowed : tuple of str
        The columns whose rare categories were left out, if that cost the proof.

    Examples
    --------
    >>> import mintree
    >>> result = mintree.solve([[0], [1], [2]], ["a", "b", "a"])
    >>> result.status, result.objective, result.lower_bound, result.ended
    ('optimal', 2, 2, 'finished')
    """

    solver: str
    status: Status
    objective: float | None
    lower_bound: float | None
    tree: Tree | None = field(repr=False)
    errors: int | None
    seconds: float
    stats: dict[str, float]
    ended: Ending
    message: str = ""
    certificate: bytes | None = field(default=None, repr=False)
    narrowed: tuple[str, ...] = field(default=(), repr=False)
    ensemble: Ensemble | None = field(default=None, repr=False)

    @property
    def model(self) -> Model | None:
        """The tree or the ensemble, whichever was asked for."""
        return self.tree or self.ensemble

    @property
    def trees(self) -> list[Tree]:
        """The trees that vote, or the single tree, or none."""
        return [] if self.model is None else list(trees_of(self.model))

    def with_trees(self, trees: Sequence[Tree]) -> Self:
        if isinstance(model := model_of(trees), Ensemble):
            return replace(self, tree=None, ensemble=model)
        return replace(self, tree=model, ensemble=None)

    @property
    def size(self) -> int | None:
        """The number of cuts, in all the trees together. None without a tree."""
        return None if self.model is None else self.model.size

    @property
    def depth(self) -> int | None:
        """The number of cuts on the longest path. None without a tree."""
        return None if self.model is None else self.model.depth

    def to_dict(self) -> dict[str, Any]:
        """Return the object that ``mintree solve --json`` prints. See docs/formats.md."""
        names = ["solver", "status", "objective", "lower_bound", "size", "depth", "errors", "seconds"]
        names += ["stats", "ended", "message"]
        tree = None if self.tree is None else self.tree.to_nested()
        kept: dict[str, Any] = {"trees": self.ensemble.to_nested()} if self.ensemble else {}
        if self.tree and self.tree.is_probability_tree:  # the keys of a leaf's probabilities are only text
            kept["classes"] = list(self.tree.classes)
        if self.model:
            notations = notations_of([self.model.features[at] for at in sorted(self.model.used_features)])
            kept |= {name: x for name, x in (("reading", self.model.reading), ("notation", notations)) if x}
        return {"format": FORMAT, **{name: getattr(self, name) for name in names}, "tree": tree, **kept}


class Interrupted(KeyboardInterrupt):
    """Ctrl-C during a search. `result` is the best that it had reached."""

    def __init__(self, result: Result) -> None:
        super().__init__()
        self.result = result

    def __reduce__(self) -> tuple[Any, ...]:
        return type(self), (self.result,), vars(self)
