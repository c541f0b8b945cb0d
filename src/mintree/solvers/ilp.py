"""The solver on integer programs, through PuLP."""

import inspect
import warnings
from dataclasses import replace
from typing import TYPE_CHECKING, Any

from mintree.encodings.cuts import Cuts
from mintree.encodings.topologies import templates
from mintree.errors import InputError, SolverCrash
from mintree.problem.budget import Budget
from mintree.problem.options import Option
from mintree.solving.greedy import SCIKIT_LEARN
from mintree.solving.model import LAZY, ORDER, REDUCE, WritingSolver, build
from mintree.solving.run import Run
from mintree.solving.solver import Library
from mintree.solving.strategies import STRATEGY
from mintree.tree.rank_tree import RankTree

if TYPE_CHECKING:
    from mintree.encodings.ilp import Program, SlotProgram

# The back ends that come as Python packages. PuLP looks for the others as programs on the PATH.
_DISTRIBUTIONS = {
    "HiGHS": "highspy",
    "GUROBI": "gurobipy",
    "CPLEX_PY": "cplex",
    "SCIP_PY": "pyscipopt",
    "MOSEK": "mosek",
    "XPRESS_PY": "xpress",
    "COPT": "coptpy",
    "CyLP": "cylp",
    "PYGLPK": "glpk",
    "COIN_CMD": "'pulp[cbc]'",
}


class IlpSolver(WritingSolver):
    """Integer programs through PuLP, solved by HiGHS or another of its back ends."""

    handles = (*WritingSolver.handles, "max_errors")
    libraries = (SCIKIT_LEARN, Library("pulp", "pulp"))
    options = (
        STRATEGY,
        Option("backend", "HiGHS", "any solver that PuLP finds"),
        Option("split", True, "solve a small program for each shape of tree, not one for all"),
        REDUCE,
        replace(ORDER, default=False),
        LAZY,
    )

    def encoding(self) -> type["SlotProgram"]:
        from mintree.encodings.ilp import SlotProgram

        return SlotProgram

    def load(self) -> None:
        super().load()
        backend = self._backend(threads=1)
        if not backend.available():
            package = _DISTRIBUTIONS.get(backend.name)
            remedy = f"pip install {package}" if package else "install it, and put its program on the PATH"
            raise InputError(f"the back end {backend.name} is missing: {remedy}")

    def answer(self, cuts: Cuts, question: Budget, run: Run) -> RankTree | None:
        from mintree.encodings.ilp import ShapeProgram

        if not self.settings["split"]:
            return self._solve(build(self.encoding(), cuts, question, run), run)
        for shape in templates(question.size, question.size, question.levels):
            run.count("templates")
            if tree := self._solve(build(ShapeProgram, cuts, question, run, shape), run):
                return tree
        return None

    def _solve(self, program: "Program", run: Run) -> RankTree | None:
        import pulp

        backend = self._backend(run.limits.threads)
        if backend.name == "HiGHS":
            from highspy import Highs

            # It keeps its threads between solves: they do not survive a fork, and their number is fixed.
            Highs.resetGlobalScheduler(False)
        try:
            with run.timing("solve_seconds"):
                status = program.problem.solve(backend)
        except pulp.PulpSolverError as error:
            raise SolverCrash(f"the back end {backend.name} failed: {error}") from error
        if status == pulp.LpStatusInfeasible:
            return None
        if status != pulp.LpStatusOptimal or not program.problem.valid(eps=1e-4):
            raise SolverCrash(f"the back end {backend.name} stopped without an answer")
        return program.decode()

    def _backend(self, threads: int) -> Any:
        import pulp

        names = {name.lower(): name for name in pulp.listSolvers()}
        if not (name := names.get(str(self.settings["backend"]).lower())):
            raise InputError(
                f"PuLP has no back end {self.settings['backend']!r}; it has {', '.join(names.values())}"
            )
        with warnings.catch_warnings(action="ignore", category=DeprecationWarning):  # about the bundled CBC
            try:
                backend = pulp.getSolver(name, msg=False)
                if "threads" in inspect.signature(type(backend)).parameters:
                    backend = pulp.getSolver(name, msg=False, threads=threads)
            except (pulp.PulpSolverError, TypeError) as error:
                raise InputError(f"the back end {name} is missing or cannot start: {error}") from error
        return backend
