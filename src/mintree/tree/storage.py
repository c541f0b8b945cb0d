"""Tree files: versioned JSON with a flat list of nodes, which any JSON reader takes at any depth."""

import json
import math
from collections.abc import Sequence
from dataclasses import replace
from pathlib import Path
from typing import Annotated, Any, Literal

from pydantic import BaseModel, Field, NonNegativeInt, StrictBool, StrictInt, StrictStr, ValidationError

from mintree.data.dataset import EDGE, DateOrder, DecimalMark, Feature, Notation, notations_of
from mintree.errors import InputError
from mintree.files import write_text
from mintree.tree import deep_json
from mintree.tree.conditions import BELOW_EDGE, threshold_text
from mintree.tree.nested import flattened
from mintree.tree.nodes import AnyTree, Cut, FlatTree, Leaf
from mintree.tree.tally import MAX_DENSE_CLASSES, from_nonzero, nonzero

# A file gets the oldest format that can hold it, so that earlier releases can read it.
FORMAT = 4  # the reading rules' version, notations, leaves of numbers or probabilities, groups of categories
_ENSEMBLE_FORMAT = 3
_WIDE_FORMAT = 2  # many classes, or an origin
_TREE_KEYS = {"nodes", "tree", "trees"}
_Count = Annotated[int, Field(strict=True, ge=0)]
_Finite = Annotated[float, Field(strict=True, allow_inf_nan=False)]
_Weight = Annotated[_Finite, Field(ge=0)]
_Share = Annotated[_Weight, Field(le=1)]


class _CutEntry(BaseModel, extra="forbid"):
    feature: _Count
    threshold: _Finite
    left: _Count
    right: _Count
    group: tuple[_Count, ...] = ()


class _LeafEntry(BaseModel, extra="forbid"):
    label: _Count
    counts: list[_Count] | dict[NonNegativeInt, _Count]
    probabilities: list[_Share] | dict[NonNegativeInt, _Share] | None = None


class _ValueEntry(BaseModel, extra="forbid"):
    value: _Finite
    rows: _Count
    spread: _Weight | None = None


class _Reading(BaseModel):
    dates: DateOrder | None = None
    decimal: DecimalMark | None = None
    header_rows: _Count | None = None
    quote: StrictStr | None = None
    comment: StrictStr | None = None
    rules: Literal[3] | None = None


class _File(BaseModel):
    features: list[Feature]
    classes: list[StrictStr | StrictBool | StrictInt | _Finite]
    nodes: list[dict[str, Any]]
    weights: list[list[_Weight] | dict[NonNegativeInt, _Weight]] = []  # one for each leaf
    fine_columns: tuple[StrictStr, ...] = ()
    reading: _Reading
    notation: dict[StrictStr, Notation]


def save(trees: Sequence[FlatTree], path: str | Path) -> None:
    """Write one tree, or the trees of an ensemble."""
    first = trees[0]
    lists: dict[str, list[Any]] = {
        "features": list(map(_feature_entry, first.features)),
        "classes": list(first.classes),
    }
    if len(trees) > 1:
        version, own = _ENSEMBLE_FORMAT, {"trees": list(map(_own_lists, trees))}
    else:
        has_origins = any(feature.origin is not None for feature in first.features)
        version = _WIDE_FORMAT if len(first.classes) > MAX_DENSE_CLASSES or has_origins else 1
        own = _own_lists(first)
    head = {"reading": first.reading, "notation": notations_of(first.features)}
    if head["notation"] or "rules" in (first.reading or {}) or not first.classes or first.is_probability_tree:
        version = FORMAT
    if any(isinstance(node, Cut) and node.group for tree in trees for node in tree.nodes):
        version = FORMAT
    parts = [f'"format": {version}', *(f'"{name}": {json.dumps(x)}' for name, x in head.items() if x)]
    parts += [
        f'"{name}": [\n' + ",\n".join(f"  {json.dumps(x)}" for x in items) + "]"
        for name, items in (lists | own).items()
    ]
    write_text(path, "{" + ",\n ".join(parts) + "}\n")


def _own_lists(tree: FlatTree) -> dict[str, list[Any]]:
    """The fields that each tree of an ensemble has for itself."""
    written = nonzero if len(tree.classes) > MAX_DENSE_CLASSES else list

    def entry(node: Cut | Leaf) -> dict[str, Any]:
        if isinstance(node, Cut):
            return {name: value for name, value in node._asdict().items() if value != ()}
        if tree.classes:
            shares = {"probabilities": written(node.probabilities)} if node.probabilities else {}
            return {"label": node.label, "counts": written(node.counts), **shares}
        return {"value": node.value, "rows": sum(node.counts), "spread": node.spread}

    weights = [written(node.weights) for node in tree.nodes if isinstance(node, Leaf) and node.weights]
    nodes = list(map(entry, tree.nodes))
    lists: dict[str, list[Any]] = {"nodes": nodes, "weights": weights, "fine_columns": [*tree.fine_columns]}
    return {name: items for name, items in lists.items() if items}


def _feature_entry(feature: Feature) -> dict[str, Any]:
    unused = (("levels", ()), ("origin", None))
    return dict(item for item in vars(feature).items() if item not in unused and item[0] != "notation")


def load(path: str | Path, kind: type[AnyTree]) -> list[AnyTree]:
    """The one tree in a file, or the trees of its ensemble, as instances of `kind`."""
    try:
        content = Path(path).read_bytes()
    except OSError as error:
        raise InputError(f"cannot read the tree file {path}: {error.strerror}") from error
    try:
        return _parse(deep_json.loads(content.decode(json.detect_encoding(content))), kind)
    except InputError as error:
        raise InputError(f"{path} {error}") from error
    except ValidationError as error:
        first = error.errors()[0]
        raise InputError(f"{path} is damaged: {'.'.join(map(str, first['loc']))}: {first['msg']}") from error
    except (ValueError, OverflowError, RecursionError) as error:
        raise InputError(f"{path} is damaged, or not a tree file: {error}") from error


