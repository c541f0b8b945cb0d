"""Puts the conditions of a tree, or of the trees that vote, into one CASE expression."""

import re
from collections import defaultdict
from collections.abc import Callable, Iterable, Sequence
from typing import Any

import numpy as np

from mintree.data.dataset import Feature, Label
from mintree.errors import InputError
from mintree.tree.conditions import categories_of
from mintree.tree.nodes import Cut, FlatTree, Leaf
from mintree.tree.shares import check_has_probabilities, leaf_shares, probability_names
from mintree.tree.sql.columns import Column
from mintree.tree.sql.dialects import Dialect, dialect_named
from mintree.wording import Keyword

LeafSql = Callable[[int], str]  # the expression of the leaf at a position


def to_sql(trees: Sequence[FlatTree], dialect: str | None = None) -> str:
    """What one tree predicts, or the majority of several."""
    builder = Builder(trees, dialect)
    literal, classes = builder.dialect.literal, trees[0].classes
    if not classes:
        nodes: Any = trees[0].nodes
        return builder.guarded(builder.tree(trees[0], lambda position: literal(nodes[position].value)))
    if len(trees) == 1:
        return builder.guarded(builder.tree(trees[0], _by_class(trees[0], classes, literal)))
    votes = "\n+\n".join(builder.tree(tree, _by_class(tree, (0, 1), literal)) for tree in trees)
    majority = f"CASE WHEN (\n{votes}\n) > {len(trees) // 2}"
    return builder.guarded(f"{majority} THEN {literal(classes[-1])} ELSE {literal(classes[0])} END")


def scores_sql(tree: FlatTree, dialect: str | None, proba: bool, leaf: bool) -> str:
    """The leaf's number alone is one expression. With the probabilities, it is a list of named ones."""
    builder = Builder([tree], dialect)
    if not proba:
        return builder.guarded(builder.tree(tree, str))
    check_has_probabilities(tree)
    leaves = np.flatnonzero(tree.node_labels >= 0)
    columns: dict[str, LeafSql] = {}
    for name, shares in zip(probability_names(tree), leaf_shares(tree, leaves).T.tolist(), strict=True):
        columns[name] = dict(
            zip(leaves.tolist(), map(builder.dialect.literal, shares), strict=True)
        ).__getitem__
    if dialect is None:
        _check_quotable(columns)
    return ",\n".join(
        f"{builder.guarded(builder.tree(tree, leaf_sql))} AS {builder.dialect.identifier(name)}"
        for name, leaf_sql in (columns | ({"leaf": str} if leaf else {})).items()
    )


def _by_class(tree: FlatTree, outcomes: Sequence[Label], literal: Callable[[Label], str]) -> LeafSql:
    labels = tree.node_labels
    return lambda position: literal(outcomes[labels[position]])


class Builder:
    """Writes SQL for trees with the same features. What `tree` gives is right only inside `guarded`."""

    def __init__(self, trees: Sequence[FlatTree], dialect: str | None) -> None:
        self.dialect = dialect_named("sqlite" if dialect is None else dialect)
        cuts = defaultdict[str, list[tuple[Feature, float]]](list)
        for tree in trees:
            for node in tree.nodes:
                if isinstance(node, Cut):
                    feature = tree.features[node.feature]
                    cuts[feature.column] += [(tree.features[at], node.threshold) for at in node.features]
        _check_distinct(cuts, trees[0], self.dialect)
        if dialect is None:
            _check_quotable(cuts)
        self.columns = {name: Column(trees[0], own, self.dialect) for name, own in cuts.items()}

    def guarded(self, expression: str) -> str:
        """The expression, after the checks of each column that is cut on."""
        if not self.columns:
            return expression
        guards = [f"  WHEN {column.guard()} THEN NULL" for column in self.columns.values()]
        return "\n".join(["CASE", *guards, f"ELSE {expression} END"])

    def tree(self, tree: FlatTree, leaf_sql: LeafSql) -> str:
        """One side of a cut goes on in the same CASE, so even a tree of great depth nests few of them."""
        if not tree.size:
            return leaf_sql(0)
        nesting, lines, waiting = _nesting(tree), ["CASE"], [(0, "  ")]
        while waiting:
            position, indent = waiting.pop()
            node = tree.nodes[position]
            if isinstance(node, Leaf):
                lines += [f"{indent}ELSE {leaf_sql(position)}", f"{indent[2:]}END"]
                continue
            feature = tree.features[node.feature]
            sides = [(node.left, True), (node.right, False)]
            if feature.kind == "category":
                sides.reverse()  # to name a category rather than deny it
            (inner, is_left), (rest, _) = sorted(sides, key=lambda side: nesting[side[0]])
            column = self.columns[feature.column]
            if feature.kind == "category":
                test = column.category_test(categories_of(tree, node), is_left)
            else:
                test = column.test(feature, node.threshold, is_left)
            when = f"{indent}WHEN {test} THEN"
            waiting.append((rest, indent))
            if isinstance(tree.nodes[inner], Leaf):
                lines.append(f"{when} {leaf_sql(inner)}")
            else:
                lines.append(f"{when} CASE")
                waiting.append((inner, indent + "  "))
        return "\n".join(lines)


def _nesting(tree: FlatTree) -> list[int]:
    """The CASEs within one another that each node needs: its Strahler number, at most log2 of its leaves."""
    nesting = [0] * len(tree.nodes)
    for position, node in reversed(list(enumerate(tree.nodes))):
        if isinstance(node, Cut):
            inner, rest = sorted((nesting[node.left], nesting[node.right]))
            nesting[position] = max(inner + 1, rest)
    return nesting


def _check_distinct(used: Iterable[str], tree: FlatTree, dialect: Dialect) -> None:
    named = {dialect.identity(name): name for name in used}
    for name in dict.fromkeys(feature.column for feature in tree.features):
        if (twin := named.get(dialect.identity(name), name)) != name:
            raise InputError(f"{dialect.name} takes {twin!r} and {name!r} for the same column; rename one")


def _check_quotable(used: Iterable[str]) -> None:
    """SQL without a dialect may be given to MySQL, where such a name would not end at its closing quote."""
    for name in used:
        if re.search(r'\\("|\Z)', name):
            raise InputError(
                f"databases quote the column {name!r} in different ways; give ", Keyword("dialect")
            )
