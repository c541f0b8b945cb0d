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
from mintree.experiments.plan.tables import suite_of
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
        needs_seed = bool(entry.folds or entry.columns)
        self._is_custom = bool(entry.file or entry.parameters or entry.rows or needs_seed)
        self._scores_rest = entry.score_rest and not entry.folds
        seeds, percents = entry.seeds or suite.seeds, tuple(entry.percents or ())
        if not percents and not entry.rows:
            percents = suite.percents or ((100,) if needs_seed else ())
        # The seeds for each size, which is a percent or a number of rows. No size means the table as it is.
        self._seeds: dict[tuple[int | None, int | None], Sequence[int]] = {
            (percent, None): seeds if percent < 100 or suite.is_generated or needs_seed else [0]
            for percent in percents
        }
        self._seeds |= {(None, rows): seeds for rows in entry.rows or ()}

    def count(self) -> int:
        """Return the number of instances."""
        samples = sum(map(len, self._seeds.values())) or 1
        return len(self._datasets) * samples * len(self._columns) * (self.entry.folds or 1)

    def __iter__(self) -> Iterator[Instance]:
        count = self.entry.folds
        folds = [(fold + 1, count) for fold in range(count)] if count else [None]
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

    def _sizes(self, name: str) -> Iterator[tuple[str, Sample]]:
        if not self._seeds:
            yield name, Sample(dataset=name, percent=100)
        for (percent, rows), seeds in self._seeds.items():
            size = percent or f"{rows}rows"
            for seed in seeds:
                yield f"{name}/{size}/{seed}", Sample(dataset=name, percent=percent, rows=rows, seed=seed)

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
