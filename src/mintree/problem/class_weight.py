"""Weights for classes: `balanced`, or pairs such as `yes=5,no=1`. They multiply the rows' weights."""

import math
from collections.abc import Mapping
from contextlib import suppress
from urllib.parse import unquote

import numpy as np
from numpy.typing import NDArray

from mintree.data.dataset import Dataset, Label
from mintree.errors import InputError
from mintree.wording import Keyword, listing

BALANCED = "balanced"
_NAME = Keyword("class_weight")
_ESCAPES = str.maketrans({"%": "%25", ",": "%2C"})


def as_text(class_weight: object) -> str | None:
    """The checked form that a Goal and a record hold. A comma in a class's name is written %2C."""
    if isinstance(class_weight, Mapping):
        class_weight = ",".join(f"{str(name).translate(_ESCAPES)}={by}" for name, by in class_weight.items())
    if class_weight is None or class_weight == "":
        return None
    if (text := str(class_weight)).strip().lower() == BALANCED:
        return BALANCED
    _pairs(text)
    return text


def row_weights(data: Dataset, class_weight: str | None) -> NDArray[np.float64] | None:
    """Each row's own weight times that of its class; None if there is neither."""
    if class_weight is None:
        return data.weights
    own = np.ones(len(data)) if data.weights is None else data.weights
    factors = np.ones(len(data.classes))
    if class_weight == BALANCED:
        totals = np.bincount(data.labels, own, len(data.classes))
        np.divide(totals.sum() / np.count_nonzero(totals), totals, out=factors, where=totals > 0)
    else:
        pairs = _pairs(class_weight)
        labels = [_find(name, data.classes) for name, _ in pairs]
        if len(set(labels)) < len(labels):
            raise InputError(_NAME, f" names a class twice in {class_weight!r}")
        factors[labels] = [factor for _, factor in pairs]
    if not (weights := own * factors[data.labels]).any():
        raise InputError(_NAME, f" {class_weight} leaves every row with the weight 0")
    return weights


def _pairs(text: str) -> list[tuple[str, float]]:
    pairs = []
    for pair in text.split(","):
        name, equals, factor = pair.rpartition("=")
        if not equals:
            raise InputError(_NAME, f" is {BALANCED}, or pairs such as 1=5,0=1; not {text!r}")
        if not 0 <= _number(factor) < math.inf:
            raise InputError(_NAME, f": the weight in {pair!r} must be a finite number of 0 or more")
        pairs.append((unquote(name), float(factor)))
    return pairs


def _find(name: str, classes: tuple[Label, ...]) -> int:
    for label, known in enumerate(classes):
        if str(known) == name:
            return label
    for label, known in enumerate(classes):
        if str(known) == name.strip() or known == _number(name):
            return label
    shown = listing(map(repr, classes), most=12)
    raise InputError(_NAME, f": the table has no class {name.strip()!r}; it has {shown}")


def _number(text: str) -> float:
    with suppress(ValueError):
        return float(text)
    return math.nan
