"""The list of commands. Each is a function named like its module in this package."""

import warnings
from importlib import import_module
from typing import Annotated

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


def run(arguments: list[str]) -> None:
    app = typer.Typer(
        add_completion=False,
        no_args_is_help=True,
        pretty_exceptions_enable=False,
        rich_markup_mode=None,
        context_settings={"help_option_names": ["-h", "--help"], "max_content_width": 110},
    )
    app.callback()(_root)
    # A command starts sooner without the others' imports.
    for name in [name for name in arguments[:1] if name in COMMANDS] or COMMANDS:
        app.command(name)(getattr(import_module(f"mintree.cli.{name}"), name))
    with warnings.catch_warnings():
        warnings.showwarning = lambda message, *_, **__: typer.echo(f"warning: {message}", err=True)
        typer.main.get_command(app).main(arguments, prog_name="mintree")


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
