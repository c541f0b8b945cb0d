"""Derives each label's colour, dashes and marker from its name, so that they are the same in all reports."""

import zlib
from collections.abc import Mapping

from mintree.paper_style import LOOKS

# The labels of the ready-made studies, in the order of tables. Within a study, only the forms of one method
# share a colour, and no two labels share a marker.
BUILT_IN_LOOKS = {
    "cores": ("blue", "solid", "o"),
    "witness": ("vermilion", "dashed", "s"),
    "basic": ("green", "long dashes", "s"),
    "imp1": ("pink", "dash-dot-dot", "<"),
    "imp2": ("orange", "dashed", "v"),
    "imp3": ("sky blue", "dotted", "D"),
    "imp4": ("indigo", "dashed", "o"),
    "final": ("vermilion", "dash-dot", "X"),
    "ascending": ("vermilion", "dash-dot-dot", "o"),
    "descending": ("sky blue", "short dashes", ">"),
    "binary": ("indigo", "dash-dot", "P"),
    "narodytska": ("green", "dotted", "^"),
    "narodytska:levels=4": ("green", "long dashes", "v"),
    "narodytska-published": ("green", "short dashes", "*"),
    "janota": ("pink", "dash-dot", "v"),
    "janota:levels=4": ("pink", "solid", "^"),
    "janota-published": ("pink", "dotted", ">"),
    "cpsat": ("orange", "short dashes", "D"),
    "ilp": ("sky blue", "dash-dot-dot", "P"),
    "aghaei": ("olive", "dashed", "<"),
    "maxsat": ("sky blue", "solid", "h"),
    "streed": ("indigo", "long dashes", "X"),
    "streed-published": ("indigo", "dash-dot-dot", "h"),
    "contree": ("wine", "solid", "*"),
    "contree-anytime": ("wine", "dotted", "s"),
    "dl85": ("orange", "long dashes", ">"),
    "gosdt": ("green", "dashed", "X"),
    "fastsmalltree": ("pink", "long dashes", "P"),
    "cart": ("olive", "dash-dot", "^"),
}

# All other labels have colours of their own, so a user's solver never looks like a built-in one.
_RESERVED_COLOURS = {colour for colour, _, _ in BUILT_IN_LOOKS.values()}
_OTHER_LOOKS = [look for look in LOOKS if look[0] not in _RESERVED_COLOURS]


def assign_looks(given_labels: Mapping[str, str]) -> dict[str, int]:
    """Each label's index in `LOOKS`. `given_labels` maps the labels to their names in the records."""
    looks: dict[str, tuple[str, str, str]] = {}
    seen = set()
    for label, given in given_labels.items():
        name = label if given in seen else given  # the first part of a split label keeps the label's look
        seen.add(given)
        hashed = _OTHER_LOOKS[zlib.crc32(name.encode(errors="replace")) % len(_OTHER_LOOKS)]
        preferred = BUILT_IN_LOOKS.get(name, hashed)
        taken = set(looks.values())
        looks[label] = next((look for look in (preferred, *_OTHER_LOOKS) if look not in taken), preferred)
    return {label: LOOKS.index(look) for label, look in looks.items()}
