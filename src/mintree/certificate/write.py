"""Writes a certificate. Nothing here has to be trusted: the checker reads only the file and the data."""

import gzip
import json
from collections.abc import Mapping, Sequence
from typing import Any

import numpy as np

from mintree.certificate.read import FORMAT, KIND
from mintree.data.dataset import Dataset
from mintree.problem.lemmas import Lemmas
from mintree.tree.tree import Cut, Tree


def certificate(
    data: Dataset, claim: Mapping[str, Any], tree: Tree | None, proofs: Sequence[Lemmas]
) -> bytes:
    """`claim` has the header's fields from `objective` to `tie_bound`."""
    rows = np.array(
        list(dict.fromkeys(row for proof in proofs for row in proof.rows.tolist())), dtype=np.intp
    )
    starts = np.cumsum([0, *(len(proof.sizes) for proof in proofs)])
    header = {
        "kind": KIND,
        "format": FORMAT,
        **claim,
        "features": [feature.column for feature in data.features],
        "tree": None if tree is None else _nodes(tree),
        "rows": rows.tolist(),
        "lemmas": int(starts[-1]),
        "hints": sum(len(proof.hints) for proof in proofs),
    }
    numbers = [getattr(proof, name) for name in ("sizes", "depths", "hint_counts") for proof in proofs]
    numbers += [proof.hints + start for proof, start in zip(proofs, starts, strict=False)]
    pieces = [json.dumps(header).encode(), b"\n", *(each.astype("<i4").tobytes() for each in numbers)]
    pieces += [_members(proof, rows) for proof in proofs]
    return gzip.compress(b"".join(pieces), compresslevel=1, mtime=0)


def _nodes(tree: Tree) -> list[list[Any]]:
    return [
        [node.feature, node.threshold] if isinstance(node, Cut) else [tree.classes[node.label]]
        for node in tree.nodes
    ]


def _members(proof: Lemmas, rows: np.ndarray) -> bytes:
    """A working set only grows, so one proof's rows are often all of `rows`, in the same order."""
    if np.array_equal(proof.rows, rows):
        return proof.members.tobytes()
    position = {row: at for at, row in enumerate(rows.tolist())}
    bits = np.zeros((len(proof.members), len(rows)), dtype=np.uint8)
    bits[:, [position[row] for row in proof.rows.tolist()]] = np.unpackbits(
        proof.members, axis=1, count=len(proof.rows), bitorder="little"
    )
    return np.packbits(bits, axis=1, bitorder="little").tobytes()
