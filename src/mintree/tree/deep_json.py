"""Reads and writes JSON of any depth. The json module recurses, so it is given only the scalars."""

import json
import re
from typing import Any

_SPACE = re.compile(r"[ \t\r\n]*")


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
    """As `json.loads`, for objects and lists that are nested to any depth."""
    try:
        return json.loads(text)
    except RecursionError:
        return _Reader(text).document()


class _Reader:
    def __init__(self, text: str) -> None:
        self._text, self._position, self._decoder = text, 0, json.JSONDecoder()

    def document(self) -> dict[str, Any]:
        self._expect("{")
        root: dict[str, Any] = {}
        unfinished: list[Any] = [root]
        while unfinished:
            members = unfinished[-1]
            if self._take("]" if isinstance(members, list) else "}"):
                unfinished.pop()
                continue
            if members:
                self._expect(",")
            if isinstance(members, list):
                members.append(value := self._begun_value())
            else:
                key = str(self._flat_value())
                self._expect(":")
                members[key] = value = self._begun_value()
            if isinstance(value, dict | list):
                unfinished.append(value)
        if self._text[self._position :].strip():
            raise json.JSONDecodeError("Extra data", self._text, self._position)
        return root

    def _begun_value(self) -> Any:
        """A scalar, or an empty object or list whose members are still to be read."""
        return {} if self._take("{") else [] if self._take("[") else self._flat_value()

    def _skip_space(self) -> None:
        if space := _SPACE.match(self._text, self._position):
            self._position = space.end()

    def _take(self, sign: str) -> bool:
        self._skip_space()
        found = self._text.startswith(sign, self._position)
        if found:
            self._position += len(sign)
        return found

    def _expect(self, sign: str) -> None:
        if not self._take(sign):
            raise json.JSONDecodeError(f"Expecting {sign!r}", self._text, self._position)

    def _flat_value(self) -> Any:
        self._skip_space()
        value, self._position = self._decoder.raw_decode(self._text, self._position)
        return value
