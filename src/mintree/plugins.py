"""Loads a class that a user names as `package.module.Class`, such as a solver, objective or loss."""

import sys
import traceback
from collections.abc import Iterator, Mapping
from contextlib import contextmanager
from importlib import import_module
from importlib.util import find_spec
from pathlib import Path
from typing import Any

from mintree.errors import InputError


def load_class(path: str, base: type, title: str) -> type:
    """`title` is for messages, as in "the solver 'mine'"."""
    module, _, attribute = path.rpartition(".")
    with loading(title, module):
        # The current folder is searched last, so that no file in it can shadow a library.
        if find_spec(module.partition(".")[0]) is None and str(Path.cwd()) not in sys.path:
            sys.path.append(str(Path.cwd()))
        found = getattr(import_module(module), attribute)
    if not (isinstance(found, type) and issubclass(found, base)):
        raise InputError(f"{title} is not a subclass of mintree.{base.__name__}")
    return _complete(found, title)


def class_named(name: str, base: Any, built_in: Mapping[str, type]) -> Any:
    """The objective or loss of that name: built in, in `base.by_name`, or `package.module.Class`."""
    noun = base.__name__.lower()
    if found := built_in.get(name) or base.by_name.get(name):
        return _complete(found, f"the {noun} {name!r}")
    if "." not in name.strip("."):
        raise InputError(f"unknown {noun} {name!r}; use {', '.join(built_in)}, or package.module.Class")
    return load_class(name, base, f"the {noun} {name!r}")


def _complete(kind: type, title: str) -> type:
    if missing := sorted(getattr(kind, "__abstractmethods__", ())):
        raise InputError(f"{title} does not define {', '.join(missing)}")
    return kind


@contextmanager
def loading(title: str, module: str) -> Iterator[None]:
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
        raise InputError(f"cannot load {title}: {cause}{''.join(places[-1:])}") from error
