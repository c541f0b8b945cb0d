"""Expands a study's data entries into instances: samples of rows and of columns, and folds."""

import itertools
from collections.abc import Callable, Iterator, Sequence
from functools import lru_cache, partial
from pathlib import Path

import numpy as np

from mintree.benchmarks.sampling import assign_folds, rows_in, sample_columns, sampled_rows
from mintree.data.dataset import Dataset
from mintree.errors import InputError
from mintree.experiments.plan.instance import UNSAMPLED_ROWS, Instance, Rows
from mintree.experiments.plan.schema import DataEntry, Samples
from mintree.experiments.plan.study_file import errors_at
from mintree.experiments.plan.tables import require_known, suite_of
from mintree.records.record import Sample
from mintree.wording import Notify


class Sampling:
    """The instances of one entry, which can be counted before any is made. `flags` override the entry."""

    def __init__(
        self, key: str, entry: DataEntry, folder: Path, flags: Samples, notify: Notify, numeric_target: bool
    ) -> None:
        with errors_at(key):
            self._suite = suite = suite_of(entry, folder, notify, numeric_target)
        self.key = key
        self.known = entry.datasets or suite.datasets
        self._datasets = [name for name in self.known if name in (flags.datasets or [name])]
        changes = flags.model_dump(exclude_none=True)
        if flags.datasets:
            changes["datasets"] = self._datasets
        if flags.percents or flags.rows:  # either flag replaces both kinds of size
            changes |= {"percents": flags.percents, "rows": flags.rows}
        self.entry = entry = entry.model_copy(update=changes)
        self._columns: Sequence[int | None] = entry.columns or [None]
        self._folds = entry.folds
        self._scores_rest = entry.score_rest and not self._folds
        self._rows = entry.rows or []
        self._percents = entry.percents or (() if self._rows else suite.percents)
        self._seeds = entry.seeds or suite.seeds
        self._needs_seed = bool(self._folds or any(self._columns))
        self._is_custom = bool(entry.file or entry.parameters or self._rows or self._needs_seed)
        if self._needs_seed and not self._rows:
            self._percents = self._percents or (100,)

    def count(self) -> int:
        """Return the number of instances."""
        samples = sum(len(self._seeds_for(percent)) for percent in self._percents)
        samples += len(self._rows) * len(self._seeds)
        return len(self._datasets) * max(samples, 1) * len(self._columns) * (self._folds or 1)

    def __iter__(self) -> Iterator[Instance]:
        folds = [(fold + 1, self._folds) for fold in range(self._folds)] if self._folds else [None]
        for name in self._datasets:
            goal = self._suite.goals.get(name, {})
            for (title, size), columns, fold in itertools.product(self._sizes(name), self._columns, folds):
                if columns:
                    title += f"/{columns}cols"
                if fold:
                    title += f"/fold{fold[0]}of{fold[1]}"
                part = size.model_copy(update={"columns": columns})
                take = partial(self._take, title, part, fold)
                held_out = UNSAMPLED_ROWS if self._scores_rest else fold
                yield Instance(title, part, take, held_out, goal, self._is_custom)

    def _seeds_for(self, percent: int) -> Sequence[int]:
        return self._seeds if percent < 100 or self._suite.is_generated or self._needs_seed else [0]

    def _sizes(self, name: str) -> Iterator[tuple[str, Sample]]:
        if not self._percents and not self._rows:
            yield name, Sample(dataset=name, percent=100)
        for percent in self._percents:
            for seed in self._seeds_for(percent):
                yield f"{name}/{percent}/{seed}", Sample(dataset=name, percent=percent, seed=seed)
        for rows, seed in itertools.product(self._rows, self._seeds):
            yield f"{name}/{rows}rows/{seed}", Sample(dataset=name, rows=rows, seed=seed)

    def _take(self, title: str, part: Sample, fold: tuple[int, int] | None) -> Rows:
        with errors_at(self.key):
            seed = [part.seed] if self._suite.is_generated else []
            data = _whole(self._suite.load, part.dataset, *seed)
            with errors_at(title):
                if part.columns:
                    data = sample_columns(data, part.columns, part.seed)
                if part.rows or (part.percent or 100) < 100:
                    taken = sampled_rows(data, part.rows or rows_in(data, part.percent or 100), part.seed)
                    if self._scores_rest and len(taken) < len(data):
                        return Rows(data.take(taken), data.take(np.delete(np.arange(len(data)), taken)))
                    data = data.take(taken)
                if fold is None:
                    return Rows(data)
                is_held_out = assign_folds(data, fold[1], part.seed) == fold[0] - 1
                return Rows(data.take(~is_held_out), data.take(is_held_out))


def samplings(
    entries: Sequence[tuple[str, DataEntry]],
    folder: Path,
    flags: Samples,
    notify: Notify,
    numeric_target: bool,
) -> list[Sampling]:
    """Make a Sampling of each entry, which comes with its key in the study."""
    found = [Sampling(key, entry, folder, flags, notify, numeric_target) for key, entry in entries]
    require_known(flags.datasets or [], [name for one in found for name in one.known], "--datasets")
    return found


def instances(samplings: Sequence[Sampling]) -> list[Instance]:
    """List the instances of all samplings, whose names must differ."""
    found: dict[str, Instance] = {}
    for sampling in samplings:
        for instance in sampling:
            if found.setdefault(instance.name, instance) is not instance:
                with errors_at(sampling.key):
                    raise InputError(f"two instances are called {instance.name}; give each file its own name")
    return list(found.values())


@lru_cache(maxsize=1)
def _whole(load: Callable[..., Dataset], *name_and_seed: object) -> Dataset:
    """Load a data set, and keep the last one for its next sample."""
    return load(*name_and_seed)
