"""Chooses the levels that an exact search is asked to beat, once it has failed to finish in good time.

A search for a tree below a level far under the optimum prunes far better than one for the optimum itself, and
when it finds none, the level is a lower bound. Its work grows like a power of 1 / slack, where the slack is
the share by which a typical cut's best tree exceeds the level.
"""

import math
import time
from collections.abc import Callable

_FIRST_LEVEL, _FIRST_STEP = 0.15, 1 / 8  # at least this share of the best cost, and this share of the gap
_GROWTH = 5  # of the work from one level to the next, so that the earlier ones waste little
_SHARE_OF_TIME = 0.55  # of what is left, for one level: the forecast is rough
_LEAST_SLACK = 0.15  # when the level is the best cost
_USUAL_POWER, _LEAST_POWER, _MOST_POWER = 6, 2.5, 15  # measured: 3 for 4 cuts or levels, and 6 for 5 cuts
_LEAST_STEP = 0.01

_PACED_SHARE_OF_TIME = 1.7  # a paced level may start too high, since it is lowered in time
_PACED_POWER, _LEAST_PACED_POWER = 9, 6  # measured: 7 to 11 at low levels under depth 4 and 5
_LEAST_SAMPLE = 0.08  # of a paced search, or of its time, before its speed is trusted
# A level that would take this share of the time left leaves too little for the next, and is not the highest
# that would fit. It is dropped for a higher one.
_WASTEFUL_SHARES = 0.2, 0.55
_FIRST_LEVEL_TO_DROP = 0.3  # on the wide tables that allow it, lower levels take nearly as long
# The rest of a paced search may be forecast to take this share of the time left. Early on it may take more,
# since the forecast is rough and a level cannot be raised again.
_LAST_MARGIN, _EARLY_MARGIN = 0.7, 0.5


def _slack(level: int, cost: int) -> float:
    return _LEAST_SLACK + max(0, 1 - level / cost)


class Levels:
    def __init__(self, is_paced: bool = False, may_drop: bool = False) -> None:
        """`may_drop` says that the start of a paced search is typical enough to drop its level by."""
        self._may_drop = may_drop
        self._share_of_time = _PACED_SHARE_OF_TIME if is_paced else _SHARE_OF_TIME
        self._usual_power = _PACED_POWER if is_paced else _USUAL_POWER
        self._least_power = _LEAST_PACED_POWER if is_paced else _LEAST_POWER
        self._start = time.monotonic()
        self._done: list[tuple[int, int]] = []  # each level and its work
        self._dropped: tuple[int, int] | None = None  # the last level and its forecast, if it was dropped
        self._work = 0

    def record(self, level: int, work: int) -> None:
        self._done.append(self._dropped or (level, 1 + work))
        self._dropped, self._work = None, self._work + 1 + work

    def next(self, bound: int, cost: int, seconds_left: float) -> int:
        """A level above `bound`, and at most `cost`, that is likely to be proven in time."""
        if not self._done:
            share = _FIRST_LEVEL_TO_DROP if self._may_drop else _FIRST_LEVEL
            return min(cost, 1 + int(max(share * cost, bound + _FIRST_STEP * (cost - bound))))
        level, work = self._done[-1]
        slack, power = _slack(level, cost), self._power(self._done, cost)
        growth = max(self._share_of_time * seconds_left * self._speed() / work, 1)
        # If fewer than two steps fit the time, or lead to the best cost, they become one.
        if min(growth, (slack / _LEAST_SLACK) ** power) > _GROWTH**2:
            growth = _GROWTH
        share = 1 + _LEAST_SLACK - slack / growth ** (1 / power)
        return min(cost, 1 + max(int(share * cost), bound + int(_LEAST_STEP * cost)))

    def pace(
        self, level: int, bound: int, cost: int, work: Callable[[], int], seconds_left: Callable[[], float]
    ) -> Callable[[float], int]:
        """Maps the share of a search that is done to the highest level at which the rest should end in time.

        `work` counts from the start of that search. Any level is sound, as the kernel reports what it proved,
        and 0 ends the search.
        """
        first_level, seconds, power = level, seconds_left(), self._power([], cost)
        counted, at_first_level = 0, 0.0  # the work so far, and what the sweep would have taken unlowered

        def lowered(done: float) -> int:
            nonlocal level, counted, at_first_level, power
            if counted:  # the first call comes after the smaller budgets, and before the sweep
                at_first_level += (1 + work() - counted) * (
                    _slack(level, cost) / _slack(first_level, cost)
                ) ** power
            counted, left = 1 + work(), seconds_left()
            if not (
                0 < done < 1
                and at_first_level
                and left > 0
                and max(done, 1 - left / seconds) >= _LEAST_SAMPLE
            ):
                return level
            if level == first_level:
                forecast = level, math.ceil(at_first_level / done)
                power = self._power([*self._done, forecast], cost)
                least, most = (share * left * self._speed(counted) for share in _WASTEFUL_SHARES)
                if self._may_drop and done < 3 * _LEAST_SAMPLE and least < forecast[1] < most:
                    self._dropped = forecast
                    return 0
            affordable = self._speed(counted) * left * (_LAST_MARGIN + _EARLY_MARGIN * (1 - done) ** 2)
            if (excess := at_first_level * (1 - done) / done / affordable) > 1:
                share = 1 + _LEAST_SLACK - _slack(first_level, cost) * excess ** (1 / power)
                level = max(bound + 1, min(level, int(share * cost)))
            return level

        return lowered

    def _speed(self, more_work: int = 0) -> float:
        """Work in a second, since the first level began."""
        return (self._work + more_work) / max(time.monotonic() - self._start, 1e-6)

    def _power(self, done: list[tuple[int, int]], cost: int) -> float:
        """From the last two of these levels and their work."""
        if len(done) < 2 or (ratio := _slack(done[-2][0], cost) / _slack(done[-1][0], cost)) <= 1:
            return self._usual_power
        return min(max(math.log(done[-1][1] / done[-2][1]) / math.log(ratio), self._least_power), _MOST_POWER)
