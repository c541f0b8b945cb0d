"""The base of the solvers on our SAT encodings. It asks about one shape of the tree's top at a time."""

from abc import abstractmethod
from collections.abc import Iterator
from typing import ClassVar

from mintree.encodings.cuts import Cuts
from mintree.encodings.sat import SatEncoding
from mintree.problem.budget import Budget
from mintree.problem.options import Option
from mintree.solvers.models.base import LAZY, ORDER, PRESET, REDUCE, WritingSolver, build, presets_without
from mintree.solvers.models.sat_backend import PYSAT, pysat_name, solve_cnf
from mintree.solving.greedy import SCIKIT_LEARN
from mintree.solving.run import Run
from mintree.solving.strategies import STRATEGY
from mintree.tree.rank_tree import RankTree


class SatSolver(WritingSolver):
    """A solver on a SAT encoding of perfect trees. A subclass names that in `encoding`."""

    libraries = (SCIKIT_LEARN, PYSAT)
    options: ClassVar[tuple[Option, ...]] = (
        STRATEGY,
        Option("backend", "glucose4", "a SAT solver of PySAT, or the command of a SAT program"),
        Option("split", True, "ask about each shape of the tree's top levels separately"),
        Option("levels", 2, "how many levels `split` fixes", least=1),
        REDUCE,
        ORDER,
        LAZY,
        PRESET,
    )
    our_switches: ClassVar[tuple[str, ...]] = ("reduce", "order", "lazy")
    presets = presets_without(our_switches)

    @abstractmethod
    def encoding(self) -> type[SatEncoding]: ...

    def load(self) -> None:
        super().load()
        pysat_name(str(self.settings["backend"]))  # raises if the back end is missing

    def answer(self, cuts: Cuts, budget: Budget, run: Run) -> RankTree | None:
        model = build(self.encoding(), cuts, budget, run)
        solution = solve_cnf(model.formula, str(self.settings["backend"]), run, self._cases(model, run))
        return None if solution is None else model.decode(model.formula.values(solution))

    def _cases(self, model: SatEncoding, run: Run) -> Iterator[list[int]]:
        if not self.settings["split"]:
            run.stats["templates"] = 0
            yield []
            return
        for case in model.cases(int(self.settings["levels"])):
            run.count("templates")
            yield case
