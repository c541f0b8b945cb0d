"""Parses a certificate. It checks the form only; whether the content is true is for check.py."""

import gzip
import io
import json
import struct
import zlib
from collections.abc import Iterator
from contextlib import contextmanager
from typing import Any, BinaryIO, NamedTuple

import numpy as np
from numpy.typing import NDArray

from mintree.certificate import format_1
from mintree.errors import InputError
from mintree.problem.lemmas import Batch

KIND, FORMAT = "mintree certificate", 3  # format 2 has the same layout, but other reading rules
BATCH_START = struct.Struct("<5I")
MAX_HEADER_BYTES, MAX_BATCH_NUMBERS = 2**26, 2**24  # unpacked


class Certificate(NamedTuple):
    header: dict[str, Any]
    batches: Iterator[Batch]  # unpacked one at a time, so damage may show late


def read(content: bytes | BinaryIO) -> Certificate:
    stream = io.BytesIO(content) if isinstance(content, bytes | bytearray | memoryview) else content
    file = gzip.GzipFile(fileobj=stream, mode="rb")
    with _unpacking():
        header = _header(json.loads(file.readline(MAX_HEADER_BYTES)))
        if header["format"] == 1:
            batches = format_1.batches(header, file.read(format_1.length(header) + 1))
            return Certificate(header | {"slots": header["lemmas"]}, batches)
    return Certificate(header, _batches(header, file))


def bytes_per_number(end: int) -> int:
    """The bytes that each number below `end` gets."""
    return next((length for length in (1, 2, 3) if end <= 256**length), 4)


@contextmanager
def _unpacking() -> Iterator[None]:
    try:
        yield
    except InputError:
        raise
    except (OSError, EOFError, zlib.error, ValueError, RecursionError) as error:
        raise InputError(f"this is no certificate, or a damaged one: {error}") from error


def _batches(header: dict[str, Any], file: gzip.GzipFile) -> Iterator[Batch]:
    def take(length: int) -> bytes:
        if len(piece := file.read(length)) < length:
            raise InputError(format_1.WRONG_LENGTH)
        return piece

    def matrix(height: int, count: int, end: int) -> NDArray[np.uint32]:
        numbers = np.zeros(height * count, np.uint32)
        for plane in range(bytes_per_number(end)):
            numbers |= np.frombuffer(take(len(numbers)), np.uint8).astype(np.uint32) << 8 * plane
        if (numbers >= end).any():
            raise InputError("the certificate is damaged: it names a row or a slot that its header lacks")
        return numbers.reshape(height, count)

    remaining, slots = header["lemmas"], header["slots"]
    with _unpacking():
        while remaining:
            size, depth, count, rows, hints = BATCH_START.unpack(take(BATCH_START.size))
            if not (0 < count <= remaining and count * (1 + rows + hints) <= MAX_BATCH_NUMBERS):
                raise InputError("the certificate is damaged: a batch is empty or too large")
            remaining -= count
            batch_slots, batch_rows = matrix(1, count, slots)[0], matrix(rows, count, len(header["rows"]))
            yield Batch(size, depth, batch_slots, batch_rows, matrix(hints, count, slots))
        if file.read(1):
            raise InputError(format_1.WRONG_LENGTH)


def _header(header: Any) -> dict[str, Any]:
    if not isinstance(header, dict) or header.get("kind") != KIND:
        raise InputError("this is not a mintree certificate")
    if header.get("format") not in range(1, FORMAT + 1):
        raise InputError(
            f"the certificate has format {header.get('format')!r}, and this mintree reads 1 to {FORMAT}"
        )
    forms = {
        "objective": lambda value: value in ("size", "depth"),
        **dict.fromkeys(
            ("max_size", "max_depth", "lower_bound"), lambda value: value is None or _is_count(value)
        ),
        **dict.fromkeys(("tie_bound", "lemmas", "hints" if header["format"] == 1 else "slots"), _is_count),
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
