"""A tree as indented text, as if-then rules and as DOT."""

from collections import deque
from collections.abc import Sequence
from typing import NamedTuple

from mintree.data.dataset import Label
from mintree.errors import InputError
from mintree.tree.conditions import Choice, Condition, branches, quote
from mintree.tree.tree import Cut, Leaf, Tree

_MOST_LEVELS = 50  # in one part of the text, whose indents would otherwise grow with the square of the depth
_DOT_START = ("digraph tree {", '  node [shape=box, fontname="Helvetica"];', '  edge [fontname="Helvetica"];')


class Question(NamedTuple):
    """A cut, put so that a category is named rather than denied."""

    condition: Condition
    opposite: Condition
    yes: int
    no: int


def question(tree: Tree, cut: Cut) -> Question:
    left, right = branches(tree.features[cut.feature], cut.threshold)
    if isinstance(right, Choice):
        return Question(right, left, cut.right, cut.left)
    return Question(left, right, cut.left, cut.right)


def row_counts(tree: Tree) -> list[int]:
    """The training rows that pass through each node."""
    counts = [0] * len(tree.nodes)
    for position, node in reversed(list(enumerate(tree.nodes))):
        counts[position] = (
            sum(node.counts) if isinstance(node, Leaf) else counts[node.left] + counts[node.right]
        )
    return counts


def rows_text(rows: int, node: Cut | Leaf) -> str:
    """Empty for a tree that was read without its counts."""
    if not rows:
        return ""
    wrong = rows - node.counts[node.label] if isinstance(node, Leaf) else 0
    return f"{rows} row{'' if rows == 1 else 's'}" + (f", {wrong} wrong" if wrong else "")


def _with_rows(text: str, rows: str) -> str:
    return f"{text} ({rows})" if text and rows else text or rows


def to_text(tree: Tree) -> str:
    """One line for each branch, with the class after those that end in a leaf."""
    counts, lines = row_counts(tree), []
    parts, numbered = deque([(0, "", "")]), 1
    # Each entry: a node, the start of its line, and the start of the lines below it.
    waiting: list[tuple[int, str, str]] = []
    while waiting or parts:
        position, start, indent = waiting.pop() if waiting else parts.popleft()
        node = tree.nodes[position]
        rows = rows_text(counts[position], node)
        if isinstance(node, Leaf):
            lines.append(_with_rows(f"{start}{': ' if start else ''}{quote(tree.classes[node.label])}", rows))
        elif len(indent) == 4 * _MOST_LEVELS:
            numbered += 1
            lines.append(f"{_with_rows(start, rows)}, continued in part {numbered}")
            parts.append((position, f"\npart {numbered}", ""))
        else:
            lines.append(_with_rows(start, rows))
            asked = question(tree, node)
            waiting.append((asked.no, f"{indent}`-- {asked.opposite}", f"{indent}    "))
            waiting.append((asked.yes, f"{indent}|-- {asked.condition}", f"{indent}|   "))
    return "\n".join(filter(None, lines))


def to_rules(tree: Tree, label: Label | None = None) -> list[str]:
    """One rule for each leaf, by class. The rules of one class are the terms of its DNF."""
    names = [str(name) for name in tree.classes]
    if label is not None and label not in tree.classes and str(label) not in names:
        raise InputError(f"the tree has no class {label!r}; it has {', '.join(map(quote, names))}")
    rules: list[list[str]] = [[] for _ in names]
    paths: dict[int, dict[str, Condition]] = {0: {}}
    for position, node in enumerate(tree.nodes):
        path = paths.pop(position)
        if isinstance(node, Leaf):
            term = " and ".join(map(str, path.values()))
            outcome = _with_rows(quote(names[node.label]), rows_text(sum(node.counts), node))
            rules[node.label].append(f"if {term} then {outcome}" if term else f"always {outcome}")
            continue
        asked = question(tree, node)
        for child, new in ((asked.yes, asked.condition), (asked.no, asked.opposite)):
            paths[child] = path | {new.column: path[new.column] & new if new.column in path else new}
    wanted = [label is None or label == name or str(label) == str(name) for name in tree.classes]
    return [rule for group, is_wanted in zip(rules, wanted, strict=True) if is_wanted for rule in group]


def to_dot(tree: Tree) -> str:
    return "\n".join([*_DOT_START, *_dot_lines(tree), "}"])


def vote_to_dot(trees: Sequence[Tree]) -> str:
    lines = list(_DOT_START)
    for number, tree in enumerate(trees, start=1):
        lines += [f"  subgraph cluster_{number} {{", f'    label="tree {number}"; fontname="Helvetica";']
        lines += [*(f"  {line}" for line in _dot_lines(tree, f"t{number}_")), "  }"]
    return "\n".join([*lines, "}"])


def _dot_lines(tree: Tree, prefix: str = "") -> list[str]:
    lines = []
    for position, (node, rows) in enumerate(zip(tree.nodes, row_counts(tree), strict=True)):
        name = f"{prefix}{position}"
        if isinstance(node, Leaf):
            label = _dot_label(quote(tree.classes[node.label]), rows_text(rows, node))
            lines.append(f"  {name} [label={label}, style=rounded];")
        else:
            asked = question(tree, node)
            lines.append(f"  {name} [label={_dot_label(str(asked.condition), rows_text(rows, node))}];")
            lines.append(f'  {name} -> {prefix}{asked.yes} [label="yes"];')
            lines.append(f'  {name} -> {prefix}{asked.no} [label="no"];')
    return lines


def _dot_label(*lines: str) -> str:
    """Graphviz reads backslashes and HTML entities even inside quotes."""
    escapes = str.maketrans({"\\": "\\\\", '"': '\\"', "&": "&amp;"})
    return '"' + "\\n".join(line.translate(escapes) for line in lines if line) + '"'
