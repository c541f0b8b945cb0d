"""Times encoding and solving apart, also when the process that does them is killed.

A phase notes its start among the counters, which reach the parent process at once. Whoever hands out a result
then charges a phase that never ended with the time since.
"""

import time
from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import replace
from typing import Literal, get_args

from mintree.problem.result import Result
from mintree.solving.run import Run

Phase = Literal["encode", "solve"]


@contextmanager
def phase(run: Run, name: Phase) -> Iterator[None]:
    run.check_time()
    start = run.stats[f"{name}_since"] = time.monotonic()
    try:
        yield
    finally:
        run.stats[f"{name}_since"] = 0
        run.count(f"{name}_seconds", time.monotonic() - start)


def with_phases_ended(result: Result) -> Result:
    stats = dict(result.stats)
    for name in get_args(Phase):
        start = stats.pop(f"{name}_since", 0)
        unfinished = min(time.monotonic() - start, result.seconds) if start else 0.0
        stats[f"{name}_seconds"] = stats.get(f"{name}_seconds", 0.0) + unfinished
    return replace(result, stats={"variables": 0, "constraints": 0} | stats)
