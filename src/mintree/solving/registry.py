"""Finds a solver by its name: a built-in one, an entry point or `package.module.Class`."""

from mintree.errors import InputError
from mintree.plugins import load_class, loading
from mintree.problem.spec import parse_spec
from mintree.solving.catalogue import BUILT_IN, DEFAULT
from mintree.solving.solver import Solver

ENTRY_POINT_GROUP = "mintree.solvers"


def names() -> list[str]:
    return list(BUILT_IN | _entry_points())


def solver_class(name: str) -> type[Solver]:
    path = BUILT_IN.get(name) or _entry_points().get(name, name)
    if "." not in path or path.startswith("."):
        raise InputError(f"unknown solver {name!r}; use {', '.join(names())}, or package.module.Class")
    return load_class(path, Solver, f"the solver {name!r}")


def get_solver(spec: str = DEFAULT) -> Solver:
    """Make a solver from its name and options.

    Parameters
    ----------
    spec : str, default="cores"
        ``NAME`` or ``NAME:key=value,key=value``. The name is built in, an entry point, or
        ``package.module.Class``.

    Returns
    -------
    Solver

    Examples
    --------
    >>> get_solver("janota:lazy=off").settings["lazy"]
    False
    """
    name, options = parse_spec(spec)
    solver = solver_class(name)
    with loading(f"the solver {name!r}", solver.__module__):
        return solver(**options)


def as_solver(solver: str | Solver) -> Solver:
    if isinstance(solver, str):
        return get_solver(solver)
    if not isinstance(solver, Solver):
        raise InputError(f"solver must be a name such as 'cores', or an instance of Solver, not {solver!r}")
    return solver


def _entry_points() -> dict[str, str]:
    from importlib.metadata import entry_points

    return {point.name: point.value.replace(":", ".") for point in entry_points(group=ENTRY_POINT_GROUP)}
