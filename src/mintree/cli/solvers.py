"""`mintree solvers`: what each solver does, whether it can run here, and its options."""

import inspect
import shutil
import textwrap
from collections.abc import Iterator
from contextlib import suppress
from itertools import product
from typing import Annotated, Any

import typer

from mintree.errors import InputError
from mintree.problem.goal import Goal
from mintree.problem.objectives import BUILT_IN
from mintree.problem.spec import spell
from mintree.solving import registry
from mintree.solving.solver import Solver, accepts, install_command

# What a goal may ask beside its objective, under the flag that asks for it.
_FLAGS: dict[str, dict[str, Any]] = {
    "--loss squared": {"loss": "squared"},
    "--loss brier": {"loss": "brier"},
    "--max-size": {"max_size": 3},
    "--max-depth": {"max_depth": 2},
    "--max-errors": {"max_errors": 1},
    "--min-leaf": {"min_leaf": 2},
    "--min-leaf-share": {"min_leaf_share": 0.1},
    "--max-columns": {"max_columns": 1},
    "--monotone": {"monotone": "x0=+"},
    "--weights": {"weighted": True},
    "--trees": {"trees": 3},
    "--certificate": {"certify": True},
}


def solvers(
    name: Annotated[
        str | None, typer.Argument(metavar="[NAME]", help="Explain this solver's options.")
    ] = None,
) -> None:
    """List the solvers, what they support, and their options."""
    if name is not None:
        solver = registry.solver_class(name)
        print(*_summary(name, solver), *_option_help(solver), sep="\n")
        return
    for listed in registry.names():
        try:
            print(*_summary(listed, registry.solver_class(listed)), sep="\n")
        except InputError as error:
            print(_wrap(listed, str(error)))
    print("\nChoose one with --solver NAME:key=value,key=value. `mintree solvers NAME` explains its options.")


def purpose(solver: type[Solver]) -> str:
    return inspect.cleandoc(solver.__doc__ or "").partition("\n")[0]


def supported(solver: type[Solver]) -> list[str]:
    """The objectives and the flags that occur in some goal that the solver takes."""
    taken = set()
    for (name, objective), (flag, settings) in product(BUILT_IN.items(), [("", {}), *_FLAGS.items()]):
        with suppress(InputError):  # the two do not go together
            if accepts(solver, Goal(objective=name, **objective.example | settings)):
                taken |= {name, flag}
    return [word for word in (*BUILT_IN, *_FLAGS) if word in taken]


def departures(solver: type[Solver], preset: str) -> list[str]:
    """The settings in which a preset differs from the defaults."""
    changes = solver.presets[preset].items() - {(option.name, option.default) for option in solver.options}
    return sorted(f"{name}={spell(value)}" for name, value in changes)


def _summary(name: str, solver: type[Solver]) -> Iterator[str]:
    yield _wrap(name, purpose(solver) + (" The default." if name == registry.DEFAULT else ""))
    yield _wrap("", f"supports: {', '.join(supported(solver)) or 'only special goals'}")
    if solver.options:
        yield _wrap("", f"options: {', '.join(option.name for option in solver.options)}")
    if command := install_command(solver.libraries):
        yield _wrap("", f"not installed: {command}")


def _option_help(solver: type[Solver]) -> Iterator[str]:
    for option in solver.options:
        yield f"\n{option.name}={spell(option.default)}"
        yield _wrap("", f"{option.help} ({option.allowed})")
    for preset in solver.presets:
        if settings := departures(solver, preset):
            yield f"\npreset={preset}"
            yield _wrap("", f"stands for {', '.join(settings)}")


def _wrap(name: str, text: str, indent: int = 12) -> str:
    first = f"{name:<{indent - 1}} "
    width = max(60, min(shutil.get_terminal_size().columns, 110))
    wrapped = textwrap.fill(
        text, width, initial_indent=first, subsequent_indent=" " * (indent + 2), break_on_hyphens=False
    )
    return wrapped or name
