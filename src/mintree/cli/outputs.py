"""Where answers go: standard output, kept clean, and files, checked before the search that fills them."""

import ctypes
import os
import sys
from collections.abc import Callable, Iterable, Iterator, Mapping
from contextlib import contextmanager, redirect_stdout
from dataclasses import dataclass
from pathlib import Path
from typing import Annotated, Any

import typer

from mintree.cli.data_options import notify
from mintree.errors import InputError
from mintree.files import check_writable, write_pieces, write_text
from mintree.tree.ensemble import Ensemble, Model
from mintree.tree.text import to_rules, to_text
from mintree.tree.tree import Tree

NEEDS_ONE_TREE = "--proba and --leaf need a single tree, not several that vote"
Rules = Annotated[bool, typer.Option("--rules", help="Print the tree as if-then rules.")]
RulesFor = Annotated[str | None, typer.Option(metavar="CLASS", help="Print the rules of one class: its DNF.")]
Plot = Annotated[Path | None, typer.Option(metavar="FILE", help="Draw the tree: .png, .pdf, .svg.")]
Dot = Annotated[Path | None, typer.Option(metavar="FILE", help="Save the tree for Graphviz.")]
Sql = Annotated[Path | None, typer.Option(metavar="FILE", help="Save the tree as a CASE expression in SQL.")]
SqlProba = Annotated[bool, typer.Option("--proba", help="Let --sql give each class's probability.")]
SqlLeaf = Annotated[bool, typer.Option("--leaf", help="Print each leaf's number, and let --sql give it.")]
SqlDialect = Annotated[
    str | None,
    typer.Option(
        metavar="NAME", help="The database of --sql: sqlite (the default), duckdb, postgres or mysql."
    ),
]


@contextmanager
def stdout_to_stderr() -> Iterator[None]:
    """Keep whatever a solver or its native library prints out of the answer."""
    sys.stdout.flush()
    saved = os.dup(1)
    os.dup2(2, 1)
    try:
        with redirect_stdout(sys.stderr):
            yield
    finally:
        ctypes.CDLL(None).fflush(None)
        os.dup2(saved, 1)
        os.close(saved)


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


def single_tree(model: Model) -> Tree:
    if isinstance(model, Ensemble):
        raise InputError(NEEDS_ONE_TREE)
    return model


def printed(model: Model, rules: bool, rules_for: str | None, numbered: bool) -> str:
    """The model as text or as rules."""
    if not (rules or rules_for is not None):
        return to_text(single_tree(model), numbered=True) if numbered else model.to_text()
    return "\n".join(
        to_rules(single_tree(model), rules_for, numbered=True) if numbered else model.rules(rules_for)
    )


@dataclass(frozen=True)
class Outputs:
    """The files for a tree. Each field is the flag of the same name."""

    out: Path | None = None
    dot: Path | None = None
    sql: Path | None = None
    certificate: Path | None = None
    plot: Path | None = None
    dialect: str | None = None
    proba: bool = False
    leaf: bool = False

    def check(self, source: str) -> None:
        check_paths(
            {f"--{name}": path for name, path in vars(self).items() if isinstance(path, Path)}, source
        )
        if self.proba and not self.sql:
            raise InputError("--proba says what --sql gives; give --sql FILE too, or use `mintree predict`")
        if self.dialect is not None:
            from mintree.tree.sql.dialects import dialect_named

            if not self.sql:
                raise InputError("--dialect names the database of --sql; give --sql FILE too")
            dialect_named(self.dialect)
        if self.plot:
            from mintree.tree.picture import check_picture_path

            check_picture_path(self.plot)

    def save(self, tree: Model | None, certificate: Iterable[bytes] | None = None) -> None:
        """Write every file that can be written, and only then report those that failed."""
        files: list[tuple[Path | None, str, Any, Callable[[Any, Path], object]]] = [
            (self.out, "tree", tree, lambda model, path: model.save(path)),
            (self.dot, "tree", tree, _write_dot),
            (self.sql, "tree", tree, self._write_sql),
            (self.plot, "tree", tree, lambda model, path: model.plot(path)),  # the slow ones come last
            (self.certificate, "certificate", certificate, lambda pieces, path: write_pieces(path, pieces)),
        ]
        failures = []
        for path, noun, content, write in files:
            if path and content is None:
                notify(f"warning: {path} was not written, as the search ended without a {noun}")
            elif path:
                try:
                    write(content, path)
                    notify(f"Wrote {path}")
                except InputError as error:
                    failures.append(str(error))
        if failures:
            raise InputError("; ".join(failures))

    def _write_sql(self, tree: Model, path: Path) -> None:
        if self.proba or self.leaf:
            sql = single_tree(tree).to_sql(self.dialect, proba=self.proba, leaf=self.leaf)
        else:
            sql = tree.to_sql(self.dialect)
        write_text(path, sql + "\n")
        if self.dialect is None:
            notify("The SQL is for SQLite; for another database, give --dialect.")


def _write_dot(tree: Model, path: Path) -> None:
    write_text(path, tree.to_dot() + "\n")
