"""A tree or an ensemble in Graphviz's DOT language."""

from collections.abc import Sequence

from mintree.tree.leaf_labels import leaf_labels, rows_text
from mintree.tree.nodes import FlatTree, Leaf, row_counts
from mintree.tree.text import question

_START = ("digraph tree {", '  node [shape=box, fontname="Helvetica"];', '  edge [fontname="Helvetica"];')


def to_dot(trees: Sequence[FlatTree]) -> str:
    if len(trees) == 1:
        return "\n".join([*_START, *_lines(trees[0]), "}"])
    lines = list(_START)
    for number, tree in enumerate(trees, start=1):
        lines += [f"  subgraph cluster_{number} {{", f'    label="tree {number}"; fontname="Helvetica";']
        lines += [*(f"  {line}" for line in _lines(tree, f"t{number}_")), "  }"]
    return "\n".join([*lines, "}"])


def _lines(tree: FlatTree, prefix: str = "") -> list[str]:
    lines, leaves = [], leaf_labels(tree, is_voter=bool(prefix))
    for position, (node, rows) in enumerate(zip(tree.nodes, row_counts(tree), strict=True)):
        name = f"{prefix}{position}"
        if isinstance(node, Leaf):
            leaf = leaves[position]
            label = _label(leaf.outcome, leaf.rows, *leaf.details)
            lines.append(f'  {name} [label={label}, style="rounded,filled", fillcolor="{leaf.colour}"];')
        else:
            asked = question(tree, node)
            lines.append(f"  {name} [label={_label(str(asked.condition), rows_text(rows))}];")
            lines.append(f'  {name} -> {prefix}{asked.yes} [label="yes"];')
            lines.append(f'  {name} -> {prefix}{asked.no} [label="no"];')
    return lines


def _label(*lines: str) -> str:
    """Graphviz reads backslashes and HTML entities even inside quotes."""
    escapes = str.maketrans({"\\": "\\\\", '"': '\\"', "&": "&amp;"})
    return '"' + "\\n".join(line.translate(escapes) for line in lines if line) + '"'
