"""Improves a tree that is too large for the exact search, by solving its small subtrees exactly."""

from collections.abc import Callable
from contextlib import suppress

from mintree.problem.budget import Budget
from mintree.search.fewest_errors import ErrorSearch, Subtree
from mintree.tree.rank_tree import RankTree


def lower_errors(engine: ErrorSearch, tree: RankTree, allowed: Budget, effort: Budget) -> RankTree:
    """A tree within `allowed` with no more errors. No search is larger than `effort`."""
    spare_cuts = allowed.size - tree.size

    def replace(part: Subtree) -> RankTree | None:
        nonlocal spare_cuts
        size, depth = (
            min(effort.size, part.size + spare_cuts),
            min(effort.levels, allowed.levels - part.level),
        )
        if better := engine.minimise(Budget.tight(size, depth), part.errors, rows=part.rows):
            spare_cuts -= better.size - part.size
        return better

    return _replace_parts(tree, _parts(engine, tree, effort)[0], replace)


def drop_cuts(
    engine: ErrorSearch, tree: RankTree, allowed: Budget, max_errors: int, effort: Budget
) -> RankTree:
    """A tree within `allowed` and `max_errors` with no more cuts. No search is larger than `effort`."""
    parts, errors = _parts(engine, tree, Budget.tight(effort.size + 1, None))

    def replace(part: Subtree) -> RankTree | None:
        nonlocal errors
        for size in range(part.size + 1):
            # With as many cuts as before, only fewer errors are a gain: they let a later part drop a cut.
            below = part.errors + (max_errors - errors + 1 if size < part.size else 0)
            fitted = Budget.tight(min(size, effort.size), allowed.levels - part.level)
            if better := engine.minimise(fitted, below, rows=part.rows):
                errors += engine.measure(better, part.rows).errors - part.errors
                return better
        return None

    return _replace_parts(tree, parts, replace)


def _parts(engine: ErrorSearch, tree: RankTree, within: Budget) -> tuple[list[Subtree], int]:
    """The largest proper subtrees within a allowed, in preorder; and the whole tree's errors."""
    parts: list[Subtree] = []
    for part in engine.subtrees(tree):
        if part.level and part.size <= within.size and part.depth <= within.levels:
            while parts and parts[-1].nodes.start > part.nodes.start:
                parts.pop()
            parts.append(part)
    return parts, part.errors


def _replace_parts(
    tree: RankTree, parts: list[Subtree], replace: Callable[[Subtree], RankTree | None]
) -> RankTree:
    """When time is up, the parts that were replaced by then are kept."""
    nodes: list[tuple[int, int]] = []
    copied = 0
    with suppress(TimeoutError):
        for part in parts:
            if better := replace(part):
                nodes += tree.nodes[copied : part.nodes.start] + better.nodes
                copied = part.nodes.stop
    return RankTree((*nodes, *tree.nodes[copied:]))
