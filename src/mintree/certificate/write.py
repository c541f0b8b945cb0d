"""Writes a certificate. Nothing here has to be trusted: the checker reads only the file and the data."""

import gzip
import io
import json
from collections.abc import Mapping, Sequence
from typing import Any

import numpy as np
from numpy.typing import NDArray

from mintree.certificate.read import BATCH_START, FORMAT, KIND, width
from mintree.data.dataset import Dataset
from mintree.problem.lemmas import Lemmas
from mintree.tree.tree import Cut, Tree


def certificate(
    data: Dataset, claim: Mapping[str, Any], tree: Tree | None, proofs: Sequence[Lemmas]
) -> bytes:
    """`claim` has the header's fields from `objective` to `tie_bound`."""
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
    content = io.BytesIO()
    with gzip.GzipFile(fileobj=content, mode="wb", compresslevel=1, mtime=0) as file:
        file.write(json.dumps(header).encode() + b"\n")
        for proof in proofs:
            positions = np.array([position[row] for row in proof.rows.tolist()], np.uint32)
            for size, depth, its_slots, its_rows, hints in proof.batches:
                file.write(BATCH_START.pack(size, depth, len(its_slots), len(its_rows), len(hints)))
                file.write(_planes(its_slots, slots) + _planes(positions[its_rows], len(rows)))
                file.write(_planes(hints, slots))
    return content.getvalue()


def _nodes(tree: Tree) -> list[list[Any]]:
    return [
        [node.feature, node.threshold] if isinstance(node, Cut) else [tree.classes[node.label]]
        for node in tree.nodes
    ]


def _planes(numbers: NDArray[np.uint32], end: int) -> bytes:
    """The lowest byte of each number, then the next: like bytes together pack better."""
    return b"".join((numbers >> 8 * plane).astype(np.uint8).tobytes() for plane in range(width(end)))
