"""Runs jobs on this machine, several at once, from a single thread."""

from collections.abc import Callable, Sequence

from threadpoolctl import threadpool_limits

from mintree.experiments.job import Job
from mintree.experiments.perform import Steps, load_libraries, perform
from mintree.records.record import Record
from mintree.solving.process.child import Child, wait

OnRecord = Callable[[Record], None]


def run_locally(jobs: Sequence[Job], at_once: int, on_record: OnRecord, on_tick: Callable[[], None]) -> None:
    """`on_tick` is called many times a second. If either callback raises, all children are killed."""
    for job in {(job.label, job.goal): job for job in jobs}.values():
        load_libraries(job)
    waiting = list(reversed(jobs))
    running: dict[Child, Steps] = {}

    def advance(steps: Steps) -> None:
        try:
            running[next(steps)] = steps
        except StopIteration as end:
            on_record(end.value)

    try:
        with threadpool_limits(1):
            while waiting or running:
                while waiting and len(running) < at_once:
                    advance(perform(waiting.pop()))
                wait(running)
                for child in [child for child in running if child.poll()]:
                    advance(running.pop(child))
                on_tick()
    finally:
        for steps in running.values():
            steps.close()
