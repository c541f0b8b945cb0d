"""Finds and hashes the user's own code behind a run, so that a resumed study notices an edit."""

import ast
import hashlib
import sys
from collections.abc import Iterable, Iterator, Sequence
from contextlib import suppress
from functools import cache
from importlib.machinery import all_suffixes
from importlib.util import resolve_name
from pathlib import Path

from mintree.errors import InputError
from mintree.experiments.plan.study_file import matching_files
from mintree.solvers.program import Program


def sha256_of(files: Iterable[Path]) -> str | None:
    """Hash the files' contents but not their paths, so that a study may move. Without files, return None."""
    digests = set()
    for path in files:
        try:
            with path.open("rb") as file:
                digests.add(hashlib.file_digest(file, "sha256").digest())
        except OSError as error:
            raise InputError(f"cannot read {path}: {error.strerror}") from error
    return hashlib.sha256(b"".join(sorted(digests))).hexdigest() if digests else None


def listed_files(patterns: Sequence[str], folder: Path) -> Iterator[Path]:
    """Yield the files of an entry's `sources`."""
    for pattern in patterns:
        if not (files := matching_files(pattern, folder)):
            raise InputError(f"no file matches {pattern}")
        yield from files


def program_files(program: Program) -> list[Path]:
    """Return the executable and, if that may be an interpreter, its first argument that is a file."""
    files = [program.executable]
    if not program.command[0].startswith("./") or "bin" in program.executable.parts[-2:]:
        with suppress(OSError, StopIteration):  # a word may be too long for a path
            files.append(next(filter(Path.is_file, (program.folder / word for word in program.command[1:]))))
    return files


def files_to_import(file: Path, root: Path) -> list[Path]:
    """Return `file` and, if it is Python, all in `root` that importing it runs, such as its packages."""
    files: dict[Path, Path] = {}
    _follow(file, root, None, files)
    done: set[Path] = set()
    while new := files.keys() - done:
        done |= new
        for package in {package for one in new for package in one.relative_to(root).parents[:-1]}:
            _follow(root / package / "__init__.py", root, None, files)
    return list(files)


@cache
def class_files(kind: type) -> dict[Path, Path]:
    """Find the modules of a class and its bases, and those that they import from the same place.

    Returns
    -------
    dict
        Each module's file, with the folder of `sys.path` in which it was found.
    """
    files: dict[Path, Path] = {}
    for name in {base.__module__ for base in kind.__mro__}:
        top, file = name.partition(".")[0], getattr(sys.modules.get(name), "__file__", None)
        if file and top != "mintree" and top not in sys.stdlib_module_names:
            root = Path(file).parents[name.count(".") + (Path(file).stem == "__init__")]
            _follow(Path(file), root, top if root.name.endswith("-packages") else None, files)
    return files


def _follow(file: Path, root: Path, only: str | None, files: dict[Path, Path]) -> None:
    """Add `file` and its imports from `root` to `files`. Among installed packages, follow `only` its own."""
    if file in files or not file.is_file():
        return
    files[file] = root
    for name in _imports(file, package=".".join(file.relative_to(root).parent.parts)):
        top = name.partition(".")[0]
        if top != "mintree" and only in (None, top):
            stem = root.joinpath(*name.split("."))
            for path in (stem / "__init__.py", *(Path(f"{stem}{suffix}") for suffix in all_suffixes())):
                _follow(path, root, only, files)


def _imports(file: Path, package: str) -> Iterator[str]:
    with suppress(SyntaxError, ValueError, ImportError):
        for node in ast.walk(ast.parse(file.read_bytes() if file.suffix == ".py" else "")):
            if isinstance(node, ast.Import):
                yield from (alias.name for alias in node.names)
            elif isinstance(node, ast.ImportFrom):
                module = resolve_name("." * node.level + (node.module or ""), package)
                yield from (module, *(f"{module}.{alias.name}" for alias in node.names))
