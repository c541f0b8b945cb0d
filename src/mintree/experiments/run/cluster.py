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

CONNECT_SECONDS = 10
_CENSUS_SECONDS = 5
_BACKLOG = 64  # jobs sent beyond one for each worker thread; the scheduler holds the data of each


def run_on_cluster(
    jobs: Sequence[Job], address: str, on_outcome: OnOutcome, on_tick: Callable[[], None]
) -> None:
    """The scheduler gives a dead worker's job to another. Workers may come and go."""
    waiting = list(reversed(jobs))
    sent: dict[Any, Job] = {}
    finished: SimpleQueue[Any] = SimpleQueue()
    lost = InputError(f"lost the scheduler at {address}; the same command resumes")
    next_census = threads = 0.0
    with _connect(address) as client:
        while waiting or sent:
            try:
                if waiting and time.monotonic() > next_census:
                    threads, next_census = sum(client.nthreads().values()), time.monotonic() + _CENSUS_SECONDS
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


def _connect(address: str) -> Any:
    try:
        from distributed import Client
    except ImportError as error:
        raise InputError("a scheduler needs Dask: pip install 'dask[distributed]'") from error
    logging.getLogger("distributed").setLevel(logging.CRITICAL)
    try:
        return Client(address, timeout=CONNECT_SECONDS, set_as_default=False)
    except (OSError, ValueError) as error:
        raise InputError(f"cannot reach a Dask scheduler at {address}: {error}") from error


def _collect(future: Any, job: Job) -> Outcome:
    from distributed import KilledWorker

    error = future.exception()
    if isinstance(error, KilledWorker):
        return unstarted(job, ended="crash", message="every worker that took this run died", machine=None)
    if error:  # a solver's own failures are in its record, so this is the cluster's
        raise InputError(
            f"the cluster cannot run {job.label} ({type(error).__name__}: {error}). "
            "The scheduler and each worker need this version of mintree, and the solver"
        ) from error
    return future.result()


def _perform_on_worker(job: Job) -> Outcome:
    from distributed import get_worker

    worker = get_worker()
    task = worker.state.tasks[worker.get_current_task()]

    def stop_if_unwanted() -> None:
        # Dask cannot stop a running task. It only marks it, when the runner has gone.
        if task.state == "cancelled":
            raise InterruptedError

    outcomes: list[Outcome] = []
    run_locally([job], 1, outcomes.append, stop_if_unwanted)
    return outcomes[0]
