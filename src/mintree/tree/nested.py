"""Converts a tree to and from nested dicts, the form that `mintree solve --json` prints."""

import json
from collections import defaultdict
from dataclasses import asdict
from typing import Any

from mintree.data.dataset import Feature, Label
from mintree.data.notation.names import without_style
from mintree.data.notation.words import loose
from mintree.tree.conditions import categories_of
from mintree.tree.nodes import FlatTree, Leaf


def _likeness(feature: Feature) -> tuple[str, object]:
    return feature.column, feature.category and without_style(loose(feature.category))


def to_nested(tree: FlatTree) -> dict[str, Any]:
    built: dict[int, dict[str, Any]] = {}
    # A cut lists the categories spelled almost like its own, or `predict` would take 250.0 for 250.
    alike = defaultdict[tuple[str, object], set[str]](set)
    for feature in tree.features:
        alike[_likeness(feature)].add(feature.category or "")
    for position, node in reversed(list(enumerate(tree.nodes))):
        if isinstance(node, Leaf):
            built[position] = {"class": tree.classes[node.label]} if tree.classes else {"value": node.value}
            if node.probabilities:
                shares = map(float, node.probabilities)
                built[position]["probabilities"] = dict(zip(map(_key, tree.classes), shares, strict=True))
            continue
        feature = tree.features[node.feature]
        named = categories_of(tree, node)
        twins = set().union(*(alike[_likeness(tree.features[at])] for at in node.features)) - {*named, ""}
        built[position] = {
            "feature": feature.column,
            **({} if feature.kind == "number" else {"kind": feature.kind}),
            **({} if feature.category is None or node.group else {"category": feature.category}),
            **({"categories": list(named)} if node.group else {}),
            **({} if feature.missing is None else {"missing": feature.missing}),
            **({"levels": list(feature.levels)} if feature.levels else {}),
            **({} if feature.origin is None else {"origin": feature.origin}),
            **({"twins": sorted(twins)} if twins else {}),
            "threshold": node.threshold,
            "left": built.pop(node.left),
            "right": built.pop(node.right),
        }
    return built[0]


def _key(label: Label) -> str:
    """A class as the key of a JSON object."""
    return label if isinstance(label, str) else json.dumps(label)


def flattened(roots: list[Any], known_classes: Any = None) -> list[dict[str, Any]]:
    """Each tree as a tree file would hold it, but without row counts, and with only the features in use."""
    features: dict[Feature, int] = {}
    if not (isinstance(known := known_classes or [], list) and all(isinstance(x, Label) for x in known)):
        raise ValueError("its classes are not a list of names")
    classes: dict[Label, int] = {label: position for position, label in enumerate(dict.fromkeys(known))}
    flat = [_flat_nodes(root, features, classes) for root in roots]
    shared = {"features": list(map(asdict, features)), "classes": list(classes)}
    return [shared | {"nodes": nodes} for nodes in flat]


def _flat_nodes(root: Any, features: dict[Feature, int], classes: dict[Label, int]) -> list[dict[str, Any]]:
    """The nodes in preorder. Each new feature or class is added to its dict, with the next number."""
    nodes: list[dict[str, Any]] = []
    waiting: list[tuple[Any, dict[str, Any], str]] = [(root, {}, "")]  # a node, its parent, and its side
    try:
        while waiting:
            node, parent, side = waiting.pop()
            parent[side] = len(nodes)
            if "class" in node:
                nodes.append({"label": classes.setdefault(node["class"], len(classes)), "counts": {}})
                if "probabilities" in node:
                    nodes[-1]["probabilities"] = [node["probabilities"][_key(label)] for label in classes]
                continue
            if "value" in node:
                nodes.append({"value": node["value"], "rows": 0})
                continue
            feature = Feature(
                node["feature"],
                node.get("kind", "number"),
                node["categories"][0] if "categories" in node else node.get("category"),
                node.get("missing"),
                tuple(node.get("levels", ())),
                node.get("origin"),
            )
            nodes.append(
                {"feature": features.setdefault(feature, len(features)), "threshold": node["threshold"]}
            )
            if "categories" in node:
                group = (Feature(feature.column, feature.kind, name) for name in node["categories"])
                nodes[-1]["group"] = [features.setdefault(one, len(features)) for one in group]
            for twin in node.get("twins", ()):
                features.setdefault(Feature(feature.column, feature.kind, twin), len(features))
            waiting += [(node[side], nodes[-1], side) for side in ("right", "left")]
    except (LookupError, TypeError) as error:
        raise ValueError(f"a node near number {len(nodes)} is neither a cut nor a leaf") from error
    return nodes
