"""Lists the shapes of a tree's top levels, for the topology splitting of Janota and Morgado (SAT 2020)."""

from collections.abc import Iterator

# A pair of subtrees, or just the number of cuts of a subtree whose shape is left open. For example,
# (0, (1, 2)) has a leaf on the left, and on the right a vertex over subtrees of one and of two cuts.
Template = int | tuple["Template", "Template"]


def templates(size: int, levels: int, depth: int) -> Iterator[Template]:
    """The top `levels` levels of the shapes with `size` cuts within `depth`, the most balanced first.

    Mirror images both occur, as left always means `<=`.
    """
    if size.bit_length() > depth:
        return
    if not size or not levels:
        yield size
        return
    for on_left in sorted(range(size), key=lambda count: abs(2 * count + 1 - size)):
        on_right = size - 1 - on_left
        if max(on_left, on_right).bit_length() < depth:
            for left in templates(on_left, levels - 1, depth - 1):
                for right in templates(on_right, levels - 1, depth - 1):
                    yield left, right


def open_subtrees(template: Template, turns: tuple[int, ...] = ()) -> Iterator[tuple[tuple[int, ...], int]]:
    """From left to right, the turns to each open subtree (0 turns left, 1 right) and its number of cuts."""
    if isinstance(template, int):
        yield turns, template
    else:
        for side, child in enumerate(template):
            yield from open_subtrees(child, (*turns, side))
