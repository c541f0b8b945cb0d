"""Reads and writes JSON of any depth. The json module recurses, so it is given only flat parts."""

import json
import re
from contextlib import suppress
from typing import Any, NamedTuple

_PIECE = re.compile(r"""(?:"(?:[^"\\]|\\.)*+"?|[^{}"])++|[{}]""")  # a brace, or the text up to the next one


def dumps(value: Any) -> str:
    """As `json.dumps`, for dicts with text keys, and lists of them, that are nested to any depth."""
    parts: list[str] = []
    waiting: list[tuple[str, Any]] = [("", value)]  # text to write, then a value unless the text closes one
    while waiting:
        before, item = waiting.pop()
        parts.append(before)
        if isinstance(item, dict) and item:
            starts = ["{", *[", "] * (len(item) - 1)]
            members = [
                (f"{start}{json.dumps(key)}: ", item[key]) for start, key in zip(starts, item, strict=True)
            ]
            waiting += [("}", None), *reversed(members)]
        elif isinstance(item, list) and item and isinstance(item[0], dict):
            waiting += [("]", None), *((", ", member) for member in item[:0:-1]), ("[", item[0])]
        elif before not in ("}", "]"):
            parts.append(json.dumps(item, allow_nan=False))
    return "".join(parts)


def loads(text: str) -> Any:
    """As `json.loads`, for objects that are nested to any depth."""
    with suppress(RecursionError):
        return json.loads(text)
    unfinished = [_Part([], [])]  # the whole text, and each object that is still open
    try:
        for piece in _PIECE.finditer(text):
            if piece[0] == "{":
                unfinished[-1].pieces.append("{}")
                unfinished.append(_Part([], []))
            unfinished[-1].pieces.append(piece[0])
            if piece[0] == "}" and len(unfinished) > 1:
                finished = unfinished.pop().parsed()
                unfinished[-1].objects.append(finished)
        return unfinished[-1].parsed()
    except json.JSONDecodeError as error:
        raise json.JSONDecodeError(f"{error.msg}, in the object up to", text, piece.end()) from None


class _Part(NamedTuple):
    pieces: list[str]  # of its text, with {} in place of each object within it
    objects: list[Any]  # those objects, parsed

    def parsed(self) -> Any:
        inner = iter(self.objects)  # the hook is called for each {} in turn, and last for the part itself
        return json.loads("".join(self.pieces), object_hook=lambda own: next(inner, own))
