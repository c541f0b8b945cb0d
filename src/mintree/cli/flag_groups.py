"""Declares flags, and lets commands share a group of them that arrives as one value, such as a Goal."""

import functools
import inspect
from collections.abc import Callable, Collection
from typing import Any

import typer

Command = Callable[..., None]


def flag(usage: str, text: str, **settings: Any) -> Any:
    """The annotation of a flag. `usage` is as the help shows it: "--json", or "--max-size K"."""
    name, _, metavar = usage.partition(" ")
    return typer.Option(name, metavar=metavar or None, help=text, **settings)


def with_flags(
    *, without: Collection[str] = (), **groups: Callable[..., object]
) -> Callable[[Command], Command]:
    """Show typer the parameters of each group's function, in place of the command's parameter of that name.

    The command is given what the function returns. A flag keeps its default there if it is among `without`,
    or if the command declares a flag of that name itself.
    """

    def decorate(command: Command) -> Command:
        own = inspect.signature(command).parameters
        taken = {*own, *without}
        members = {
            name: [one for one in inspect.signature(group).parameters.values() if one.name not in taken]
            for name, group in groups.items()
        }

        @functools.wraps(command)
        def with_groups(**values: Any) -> None:
            for name, group in groups.items():
                values[name] = group(**{one.name: values.pop(one.name) for one in members[name]})
            command(**values)

        flags = [one.replace(kind=one.KEYWORD_ONLY) for name in own for one in members.get(name, [own[name]])]
        with_groups.__signature__ = inspect.Signature(flags)  # type: ignore[attr-defined]
        with_groups.__annotations__ = {one.name: one.annotation for one in flags}
        return with_groups

    return decorate
