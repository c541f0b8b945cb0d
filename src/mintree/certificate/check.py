"""Checks a certificate against the data. It searches for nothing, and shares no code with any solver."""

from collections import deque
from contextlib import suppress
from dataclasses import dataclass
from typing import Any, BinaryIO

import numpy as np

from mintree.certificate.lemma_check import LemmaCheck, tight_form
from mintree.certificate.read import read
from mintree.data.dataset import Dataset
from mintree.errors import CheckError


@dataclass(frozen=True)
class Claim:
    """What a certificate proves about the perfect trees within `max_size` and `max_depth`.

    Attributes
    ----------
    objective : {"size", "depth"}
        What was minimised.
    max_size, max_depth : int or None
        The limits of the search.
    lower_bound : int or None
        No such tree has a lower objective. None if there is no such tree.
    tie_bound : int
        For the objective "depth": no tree of depth `lower_bound` has fewer cuts.
    size, depth : int or None
        Those of the certificate's tree, if it has one.
    lemmas : int
        The number of steps in the proof.
    status : {"optimal", "feasible", "infeasible", "unknown"}
        As in a result.
    """

    objective: str
    max_size: int | None
    max_depth: int | None
    lower_bound: int | None
    tie_bound: int
    size: int | None
    depth: int | None
    lemmas: int

    @property
    def status(self) -> str:
        if self.size is None:
            return "infeasible" if self.lower_bound is None else "unknown"
        if self.objective == "size":
            return "optimal" if self.lower_bound == self.size else "feasible"
        return "optimal" if (self.lower_bound, self.tie_bound) == (self.depth, self.size) else "feasible"


def verify(content: bytes | BinaryIO, data: Dataset) -> Claim:
    """Check a certificate against the table that it is about.

    Parameters
    ----------
    content : bytes or binary file
        The certificate. An open file is read piece by piece, so it may be larger than the memory.
    data : Dataset
        The table, read as it was for the search.

    Returns
    -------
    Claim
        What the certificate proves.

    Raises
    ------
    CheckError
        At the first step of the proof that fails.
    InputError
        If `content` is damaged, or is no certificate.

    Examples
    --------
    >>> X, y = [[0, 0], [0, 1], [1, 0], [1, 1]], [0, 1, 1, 0]
    >>> claim = verify(mintree.solve(X, y, certify=True).certificate, mintree.Dataset.from_arrays(X, y))
    >>> claim.status, claim.lower_bound
    ('optimal', 3)
    """
    certificate = read(content)
    header = certificate.header
    if header["features"] != [feature.column for feature in data.features]:
        raise CheckError("the certificate is about other columns than the data has")
    if max(header["rows"], default=0) >= len(data):
        raise CheckError(
            f"the certificate names row {max(header['rows'])}, but the data has {len(data)} rows"
        )
    if len(header["rows"]) > len(data):
        raise CheckError("the certificate lists more rows than the data has")
    size, depth = (None, None) if header["tree"] is None else _check_tree(header["tree"], data)
    for name, value in (("max_size", size), ("max_depth", depth)):
        if value is not None and header[name] is not None and value > header[name]:
            raise CheckError(f"the tree exceeds {name} {header[name]}")
    try:
        budgets = LemmaCheck(certificate, data).budgets()
    except CheckError:
        with suppress(CheckError):  # a damaged file is bad input, and its checksum comes last
            deque(certificate.batches, maxlen=0)
        raise
    stated = ("objective", "max_size", "max_depth", "lower_bound", "tie_bound", "lemmas")
    if header["objective"] == "size":
        header["tie_bound"] = 0  # only the objective depth has ties to break
    claim = Claim(size=size, depth=depth, **{name: header[name] for name in stated})
    _check_bounds(claim, budgets, data)
    return claim


def _check_tree(nodes: list[list[Any]], data: Dataset) -> tuple[int, int]:
    """Check that the tree gets every row right, and return its size and depth."""
    waiting, deepest = [(np.arange(len(data)), 0)], 0
    for node in nodes:
        if not waiting or (len(node) == 2 and node[0] >= len(data.features)):
            raise CheckError("the tree is malformed")
        rows, depth = waiting.pop()
        deepest = max(deepest, depth)
        if len(node) == 2:
            goes_left = data.values[rows, node[0]] <= node[1]
            waiting += [(rows[~goes_left], depth + 1), (rows[goes_left], depth + 1)]
        else:
            label = data.classes.index(node[0]) if node[0] in data.classes else -1
            if len(wrong := rows[data.labels[rows] != label]):
                raise CheckError(f"the tree misclassifies {data.name_rows(wrong)}")
    if waiting:
        raise CheckError("the tree is malformed")
    return len(nodes) // 2, deepest


def _check_bounds(claim: Claim, budgets: set[tuple[int, int]], data: Dataset) -> None:
    """Each budget that the claim rules out must lie within a lemma's, or fail by counting alone."""
    distinct = len(np.unique(data.values + 0.0, axis=0))  # adding 0 turns -0 into 0
    if len(np.unique(np.column_stack([data.values + 0.0, data.labels]), axis=0)) > distinct:
        return  # equal rows differ in class, so there is no perfect tree at all
    max_useful = distinct - 1  # more cuts than this would leave a leaf empty
    size = max_useful if claim.max_size is None else min(max_useful, claim.max_size)
    depth = max_useful if claim.max_depth is None else min(max_useful, claim.max_depth)
    if claim.lower_bound is None:
        ruled_out = [(size, depth)]
    elif claim.objective == "size":
        ruled_out = [(min(size, claim.lower_bound - 1), depth)]
    else:
        ruled_out = [(size, min(depth, claim.lower_bound - 1))]
        ruled_out += [(min(size, claim.tie_bound - 1), min(depth, claim.lower_bound))]
    for size, depth in (tight_form(*budget) for budget in ruled_out if min(budget) >= 0):
        if size + 1 >= len(np.unique(data.labels)) and not any(s >= size and d >= depth for s, d in budgets):
            raise CheckError(f"no lemma rules out the trees of size {size} and depth {depth}")
