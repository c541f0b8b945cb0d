"""Thins a run's improvements to a length that every record can afford."""

from collections.abc import Sequence

import numpy as np

from mintree.records.record import Point

MOST_POINTS = 64


def thinned(trace: Sequence[Point], most: int = MOST_POINTS) -> list[Point]:
    """Keeps the ends, and the point in force at `most - 2` moments, so it never flatters a run.

    Half of the moments are spaced evenly, for integrals over time, and half by ratio, for logarithmic axes.
    """
    if len(trace) <= most:
        return list(trace)
    times = np.array([point.seconds for point in trace]).clip(1e-6)
    spacings = (np.linspace, np.geomspace)
    moments = np.concatenate([spaced(times[0], times[-1], most // 2 + 1)[1:-1] for spaced in spacings])
    in_force = (np.searchsorted(times, moments, side="right") - 1).clip(0)
    return [trace[place] for place in sorted({0, *in_force.tolist(), len(trace) - 1})]
