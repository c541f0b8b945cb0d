"""Decides which jobs of a study are still to run."""

import random
from collections.abc import Sequence
from dataclasses import dataclass, field
from pathlib import Path

from mintree.errors import InputError
from mintree.experiments.job import Job
from mintree.records.file import FILE_NAME, read_records, record_files
from mintree.records.record import Record

_SETUP = {"solver_name", "settings", "goal", "limits", "check_limit", "repetition"}


@dataclass
class Agenda:
    pending: list[Job] = field(default_factory=list)  # shuffled, so that no solver has the machine's bad hour
    copies: list[Record] = field(default_factory=list)  # equal runs found under another name or folder
    done: int = 0
    foreign: int = 0  # records in the folder that belong to no job of this study


def agenda(jobs: Sequence[Job], out: Path | None, reuse: Sequence[Path] = ()) -> Agenda:
    for folder in reuse:
        if not record_files(folder):
            raise InputError(f"cannot reuse {folder}: it has no {FILE_NAME}")
    own = read_records(out) if out else []
    by_solver = {job.solver.name: job for job in jobs}

    def identity(record: Record) -> str | None:
        job = by_solver.get(record.solver_name)
        return job.identity(record.data.sha256, record.model_dump(include=_SETUP)) if job else None

    present = {(identity(record), record.instance, record.label) for record in own}
    others = [record for folder in reuse for record in read_records(folder)]
    known = {identity(record): record for record in reversed(own + others)}
    plan = Agenda()
    for job in jobs:
        key = job.identity(job.instance.sha256, job.setup()) if known else ""  # no data need be loaded then
        if (key, job.instance.name, job.label) in present:
            plan.done += 1
        elif key in known:
            plan.copies.append(known[key].model_copy(update=job.naming()))
        else:
            plan.pending.append(job)
    plan.foreign = len(own) - plan.done
    random.Random(0).shuffle(plan.pending)
    return plan
