"""Sends jobs, each with its data, to the workers of a Dask scheduler."""

import logging
import time
from collections.abc import Callable, Sequence
from concurrent.futures import CancelledError
from contextlib import suppress
from queue import Empty, SimpleQueue
from typing import Any

from mintree.errors import InputError
from mintree.experiments.plan.job import Job
from mintree.experiments.run.local import OnOutcome, run_locally
from mintree.experiments.run.outcome import Outcome, unstarted
from mintree.wording import Notify

NEEDS_DASK = "a cluster needs Dask: pip install 'mintree[dask]'"
CONNECT_SECONDS = 10
_COUNT_SECONDS = 10  # between two counts of the workers
_BACKLOG = 64  # jobs sent beyond one for each worker thread; the scheduler holds the data of each
_SHUTDOWN_SECONDS = 2  # for a worker to notice the signal that has killed its solver


def run_on_cluster(
    jobs: Sequence[Job],
    scheduler: Any,
    on_outcome: OnOutcome,
    on_tick: Callable[[], None],
    notify: Notify,
    on_count: Callable[[int, int], None] = lambda workers, jobs_left: None,
) -> None:
    """Run the jobs on Dask's workers. They may come and go: a dead worker's job goes to another.

    Parameters
    ----------
    jobs : sequence of Job
    scheduler : str or distributed.deploy.Cluster
        The scheduler's address, or its cluster.
    on_outcome : callable
        Is called once for each job.
    on_tick : callable
        Is called several times a second.
    notify : callable
        Is told when there is no worker.
    on_count : callable, optional
        Is called now and then with the numbers of worker threads and of unfinished jobs.
    """
    address = getattr(scheduler, "scheduler_address", scheduler)
    waiting = list(reversed(jobs))
    sent: dict[Any, Job] = {}
    finished: SimpleQueue[Any] = SimpleQueue()
    lost = InputError(f"lost the scheduler at {address}; the same command resumes")
    next_count, threads = 0.0, -1
    with _connect(scheduler) as client:
        while waiting or sent:
            try:
                if time.monotonic() > next_count:
                    before, threads = threads, sum(client.nthreads().values())
                    if before and not threads:
                        notify(f"The scheduler at {address} has no workers; waiting for some")
                    on_count(threads, len(waiting) + len(sent))
                    next_count = time.monotonic() + _COUNT_SECONDS
                while waiting and len(sent) < threads + _BACKLOG:
                    job = waiting.pop().in_memory()
                    future = client.submit(_perform_on_worker, job, pure=False)
                    sent[future] = job
                    future.add_done_callback(finished.put)
                with suppress(Empty):
                    future = finished.get(timeout=0.25)
                    on_outcome(_collect(future, sent.pop(future)))
                    future.release()
            except (CancelledError, OSError) as error:
                raise lost from error
            if client.status != "running":
                raise lost
            on_tick()


def _connect(scheduler: Any) -> Any:
    try:
        from distributed import Client
    except ImportError as error:
        raise InputError(NEEDS_DASK) from error
    logging.getLogger("distributed").setLevel(logging.CRITICAL)
    try:
        return Client(scheduler, timeout=CONNECT_SECONDS, set_as_default=False)
    except (OSError, ValueError) as error:
        raise InputError(f"cannot reach a Dask scheduler at {scheduler}: {error}") from error


def _collect(future: Any, job: Job) -> Outcome:
    from distributed import KilledWorker

    error = future.exception()
    if isinstance(error, KilledWorker):
        message = "every worker that took this run died"
        return unstarted(job, ended="crash", message=message, machine=None, node=None)
    if error:  # a solver's own failures are in its record, so this is the cluster's
        raise InputError(
            f"the cluster cannot run {job.label} ({type(error).__name__}: {error}). "
            "The scheduler and each worker need this version of mintree, and the solver"
        ) from error
    return future.result()


def _perform_on_worker(job: Job) -> Outcome:
    from distributed import Reschedule, Status, get_worker

    worker = get_worker()
    task = worker.state.tasks[worker.get_current_task()]

    def stop_if_unwanted() -> None:
        # Dask cannot stop a running task. It only marks it, when the runner has gone.
        if task.state == "cancelled":
            raise InterruptedError
        if worker.status in (Status.closing, Status.closed):
            raise Reschedule

    outcomes: list[Outcome] = []
    run_locally([job], 1, outcomes.append, stop_if_unwanted)
    record = outcomes[0].record
    if record.ended in ("crash", "error") or (record.certificate and not record.certificate.verified):
        # Slurm ends a job by signalling all of its processes. That is no failure of the solver.
        time.sleep(_SHUTDOWN_SECONDS)
        stop_if_unwanted()
    return outcomes[0]
