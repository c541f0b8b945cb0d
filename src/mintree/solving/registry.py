"""Finds solvers by name. A module loads on first use, so a missing library costs only its own solver."""

import sys
import traceback
from collections.abc import Iterator
from contextlib import contextmanager
from importlib import import_module
from importlib.util import find_spec
from pathlib import Path
from types import ModuleType
from typing import TYPE_CHECKING

from mintree.errors import InputError
from mintree.problem.goal import Goal

if TYPE_CHECKING:
    from mintree.solving.solver import Solver

DEFAULT = "cores"
ENTRY_POINT_GROUP = "mintree.solvers"
BUILT_IN = {
    "cores": "mintree.solvers.cores.CoresSolver",
    "witness": "mintree.solvers.witness.WitnessSolver",
    "narodytska": "mintree.solvers.narodytska.NarodytskaSolver",
    "janota": "mintree.solvers.janota.JanotaSolver",
    "cpsat": "mintree.solvers.cpsat.CpSatSolver",
    "ilp": "mintree.solvers.ilp.IlpSolver",
    "cart": "mintree.solvers.cart.CartSolver",
    "streed": "mintree.solvers.streed.StreedSolver",
    "contree": "mintree.solvers.contree.ContreeSolver",
}


def names() -> list[str]:
    return list(BUILT_IN | _plugins())


def name_of(solver: type) -> str:
    path = f"{solver.__module__}.{solver.__qualname__}"
    return next((name for name, known in BUILT_IN.items() if known == path), path)


def solver_class(name: str) -> type["Solver"]:
    """The class behind a built-in name, an entry point or `package.module.Class`."""
    from mintree.solving.solver import Solver

    module, _, attribute = (BUILT_IN.get(name) or _plugins().get(name, name)).rpartition(".")
    if not module or module.startswith("."):
        raise InputError(f"unknown solver {name!r}; use {', '.join(names())}, or package.module.Class")
    with loading(name, module):
        found = getattr(_import(module), attribute)
    if not (isinstance(found, type) and issubclass(found, Solver)):
        raise InputError(f"{name!r} is not a subclass of mintree.Solver")
    if missing := sorted(found.__abstractmethods__):
        raise InputError(f"the solver {name!r} does not define {', '.join(missing)}")
    return found


def get_solver(spec: str = DEFAULT) -> "Solver":
    """The solver written as `NAME` or `NAME:key=value,key=value`."""
    name, _, written = spec.partition(":")
    options: dict[str, str] = {}
    for pair in filter(None, map(str.strip, written.split(","))):
        key, equals, value = (part.strip() for part in pair.partition("="))
        if not equals:
            raise InputError(f"in the solver {spec!r}, write the option {pair!r} as key=value")
        if key in options:
            raise InputError(f"the solver {spec!r} sets {key!r} twice")
        options[key] = value
    solver = solver_class(name.strip())
    with loading(name.strip(), solver.__module__):
        return solver(**options)


@contextmanager
def loading(name: str, module: str) -> Iterator[None]:
    """Turn a failure of outside code into one message, with the last line that ran in `module`'s package."""
    try:
        yield
    except (InputError, MemoryError):
        raise
    except (Exception, SystemExit) as error:
        places = [
            f" ({Path(frame.f_code.co_filename).name}, line {line})"
            for frame, line in traceback.walk_tb(error.__traceback__)
            if frame.f_globals.get("__name__", "").partition(".")[0] == module.partition(".")[0]
        ]
        cause = f"{type(error).__name__}: {error}".removesuffix(": ")
        raise InputError(f"cannot load the solver {name!r}: {cause}{''.join(places[-1:])}") from error


def supporting(goal: Goal) -> list[str]:
    """The built-in solvers that can take `goal`."""
    return [name for name in BUILT_IN if solver_class(name).supports(goal)]


def _import(module: str) -> ModuleType:
    """The current folder is searched last, so that no file in it can shadow a library."""
    if find_spec(module.partition(".")[0]) is None and str(Path.cwd()) not in sys.path:
        sys.path.append(str(Path.cwd()))
    return import_module(module)


def _plugins() -> dict[str, str]:
    from importlib.metadata import entry_points

    return {point.name: point.value.replace(":", ".") for point in entry_points(group=ENTRY_POINT_GROUP)}
