"""Writes a certificate. Nothing here has to be trusted: the checker reads only the file and the data."""

import json
import zlib
from collections.abc import Iterator, Mapping, Sequence
from typing import Any

import numpy as np
from numpy.typing import NDArray

from mintree.certificate.read import BATCH_START, FORMAT, KIND, bytes_per_number
from mintree.data.dataset import Dataset
from mintree.problem.lemmas import Lemmas
from mintree.tree.tree import Cut, Tree

_AS_GZIP = 16 + zlib.MAX_WBITS


def certificate(
    data: Dataset, claim: Mapping[str, Any], tree: Tree | None, proofs: Sequence[Lemmas]
) -> Iterator[bytes]:
    """The file, piece by piece. `claim` has the header's fields from `objective` to `tie_bound`."""
    rows = list(dict.fromkeys(row for proof in proofs for row in proof.rows.tolist()))
    position = {row: at for at, row in enumerate(rows)}
    slots = max((proof.slots for proof in proofs), default=0)  # one proof is done before the next begins
    header = {
        "kind": KIND,
        "format": FORMAT,
        **claim,
        "features": [feature.column for feature in data.features],
        "tree": None if tree is None else _nodes(tree),
        "rows": rows,
        "lemmas": sum(proof.total for proof in proofs),
        "slots": slots,
    }
    # Lemmas seldom repeat, so a search for matches would double the time and save a tenth of the bytes.
    packer = zlib.compressobj(wbits=_AS_GZIP, strategy=zlib.Z_HUFFMAN_ONLY)
    yield packer.compress(json.dumps(header).encode() + b"\n")
    for proof in proofs:
        positions = np.array([position[row] for row in proof.rows.tolist()], np.uint32)
        for size, depth, batch_slots, batch_rows, hints in proof.batches:
            start = BATCH_START.pack(size, depth, len(batch_slots), len(batch_rows), len(hints))
            arrays = (batch_slots, slots), (positions[batch_rows], len(rows)), (hints, slots)
            yield packer.compress(b"".join([start, *(_byte_planes(*array) for array in arrays)]))
    yield packer.flush()


def _nodes(tree: Tree) -> list[list[Any]]:
    return [
        [node.feature, node.threshold] if isinstance(node, Cut) else [tree.classes[node.label]]
        for node in tree.nodes
    ]


def _byte_planes(numbers: NDArray[np.uint32], end: int) -> bytes:
    """The lowest byte of every number, then the next byte of every number: that compresses better."""
    planes = (numbers >> 8 * plane for plane in range(bytes_per_number(end)))
    return b"".join(plane.astype(np.uint8).tobytes() for plane in planes)
