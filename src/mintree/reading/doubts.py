"""Collects all of a table's doubts into one refusal, with the settings that resolve them."""

from collections.abc import Callable, Iterable
from dataclasses import replace
from typing import Any, TypeVar

from mintree.errors import Doubt, InputError
from mintree.wording import Message, Notify, Part, Retry

Read = TypeVar("Read")
Options = TypeVar("Options", bound=Any)
_MOST_ATTEMPTS = 12  # a doubt can hide others, but seldom through more than three steps


def without_doubts(read: Callable[[Options, Notify], Read], options: Options, notify: Notify) -> Read:
    """What `read` gives, if it has no doubt.

    Otherwise it is tried again with the settings that its doubts propose, until it succeeds. That finds the
    doubts that lay behind the first ones, and shows that the settings work.
    """
    faults: list[InputError] = []
    settings: dict[str, Any] = {}
    for _ in range(_MOST_ATTEMPTS):
        remarks: list[Part] = []
        lists = {name: getattr(options, name) + x for name, x in settings.items() if isinstance(x, tuple)}
        try:
            found = read(replace(options, **settings | lists), remarks.append)
        except* InputError as group:
            errors: Any = group.exceptions
        else:
            if faults:
                raise Doubt(_listed(faults), Retry(settings)) from None
            for remark in remarks:
                notify(remark)
            return found
        before = dict(settings)
        faults += [error for error in errors if str(error) not in map(str, faults)]
        for error in errors:
            for name, value in getattr(error, "settings", {}).items():
                is_list = isinstance(value, tuple)
                settings[name] = tuple(dict.fromkeys(settings.get(name, ()) + value)) if is_list else value
        if settings == before or not all(isinstance(error, Doubt) for error in errors):
            break
    raise faults[0] if len(faults) == 1 else InputError(_listed(faults))


def each(read: Callable[[Any], Read], items: Iterable[Any]) -> list[Read]:
    """Like `map`, but one item's fault does not hide those of the next."""
    found, errors = [], []
    for item in items:
        try:
            found.append(read(item))
        except InputError as error:
            errors.append(error)
    if errors:
        raise ExceptionGroup("faults of several columns", errors)
    return found


def _listed(faults: list[InputError]) -> Part:
    if len(faults) == 1:
        return faults[0].message
    return Message(f"{len(faults)} things are in doubt:", *(Message("\n- ", one.message) for one in faults))
