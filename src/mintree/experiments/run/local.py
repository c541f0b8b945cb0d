"""Runs jobs on this machine, several at once."""

from collections.abc import Callable, Collection, Sequence
from concurrent.futures import ThreadPoolExecutor

from threadpoolctl import threadpool_limits

from mintree.experiments.plan.job import Job
from mintree.experiments.run.outcome import Outcome
from mintree.experiments.run.perform import Steps, load_libraries, perform
from mintree.process.child import Child, wait

OnOutcome = Callable[[Outcome], None]


def run_locally(
    jobs: Sequence[Job], at_once: int, on_outcome: OnOutcome, on_tick: Callable[[], None]
) -> None:
    """`on_tick` is called many times a second. If either callback raises, all children are killed."""
    for job in {(job.label, job.goal): job for job in jobs}.values():
        load_libraries(job)
    waiting = list(reversed(jobs))
    running: dict[Child, Steps] = {}
    loaded = None

    def advance(steps: Steps) -> None:
        try:
            running[next(steps)] = steps
        except StopIteration as end:
            on_outcome(end.value)

    try:
        with threadpool_limits(1):
            while waiting or running:
                while waiting and len(running) < at_once:
                    job = waiting.pop()
                    is_quick = job.instance is loaded or not running
                    advance(perform(job.in_memory() if is_quick else _load_beside(running, job)))
                    loaded = job.instance
                wait(running)
                for child in [child for child in running if child.poll()]:
                    advance(running.pop(child))
                on_tick()
    finally:
        for steps in running.values():
            steps.close()


def _load_beside(children: Collection[Child], job: Job) -> Job:
    """Limits must hold while a large table is read. The thread that reads it ends before the next fork."""
    with ThreadPoolExecutor(1) as pool:
        loading = pool.submit(job.in_memory)
        while not loading.done() and (alive := [child for child in children if not child.poll()]):
            wait(alive)
    return loading.result()
