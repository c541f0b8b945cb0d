"""A tree in words: as indented text and as if-then rules. Pictures label their nodes with the same words."""

from collections import deque
from typing import NamedTuple

from mintree.data.dataset import Label
from mintree.errors import InputError
from mintree.tree.conditions import Choice, Condition, branches, quote
from mintree.tree.nodes import Cut, FlatTree, Leaf, row_counts

_PART_DEPTH = 50  # deeper text goes on in a new part, as its indents grow with the square of the depth


class Question(NamedTuple):
    """A cut as a yes-or-no question. For a category it asks "is red", never "is not red"."""

    condition: Condition
    opposite: Condition
    yes: int
    no: int


def question(tree: FlatTree, cut: Cut) -> Question:
    left, right = branches(tree.features[cut.feature], cut.threshold)
    if isinstance(right, Choice):
        return Question(right, left, cut.right, cut.left)
    return Question(left, right, cut.left, cut.right)


def outcome_text(tree: FlatTree, leaf: Leaf) -> str:
    return quote(tree.classes[leaf.label]) if tree.classes else f"{leaf.value:.12g}"


def rows_text(rows: int, node: Cut | Leaf) -> str:
    """Such as "9 rows, 2 wrong". It is empty for a tree that was read without its counts."""
    if not rows:
        return ""
    wrong = rows - node.counts[node.label] if isinstance(node, Leaf) else 0
    return f"{rows} row{'' if rows == 1 else 's'}" + (f", {wrong} wrong" if wrong else "")


def _with_rows(text: str, rows: str) -> str:
    return f"{text} ({rows})" if text and rows else text or rows


def to_text(tree: FlatTree) -> str:
    """One line for each branch, with the class after those that end in a leaf."""
    counts, lines = row_counts(tree), []
    parts, part_count = deque([(0, "", "")]), 1
    # Each entry: a node, the start of its line, and the start of the lines below it.
    waiting: list[tuple[int, str, str]] = []
    while waiting or parts:
        position, start, indent = waiting.pop() if waiting else parts.popleft()
        node = tree.nodes[position]
        rows = rows_text(counts[position], node)
        if isinstance(node, Leaf):
            lines.append(_with_rows(f"{start}{': ' if start else ''}{outcome_text(tree, node)}", rows))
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


def to_rules(tree: FlatTree, label: Label | None = None) -> list[str]:
    """One rule for each leaf, by class. The rules of one class are the terms of its DNF."""
    names = [str(name) for name in tree.classes]
    if label is not None and label not in tree.classes and str(label) not in names:
        raise InputError(f"the tree has no class {label!r}; it has {', '.join(map(quote, names)) or 'none'}")
    rules: list[list[str]] = [[] for _ in names] or [[]]
    paths: dict[int, dict[str, Condition]] = {0: {}}
    for position, node in enumerate(tree.nodes):
        path = paths.pop(position)
        if isinstance(node, Leaf):
            term = " and ".join(map(str, path.values()))
            outcome = _with_rows(outcome_text(tree, node), rows_text(sum(node.counts), node))
            rules[node.label].append(f"if {term} then {outcome}" if term else f"always {outcome}")
            continue
        asked = question(tree, node)
        for child, new in ((asked.yes, asked.condition), (asked.no, asked.opposite)):
            paths[child] = path | {new.column: path[new.column] & new if new.column in path else new}
    wanted = [label is None or label == name or str(label) == str(name) for name in tree.classes] or [True]
    return [rule for group, is_wanted in zip(rules, wanted, strict=True) if is_wanted for rule in group]
