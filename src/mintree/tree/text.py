"""A tree in words: as indented text and as if-then rules. Pictures label their nodes with the same words."""

from collections import deque
from collections.abc import Iterator
from dataclasses import replace
from typing import NamedTuple

from mintree.data.dataset import Label
from mintree.errors import InputError
from mintree.tree.conditions import Choice, Condition, branches, categories_of, quote
from mintree.tree.leaf_labels import LeafLabel, leaf_labels, rows_text
from mintree.tree.nodes import Cut, FlatTree, Leaf, row_counts

_PART_DEPTH = 50  # deeper text goes on in a new part, as its indents grow with the square of the depth


class Question(NamedTuple):
    """A cut as a yes-or-no question. For a category it asks "is red", never "is not red"."""

    condition: Condition
    opposite: Condition
    yes: int
    no: int


def question(tree: FlatTree, cut: Cut) -> Question:
    feature = tree.features[cut.feature]
    # An estimator routes gaps even in a column that had none, which is no finding of the tree.
    if feature.missing and (gapless := replace(feature, missing=None)) in tree.features:
        feature = gapless
    left, right = branches(feature, cut.threshold, categories_of(tree, cut))
    if isinstance(right, Choice):
        return Question(right, left, cut.right, cut.left)
    return Question(left, right, cut.left, cut.right)


def _leaf_text(label: LeafLabel, number: int | None) -> str:
    facts = ("" if number is None else f"leaf {number}", label.rows, ", ".join(label.details))
    return _with_rows(label.outcome, "; ".join(filter(None, facts)))


def _with_rows(text: str, rows: str) -> str:
    return f"{text} ({rows})" if text and rows else text or rows


def to_text(tree: FlatTree, *, is_voter: bool = False, numbered: bool = False) -> str:
    """One line for each branch, with the prediction after those that end in a leaf."""
    counts, labels, lines = row_counts(tree), leaf_labels(tree, is_voter), []
    parts, part_count = deque([(0, "", "")]), 1
    # Each entry: a node, the start of its line, and the start of the lines below it.
    waiting: list[tuple[int, str, str]] = []
    while waiting or parts:
        position, start, indent = waiting.pop() if waiting else parts.popleft()
        node = tree.nodes[position]
        rows = rows_text(counts[position])
        if isinstance(node, Leaf):
            outcome = _leaf_text(labels[position], position if numbered else None)
            lines.append(f"{start}: {outcome}" if start else outcome)
        elif len(indent) == 4 * _PART_DEPTH:
            part_count += 1
            lines.append(f"{_with_rows(start, rows)}, continued in part {part_count}")
            parts.append((position, f"\npart {part_count}", ""))
        else:
            lines.append(_with_rows(start, rows))
            asked = question(tree, node)
            waiting.append((asked.no, f"{indent}`-- {asked.opposite}", f"{indent}    "))
            waiting.append((asked.yes, f"{indent}|-- {asked.condition}", f"{indent}|   "))
    return "\n".join(filter(None, lines))


def to_rules(
    tree: FlatTree, label: Label | None = None, *, is_voter: bool = False, numbered: bool = False
) -> list[str]:
    """One rule for each leaf, by class or from the highest score down. Those of one class are its DNF."""
    names = [str(name) for name in tree.classes]
    if label is not None and label not in tree.classes and str(label) not in names:
        raise InputError(f"the tree has no class {label!r}; it has {', '.join(map(quote, names)) or 'none'}")
    wanted = [label is None or label == name or str(label) == str(name) for name in tree.classes] or [True]
    labels, rules = leaf_labels(tree, is_voter), {}
    for position, leaf, path in leaf_conditions(tree):
        term = " and ".join(map(str, path.values()))
        outcome = _leaf_text(labels[position], position if numbered else None)
        if wanted[leaf.label]:
            rules[position] = f"if {term} then {outcome}" if term else f"always {outcome}"
    return [rules[position] for position in sorted(rules, key=lambda position: labels[position].rank)]


def leaf_conditions(tree: FlatTree) -> Iterator[tuple[int, Leaf, dict[str, Condition]]]:
    """Each leaf's position, the leaf, and what its path asks of each column."""
    paths: dict[int, dict[str, Condition]] = {0: {}}
    for position, node in enumerate(tree.nodes):
        path = paths.pop(position)
        if isinstance(node, Leaf):
            yield position, node, path
            continue
        asked = question(tree, node)
        for child, new in ((asked.yes, asked.condition), (asked.no, asked.opposite)):
            paths[child] = path | {new.column: path[new.column] & new if new.column in path else new}
