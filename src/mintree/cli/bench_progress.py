"""Shows a study's progress on standard error: a bar on a terminal, else a line now and then."""

import time
from collections import Counter
from typing import Self

from rich.console import Console
from rich.progress import BarColumn, MofNCompleteColumn, Progress, TextColumn, TimeElapsedColumn

from mintree.experiments.plan.resume import Agenda
from mintree.experiments.run.journal import Journal
from mintree.experiments.run.outcome import Outcome
from mintree.records.file import REPLACED_NAME
from mintree.wording import count_of, listing

_REDRAW_SECONDS = 0.25
_LINE_SECONDS = 30


class StudyProgress:
    """Appends each outcome to the journal, counts it, and reports failed runs at once."""

    def __init__(self, todo: Agenda, journal: Journal) -> None:
        self._todo, self._journal = todo, journal
        self._outcomes: Counter[str] = Counter()
        self._console = Console(stderr=True, markup=False, highlight=False, emoji=False, soft_wrap=True)
        # No thread redraws the bar: a process that forks is safest with only one.
        self._bar = Progress(
            BarColumn(),
            MofNCompleteColumn(),
            TimeElapsedColumn(),
            TextColumn("{task.description}"),
            console=self._console,
            auto_refresh=False,
            transient=True,
            disable=not self._console.is_terminal,
        )
        self._task = self._bar.add_task("", total=len(todo.pending))
        self._shown = time.monotonic()

    def __enter__(self) -> Self:
        todo = self._todo
        self._console.print(f"{len(todo.pending)} runs to make; {todo.done} done, {len(todo.copies)} reused")
        for cause, count in Counter(todo.replaced.values()).items():
            self._console.print(f"Moved {count_of(count, 'earlier run')} to {REPLACED_NAME}, as {cause}")
        if todo.older:
            self._console.print(f"{todo.older} of those done were made by another commit of mintree")
        if todo.foreign:
            self._console.print(f"The folder also holds {todo.foreign} other records, which stay in it")
        if todo.changed:
            self._console.print(
                f"The table of {listing(sorted(todo.changed), 3)} has changed, or now reads differently. Its "
                "runs are made again, and the earlier records stay in the folder"
            )
        if self._console.is_terminal:
            self._bar.start()
        return self

    def __exit__(self, kind: type[BaseException] | None, *error: object) -> None:
        if self._console.is_terminal:
            self._bar.stop()
        if kind is KeyboardInterrupt:
            self._console.print(f"Stopped after {self._summary()}. The same command resumes")
        elif kind is None and self._outcomes:
            self._console.print(self._summary())

    def record(self, outcome: Outcome) -> None:
        self._journal.append(record := outcome.record, outcome.log)
        self._outcomes[record.status if record.ended == "finished" else record.ended] += 1
        run, check = f"{record.label} on {record.instance}", record.certificate
        if record.ended in ("crash", "error"):
            log = f" (see {self._journal.folder / record.log})" if record.log else ""
            self._console.print(f"{run}: {record.ended}: {record.message}{log}")
        if check and not check.verified:
            self._console.print(f"{run}: not verified ({check.outcome}): {check.message}")

    def tick(self) -> None:
        is_live = self._console.is_terminal
        if time.monotonic() - self._shown < (_REDRAW_SECONDS if is_live else _LINE_SECONDS):
            return
        self._shown = time.monotonic()
        if is_live:
            self._bar.update(self._task, completed=self._outcomes.total(), description=self._counts())
            self._bar.refresh()
        else:
            self._console.print(self._summary())

    def _counts(self) -> str:
        return ", ".join(f"{count} {outcome}" for outcome, count in self._outcomes.most_common())

    def _summary(self) -> str:
        made = f"{self._outcomes.total()} of {len(self._todo.pending)} runs"
        return f"{made}: {self._counts()}" if self._outcomes else made


def duration(seconds: float) -> str:
    """Write a time in the largest unit of which it has two or more."""
    for unit, length in (("days", 86400), ("hours", 3600), ("minutes", 60)):
        if seconds >= 2 * length:
            return f"{seconds / length:,.1f} {unit}"
    return f"{seconds:g} seconds"
