"""The base of the SAT encodings of a perfect tree with a given number of cuts."""

from abc import abstractmethod
from collections.abc import Iterator
from pathlib import Path

from mintree.encodings.base import WritableEncoding
from mintree.encodings.cuts import Cuts
from mintree.encodings.dimacs import write_cnf
from mintree.encodings.formula import Formula, Values
from mintree.encodings.templates import Template, templates
from mintree.problem.budget import Budget
from mintree.tree.rank_tree import RankTree

BYTES_PER_CLAUSE = 130  # a short one, with its share of the variables, in a CDCL solver
BYTES_PER_LITERAL = 16  # in a long one


class SatEncoding(WritableEncoding):
    """A CNF formula whose solutions are the perfect trees with exactly the budget's size."""

    def __init__(self, cuts: Cuts, budget: Budget) -> None:
        super().__init__(cuts, budget)
        self.formula = Formula()

    @abstractmethod
    def assume(self, template: Template) -> list[int]:
        """Literals that hold in every tree of this template."""

    @abstractmethod
    def decode(self, values: Values) -> RankTree: ...

    def cases(self, levels: int) -> Iterator[list[int]]:
        """Sets of assumptions that together cover all trees, by the shape of their top `levels` levels."""
        seen = set()
        for template in templates(self.budget.size, levels, self.budget.depth_limit):
            if (literals := tuple(self.assume(template))) not in seen:
                seen.add(literals)
                yield list(literals)

    def dimensions(self) -> tuple[int, int]:
        return self.formula.variable_count, len(self.formula)

    def write(self, path: Path) -> None:
        write_cnf(path, self.formula, *self.dimensions())
