"""Splits a study into shards that run at the same time, such as the tasks of a job array.

A shard appends its records to a subfolder of its own, and moves them to the study's runs.jsonl when it ends.
Those of a shard that was killed are moved by the next command that would otherwise repeat them.
"""

import random
import re
from collections.abc import Sequence
from contextlib import suppress
from typing import NamedTuple, Self

from mintree.errors import InputError
from mintree.experiments.plan.job import Job
from mintree.experiments.plan.resume import comparison
from mintree.experiments.run.journal import Journal
from mintree.records.file import FILE_NAME, read_records


class Shard(NamedTuple):
    """One of `total` equal parts of a study, numbered from 1."""

    number: int
    total: int

    @classmethod
    def parse(cls, text: str) -> Self:
        """Read ``I/N``."""
        match = re.fullmatch(r"([0-9]{1,9})/([0-9]{1,9})", text)
        if not match or not 1 <= int(match[1]) <= int(match[2]):
            raise InputError(f"--shard takes I/N with I from 1 to N, such as 3/8, not {text!r}")
        return cls(int(match[1]), int(match[2]))

    @property
    def folder_name(self) -> str:
        return f"shard-{self.number}-of-{self.total}"

    def select(self, jobs: Sequence[Job]) -> list[Job]:
        """Return this shard's jobs. Runs that are compared share a shard, and so a machine."""
        comparisons = list(dict.fromkeys(map(comparison, jobs)))
        random.Random(0).shuffle(comparisons)  # or one shard might get every deep tree
        own = set(comparisons[self.number - 1 :: self.total])
        return [job for job in jobs if comparison(job) in own]


def merge_shards(journal: Journal, own: Shard | None) -> None:
    """Move the shards' records into the study's journal.

    Parameters
    ----------
    journal : Journal
        That of the study's folder.
    own : Shard or None
        The caller's shard. The other shards of the same split share no run with it, and are left alone.

    Raises
    ------
    InputError
        If a shard whose runs may overlap the caller's is still running.
    """
    merged = None
    for file in sorted(journal.folder.glob(f"shard-*-of-*/{FILE_NAME}")):
        folder = file.parent
        if own and folder.name != own.folder_name and folder.name.endswith(f"-of-{own.total}"):
            continue
        with Journal(folder):
            if merged is None:  # a merge that was killed has moved some records already
                merged = {repr(record) for record in read_records(journal.folder)}
            for record in read_records(folder):
                if record.log:
                    record.log = f"{folder.name}/{record.log}"
                if repr(record) not in merged:
                    journal.append(record)
            journal.sync()
            file.unlink()
        with suppress(OSError):  # it stays if it has logs
            folder.rmdir()
