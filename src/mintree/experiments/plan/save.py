"""Saves a study beside its records, with the user's wrappers and the versions, so that it can be rerun.

Each distinct study gets a new folder, study-1, study-2 and so on. No existing file is ever changed.
"""

import filecmp
import glob
import itertools
import os
import platform
import re
import shutil
import tempfile
from collections.abc import Iterator
from contextlib import suppress
from importlib import metadata
from pathlib import Path

import tomli_w

from mintree.errors import InputError
from mintree.experiments.environment import commit
from mintree.experiments.plan.expand import Plan
from mintree.experiments.plan.schema import DataEntry, SolverEntry, Study
from mintree.experiments.plan.source_hash import class_files, files_to_import, listed_files
from mintree.experiments.plan.study_file import SAVED_PREFIX, VERSIONS_NAME, read_study
from mintree.experiments.plan.tables import table_sources
from mintree.wording import Notify

_Contents = dict[Path, Path | bytes]  # for each path in the saved folder: a file to copy, or its bytes


def save_study(plan: Plan, out: Path, copy_data: bool, notify: Notify) -> None:
    """Save the study into a new folder of `out`, unless an equal one is there.

    Parameters
    ----------
    plan : Plan
        The study, with its flags applied.
    out : Path
        The folder of the records. The caller holds its lock.
    copy_data : bool
        Whether the user's own tables are copied. Otherwise the saved study names them where they are.
    notify : callable
        Is told where the study went, and which of its files were not copied.
    """
    try:
        study_file, contents, left_out = _contents(plan, out.resolve(), copy_data)
        if any(_holds(saved, contents) for saved in out.glob(f"{SAVED_PREFIX}*")):
            return
        names = (out / f"{SAVED_PREFIX}{number}" for number in itertools.count(1))
        _write(contents, target := next(name for name in names if not os.path.lexists(name)))
    except OSError as error:
        raise InputError(f"cannot save the study in {out}: {error.strerror or error}") from error
    notify(f"The study is saved as {target / study_file}")
    for remark in dict.fromkeys(left_out):
        notify(f"  without {remark}")


def _contents(plan: Plan, out: Path, copy_data: bool) -> tuple[Path, _Contents, list[str]]:
    """Return the study file's path in the saved folder, all contents, and remarks on what is left out."""
    folder = plan.file.parent.resolve()
    solvers = [_relocatable(entry, folder) for entry in plan.study.solvers]
    named = [file for entry in solvers for file in _solver_files(entry, folder)]
    left_out = [f"{file}, which lies outside the study's folder" for file in named if file.is_absolute()]
    wrappers = [Path(os.path.normpath(folder / file)) for file in named if not file.is_absolute()]
    # A path such as ../tools/wrap.sh must still work, so the saved folder mirrors the files' common parent.
    top = Path(os.path.commonpath([folder, *wrappers]))
    home = folder.relative_to(top)
    contents: _Contents = {file.relative_to(top): file for file in wrappers}
    for kind in plan.classes:
        for file, root in class_files(kind).items():
            if not root.name.endswith("-packages"):  # an installed package is among the versions
                contents |= {home / one.relative_to(root): one for one in files_to_import(file, root)}

    data: list[DataEntry] = []
    copies: dict[Path, Path] = {}
    for entry in plan.study.data:
        if not (tables := _table_files(entry, plan.data_folder)):
            data.append(entry)
        elif copy_data:
            for name, file in tables.items():
                copy = copies.setdefault(file, Path("data", str(len(copies) + 1), file.name))
                data.append(entry.model_copy(update={"file": str(copy), "name": name, "datasets": None}))
        else:
            data.append(_seen_from(out / f"{SAVED_PREFIX}0" / home, entry, plan.data_folder))
            left_out.append("your tables, which it names where they are; --copy-data includes them")
    contents |= {home / copy: file for file, copy in copies.items()}

    study = plan.study.model_copy(update={"data": data, "solvers": solvers})
    contents[home / "study.toml"] = plan.file if study == read_study(plan.file) else _toml(study)
    contents[Path(VERSIONS_NAME)] = _versions(plan)
    return home / "study.toml", contents, left_out


