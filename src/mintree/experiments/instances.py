"""Turns a study's data entries into named instances."""

from collections.abc import Callable, Iterator, Sequence
from dataclasses import fields
from functools import cache, partial
from pathlib import Path
from typing import TYPE_CHECKING, Any

from pydantic import TypeAdapter, ValidationError

from mintree.benchmarks.sampling import sample, sample_rows
from mintree.benchmarks.suites import Suite, get_suite
from mintree.data.dataset import Dataset
from mintree.errors import InputError
from mintree.experiments.job import Instance
from mintree.experiments.study import DataEntry, Samples, at, describe

if TYPE_CHECKING:
    from mintree.benchmarks.sources import ReadOptions

Notify = Callable[[str], None]


def instances(
    entries: Sequence[tuple[str, DataEntry]], folder: Path, scale: Samples, notify: Notify
) -> list[Instance]:
    """Each entry comes with its key. Files are relative to `folder`, and `scale` overrides every entry."""
    found: dict[str, Instance] = {}
    datasets: list[str] = []
    for key, entry in entries:
        with at(key):
            suite = _named_suite(entry) if entry.file is None else _file(entry, entry.file, folder, notify)
            datasets += entry.datasets or suite.datasets
            for instance in _sample(suite, entry, scale):
                if found.setdefault(instance.name, instance) is not instance:
                    raise InputError(f"two instances are called {instance.name}; give each file its own name")
                if entry.file or entry.rows or entry.parameters:
                    instance.load()  # the user's own numbers may not fit, which even a dry run should say
    _require_known(scale.datasets or [], datasets, "--datasets")
    return list(found.values())


def _require_known(names: Sequence[str], known: Sequence[str], key: str) -> None:
    for name in names:
        if name not in known:
            raise InputError(f"{key}: there is no set {name!r}; use {', '.join(known)}")


def _named_suite(entry: DataEntry) -> Suite:
    if entry.suite is None:
        raise InputError("give either suite or file")
    if entry.name or entry.read:
        raise InputError("name and read go with file, not with suite")
    suite = get_suite(entry.suite, entry.parameters)
    _require_known(entry.datasets or [], suite.datasets, "datasets")
    return suite


def _file(entry: DataEntry, file: str, folder: Path, notify: Notify) -> Suite:
    from mintree.benchmarks.sources import load

    if entry.suite or entry.datasets or entry.parameters:
        raise InputError("suite, datasets and parameters do not go with file")
    path = folder / Path(file).expanduser()
    is_path = path.exists() or (":" not in file and bool(path.suffix))
    data = load(str(path) if is_path else file, _read_options(entry.read), notify)
    name = Path(path.name.removesuffix(".gz")).stem if is_path else file.removeprefix("thesis:")
    return Suite((entry.name or name,), (), (0,), lambda name: data)


def _read_options(given: dict[str, Any]) -> "ReadOptions":
    from mintree.benchmarks.sources import ReadOptions

    known = [field.name for field in fields(ReadOptions)]
    if unknown := given.keys() - known:
        raise InputError(f"read.{min(unknown)}: unknown key; use {', '.join(known)}")
    try:
        return TypeAdapter(ReadOptions).validate_python(given)
    except ValidationError as error:
        mistake = error.errors()[0]
        raise InputError(
            f"{'.'.join(['read', *map(str, mistake['loc'][:1])])}: {describe(mistake)}"
        ) from error


def _sample(suite: Suite, entry: DataEntry, scale: Samples) -> Iterator[Instance]:
    sizes = [] if scale.percents else entry.rows or []
    percents = scale.percents or entry.percents or (() if sizes else suite.percents)
    seeds = scale.seeds or entry.seeds or suite.seeds
    load = cache(suite.load)

    def instance(name: str, amount: int, seed: int, in_rows: bool = False) -> Instance:
        title = f"{name}/{amount}{'rows' * in_rows}/{seed}"

        def take() -> Dataset:
            with at(title):
                whole = load(name, seed) if suite.is_generated else load(name)
                return (sample_rows if in_rows else sample)(whole, amount, seed)

        return Instance(title, take)

    for name in entry.datasets or suite.datasets:
        if scale.datasets and name not in scale.datasets:
            continue
        if not percents and not sizes:
            yield Instance(name, partial(load, name))
        for percent in percents:
            seeds_differ = percent < 100 or suite.is_generated
            yield from (instance(name, percent, seed) for seed in (seeds if seeds_differ else [0]))
        yield from (instance(name, rows, seed, in_rows=True) for rows in sizes for seed in seeds)
