"""Solves an integer program with one of PuLP's back ends, and never takes a stopped search for a proof.

PuLP does not tell why a back end stopped. It calls any incumbent of GLPK or Gurobi's program optimal, and a
stop of CPLEX without one infeasible. Back ends also have gaps and limits of their own, in files that we do
not see. So each solution is checked, and only "infeasible" from a call without a time limit is a proof.
"""

import inspect
import time
import warnings
from collections.abc import Callable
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
_CPLEX_STOPPED_WITHOUT_SOLUTION = 108  # CPXMIP_TIME_LIM_INFEAS
_TOLERANCE = 1e-4  # for a solution's constraints; its tree is then checked exactly


class NoAnswer(SolverCrash):
    """The back end ended with neither a solution nor a proof that there is none."""


def require_backend(name: str) -> None:
    backend = _backend(name)
    if not backend.available():
        package = _DISTRIBUTIONS.get(backend.name)
        remedy = f"pip install {package}" if package else "install it, and put its program on the PATH"
        raise InputError(f"the back end {backend.name} is missing: {remedy}")


def find_solution(problem: Any, name: str, threads: int) -> bool:
    """True if the variables now hold a solution, and False if it is proven that there is none."""
    import pulp

    backend = _backend(name, threads=threads)
    status = _solve(problem, backend)
    if _has_solution(problem, status):
        return True
    if backend.name in ("CPLEX_CMD", "GUROBI_CMD"):  # all that PuLP sees of them is a missing file
        remedy = "CPLEX_PY" if backend.name == "CPLEX_CMD" else "GUROBI"
        raise NoAnswer(f"PuLP cannot tell a proof by {backend.name} from a stop; use the back end {remedy}")
    was_stopped = getattr(problem, "cplex_status", None) == _CPLEX_STOPPED_WITHOUT_SOLUTION
    if status != pulp.LpStatusInfeasible or was_stopped:
        raise NoAnswer(f"the back end {backend.name} stopped without an answer")
    return False


def minimise(
    problem: Any,
    name: str,
    threads: int,
    seconds: float,
    on_solution: Callable[[], object],
    best_cost: Callable[[], int | None],
) -> None:
    """Return once it is proven that no solution costs less than `best_cost()`. Costs are whole numbers.

    The first call has a time limit, so that the back end hands over its incumbent before it is killed. Only
    HiGHS, which runs in this process on our settings alone, is believed if it says that it finished. Any
    other verdict must be confirmed: calls without a limit ask for a cheaper solution until there is none.
    """
    import pulp

    is_highs = _backend(name).name == "HiGHS"
    limit = seconds if is_highs else max(1, int(seconds))  # GLPK, for one, takes whole seconds, and 0 as none
    start = time.perf_counter()
    status = _solve(problem, _backend(name, threads=threads, timeLimit=limit, gapRel=0))
    is_in_time = time.perf_counter() - start < limit
    if is_solved := _has_solution(problem, status):
        on_solution()
    if is_highs:
        if not is_in_time:
            raise TimeoutError
        if status == pulp.LpStatusInfeasible or (is_solved and problem.sol_status == pulp.LpSolutionOptimal):
            return
    while True:
        if (cost := best_cost()) is not None:
            problem += problem.objective <= cost - 1
        if not find_solution(problem, name, threads):
            return
        on_solution()
        if best_cost() == cost:
            raise NoAnswer(f"the back end {name} called a solution better that is not")


def _solve(problem: Any, backend: Any) -> int:
    import pulp

    if backend.name == "HiGHS":
        from highspy import Highs

        # It keeps its threads between solves: they do not survive a fork, and their number is fixed.
        Highs.resetGlobalScheduler(False)
    try:
        return problem.solve(backend)
    except pulp.PulpSolverError as error:
        raise SolverCrash(f"the back end {backend.name} failed: {error}") from error


def _has_solution(problem: Any, status: int) -> bool:
    import pulp

    return status == pulp.LpStatusOptimal and problem.valid(eps=_TOLERANCE)


def _backend(given: str, **parameters: float) -> Any:
    """PuLP's solver of this name, with those of the parameters that it knows."""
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
