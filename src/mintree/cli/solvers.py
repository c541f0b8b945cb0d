"""`mintree solvers`: what each solver does, whether it can run here, and its options."""

import inspect
import shutil
import textwrap
from collections.abc import Iterator
from typing import Annotated

import typer

from mintree.errors import InputError
from mintree.problem.goal import Goal
from mintree.problem.objectives import BUILT_IN
from mintree.problem.spec import spell
from mintree.solving import registry
from mintree.solving.solver import Solver, accepts, install_command

# One goal of each kind that a solver may support, under the flag that asks for it.
_KINDS = {
    **{name: Goal(objective=name, **kind.example) for name, kind in BUILT_IN.items()},
    "--max-size": Goal(max_size=3),
    "--max-depth": Goal(max_depth=2),
    "--max-errors": Goal(max_errors=1),
    "--min-leaf": Goal(min_leaf=2),
    "--min-leaf-share": Goal(min_leaf_share=0.1),
    "--max-columns": Goal(objective="errors", max_depth=2, max_columns=1),
    "--monotone": Goal(objective="errors", max_depth=2, monotone="x0=+"),
    "--weights": Goal(weighted=True),
    "--trees": Goal(trees=3),
    "--certificate": Goal(certify=True),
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


def _summary(name: str, solver: type[Solver]) -> Iterator[str]:
    purpose = inspect.cleandoc(solver.__doc__ or "").partition("\n")[0]
    yield _wrap(name, f"{purpose} The default." if name == registry.DEFAULT else purpose)
    kinds = [kind for kind, goal in _KINDS.items() if accepts(solver, goal)]
    yield _wrap("", f"supports: {', '.join(kinds) or 'only special goals'}")
    if solver.options:
        yield _wrap("", f"options: {', '.join(option.name for option in solver.options)}")
    if command := install_command(solver.libraries):
        yield _wrap("", f"not installed: {command}")


def _option_help(solver: type[Solver]) -> Iterator[str]:
    for option in solver.options:
        yield f"\n{option.name}={spell(option.default)}"
        yield _wrap("", f"{option.help} ({option.allowed})")


def _wrap(name: str, text: str, indent: int = 12) -> str:
    first = f"{name:<{indent - 1}} "
    width = max(60, min(shutil.get_terminal_size().columns, 110))
    wrapped = textwrap.fill(
        text, width, initial_indent=first, subsequent_indent=" " * (indent + 2), break_on_hyphens=False
    )
    return wrapped or name
