"""Samples rows as Witty's authors did, so that a seed gives the same rows here as in their experiments."""

from collections.abc import Iterator
from itertools import islice

import numpy as np
from numpy.typing import NDArray

from mintree.data.dataset import Dataset
from mintree.errors import InputError

MAX_SEED = 2**31 - 1
_WORD = 2**32 - 1
_WARM_UP = 64  # draws that the authors' generator discards after seeding


def sample(data: Dataset, percent: int, seed: int) -> Dataset:
    """Take `percent` of the rows, rounded down."""
    return data.take(sampled_rows(data, rows_in(data, percent), seed))


def rows_in(data: Dataset, percent: int) -> int:
    """Return the number of rows in a sample of `percent`."""
    if not 1 <= percent <= 100:
        raise InputError(f"the percent must be from 1 to 100, not {percent}")
    if len(data) * percent < 100:
        raise InputError(f"{percent} percent of {len(data)} rows is less than one row")
    return len(data) * percent // 100


def sampled_rows(data: Dataset, wanted: int, seed: int) -> list[int]:
    """Draw the indices of `wanted` rows, in ascending order, by Knuth's selection sampling."""
    if not 0 <= seed <= MAX_SEED:
        raise InputError(f"the seed must be from 0 to {MAX_SEED}, not {seed}")
    if wanted > len(data):
        raise InputError(f"cannot take {wanted} of {len(data)} rows")
    taken: list[int] = []
    for row, draw in zip(range(len(data)), draws(seed), strict=False):
        if draw % (len(data) - row) < wanted - len(taken):
            taken.append(row)
    return taken


def sample_columns(data: Dataset, wanted: int, seed: int) -> Dataset:
    """Take `wanted` columns, each with all its features. A seed's larger samples contain its smaller ones."""
    names = list(dict.fromkeys(feature.column for feature in data.features))
    if wanted > len(names):
        raise InputError(f"cannot take {wanted} of {len(names)} columns")
    taken = {name for _, name in sorted(zip(draws(seed), names, strict=False))[:wanted]}
    kept = [place for place, feature in enumerate(data.features) if feature.column in taken]
    return data.with_features(kept)


def assign_folds(data: Dataset, folds: int, seed: int) -> NDArray[np.intp]:
    """Return each row's fold. Every class is spread evenly, even one with fewer rows than there are folds."""
    if not 2 <= folds <= len(data):
        raise InputError(f"folds must be from 2 to the table's {len(data)} rows, not {folds}")
    if seed < 0:
        raise InputError(f"the seed must be 0 or more, not {seed}")
    order = np.lexsort((np.random.default_rng(seed).random(len(data)), data.labels))
    return np.argsort(order) % folds


def draws(seed: int) -> Iterator[int]:
    """Yield the authors' random numbers, which lie from 0 to 2^31 - 2."""
    halved = (word >> 1 for word in islice(_xorwow(seed), _WARM_UP, None))
    return (draw for draw in halved if draw != MAX_SEED)


def _xorwow(seed: int) -> Iterator[int]:
    """Marsaglia, "Xorshift RNGs" (2003)."""
    x, y, z, w, v = seed, 0, 0, 0, ~seed & _WORD
    counter = seed << 10
    while True:
        t = x ^ (x >> 2)
        x, y, z, w, v = y, z, w, v, (t ^ (t << 1) ^ v ^ (v << 4)) & _WORD
        counter += 362437
        yield (v + counter) & _WORD
