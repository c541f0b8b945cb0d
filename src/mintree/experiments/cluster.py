"""Sends jobs, each with its data, to the workers of a Dask scheduler."""

import logging
from collections.abc import Callable, Sequence
from concurrent.futures import CancelledError
from contextlib import suppress
from typing import Any

from mintree.errors import InputError
from mintree.experiments.job import Job
from mintree.experiments.local import OnRecord, run_locally
from mintree.experiments.perform import blank_record
from mintree.records import Record

CONNECT_SECONDS = 10
_BACKLOG = 64  # jobs beyond those that the workers can start now


def run_on_cluster(
    jobs: Sequence[Job], address: str, on_record: OnRecord, on_tick: Callable[[], None]
) -> None:
    """The scheduler gives a dead worker's job to another. Workers may come and go."""
    with _connect(address) as client:
        from distributed import wait

        waiting = list(reversed(jobs))
        sent: dict[Any, Job] = {}
        while waiting or sent:
            if waiting and len(sent) < _BACKLOG + (threads := sum(client.nthreads().values())):
                while waiting and len(sent) < 2 * _BACKLOG + threads:
                    job = waiting.pop()
                    sent[client.submit(_perform_on_worker, job, pure=False)] = job
            with suppress(TimeoutError, CancelledError):
                wait(list(sent), timeout=0.25, return_when="FIRST_COMPLETED")
            for future in [future for future in sent if future.done()]:
                on_record(_collect(future, sent.pop(future), address))
            on_tick()


def _connect(address: str) -> Any:
    try:
        from distributed import Client
    except ImportError as error:
        raise InputError("a scheduler needs Dask: pip install 'mintree[dask]'") from error
    logging.getLogger("distributed").setLevel(logging.CRITICAL)
    try:
        return Client(address, timeout=CONNECT_SECONDS, set_as_default=False)
    except (OSError, ValueError) as error:
        raise InputError(f"cannot reach a Dask scheduler at {address}: {error}") from error


def _collect(future: Any, job: Job, address: str) -> Record:
    from distributed import KilledWorker

    try:
        return future.result()
    except KilledWorker:
        return blank_record(job, "crash", "every worker that took this run died") | {"machine": {}}
    except CancelledError as error:
        raise InputError(f"lost the scheduler at {address}; run the same command again to resume") from error


def _perform_on_worker(job: Job) -> Record:
    from distributed import get_worker

    worker = get_worker()
    task = worker.state.tasks[worker.get_current_task()]

    def stop_if_unwanted() -> None:
        # Dask cannot stop a running task. It only marks it, when the runner has gone.
        if task.state == "cancelled":
            raise InterruptedError

    records: list[Record] = []
    run_locally([job], 1, records.append, stop_if_unwanted)
    return records[0]
