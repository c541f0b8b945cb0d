"""Messages that name settings. Each front end spells a setting in its own way, so a message keeps it apart.

`Message("needs ", Keyword("max_size"))` reads "needs max_size" in Python, and "needs --max-size" in a shell.
"""

from dataclasses import dataclass
from enum import Enum, auto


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


Part = str | Keyword | Message
