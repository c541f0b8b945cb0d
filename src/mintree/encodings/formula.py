"""Builds a CNF formula, a whole array of clauses at a time. Literals are numbered as in DIMACS."""

import math
from collections.abc import Iterator

import numpy as np
from numpy.typing import ArrayLike, NDArray

Literals = NDArray[np.int32]
Values = NDArray[np.bool_]  # indexed by literal: negative ones count from the end

TRUE, FALSE = 1, -1
_MOST_PAIRWISE = 6  # literals; up to here, pairwise at-most-one is no larger than a counter
_CHUNK = 2**14  # clauses turned into Python lists at once


class Formula:
    """A formula in conjunctive normal form. Variable 1 is the constant TRUE."""

    def __init__(self) -> None:
        self.variable_count = 1  # TRUE
        self._blocks: list[Literals] = []

    def __len__(self) -> int:
        return 1 + sum(map(len, self._blocks))

    def __iter__(self) -> Iterator[list[int]]:
        yield [TRUE]
        for block in self._blocks:
            for start in range(0, len(block), _CHUNK):
                chunk = block[start : start + _CHUNK]
                if (chunk == FALSE).any():
                    yield from ([x for x in clause if x != FALSE] or [FALSE] for clause in chunk.tolist())
                else:
                    yield from chunk.tolist()

    def variables(self, *shape: int) -> Literals:
        first = self.variable_count + 1
        self.variable_count += math.prod(shape)
        return np.arange(first, self.variable_count + 1, dtype=np.int32).reshape(shape)

    def add(self, *literals: ArrayLike, any_of: Literals | None = None) -> None:
        """Add a clause for each element of the broadcast `literals`, extended by the last axis of `any_of`.

        For example, add([2, 3], -4) adds the two clauses (2 or -4) and (3 or -4).
        """
        parts = [np.asarray(literal)[..., None] for literal in literals]
        if any_of is not None:
            parts.append(any_of)
        shape = np.broadcast_shapes(*(part.shape[:-1] for part in parts))
        block = np.concatenate([np.broadcast_to(p, (*shape, p.shape[-1])) for p in parts], -1, dtype=np.int32)
        block = block.reshape(math.prod(shape), block.shape[-1])
        self._blocks.append(block[(block != TRUE).all(axis=1)])

    def equate_or(self, result: Literals, *terms: Literals, given: ArrayLike = TRUE) -> None:
        """If `given` holds, make `result` equal to the disjunction of the terms."""
        unless = np.negative(given)
        self.add(unless, -result, *terms)
        for term in terms:
            self.add(unless, result, -term)

    def conjunction(self, a: Literals, b: Literals) -> Literals:
        both = self.variables(*np.broadcast_shapes(a.shape, b.shape))
        self.equate_or(-both, -a, -b)
        return both

    def at_most_one(self, literals: Literals) -> None:
        """Constrain the last axis: pairwise if it is short, and else by Sinz's sequential counter."""
        *shape, count = literals.shape
        if count <= _MOST_PAIRWISE:
            first, second = np.triu_indices(count, 1)
            self.add(-literals[..., first], -literals[..., second])
        else:
            seen = self.variables(*shape, count - 1)
            self.add(-literals[..., :-1], seen)
            self.add(-seen[..., :-1], seen[..., 1:])
            self.add(-seen, -literals[..., 1:])

    def exactly_one(self, literals: Literals) -> None:
        self.add(any_of=literals)
        self.at_most_one(literals)

    def one_of(self, count: int, among: int) -> Literals:
        """Return `count` rows of `among` literals, with exactly one true in each. Two share a variable."""
        if among == 2:
            return self.variables(count, 1) * np.array([-1, 1], dtype=np.int32)
        choices = self.variables(count, among)
        self.exactly_one(choices)
        return choices

    def values(self, true_literals: ArrayLike) -> Values:
        """A solution in the form that decoders index. Variables that it leaves out are false."""
        given = np.asarray(true_literals, dtype=np.intp)
        positive = np.zeros(self.variable_count + 1, dtype=bool)
        positive[given[given > 0]] = True
        return np.concatenate([positive, ~positive[:0:-1]])