def _relocatable(entry: SolverEntry, folder: Path) -> SolverEntry:
    """Rewrite the entry's paths such that they work in a copy of `folder`."""

    def relative(word: str) -> str:
        path = Path(os.path.expanduser(word))  # noqa: PTH111 (Path raises on an unknown user)
        if path.is_absolute() and (path := path.parent.resolve() / path.name).is_relative_to(folder):
            return f"./{path.relative_to(folder)}"
        return word

    changes: dict[str, object] = {}
    if entry.command:
        words = [relative(word) if _is_file(folder, word) else word for word in entry.command]
        if _is_in_venv(folder / words[0]):  # a copy of it would not work
            words[0] = os.path.normpath(folder / words[0])
        changes["command"] = words
    if entry.sources:
        changes["sources"] = list(dict.fromkeys(map(relative, entry.sources)))
    if entry.results and relative(entry.results) != entry.results:
        changes |= {"results": relative(entry.results), "source": entry.source or entry.results}
    return entry.model_copy(update=changes)


def _solver_files(entry: SolverEntry, folder: Path) -> Iterator[Path]:
    """Yield the files that the entry names, relative to `folder` if it names them so."""
    for word in [*(entry.command or ()), *([entry.results] if entry.results else ())]:
        if _is_file(folder, word) and not _is_in_venv(folder / word):
            if (path := Path(word).expanduser()).is_absolute():
                yield path
            else:
                yield from (
                    file.relative_to(folder) for file in files_to_import(folder / path, folder / path.parent)
                )
    for pattern in entry.sources or ():
        for file in listed_files([pattern], folder):
            yield file if Path(pattern).is_absolute() else file.relative_to(folder)


def _is_file(folder: Path, word: str) -> bool:
    return os.path.isfile(folder / os.path.expanduser(word))  # noqa: PTH111, PTH113 (Path raises on long words)


def _is_in_venv(executable: Path) -> bool:
    return executable.parent.name == "bin" and (executable.parents[1] / "pyvenv.cfg").exists()


def _table_files(entry: DataEntry, folder: Path) -> dict[str, Path]:
    """Return the file of each data set that the entry uses. A suite, a download and a pipe have none."""
    sources = table_sources(entry.file, entry.name, folder, lambda remark: None) if entry.file else {}
    return {
        name: Path(sources[name])
        for name in entry.datasets or sources
        if Path(sources.get(name, "")).is_file()
    }


def _seen_from(saved: Path, entry: DataEntry, folder: Path) -> DataEntry:
    """Rewrite a path or a glob that is relative to `folder`, so that it is relative to `saved`."""
    pattern, prefix = Path(entry.file or "").expanduser(), os.path.relpath(folder.resolve(), saved)
    if pattern.is_absolute():
        return entry
    if not (folder / pattern).exists():
        prefix = glob.escape(prefix)
    return entry.model_copy(update={"file": os.path.normpath(prefix / pattern)})


def _toml(study: Study) -> bytes:
    """The limits are written out, so that a later release's defaults do not change the study."""
    tables = study.model_dump(by_alias=True, exclude_defaults=True, exclude_none=True)
    tables = {"format": study.format} | tables | {"limits": study.limits.model_dump()}
    return tomli_w.dumps(tables).encode(errors="surrogateescape")


def _versions(plan: Plan) -> bytes:
    """List mintree, its dependencies and the solvers' libraries, but nothing else that is installed."""
    required = [line for line in metadata.requires("mintree") or () if "extra ==" not in line]
    names = {"mintree", *(re.split(r"[^\w.-]", line)[0] for line in required)}
    for kind in plan.classes:
        names.update(library.distribution for library in getattr(kind, "libraries", ()))
        if class_files(kind):
            names.update(metadata.packages_distributions().get(kind.__module__.partition(".")[0], ()))
    lines = [f"# Python {platform.python_version()}, and commit {commit() or 'unknown'} of mintree"]
    for name in sorted(names):
        with suppress(metadata.PackageNotFoundError):
            lines.append(f"{name}=={metadata.version(name)}")
    return "\n".join([*lines, ""]).encode()


def _holds(saved: Path, contents: _Contents) -> bool:
    with suppress(OSError):
        return all(
            filecmp.cmp(saved / path, content, shallow=False)
            if isinstance(content, Path)
            else (saved / path).read_bytes() == content
            for path, content in contents.items()
        )
    return False


def _write(contents: _Contents, target: Path) -> None:
    """Fill a scratch folder and rename it, so that `target` is whole or absent."""
    with tempfile.TemporaryDirectory(dir=target.parent, prefix=".") as scratch:
        for path, content in contents.items():
            (copy := Path(scratch, target.name, path)).parent.mkdir(parents=True, exist_ok=True)
            if isinstance(content, Path):
                shutil.copy(content, copy)
            else:
                copy.write_bytes(content)
        Path(scratch, target.name).rename(target)
