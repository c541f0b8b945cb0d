"""Hands clauses to a SAT solver: one of PySAT's, or an outside program."""

import tempfile
from collections.abc import Collection, Iterable, Sequence
from contextlib import ExitStack
from itertools import chain
from pathlib import Path

from mintree.encodings.dimacs import Clause, write_cnf
from mintree.encodings.formula import Formula
from mintree.errors import InputError, SolverCrash
from mintree.solvers.models.competition import UNSATISFIABLE, find_command, run_program
from mintree.solving.run import Run
from mintree.solving.solver import Library

PYSAT = Library("pysat.solvers", "python-sat")
_CRYPTOMINISAT = Library("pycryptosat", "pycryptosat")


def pysat_name(backend: str) -> str | None:
    """PySAT's own name for a back end, or None if it is an outside program. Raises if it is neither."""
    from pysat.solvers import SolverNames

    known = {name: aliases for name, aliases in vars(SolverNames).items() if not name.startswith("_")}
    name = next((name for name, aliases in known.items() if backend.lower() in (name, *aliases)), None)
    if name == "cryptosat" and not _CRYPTOMINISAT.is_installed:
        raise InputError(f"the back end cryptosat is missing: pip install {_CRYPTOMINISAT.distribution}")
    if name is None and not find_command(backend):
        fault = f"there is no program {backend!r}, and PySAT has no such back end"
        raise InputError(f"{fault}; it has {', '.join(known)}")
    return name


def pysat_alias(name: str) -> str:
    """A spelling that PySAT's constructors take. Its own name for a back end is not always one."""
    from pysat.solvers import SolverNames

    return getattr(SolverNames, name)[0]


def solve_cnf(
    clauses: Collection[Clause] | Formula, backend: str, run: Run, cases: Iterable[Sequence[int]] = ((),)
) -> list[int] | None:
    """Decide a formula with any SAT back end, from within `ModelSolver.answer`.

    Parameters
    ----------
    clauses : list of lists of int
        Literals are numbered as in DIMACS.
    backend : str
        The name of a solver of PySAT, or the command of a program that speaks the SAT competition's formats.
    run : Run
        Its counters get the time.
    cases : iterable of lists of int, optional
        Sets of assumptions, which are tried in turn until one is satisfiable.

    Returns
    -------
    list of int or None
        The true literals, or None if the back end has proven every case unsatisfiable.

    Raises
    ------
    SolverCrash
        If the back end stops without an answer.

    Examples
    --------
    >>> from mintree import Dataset, Limits, Problem
    >>> run = Run("mine", Problem(Dataset.from_arrays([[1], [2]], ["a", "b"])), Limits())
    >>> solve_cnf([[1, 2], [-1]], "glucose4", run)
    [-1, 2]
    >>> solve_cnf([[1], [-1]], "glucose4", run) is None
    True
    """
    if name := pysat_name(backend):
        return _solve_with_pysat(clauses, name, run, cases)
    return _solve_with_program(clauses, backend, run, cases)


def _solve_with_pysat(
    clauses: Iterable[Clause], name: str, run: Run, cases: Iterable[Sequence[int]]
) -> list[int] | None:
    from pysat.solvers import Solver

    # Kissat ignores assumptions and solves only once. The others keep what they learn across cases.
    is_incremental, solver = not name.startswith("kissat"), None
    with ExitStack() as open_solvers:
        for case in cases:
            if solver is None or not is_incremental:
                open_solvers.close()
                with run.timing("encode_seconds"):
                    given = clauses if is_incremental else _with_units(clauses, case)
                    solver = open_solvers.enter_context(Solver(name=pysat_alias(name), bootstrap_with=given))
            with run.timing("solve_seconds"):
                is_satisfiable = solver.solve(case if is_incremental else [])
            if is_satisfiable is None:
                raise SolverCrash(f"the back end {name} stopped without an answer")
            if is_satisfiable:
                return solver.get_model()
    return None


def _solve_with_program(
    clauses: Collection[Clause] | Formula, backend: str, run: Run, cases: Iterable[Sequence[int]]
) -> list[int] | None:
    solutions: list[list[int]] = []
    with run.timing("encode_seconds"):
        used = max(map(abs, chain.from_iterable(clauses)), default=1)
    with tempfile.TemporaryDirectory() as folder:
        path = Path(folder, "model.cnf")
        for case in cases:
            variables = max([used, *map(abs, case)])
            with run.timing("encode_seconds"):
                write_cnf(path, _with_units(clauses, case), variables, len(clauses) + len(case))
            with run.timing("solve_seconds"):
                verdict = run_program(backend, path, clauses, variables, solutions.append).verdict
            if solutions:
                return solutions[-1]
            if verdict != UNSATISFIABLE:
                raise SolverCrash(f"the back end {backend} said {verdict}, and printed no solution")
    return None


def _with_units(clauses: Iterable[Clause], literals: Sequence[int]) -> Iterable[Clause]:
    return chain(clauses, ([literal] for literal in literals))
