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
    """Run the jobs in child processes. If a callback raises, all children are killed.

    Parameters
    ----------
    jobs : sequence of Job
    at_once : int
        The most jobs that run at the same time.
    on_outcome : callable
        Is called once for each job.
    on_tick : callable
        Is called many times a second.
    """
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
                    can_block = job.instance is loaded or not running
                    advance(perform(job.in_memory() if can_block else _load_while_watching(running, job)))
                    loaded = job.instance
                wait(running)
                for child in [child for child in running if child.poll()]:
                    advance(running.pop(child))
                on_tick()
    finally:
        for steps in running.values():
            steps.close()


def _load_while_watching(children: Collection[Child], job: Job) -> Job:
    """Read the job's table in a thread, and meanwhile hold the running children to their limits."""
    with ThreadPoolExecutor(1) as pool:  # the thread must end before the next fork
        loading = pool.submit(job.in_memory)
        while not loading.done() and (alive := [child for child in children if not child.poll()]):
            wait(alive)
    return loading.result()
