"""Where answers go: standard output, kept clean, and files, checked before the search that fills them."""

import ctypes
import os
import sys
from collections.abc import Callable, Iterable, Iterator, Mapping
from contextlib import contextmanager, redirect_stdout
from dataclasses import dataclass
from pathlib import Path
from typing import Annotated, Any

from mintree.cli.data_options import notify
from mintree.cli.flag_groups import flag
from mintree.data.dataset import Dataset
from mintree.errors import InputError
from mintree.files import check_writable, write_pieces, write_text
from mintree.problem.goal import Goal
from mintree.tree.ensemble import Ensemble, Model
from mintree.tree.text import to_rules, to_text
from mintree.tree.tree import Tree

_NEEDS_ONE_TREE = "--proba and --leaf need a single tree, not several that vote"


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
    for name, path in paths.items():
        if path is None:
            continue
        if str(path) == "-":
            raise InputError(f"{name} needs the name of a file, not -")
        check_writable(path)
        for other, other_path in taken.items():
            if _is_same_file(path, other_path):
                raise InputError(f"{name} {path} would overwrite {other}; choose another name")
        taken[name] = path


def _is_same_file(one: Path, other: Path) -> bool:
    try:
        return one.samefile(other)
    except OSError:  # not written yet
        return os.path.realpath(one) == os.path.realpath(other)


def single_tree(model: Model) -> Tree:
    if isinstance(model, Ensemble):
        raise InputError(_NEEDS_ONE_TREE)
    return model


@dataclass(frozen=True)
class Outputs:
    """The group of flags that say how a tree is printed, and in which files it is saved."""

    as_json: Annotated[bool, flag("--json", "Print one JSON object and nothing else.")] = False
    rules: Annotated[bool, flag("--rules", "Print the tree as if-then rules.")] = False
    rules_for: Annotated[str | None, flag("--rules-for CLASS", "Print one class's rules: its DNF.")] = None
    out: Annotated[Path | None, flag("--out TREE.json", "Save the tree for `mintree predict`.")] = None
    plot: Annotated[Path | None, flag("--plot FILE", "Draw the tree: .png, .pdf, .svg.")] = None
    dot: Annotated[Path | None, flag("--dot FILE", "Save the tree for Graphviz.")] = None
    sql: Annotated[Path | None, flag("--sql FILE", "Save the tree as a CASE expression in SQL.")] = None
    dialect: Annotated[
        str | None,
        flag("--dialect NAME", "The database of --sql: sqlite (the default), duckdb, postgres or mysql."),
    ] = None
    proba: Annotated[bool, flag("--proba", "Let --sql give each class's probability.")] = False
    leaf: Annotated[bool, flag("--leaf", "Print each leaf's number, and let --sql give it.")] = False
    certificate: Annotated[Path | None, flag("--certificate FILE", "Save a proof for `mintree verify`.")] = (
        None
    )

    @property
    def _as_rules(self) -> bool:
        return self.rules or self.rules_for is not None

    def check_goal(self, goal: Goal) -> None:
        if self.rules_for is not None and goal.loss_function.has_numeric_target:
            raise InputError(f"--rules-for needs classes, and the loss {goal.loss} has none; use --rules")
        if self.proba and goal.loss_function.has_numeric_target:
            raise InputError(f"--proba needs classes, and the loss {goal.loss} has none")
        if self.as_json and self._as_rules:
            raise InputError(
                "--json prints nothing but its object, so it does not go with --rules or --rules-for"
            )
        if (self.proba or self.leaf) and goal.trees > 1:
            raise InputError(_NEEDS_ONE_TREE)

    def check_class(self, data: Dataset) -> None:
        known = [str(label) for label in data.classes]
        if self.rules_for is not None and self.rules_for not in known:
            names = ", ".join(map(repr, known))
            raise InputError(f"--rules-for: the table has no class {self.rules_for!r}; it has {names}")

    def check_files(self, source: str) -> None:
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

    def printed(self, model: Model) -> str:
        """The model as text or as rules."""
        if not self.leaf:
            return "\n".join(model.rules(self.rules_for)) if self._as_rules else model.to_text()
        if self._as_rules:
            return "\n".join(to_rules(single_tree(model), self.rules_for, numbered=True))
        return to_text(single_tree(model), numbered=True)

    def save(self, tree: Model | None, certificate: Iterable[bytes] | None = None) -> None:
        """Write every file that can be written, and only then report those that failed."""
        files: list[tuple[Path | None, str, Any, Callable[[Any, Path], object]]] = [
            (self.out, "tree", tree, lambda model, path: model.save(path)),
            (self.dot, "tree", tree, lambda model, path: write_text(path, model.to_dot() + "\n")),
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
