"""`mintree predict`: a saved tree's prediction for each row of a table."""

import csv
import io
from pathlib import Path
from typing import Annotated

import numpy as np
import typer
from numpy.typing import NDArray

from mintree.benchmarks.sources import ReadOptions, Source
from mintree.cli.data_options import DataArgument, notify, read_options
from mintree.cli.flag_groups import flag, with_flags
from mintree.cli.outputs import check_paths, single_tree
from mintree.data.notation.numerals import is_number
from mintree.data.notation.words import is_filler
from mintree.errors import InputError
from mintree.files import atomic_path
from mintree.reading.columns.identifiers import without_index
from mintree.reading.dataset.matching import match
from mintree.reading.table import Cells
from mintree.tree import nodes
from mintree.tree.conditions import quote
from mintree.tree.ensemble import Ensemble, Model, load_model
from mintree.tree.shares import check_has_probabilities, leaf_shares, probability_names
from mintree.wording import Caution, Notify, count_of, listing

TreeArgument = Annotated[
    Path, typer.Argument(metavar="TREE.json", help="What `solve --out` saved, or `solve --json` printed.")
]


@with_flags(
    reading=read_options, without=("target", "categorical", "drop", "keep", "weights", "conflicts", "totals")
)
def predict(
    tree_file: TreeArgument,
    source: DataArgument,
    *,
    out: Annotated[
        Path | None, flag("--out FILE.csv", "Save the table with a column of predictions instead.")
    ] = None,
    proba: Annotated[bool, flag("--proba", "Give a column for each class's probability.")] = False,
    leaf: Annotated[bool, flag("--leaf", "Give the number of each row's leaf.")] = False,
    reading: ReadOptions,
) -> None:
    """Print a saved tree's prediction for each row of a table, one on each line."""
    for read in (source, str(tree_file)):
        check_paths({"--out": out}, read)
    if out is not None and out.suffix.lower() in (".xlsx", ".parquet", ".tsv", ".gz"):
        raise InputError(f"--out writes CSV, so {out} would be misnamed")
    tree = load_model(tree_file)
    if proba:
        check_has_probabilities(single_tree(tree))
    needed = {feature.column for feature in tree.features}

    def matched(table: Cells, options: ReadOptions, notify: Notify) -> tuple[Cells, NDArray, NDArray]:
        named = without_index(table, needed, options, notify)
        _check_positions(named, tree)
        return table, *match(named, tree.features, tree.used_features, options, notify)

    table, values, complete = Source(source).read(
        matched, needed, reading.for_tree(tree.reading or {}), notify
    )
    used = {tree.features[place].column: tree.features[place].kind for place in sorted(tree.used_features)}
    columns = listing(f"{name!r} ({kind})" for name, kind in used.items())
    noun = "ensemble" if isinstance(tree, Ensemble) else "tree"
    notify(f"Read {count_of(table.row_count, 'row')}. The {noun} uses {columns or 'no column'}.")
    if not complete.all():
        notify(f"Left the prediction empty for {count_of(int(sum(~complete)), 'row')} with a missing value.")
    answers = {}
    if out or not (proba or leaf):
        answers["prediction"] = _predictions(tree, values, is_for_file=out is not None)
    if proba or leaf:
        answers |= _scores(single_tree(tree), values, proba, leaf)
    answers = {
        name: [x if ok else "" for x, ok in zip(cells, complete, strict=True)]
        for name, cells in answers.items()
    }
    if out is not None:
        _save(table, answers, out)
        notify(f"Wrote {out}")
        return
    _warn_of_gaps(table)
    if proba:
        csv.writer(text := io.StringIO(), lineterminator="\n").writerows(
            [answers, *zip(*answers.values(), strict=True)]
        )
        typer.echo(text.getvalue(), nl=False)
    else:
        typer.echo("\n".join(*answers.values()))


def _predictions(tree: Model, values: NDArray, is_for_file: bool) -> list[str]:
    if not (isinstance(tree, Ensemble) or tree.classes):
        return list(map(repr, nodes.predictions(tree, values).tolist()))
    names = [
        str(label) if is_for_file or str(label).isprintable() else quote(label) for label in tree.classes
    ]
    return [names[label] for label in tree.labels(values)]


def _scores(tree: nodes.FlatTree, values: NDArray, proba: bool, leaf: bool) -> dict[str, list[str]]:
    leaves, columns = tree.apply(values), dict[str, list[float]]()
    if proba:
        columns |= zip(probability_names(tree), leaf_shares(tree, leaves).T.tolist(), strict=True)
    if leaf:
        columns["leaf"] = leaves.tolist()
    return {name: list(map(repr, numbers)) for name, numbers in columns.items()}


def _check_positions(table: Cells, tree: Model) -> None:
    """Without a header, one column less, such as the class column, would shift the names of the others."""
    if not table.has_header:
        for name in dict.fromkeys(feature.column for feature in tree.features):
            table.require(name, "for the tree: without a header, each column must be in its old place")


def _warn_of_gaps(table: Cells) -> None:
    """Predictions that are pasted beside such a table would end up in the wrong rows."""
    if table.lines is not None and (gaps := np.diff(table.lines) > 1).any():
        fault = f"line {table.lines[gaps.argmax()] + 1} begins no row and gets no prediction"
        notify(Caution(f"{fault}; --out saves each prediction beside its row"))


def _save(table: Cells, answers: dict[str, list[str]], out: Path) -> None:
    names = [column.name for column in table.columns]
    for heading in answers:
        while heading in names:
            heading = f"new {heading}"
        names.append(heading)
    with atomic_path(out) as scratch, scratch.open("w", encoding="utf-8", newline="") as file:
        # Among commas, the 1.200 of a file with semicolons would be read as another number.
        writer = csv.writer(file, delimiter=";" if table.delimiter == ";" else ",", lineterminator="\n")
        writer.writerow(map(_as_text, names))
        columns = [*(column.cells() for column in table.columns), *answers.values()]
        writer.writerows(zip(*(map(_as_text, cells) for cells in columns), strict=True))


def _as_text(cell: str) -> str:
    """A spreadsheet would run text that begins like a formula, unless an apostrophe comes first."""
    is_formula = cell.lstrip().startswith(("=", "+", "-", "@")) and not (is_number(cell) or is_filler(cell))
    return f"'{cell}" if is_formula else cell
