import math

import pytest

from mintree.solvers.cores import levels


def climb(seconds, power, monkeypatch):
    """The last level that is proven below a cost of 1,000, and the seconds used, on a simulated clock."""
    now = 0.0
    monkeypatch.setattr(levels.time, "monotonic", lambda: now)
    chosen, bound = levels.Levels(), 0
    while bound < 1000:
        level = chosen.next(bound, 1000, seconds - now)
        assert bound < level <= 1000
        if (now := now + (taken := 0.01 / (1.15 - level / 1000) ** power)) > seconds:
            break
        chosen.record(bound := level, int(taken * 1e6))
    return bound, now


@pytest.mark.parametrize("power", [4, 6, 9])
def test_the_last_level_is_near_the_highest_that_the_time_allows(power, monkeypatch):
    highest = 1000 * (1.15 - (0.01 / 5) ** (1 / power))
    assert highest - 100 < climb(5, power, monkeypatch)[0] <= highest


@pytest.mark.parametrize("power", [4, 6, 9])
def test_without_a_limit_the_levels_add_little_to_the_proof(power, monkeypatch):
    bound, seconds = climb(math.inf, power, monkeypatch)
    assert bound == 1000
    assert seconds < 1.3 * 0.01 / 0.15**power


@pytest.mark.parametrize("power", [6, 9, 13])
@pytest.mark.parametrize("first_seconds", [0.3, 1, 4, 14])
@pytest.mark.parametrize("may_drop", [False, True])
def test_a_paced_level_ends_in_time_and_near_the_highest_that_would(
    power, first_seconds, may_drop, monkeypatch
):
    now = start = 0.0
    monkeypatch.setattr(levels.time, "monotonic", lambda: now)
    chosen, bound = levels.Levels(is_paced=True, may_drop=may_drop), 0
    while now < 10:
        start, level = now, chosen.next(bound, 1000, 10 - now)
        pace = chosen.pace(level, bound, 1000, lambda: int((now - start) * 1e6), lambda: 10 - now)  # noqa: B023
        for step in range(40):
            if not (level := pace(step / 40)):
                break
            now += first_seconds / 40 / (1.15 - level / 1000) ** power
        if now < 10:
            chosen.record(bound := max(bound, level), int((now - start) * 1e6))
    highest = 1000 * (1.15 - (first_seconds / 10) ** (1 / power))
    assert highest - (90 if may_drop else 120) < bound <= highest  # else a slow first level uses up the time
