"""Finds the tables that a study's data entry names: a suite, a file, a folder or a glob."""

import glob
import os
from collections.abc import Sequence
from dataclasses import fields, replace
from functools import cache
from pathlib import Path
from typing import Any

from pydantic import TypeAdapter, ValidationError

from mintree import migrations
from mintree.benchmarks.sources import ReadOptions, load
from mintree.benchmarks.suites import Suite, get_suite
from mintree.data.dataset import Dataset
from mintree.errors import InputError
from mintree.experiments.plan.schema import DataEntry
from mintree.experiments.plan.study_file import combinations, describe, matching_files
from mintree.wording import Notify

SUFFIXES = (".csv", ".tsv", ".xlsx", ".parquet", ".arff")  # of the tables in a folder, also before .gz


def suite_of(entry: DataEntry, folder: Path, notify: Notify, numeric_target: bool) -> Suite:
    """Return the entry's data sets as a suite. Its files are relative to `folder`."""
    if entry.file is not None:
        if entry.suite or entry.parameters:
            raise InputError("suite and parameters do not go with file")
        sources = table_sources(entry.file, entry.name, folder, notify)
        suite = _own_suite(sources, replace(_options(entry.read), numeric_target=numeric_target), notify)
    elif entry.suite is None:
        raise InputError("give either suite or file")
    elif entry.name or entry.read:
        raise InputError("name and read go with file, not with suite")
    else:
        combinations(entry.parameters)  # refuses too many
        suite = get_suite(entry.suite, entry.parameters)
    require_known(entry.datasets or [], suite.datasets, "datasets")
    return suite


def require_known(names: Sequence[str], known: Sequence[str], key: str) -> None:
    """Refuse a name that is not among the `known` data sets."""
    for name in names:
        if name not in known:
            raise InputError(f"{key}: there is no set {name!r}; use {', '.join(known)}")


def _own_suite(sources: dict[str, str], options: ReadOptions, notify: Notify) -> Suite:
    seen: set[str] = set()

    def read(name: str) -> Dataset:
        data = load(sources[name], options, (lambda remark: None) if name in seen else notify)
        seen.add(name)
        return data

    can_reread = all(Path(source).is_file() for source in sources.values())  # unlike a pipe
    return Suite(tuple(sources), (), (0,), read if can_reread else cache(read))


def table_sources(file: str, name: str | None, folder: Path, notify: Notify) -> dict[str, str]:
    """Map the name of each data set that `file` stands for to its path, or to its DATA such as pmlb:NAME."""
    pattern = Path(file).expanduser()
    path = folder / pattern
    if path.is_dir():
        found = [one for one in sorted(path.iterdir()) if _is_visible_file(one)]
        paths = [one for one in found if one.name.lower().removesuffix(".gz").endswith(SUFFIXES)]
        if not paths:
            raise InputError(f"the folder {path} has no {', '.join(SUFFIXES)} file; a glob takes any files")
        if others := sorted({one.name for one in found} - {one.name for one in paths}):
            shown = [*others[:5], "..."] if len(others) > 5 else others
            notify(f"{path}: not taken as tables: {', '.join(shown)}")
    elif not path.exists() and glob.escape(file) != file:
        if not (paths := list(filter(_is_visible_file, matching_files(str(pattern), folder)))):
            raise InputError(f"no file matches {path}")
    elif path.exists() or (":" not in file and path.suffix):
        return {name or _stem(Path(path.name)): str(path)}
    else:
        return {name or file.removeprefix("thesis:"): file}
    if name:
        raise InputError("name goes with a single file; those of a folder or a glob keep their own")
    top = os.path.commonpath([one.parent for one in paths])
    sources: dict[str, str] = {}
    for one in paths:
        title = _stem(Path(os.path.relpath(one, top)))
        if (other := sources.setdefault(title, str(one))) != str(one):
            raise InputError(f"{other} and {one} would both be called {title}; rename one, or use a glob")
    return sources


def _is_visible_file(path: Path) -> bool:
    return path.is_file() and not path.name.startswith((".", "~$"))  # Excel's lock files begin with ~$


def _stem(path: Path) -> str:
    return str(Path(str(path).removesuffix(".gz")).with_suffix(""))


def _options(given: dict[str, Any]) -> ReadOptions:
    known = [field.name for field in fields(ReadOptions) if field.name not in ("numeric_target", "rules")]
    if unknown := given.keys() - {*known, *migrations.OLD_READ_KEYS}:
        raise InputError(f"read.{min(unknown)}: unknown key; use {', '.join(known)}")
    try:
        return TypeAdapter(ReadOptions).validate_python(migrations.read_keys(given))
    except ValidationError as error:
        mistake = error.errors()[0]
        key = ".".join(["read", *map(str, mistake["loc"][:1])])
        raise InputError(f"{key}: {describe(mistake)}") from error
