"""The conformance suite. It learns what to ask of a solver from `supports`, `options` and `exact` alone."""

from mintree.solving.registry import get_solver
from mintree.solving.solver import Solver
from mintree.testing import answers, limits

_CHECKS = {
    "exhaustive": answers.against_exhaustive_search,
    "strategies": answers.without_a_first_tree,
    "cases": answers.on_known_cases,
    "thresholds": answers.with_many_thresholds,
    "ensembles": answers.with_several_trees,
    "losses": answers.with_squared_losses,
    "refusals": answers.refusals,
    "time_limit": limits.time_limit,
    "memory_limit": limits.memory_limit,
    "ctrl_c": limits.ctrl_c,
}
CHECKS = tuple(_CHECKS)


def check(solver: Solver | str, *names: str) -> None:
    """Check that a solver's claims are true, and that it keeps its limits.

    Parameters
    ----------
    solver : Solver or str
    *names : str
        Some of `CHECKS`; by default all.

    Raises
    ------
    CheckError
        For the first failure. Its notes hold the input.

    Examples
    --------
    >>> check("cores", "cases", "refusals")
    """
    if unknown := set(names) - set(CHECKS):
        raise ValueError(f"there is no check {min(unknown)!r}; there are {', '.join(CHECKS)}")
    solver = get_solver(solver) if isinstance(solver, str) else solver
    solver.load()
    for name in names or CHECKS:
        _CHECKS[name](solver)