def _parse(document: Any, kind: type[AnyTree]) -> list[AnyTree]:
    version = document.get("format") if isinstance(document, dict) else None
    if type(version) is not int or version < 1 or not (version > FORMAT or _TREE_KEYS & set(document)):
        raise InputError("is not a tree file; `mintree solve --out` writes one")
    if version > FORMAT:
        raise InputError(
            f"has format {version}, newer than this mintree's {FORMAT}; upgrade mintree to read it"
        )
    head = {"reading": document.get("reading") or {}, "notation": document.get("notation", {})}
    files = [_File.model_validate(tree | head) for tree in _flat_trees(document)]
    first = files[0]
    features = tuple(replace(x, notation=first.notation.get(x.column, Notation())) for x in first.features)
    classes, reading = tuple(first.classes), first.reading.model_dump(exclude_none=True)
    trees = [kind(_nodes(file), features, classes, reading or None, file.fine_columns) for file in files]
    _check_features(features)
    for tree in trees:
        _check_nodes(tree)
    if len(trees) > 1 and len(classes) not in (1, 2):
        raise ValueError(f"an ensemble has two classes, not {len(classes)}")
    return trees


def _flat_trees(document: dict[str, Any]) -> list[dict[str, Any]]:
    """Each tree as it would stand in a file of its own."""
    if "nodes" in document:
        return [document]
    if (trees := document.get("trees")) is None:
        if document.get("tree") is None:
            raise InputError(f"holds a result without a tree (its status is {document.get('status')})")
        return flattened([document["tree"]], document.get("classes"))
    if not (isinstance(trees, list) and len(trees) % 2 and all(isinstance(tree, dict) for tree in trees)):
        raise ValueError("an ensemble is a list of an odd number of trees")
    if "features" not in document:
        return flattened(trees)
    return [tree | {"features": document["features"], "classes": document.get("classes")} for tree in trees]


def _nodes(file: _File) -> tuple[Cut | Leaf, ...]:
    if len(file.weights) not in (0, sum("label" in entry or "value" in entry for entry in file.nodes)):
        raise ValueError("its weights are not one for each leaf")
    weights = (_tally(amounts, len(file.classes) or 1) for amounts in file.weights)
    nodes: list[Cut | Leaf] = []
    for entry in file.nodes:
        if "label" in entry:
            leaf = _LeafEntry.model_validate(entry)
            shares = () if leaf.probabilities is None else _tally(leaf.probabilities, len(file.classes))
            if shares and not math.isclose(sum(shares), 1, abs_tol=1e-6):
                raise ValueError(f"the probabilities of node {len(nodes)} do not add up to 1")
            counts = _tally(leaf.counts, len(file.classes))
            nodes.append(Leaf(leaf.label, counts, next(weights, ()), probabilities=shares))
        elif "value" in entry:
            number = _ValueEntry.model_validate(entry)
            nodes.append(Leaf(0, (number.rows,), next(weights, ()), number.value, number.spread))
        else:
            nodes.append(Cut(**_CutEntry.model_validate(entry).model_dump()))
    return tuple(nodes)


def _tally(amounts: list[Any] | dict[int, Any], classes: int) -> Sequence[Any]:
    if not (len(amounts) == classes if isinstance(amounts, list) else max(amounts, default=0) < classes):
        raise ValueError("a leaf does not fit the file's classes")
    return from_nonzero(nonzero(amounts) if isinstance(amounts, list) else amounts, classes)


def _check_features(features: tuple[Feature, ...]) -> None:
    kinds: dict[str, str] = {}
    for feature in features:
        has_one_kind = kinds.setdefault(feature.column, feature.kind) == feature.kind
        if not has_one_kind or (feature.kind == "category") != (feature.category is not None):
            raise ValueError(f"the features of column {feature.column!r} do not fit its kind")


def _check_nodes(tree: FlatTree) -> None:
    expected = [0]  # the positions that the coming nodes must have, if they are a tree in preorder
    for position, node in enumerate(tree.nodes):
        if not expected or expected.pop() != position:
            raise ValueError(f"node {position} is not where its parent expects it")
        if isinstance(node, Leaf):
            fits = node.label < len(tree.classes) if node.value is None else not tree.classes
        else:
            fits = _fits_features(node, tree.features)
            expected += [node.right, node.left]
        if not fits:
            raise ValueError(f"node {position} does not fit the file's features and classes")
    if expected:
        raise ValueError(f"node {expected[-1]} is missing")


def _fits_features(cut: Cut, features: tuple[Feature, ...]) -> bool:
    if cut.features[0] != cut.feature or max(cut.features) >= len(features):
        return False
    first = features[cut.feature]
    is_one_column = all(features[at].column == first.column and first.kind == "category" for at in cut.group)
    return is_one_column and _is_threshold(cut.threshold, first)


def _is_threshold(threshold: float, feature: Feature) -> bool:
    if feature.missing and threshold in (-EDGE, BELOW_EDGE):
        return feature.kind != "category"
    if feature.kind == "ordered":
        return 0 <= threshold < len(feature.levels)
    if feature.kind == "time":
        return abs(threshold) < 1e20
    threshold_text(threshold, feature)  # raises for a date beyond the calendar
    return feature.kind != "category" or 0 <= threshold < 1
