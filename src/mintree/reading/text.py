"""The text that some bytes spell, and its lines."""

import io
from collections.abc import Iterator

from mintree.errors import InputError
from mintree.wording import Keyword, Message, Notify

ENCODING = Keyword("encoding")
# Given more to choose from, the library takes a short Western file for Baltic or Chinese.
_NARROW, _WIDE = ["utf_8", "utf_16", "utf_32", "cp1252"], ["utf_32", "utf_16_le", "utf_16_be"]


def as_utf8(content: bytes, encoding: str | None, notify: Notify) -> bytes:
    """ASCII is left as it is, which spares a long file of numbers two copies."""
    if encoding is not None or not content.isascii() or b"\0" in content:
        text = _as_usual(content, notify) if encoding is None else _as_named(content, encoding)
        content = text.lstrip("\N{BYTE ORDER MARK}").encode(errors="replace")
        if (zero := content.find(0)) >= 0:
            line = content.count(b"\n", 0, zero) + 1
            raise InputError(f"line {line} is not text; save it as CSV, xlsx or Parquet, or give ", ENCODING)
    return content.removesuffix(b"\x1a")  # which ends files from DOS


def lines_of(utf8: bytes) -> Iterator[str]:
    """Each ends in a line feed. Files that were joined may have a byte order mark on any line."""
    for line in io.TextIOWrapper(io.BytesIO(utf8), "utf-8"):
        yield line.lstrip("\N{BYTE ORDER MARK}").removesuffix("\n") + "\n"


def _as_usual(content: bytes, notify: Notify) -> str:
    from charset_normalizer import from_bytes

    # A table is no prose: however messy it looks, it is text, and UTF-8 if it is valid as such.
    usual = _WIDE if b"\0" in content[:2] else _NARROW
    matches = from_bytes(content, cp_isolation=usual, threshold=1e9, preemptive_behaviour=False)
    best = max(matches, key=lambda match: match.encoding == "utf_8", default=None)
    if best is None:
        raise InputError("the file is not text in a usual encoding; name its own with ", ENCODING)
    if best.encoding == "cp1252":
        notify(Message("The file is not UTF-8, and is read as Windows-1252 (see ", ENCODING, ")."))
    return str(best)


def _as_named(content: bytes, encoding: str) -> str:
    try:
        return content.decode(encoding)
    except UnicodeError as error:
        raise InputError(f"the file is not {encoding} text; give its encoding with ", ENCODING) from error
    except LookupError as error:
        raise InputError(ENCODING, f": there is no text encoding {encoding!r}") from error
