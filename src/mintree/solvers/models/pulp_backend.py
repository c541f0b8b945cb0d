"""Hands an integer program to one of PuLP's back ends."""

import inspect
import warnings
from typing import Any

from mintree.errors import InputError, SolverCrash
from mintree.problem.options import Option
from mintree.solving.solver import Library

PULP = Library("pulp", "pulp")
BACKEND = Option("backend", "HiGHS", "any solver that PuLP finds")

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


def require_backend(name: str) -> None:
    backend = _backend(name)
    if not backend.available():
        package = _DISTRIBUTIONS.get(backend.name)
        remedy = f"pip install {package}" if package else "install it, and put its program on the PATH"
        raise InputError(f"the back end {backend.name} is missing: {remedy}")


def solve_program(problem: Any, name: str, **parameters: float) -> tuple[bool, bool]:
    """Whether the variables hold a solution, and whether the search finished.

    The back end gets those of PuLP's `parameters` that it knows. Only a `timeLimit` may stop it.
    """
    import pulp

    backend = _backend(name, **parameters)
    if backend.name == "HiGHS":
        from highspy import Highs

        # It keeps its threads between solves: they do not survive a fork, and their number is fixed.
        Highs.resetGlobalScheduler(False)
    try:
        status = problem.solve(backend)
    except pulp.PulpSolverError as error:
        raise SolverCrash(f"the back end {backend.name} failed: {error}") from error
    if status == pulp.LpStatusInfeasible:
        return False, True
    is_solved = status == pulp.LpStatusOptimal and problem.valid(eps=1e-4)
    if not is_solved and "timeLimit" not in parameters:
        raise SolverCrash(f"the back end {backend.name} stopped without an answer")
    return is_solved, is_solved and problem.sol_status == pulp.LpSolutionOptimal


def _backend(given: str, **parameters: float) -> Any:
    import pulp

    names = {name.lower(): name for name in pulp.listSolvers()}
    if not (name := names.get(given.lower())):
        raise InputError(f"PuLP has no back end {given!r}; it has {', '.join(names.values())}")
    with warnings.catch_warnings(action="ignore", category=DeprecationWarning):  # about the bundled CBC
        try:
            known = inspect.signature(type(pulp.getSolver(name, msg=False))).parameters
            return pulp.getSolver(
                name, msg=False, **{key: parameters[key] for key in known if key in parameters}
            )
        except (pulp.PulpSolverError, TypeError) as error:
            raise InputError(f"the back end {name} is missing or cannot start: {error}") from error
