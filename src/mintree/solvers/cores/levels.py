"""Chooses the levels that an exact search is asked to beat, once it has failed to finish in good time.

A search for a tree below a level far under the optimum prunes far better than one for the optimum itself, and
when it finds none, the level is a lower bound. Its work grows like a power of 1 / slack, where the slack is
the share by which a typical cut's best tree exceeds the level.
"""

import math
import time

_FIRST_LEVEL, _FIRST_STEP = 0.15, 1 / 8  # at least this share of the best cost, and this share of the gap
_GROWTH = 5  # of the work from one level to the next, so that the earlier ones waste little
_SHARE_OF_TIME = 0.55  # of what is left, for one level: the forecast is rough
_LEAST_SLACK = 0.15  # when the level is the best cost
_USUAL_POWER, _LEAST_POWER, _MOST_POWER = 6, 2.5, 15  # measured: 3 for 4 cuts or levels, and 6 for 5 cuts
_LEAST_STEP = 0.01


class Levels:
    def __init__(self) -> None:
        self._start = time.monotonic()
        self._done: list[tuple[int, int]] = []  # each level and its work

    def record(self, level: int, work: int) -> None:
        self._done.append((level, 1 + work))

    def next(self, bound: int, cost: int, seconds_left: float) -> int:
        """A level above `bound`, and at most `cost`, that is likely to be proven in time."""
        if not self._done:
            return min(cost, 1 + int(max(_FIRST_LEVEL * cost, bound + _FIRST_STEP * (cost - bound))))
        slacks = [_LEAST_SLACK + max(0, 1 - level / cost) for level, _ in self._done]
        works = [work for _, work in self._done]
        power: float = _USUAL_POWER
        if len(works) > 1 and slacks[-2] > slacks[-1]:
            power = math.log(works[-1] / works[-2]) / math.log(slacks[-2] / slacks[-1])
            power = min(max(power, _LEAST_POWER), _MOST_POWER)
        rate = sum(works) / max(time.monotonic() - self._start, 1e-6)
        growth = max(_SHARE_OF_TIME * seconds_left * rate / works[-1], 1)
        # If fewer than two steps fit the time, or lead to the best cost, they become one.
        if min(growth, (slacks[-1] / _LEAST_SLACK) ** power) > _GROWTH**2:
            growth = _GROWTH
        share = 1 + _LEAST_SLACK - slacks[-1] / growth ** (1 / power)
        return min(cost, 1 + max(int(share * cost), bound + int(_LEAST_STEP * cost)))
