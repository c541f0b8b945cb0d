"""The list of commands. Each is a function named like its module in this package."""

import warnings
from collections.abc import Iterable
from importlib import import_module
from typing import Annotated, Any

import typer

import mintree

COMMANDS = (
    "solve",
    "predict",
    "show",
    "verify",
    "frontier",
    "alternatives",
    "encode",
    "bench",
    "report",
    "solvers",
)


def command_line(names: Iterable[str]) -> Any:
    """The group of these commands, with their flags and help."""
    app = typer.Typer(
        add_completion=False,
        no_args_is_help=True,
        pretty_exceptions_enable=False,
        rich_markup_mode=None,
        context_settings={"help_option_names": ["-h", "--help"], "max_content_width": 110},
    )
    app.callback()(_root)
    for name in names:
        app.command(name)(getattr(import_module(f"mintree.cli.{name}"), name))
    return typer.main.get_command(app)


def run(arguments: list[str]) -> None:
    # A command starts sooner without the others' imports.
    group = command_line([name for name in arguments[:1] if name in COMMANDS] or COMMANDS)
    with warnings.catch_warnings():
        warnings.showwarning = lambda message, *_, **__: typer.echo(f"warning: {message}", err=True)
        group.main(arguments, prog_name="mintree")


def _print_version(wanted: bool) -> None:
    if wanted:
        print(f"mintree {mintree.__version__}")
        raise typer.Exit


def _root(
    version: Annotated[
        bool, typer.Option("--version", callback=_print_version, is_eager=True, help="Print the version.")
    ] = False,
) -> None:
    """Provably smallest decision trees. To begin: mintree solve iris"""
