import numpy as np

from mintree.experiments.run.event_stream import MOST_POINTS, thinned
from mintree.records.record import Point


def test_a_thinned_trace_keeps_its_ends_its_start_and_its_integral():
    times = np.sort(np.random.default_rng(0).random(5000) ** 3 * 60)
    trace = [Point(seconds=time, objective=5000 - step, lower_bound=0) for step, time in enumerate(times)]
    kept = thinned(trace)

    def integral(points):
        return np.diff([point.seconds for point in points]) @ [point.objective for point in points[:-1]]

    assert len(kept) <= MOST_POINTS and (kept[0], kept[-1]) == (trace[0], trace[-1])
    assert sum(point.seconds < 0.1 for point in kept) > 10
    assert 1 <= integral(kept) / integral(trace) < 1.05
    assert thinned(trace[:MOST_POINTS]) == trace[:MOST_POINTS]
