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
        The options that its spec sets stay fixed, and so do those marked `is_risky`. Others vary at random.
    *names : str
        Some of `CHECKS`; by default all. The first six compare each report with exhaustive search:

        - ``exhaustive``: on seeded tables, for each kind of goal that the solver claims.
        - ``strategies``: for a `DecisionSolver` under each strategy, without the greedy first tree.
        - ``cases``: on close or huge values, one class, contradictions and parity.
        - ``thresholds``: on tables that need particular thresholds among many.
        - ``ensembles``: for 3 and 5 trees.
        - ``losses``: under ``squared`` and ``brier``, against the optimum in exact fractions.
        - ``refusals``: a goal that it does not claim is refused.
        - ``time_limit``, ``memory_limit``, ``ctrl_c``: on a table that is too hard, it stops, says why,
          claims no false proof and leaves no process behind.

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
        run_trials(solver, name)


def run_trials(solver: Solver, name: str) -> int:
    """Run one check, and return the number of its trials: 0 if it does not apply to the solver."""
    trials = list(_CHECKS[name](solver))
    for trial in trials:
        trial()
    return len(trials)
