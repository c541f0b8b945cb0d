"""Messages that name settings. Each front end spells a setting in its own way, so a message keeps it apart.

`Message("needs ", Keyword("max_size"))` reads "needs max_size" in Python, and "needs --max-size" in a shell.
"""

import json
import shlex
import warnings
from collections.abc import Callable, Iterable, Mapping, Sequence
from contextvars import ContextVar
from dataclasses import dataclass
from enum import Enum, auto

ARGUMENTS: ContextVar[Sequence[str]] = ContextVar("arguments", default=("...",))  # of the running command
_FLAGS_FOR_CLASSES = {"--max-errors", "--class-weight", "--trees", "--certificate", "--rules-for", "--metric"}


class FrontEnd(Enum):
    PYTHON = auto()
    SHELL = auto()
    STUDY = auto()


@dataclass(frozen=True)
class Keyword:
    """A setting under its name in Python, perhaps with the value that a message advises."""

    name: str
    value: object = None

    def worded(self, front_end: FrontEnd) -> str:
        key = self.name.removesuffix("_")
        name, setting = {
            FrontEnd.PYTHON: (self.name, f"={self.value!r}"),
            FrontEnd.SHELL: (f"--{key.replace('_', '-')}", f" {self.value}"),
            FrontEnd.STUDY: (key, f" = {self.value!r}"),
        }[front_end]
        return name if self.value is None else name + setting


class Message:
    """`in_python` takes the place of advice that names a setting which Python does not have."""

    def __init__(self, *parts: "Part", in_python: "Part | None" = None) -> None:
        self._parts, self._in_python = parts, in_python

    def worded(self, front_end: FrontEnd) -> str:
        is_replaced = front_end is FrontEnd.PYTHON and self._in_python is not None
        parts = [self._in_python or ""] if is_replaced else self._parts
        return "".join(part if isinstance(part, str) else part.worded(front_end) for part in parts)

    def __str__(self) -> str:
        return self.worded(FrontEnd.PYTHON)


class Notice(Message):
    """A remark that something was left out or converted, which a caller in Python must hear too."""


class Caution(Message):
    """A remark that the answer may be of less use than it seems."""

    def worded(self, front_end: FrontEnd) -> str:
        return ("" if front_end is FrontEnd.PYTHON else "warning: ") + super().worded(front_end)


class Retry(Message):
    """The command that failed, with further settings for reading its table."""

    def __init__(self, settings: Mapping[str, object]) -> None:
        self._settings = settings

    def worded(self, front_end: FrontEnd) -> str:
        if front_end is FrontEnd.PYTHON:
            return ""
        settings = dict(self._settings)
        needs_loss = settings.pop("numeric_target", False)  # it has no flag or key: a loss implies it
        if front_end is FrontEnd.STUDY:
            keys = (f"\n  read.{name} = {json.dumps(x, ensure_ascii=False)}" for name, x in settings.items())
            return (
                f"\nIf these keys say what you mean, add them to its [[data]]:{''.join(keys)}"
                if settings
                else ""
            )
        words = list(ARGUMENTS.get())
        end = words.index("--") if "--" in words else len(words)
        if needs_loss:
            given = {word.partition("=")[0] for word in words[:end]}
            if words[0] not in ("solve", "frontier", "bench") or given & _FLAGS_FOR_CLASSES:
                return ""
            settings["loss"] = "squared"
            if words[0] != "frontier" and not given & {"--max-size", "--max-depth", "--lambda"}:
                settings["max_depth"] = 3
        words[end:end] = flags(settings)
        return f"\nIf these flags say what you mean, run:\n  mintree {shlex.join(words)}"


def flags(settings: Mapping[str, object]) -> list[str]:
    """The settings as a command's arguments. A flag is repeated for each item of a tuple."""
    words = []
    for name, given in settings.items():
        for value in given if isinstance(given, tuple) else (given,):
            if value is not None:
                words += [Keyword(name).worded(FrontEnd.SHELL), *([] if value is True else [str(value)])]
    return words


def listing(words: Iterable[str], most: int = 8) -> str:
    items = list(words)
    return ", ".join(items[:most]) + (f" and {len(items) - most:,} more" if len(items) > most else "")


def count_of(number: int, noun: str) -> str:
    return f"{number:,} {noun}{'' if number == 1 else 's'}"


Part = str | Keyword | Message
Notify = Callable[[Part], None]  # takes the remarks that are made on the way


def warn_only(remark: Part) -> None:
    """The Notify of library calls: notices become Python warnings, and the rest goes unsaid."""
    if isinstance(remark, Notice | Caution):
        warnings.warn(str(remark), stacklevel=2)
