"""Decides which jobs of a study are still to run, and in which order."""

import random
from collections import defaultdict
from collections.abc import Sequence
from dataclasses import dataclass, field, replace
from functools import cache
from pathlib import Path
from typing import NamedTuple

from mintree.errors import InputError
from mintree.experiments.environment import commit
from mintree.experiments.plan.job import SETUP_FIELDS, Job, identity
from mintree.experiments.plan.published import Published
from mintree.problem.goal import Goal
from mintree.records.file import FILE_NAME, read_records, record_files
from mintree.records.record import Record
from mintree.solving.solver import accepts


@dataclass
class Agenda:
    """What is left to do for a study, given the records in its folder."""

    pending: list[Job] = field(default_factory=list)
    copies: list[Record] = field(default_factory=list)  # equal runs found under another name or folder
    replaced: dict[int, str] = field(default_factory=dict)  # outdated records' positions, and why
    done: int = 0
    older: int = 0  # how many of the done runs another commit of mintree made
    foreign: int = 0  # records in the folder that belong to no job of this study
    changed: set[str] = field(default_factory=set)  # instances whose records are all of other rows


class Retry(NamedTuple):
    """Which runs to make again, though they have a record."""

    failed: bool = False
    starved: bool = False


_NO_RETRY = Retry()
_CHANGED = "the source of {} has changed"


def agenda(
    jobs: Sequence[Job], out: Path | None, reuse: Sequence[Path] = (), retry: Retry = _NO_RETRY
) -> Agenda:
    """Match a study's jobs with the records that exist.

    Parameters
    ----------
    jobs : sequence of Job
    out : Path or None
        The study's folder.
    reuse : sequence of Path
        Other folders, whose records may be copied.
    retry : Retry

    Returns
    -------
    Agenda
    """
    for folder in reuse:
        if not record_files(folder):
            raise InputError(f"cannot reuse {folder}: it has no {FILE_NAME}")
    own = read_records(out) if out else []
    others = [record.model_copy(update={"log": None}) for folder in reuse for record in read_records(folder)]
    solvers = {job.solver.name: job.solver for job in jobs}
    known = defaultdict(list)
    for place, record in enumerate(own + others):
        if solver := solvers.get(record.solver_name):
            known[identity(solver, record.data.sha256, record.model_dump(include=SETUP_FIELDS))].append(
                (place, record)
            )
    todo = Agenda()
    for job in jobs:  # with nothing to compare, the data need not be loaded
        equal = known.get(identity(job.solver, job.instance.sha256, job.setup()), []) if known else []
        outdated = {place: why for place, record in equal if (why := _why_outdated(record, job, retry))}
        usable = {place: record for place, record in equal if place not in outdated}
        names = job.instance.name, job.label
        present = {place for place, one in equal if place < len(own) and (one.instance, one.label) == names}
        todo.replaced |= {place: why for place, why in outdated.items() if place in present}
        if kept := present & usable.keys():
            todo.done += 1
            todo.older += own[min(kept)].commit != commit() and not isinstance(job.solver, Published)
        elif usable:
            todo.copies.append(usable[min(usable)].model_copy(update=job.naming()))
        else:
            todo.pending.append(job)
    imported = {job.label: job.source_sha256 for job in jobs if isinstance(job.solver, Published)}
    for place, record in enumerate(own):  # a corrected file may have lost a row, or changed its limit
        if record.measured_elsewhere and imported.get(record.label) not in (None, record.source_sha256):
            todo.replaced[place] = _CHANGED.format(record.label)
    todo.foreign = len(own) - todo.done - len(todo.replaced)
    recorded = defaultdict(set)
    for record in own:
        recorded[record.instance].add(record.data.sha256)
    waiting = {job.instance for job in todo.pending if job.instance.name in recorded}
    todo.changed = {one.name for one in waiting if one.sha256 not in recorded[one.name]}
    _interleave(todo.pending)
    return todo


def _why_outdated(record: Record, job: Job, retry: Retry) -> str | None:
    if record.source_sha256 not in (None, job.source_sha256):  # release 0.1.0 noted no source
        return _CHANGED.format(job.label)
    if record.ended == "unsupported":
        is_due = (retry.failed or job.source_sha256 is not None) and accepts(job.solver, job.goal)
        return f"{job.label} now takes the goal" if is_due else None
    if retry.failed and record.ended in ("crash", "error"):
        return f"{job.label} had failed"
    return "the machine was busy" if retry.starved and record.is_starved else None


def _interleave(jobs: list[Job]) -> None:
    """Shuffle the jobs, but keep the runs that are compared together, so that they meet the same load.

    The runs of a data set stay together too, so that it is read once.
    """
    chance = random.Random(0).random
    rank: dict[object, float] = defaultdict(chance)

    def position(job: Job) -> tuple[float, ...]:
        return rank[job.instance.sample.dataset], rank[job.instance], rank[comparison(job)], chance()

    jobs.sort(key=position)


def comparison(job: Job) -> tuple[object, ...]:
    """Return a key that is equal for the runs that a report compares with each other."""
    return job.instance, _without_certificate(job.goal), job.repetition


@cache
def _without_certificate(goal: Goal) -> Goal:
    return replace(goal, certify=False)
