"""Reads the lemmas of format 1 as batches, in which each lemma's slot is its number."""

from collections.abc import Iterator
from typing import Any

import numpy as np
from numpy.typing import NDArray

from mintree.errors import CheckError, InputError
from mintree.problem.lemmas import Batch

MAX_BYTES = 2**32  # unpacked
WRONG_LENGTH = "the certificate is damaged: its length is not what its header says"
_CELLS_AT_ONCE = 2**22


def length(header: dict[str, Any]) -> int:
    """The number of bytes that follow the header."""
    total: int = header["lemmas"] * (12 + -(-len(header["rows"]) // 8)) + 4 * header["hints"]
    if total > MAX_BYTES:
        raise InputError(f"the certificate unpacks to {total} bytes; the limit is {MAX_BYTES}")
    return total


def batches(header: dict[str, Any], body: bytes) -> Iterator[Batch]:
    if len(body) != length(header):
        raise InputError(WRONG_LENGTH)
    lemmas, rows = header["lemmas"], len(header["rows"])
    numbers = np.frombuffer(body, "<i4", 3 * lemmas + header["hints"])
    sizes, depths, counts, hints = np.split(numbers, [lemmas, 2 * lemmas, 3 * lemmas])
    if (counts < 0).any() or counts.sum(dtype=np.int64) != len(hints):
        raise InputError("the certificate is damaged: its hint counts do not add up")
    members = np.frombuffer(body, np.uint8, offset=numbers.nbytes).reshape(lemmas, -(-rows // 8))
    starts = np.concatenate([[0], np.cumsum(counts, dtype=np.int64)])
    changes = np.flatnonzero(np.diff([sizes, depths, counts > 0]).any(axis=0)) + 1
    step = max(1, _CELLS_AT_ONCE // (1 + rows + int(counts.max(initial=0))))
    for first, end in zip([0, *changes], [*changes, lemmas], strict=True):
        while first < end:
            last = min(first + step, end)
            batch_hints = _columns(hints[starts[first] : starts[last]], counts[first:last])
            is_ready = np.count_nonzero((batch_hints < 0) | (batch_hints >= first), axis=0) == 0
            if not is_ready[0]:
                raise CheckError(f"lemma {first} fails: a hint is not an earlier lemma")
            last = last if is_ready.all() else first + int(is_ready.argmin())
            is_member = np.unpackbits(members[first:last], axis=1, count=rows, bitorder="little")
            if not is_member.any(axis=1).all():
                raise CheckError(f"lemma {first + is_member.any(axis=1).argmin()} fails: it has no rows")
            batch_rows = _columns(np.nonzero(is_member)[1], np.count_nonzero(is_member, axis=1))
            budget = int(sizes[first]), int(depths[first])
            yield Batch(*budget, np.arange(first, last), batch_rows, batch_hints[:, : last - first])
            first = last


def _columns(numbers: NDArray[Any], counts: NDArray[Any]) -> NDArray[Any]:
    """Cut `numbers` into columns of these lengths, and pad each by repeating its last entry."""
    places = np.minimum(np.arange(counts.max())[:, None], counts - 1)
    columns: NDArray[Any] = numbers[np.cumsum(counts) - counts + places]
    return columns
