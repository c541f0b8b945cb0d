"""What a search hands over for a certificate."""

from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray


class Lemmas(NamedTuple):
    """Cores with their budgets and hints, the last of which refutes a budget for the whole table."""

    rows: NDArray[np.intp]  # the table's row behind each bit of `members`
    members: NDArray[np.uint8]  # a bitset for each lemma
    sizes: NDArray[np.int32]
    depths: NDArray[np.int32]
    hint_counts: NDArray[np.int32]
    hints: NDArray[np.int32]
