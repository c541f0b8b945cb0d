"""Gives each label a look that follows from its name, so that it is the same from report to report."""

import zlib
from collections import Counter
from collections.abc import Mapping

from mintree.paper_style import COLOURS, PATTERNS

# The labels of the ready-made studies, in the order of legends. No two of one study share a colour.
USUAL_LOOKS = {"cores": 0, "witness": 1, "basic": 10, "imp1": 11, "imp2": 12, "imp3": 13, "imp4": 14}
USUAL_LOOKS |= {"final": 9, "ascending": 17, "descending": 21, "binary": 22}
USUAL_LOOKS |= {"narodytska": 2, "janota": 3, "cpsat": 4, "ilp": 5, "streed": 6, "contree": 7, "cart": 15}

_LOOKS = len(COLOURS) * PATTERNS


def assign_looks(given: Mapping[str, str]) -> dict[str, int]:
    """`given` maps each label, in the order of legends, to its name in the records."""
    # Of a label that was split, the first part inherits the look.
    heirs = {name: label for label, name in reversed(list(given.items()))}
    looks = {label: USUAL_LOOKS[name] for name, label in heirs.items() if name in USUAL_LOOKS}
    wishes = {
        label: zlib.crc32((name if heirs[name] == label else label).encode(errors="replace")) % _LOOKS
        for label, name in given.items()
        if label not in looks
    }
    # All wishes that can be met come first, so that a label which has to move displaces no other.
    for label, wish in wishes.items():
        if _least_used(wish, looks) == wish:
            looks[label] = wish
    for label, wish in wishes.items():
        if label not in looks:
            looks[label] = _least_used(wish, looks)
    return looks


def _least_used(wish: int, looks: Mapping[str, int]) -> int:
    """The wish, unless another look stands out more. A step of PATTERNS changes only the colour."""
    taken = set(looks.values())
    colours = Counter(look % len(COLOURS) for look in taken)
    patterns = Counter(look % PATTERNS for look in taken)
    near = (
        (wish + shift + step) % _LOOKS for shift in range(PATTERNS) for step in range(0, _LOOKS, PATTERNS)
    )
    return min(
        near, key=lambda look: (look in taken, patterns[look % PATTERNS], colours[look % len(COLOURS)])
    )
