"""A hash of the user's own code behind a run, so that an edit does not go unnoticed."""

import ast
import glob
import hashlib
import sys
from collections.abc import Iterable, Iterator, Sequence
from contextlib import suppress
from functools import cache
from importlib.machinery import all_suffixes
from importlib.util import resolve_name
from pathlib import Path

from mintree.errors import InputError
from mintree.solvers.program import Program


def sha256_of(files: Iterable[Path]) -> str | None:
    """Of the contents alone, so that a study may move. None without files."""
    digests = set()
    for path in files:
        try:
            with path.open("rb") as file:
                digests.add(hashlib.file_digest(file, "sha256").digest())
        except OSError as error:
            raise InputError(f"cannot read {path}: {error.strerror}") from error
    return hashlib.sha256(b"".join(sorted(digests))).hexdigest() if digests else None


def listed_files(patterns: Sequence[str], folder: Path) -> Iterator[Path]:
    for pattern in patterns:
        matches = [folder / match for match in glob.glob(pattern, root_dir=folder, recursive=True)]  # noqa: PTH207
        if not (files := [path for path in matches if path.is_file()]):
            raise InputError(f"no file matches {pattern}")
        yield from files


def program_files(program: Program) -> list[Path]:
    """The executable. One from outside the study's folder may be an interpreter, so its script counts too."""
    files = [program.executable]
    if not program.command[0].startswith("./") or "bin" in program.executable.parts[-2:]:
        with suppress(OSError, StopIteration):  # a word may be too long for a path
            files.append(next(filter(Path.is_file, (program.folder / word for word in program.command[1:]))))
    return files


@cache
def class_files(kind: type) -> frozenset[Path]:
    """The modules of a class and its bases, with those that they import from the same place."""
    files: set[Path] = set()
    for name in {base.__module__ for base in kind.__mro__}:
        top, file = name.partition(".")[0], getattr(sys.modules.get(name), "__file__", None)
        if file and top != "mintree" and top not in sys.stdlib_module_names:
            root = Path(file).parents[name.count(".") + (Path(file).stem == "__init__")]
            _follow(Path(file), root, top if root.name.endswith("-packages") else None, files)
    return frozenset(files)


def _follow(file: Path, root: Path, only: str | None, files: set[Path]) -> None:
    """Among installed packages, the others are libraries, so `only` one is followed."""
    if file in files or not file.is_file():
        return
    files.add(file)
    for name in _imports(file, package=".".join(file.relative_to(root).parent.parts)):
        if name.partition(".")[0] == (only or name.partition(".")[0]) != "mintree":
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
