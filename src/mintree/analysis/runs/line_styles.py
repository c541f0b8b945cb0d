"""Derives each label's colour, dashes and marker from its name, so that they are the same in all reports."""

import zlib
from collections.abc import Mapping

from mintree.paper_style import COLOURS, LOOKS

# The labels of the ready-made studies, in the order of tables, with their numbers for `look_of`. Within a
# study, only the forms of one method share a colour, and no two labels share a marker.
BUILT_IN_LOOKS = {"cores": 0, "witness": 1, "basic": 34, "imp1": 19, "imp2": 36, "imp3": 37, "imp4": 22}
BUILT_IN_LOOKS |= {"final": 17, "ascending": 33, "descending": 53, "binary": 38}
BUILT_IN_LOOKS |= {"narodytska": 2, "narodytska:levels=4": 146, "narodytska-published": 18}
BUILT_IN_LOOKS |= {"janota": 3, "janota:levels=4": 35, "janota-published": 163}
BUILT_IN_LOOKS |= {"cpsat": 4, "ilp": 5, "aghaei": 8, "maxsat": 21, "streed": 6, "streed-published": 54}
BUILT_IN_LOOKS |= {"contree": 7, "contree-anytime": 23, "dl85": 20, "gosdt": 50, "cart": 24}

# All other labels have colours of their own, so a user's solver never looks like a built-in one.
_RESERVED_COLOURS = {look % len(COLOURS) for look in BUILT_IN_LOOKS.values()}
_OTHER_LOOKS = [look for look in range(LOOKS) if look % len(COLOURS) not in _RESERVED_COLOURS]


def assign_looks(given_labels: Mapping[str, str]) -> dict[str, int]:
    """A look for each label. `given_labels` maps the labels, in their order, to the names in the records."""
    looks: dict[str, int] = {}
    seen = set()
    for label, given in given_labels.items():
        # Of a label that was split, the first part keeps the look.
        name = label if given in seen else given
        seen.add(given)
        place = zlib.crc32(name.encode(errors="replace")) % len(_OTHER_LOOKS)
        candidates = [BUILT_IN_LOOKS.get(name, _OTHER_LOOKS[place]), *_OTHER_LOOKS]
        taken = set(looks.values())
        looks[label] = next((look for look in candidates if look not in taken), candidates[0])
    return looks
