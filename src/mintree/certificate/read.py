"""Parses a certificate. It checks the form only; whether the content is true is for check.py."""

import gzip
import io
import json
import zlib
from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray

from mintree.errors import InputError

KIND, FORMAT = "mintree certificate", 1
MOST_BYTES, MOST_HEADER_BYTES = 2**32, 2**26  # unpacked


class Certificate(NamedTuple):
    header: dict[str, Any]
    sizes: NDArray[np.int32]
    depths: NDArray[np.int32]
    hint_counts: NDArray[np.int32]
    hints: NDArray[np.int32]
    members: NDArray[np.uint8]  # for each lemma, a bitset over header["rows"]


def read(content: bytes) -> Certificate:
    try:
        with gzip.open(io.BytesIO(content)) as file:
            header = _header(json.loads(file.readline(MOST_HEADER_BYTES)))
            lemmas, width = header["lemmas"], -(-len(header["rows"]) // 8)
            numbers = 3 * lemmas + header["hints"]
            length = 4 * numbers + lemmas * width
            if length > MOST_BYTES:
                raise InputError(f"the certificate unpacks to {length} bytes; the limit is {MOST_BYTES}")
            body = file.read(length + 1)
    except InputError:
        raise
    except (OSError, EOFError, zlib.error, ValueError, RecursionError) as error:
        raise InputError(f"this is no certificate, or a damaged one: {error}") from error
    if len(body) != length:
        raise InputError("the certificate is damaged: its length is not what its header says")
    sizes, depths, counts, hints = np.split(
        np.frombuffer(body, "<i4", numbers), [lemmas, 2 * lemmas, 3 * lemmas]
    )
    if (counts < 0).any() or counts.sum(dtype=np.int64) != len(hints):
        raise InputError("the certificate is damaged: its hint counts do not add up")
    members = np.frombuffer(body, np.uint8, offset=4 * numbers).reshape(lemmas, width)
    return Certificate(header, sizes, depths, counts, hints, members)


def _header(header: Any) -> dict[str, Any]:
    if not isinstance(header, dict) or header.get("kind") != KIND:
        raise InputError("this is not a mintree certificate")
    if header.get("format") != FORMAT:
        raise InputError(
            f"the certificate has format {header.get('format')!r}, and this mintree reads {FORMAT}"
        )
    forms = {
        "objective": lambda value: value in ("size", "depth"),
        **dict.fromkeys(
            ("max_size", "max_depth", "lower_bound"), lambda value: value is None or _is_count(value)
        ),
        **dict.fromkeys(("tie_bound", "lemmas", "hints"), _is_count),
        "features": lambda value: isinstance(value, list),
        "rows": lambda value: isinstance(value, list) and all(map(_is_count, value)),
        "tree": lambda value: value is None or (isinstance(value, list) and all(map(_is_node, value))),
    }
    for name, is_well_formed in forms.items():
        if name not in header or not is_well_formed(header[name]):
            raise InputError(f"the certificate is damaged: its field {name!r} is missing or malformed")
    return header


def _is_count(value: Any) -> bool:
    return type(value) is int and value >= 0


def _is_node(node: Any) -> bool:
    return isinstance(node, list) and (
        len(node) == 1 or (len(node) == 2 and _is_count(node[0]) and type(node[1]) is float)
    )
