"""What a solver answers."""

from dataclasses import dataclass, field
from typing import Any, Literal

from mintree.tree.tree import Tree

FORMAT = 1
Status = Literal["optimal", "feasible", "infeasible", "unknown"]
Ending = Literal["running", "finished", "timeout", "memory", "interrupted"]


@dataclass(frozen=True, kw_only=True)
class Result:
    solver: str
    status: Status
    objective: float | None  # of the tree
    lower_bound: float | None  # proven; None if there is no tree to bound
    tree: Tree | None = field(repr=False)
    errors: int | None
    seconds: float
    stats: dict[str, float]
    ended: Ending  # why the search stopped, which is apart from what it found
    message: str = ""  # for people: why there is no tree, or no proof
    certificate: bytes | None = field(default=None, repr=False)  # the content of a certificate file
    narrowed: tuple[str, ...] = field(default=(), repr=False)  # columns whose rare categories cost the proof

    @property
    def size(self) -> int | None:
        return None if self.tree is None else self.tree.size

    @property
    def depth(self) -> int | None:
        return None if self.tree is None else self.tree.depth

    def to_dict(self) -> dict[str, Any]:
        """The object that `solve --json` prints."""
        names = ["solver", "status", "objective", "lower_bound", "size", "depth", "errors", "seconds"]
        names += ["stats", "ended", "message"]
        tree = None if self.tree is None else self.tree.to_nested()
        kept = {"reading": self.tree.reading} if self.tree and self.tree.reading else {}
        return {"format": FORMAT, **{name: getattr(self, name) for name in names}, "tree": tree, **kept}


class Interrupted(KeyboardInterrupt):
    """Ctrl-C during a search. `result` is the best that it had reached."""

    def __init__(self, result: Result) -> None:
        super().__init__()
        self.result = result

    def __reduce__(self) -> tuple[Any, ...]:
        return type(self), (self.result,), vars(self)
