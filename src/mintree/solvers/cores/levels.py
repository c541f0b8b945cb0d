"""Chooses the levels that an exact search is asked to beat, once it has failed to finish in good time.

A search for a tree below a level far under the optimum prunes far better than one for the optimum itself, and
when it finds none, the level is a lower bound. Its work grows about exponentially with the level.
"""

import math
import time

_FIRST_LEVEL, _FIRST_STEP = 0.15, 1 / 8  # at least this share of the best cost, and this share of the gap
_GROWTH = 5  # of the work from one level to the next, so that the earlier ones waste little
_SHARE_OF_TIME = 0.6  # of what is left, for one level: the forecast is rough
_USUAL_SLOPE, _SLOPES = 9, (3, 30)  # of the logarithm of the work, over the level's share of the best cost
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
        level, work = self._done[-1]
        slope: float = _USUAL_SLOPE
        if len(self._done) > 1 and (rise := (level - self._done[-2][0]) / cost) > 0:
            slope = min(max(math.log(work / self._done[-2][1]) / rise, _SLOPES[0]), _SLOPES[1])
        rate = sum(work for _, work in self._done) / max(time.monotonic() - self._start, 1e-6)
        affordable = math.log(max(_SHARE_OF_TIME * seconds_left * rate / work, 1))
        # Where two more levels do not fit, one takes all the time. The best cost is the last level of all.
        is_last = affordable < 2 * math.log(_GROWTH) or slope * (1 - level / cost) < min(
            affordable, 2 * math.log(_GROWTH)
        )
        step = (affordable if is_last else math.log(_GROWTH)) / slope
        return min(cost, 1 + int(max(level + min(step, 1) * cost, bound + _LEAST_STEP * cost)))
