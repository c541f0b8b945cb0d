"""The files that a command writes, checked before its search so that no answer is lost after it."""

import os
from collections.abc import Mapping
from dataclasses import dataclass
from pathlib import Path

from mintree.cli.data_options import notify
from mintree.errors import InputError
from mintree.files import atomic_path, check_writable, write_text
from mintree.solvers.result import Result
from mintree.tree.tree import Tree


def check_paths(paths: Mapping[str, Path | None], source: str) -> None:
    """Each flag's path must be writable, and be neither DATA nor another flag's."""
    taken = {"DATA": Path("/dev/stdin" if source == "-" else source).expanduser()}
    for flag, path in paths.items():
        if path is None:
            continue
        if str(path) == "-":
            raise InputError(f"{flag} needs the name of a file, not -")
        check_writable(path)
        for other, other_path in taken.items():
            if _is_same_file(path, other_path):
                raise InputError(f"{flag} {path} would overwrite {other}; choose another name")
        taken[flag] = path


def _is_same_file(one: Path, other: Path) -> bool:
    try:
        return one.samefile(other)
    except OSError:  # not written yet
        return os.path.realpath(one) == os.path.realpath(other)


@dataclass(frozen=True)
class Outputs:
    """The files of `solve`. Each field is the flag of the same name."""

    out: Path | None
    dot: Path | None
    certificate: Path | None
    plot: Path | None  # last, as it is the slowest

    def check(self, source: str) -> None:
        check_paths({f"--{name}": path for name, path in vars(self).items()}, source)

    def save(self, result: Result) -> None:
        """Write every file that can be written, and only then report those that failed."""
        failures = []
        for name, path in vars(self).items():
            try:
                if path is not None:
                    _save(name, path, result)
            except InputError as error:
                failures.append(str(error))
        if failures:
            raise InputError("; ".join(failures))


def _save(name: str, path: Path, result: Result) -> None:
    match name, result.tree, result.certificate:
        case "certificate", _, None:
            notify(f"warning: {path} was not written: the search ended without a certificate")
            return
        case "certificate", _, bytes(content):
            with atomic_path(path) as scratch:
                scratch.write_bytes(content)
        case "out", Tree() as tree, _:
            tree.save(path)
        case "dot", Tree() as tree, _:
            write_text(path, tree.to_dot() + "\n")
        case "plot", Tree() as tree, _:
            tree.plot(path)
        case _:
            notify(f"warning: {path} was not written: there is no tree")
            return
    notify(f"Wrote {path}")
