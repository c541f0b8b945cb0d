"""Solves a MaxSAT formula with PySAT's RC2, and passes on its solutions and bounds while it runs."""

from collections.abc import Callable
from functools import partial
from typing import Any

from mintree.encodings.formula import Formula
from mintree.errors import InputError, SolverCrash
from mintree.solvers.models.sat_backend import pysat_alias

_UNSUITABLE_ORACLES = ("kissat", "lingeling")


def check_oracle(name: str) -> None:
    if name.startswith(_UNSUITABLE_ORACLES):
        raise InputError(f"RC2 needs both cores and conflict budgets, which {name} cannot give; use glucose4")


def minimise(
    hard: Formula,
    soft: dict[int, int],
    oracle: str,
    on_solution: Callable[[list[int]], object],
    on_bound: Callable[[int], object],
) -> None:
    """Minimise the weight of the broken unit clauses in `soft`. The last solution is optimal.

    RC2 itself reports only at its end. But each call of its SAT oracle that succeeds has a solution of the
    hard clauses, and the cost of the cores so far is a lower bound. So the oracle's calls are watched.
    """
    from pysat.examples.rc2 import RC2Stratified
    from pysat.formula import WCNF

    class WatchedRc2(RC2Stratified):
        is_budgeted = False

        def minimize_core(self) -> None:
            self.is_budgeted = True
            super().minimize_core()
            self.is_budgeted = False

        def watch(self, solve: Callable[..., bool | None], *given: Any, **keywords: Any) -> bool | None:
            on_bound(self.cost)
            is_satisfiable = solve(*given, **keywords)
            if is_satisfiable:
                on_solution(self.oracle.get_model()[: hard.variable_count])
            elif is_satisfiable is None and not self.is_budgeted:  # RC2 would take this for a core
                raise SolverCrash(f"the back end {oracle} stopped without an answer")
            return is_satisfiable

    formula = WCNF()
    formula.extend([[literal] for literal in soft], weights=list(soft.values()))
    formula.hard, formula.nv = hard, hard.variable_count  # the oracle reads them once, so no list is needed
    with WatchedRc2(formula, solver=pysat_alias(oracle), exhaust=True, minz=True, nohard=True) as rc2:
        for method in ("solve", "solve_limited"):
            setattr(rc2.oracle, method, partial(rc2.watch, getattr(rc2.oracle, method)))
        if rc2.compute() is None:
            raise SolverCrash("RC2 stopped without an answer")
        on_bound(rc2.cost)
