"""Solves a SAT encoding through PySAT, one template of the tree's top at a time."""

from abc import abstractmethod
from contextlib import ExitStack
from typing import Any, ClassVar

from mintree.encodings.cuts import Cuts
from mintree.encodings.sat import SatEncoding
from mintree.errors import InputError, SolverCrash
from mintree.problem.budget import Budget
from mintree.problem.options import Option
from mintree.solvers.models.base import LAZY, ORDER, PRESET, REDUCE, WritingSolver, build, presets_without
from mintree.solving.greedy import SCIKIT_LEARN
from mintree.solving.run import Run
from mintree.solving.solver import Library
from mintree.solving.strategies import STRATEGY
from mintree.tree.rank_tree import RankTree

_CRYPTOMINISAT = Library("pycryptosat", "pycryptosat")


class SatSolver(WritingSolver):
    libraries = (SCIKIT_LEARN, Library("pysat.solvers", "python-sat"))
    options: ClassVar[tuple[Option, ...]] = (
        STRATEGY,
        Option("backend", "glucose4", "any SAT solver of PySAT"),
        Option("split", True, "ask about each shape of the tree's top levels apart"),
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
        if self._family() == "cryptosat" and not _CRYPTOMINISAT.is_installed:
            raise InputError(f"the back end cryptosat is missing: pip install {_CRYPTOMINISAT.distribution}")

    def answer(self, cuts: Cuts, question: Budget, run: Run) -> RankTree | None:
        model = build(self.encoding(), cuts, question, run)
        # Kissat ignores assumptions and solves only once. The others keep what they learn across templates.
        incremental, backend = not self._family().startswith("kissat"), None
        with ExitStack() as open_backends:
            for case in model.cases(int(self.settings["levels"])) if self.settings["split"] else [[]]:
                if backend is None or not incremental:
                    open_backends.close()
                    with run.timing("encode_seconds"):
                        backend = open_backends.enter_context(self._start(model, [] if incremental else case))
                run.count("templates", bool(self.settings["split"]))
                with run.timing("solve_seconds"):
                    satisfiable = backend.solve(case if incremental else [])
                if satisfiable is None:
                    raise SolverCrash(f"the back end {self.settings['backend']} stopped without an answer")
                if satisfiable:
                    return model.decode(model.formula.values(backend.get_model()))
        return None

    def _start(self, model: SatEncoding, facts: list[int]) -> Any:
        from pysat.solvers import Solver, SolverNames

        backend = Solver(name=getattr(SolverNames, self._family())[0], bootstrap_with=model.formula)
        for literal in facts:
            backend.add_clause([literal])
        return backend

    def _family(self) -> str:
        """PySAT's own name for the back end, which may have been given by an alias."""
        from pysat.solvers import SolverNames

        known = {name: aliases for name, aliases in vars(SolverNames).items() if not name.startswith("_")}
        for name, aliases in known.items():
            if str(self.settings["backend"]).lower() in (name, *aliases):
                return name
        raise InputError(f"PySAT has no back end {self.settings['backend']!r}; it has {', '.join(known)}")
