"""`mintree predict`: a saved tree's class for each row of a table."""

import csv
from pathlib import Path
from typing import Annotated

import numpy as np
import typer
from numpy.typing import NDArray

from mintree.benchmarks.sources import ReadOptions, Source
from mintree.cli.data_options import DataArgument, notify, with_read_options
from mintree.cli.outputs import check_paths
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
from mintree.wording import Caution, Notify, count_of, listing

TreeArgument = Annotated[
    Path, typer.Argument(metavar="TREE.json", help="What `solve --out` saved, or `solve --json` printed.")
]


@with_read_options(without=("target", "categorical", "drop", "keep", "weights", "conflicts", "totals"))
def predict(
    tree_file: TreeArgument,
    source: DataArgument,
    *,
    reading: ReadOptions,
    out: Annotated[
        Path | None,
        typer.Option(metavar="FILE.csv", help="Save the table with a column of predictions instead."),
    ] = None,
) -> None:
    """Print a saved tree's class for each row of a table, one on each line."""
    for read in (source, str(tree_file)):
        check_paths({"--out": out}, read)
    if out is not None and out.suffix.lower() in (".xlsx", ".parquet", ".tsv", ".gz"):
        raise InputError(f"--out writes CSV, so {out} would be misnamed")
    tree = load_model(tree_file)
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
    names = [str(label) if out or str(label).isprintable() else quote(label) for label in tree.classes]
    if isinstance(tree, Ensemble) or tree.classes:
        cells = [names[label] for label in tree.labels(values)]
    else:
        cells = list(map(repr, nodes.predictions(tree, values).tolist()))
    predictions = [cell if ok else "" for cell, ok in zip(cells, complete, strict=True)]
    if out is None:
        _warn_of_gaps(table)
        typer.echo("\n".join(predictions))
    else:
        _save(table, predictions, out)
        notify(f"Wrote {out}")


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


def _save(table: Cells, predictions: list[str], out: Path) -> None:
    names, heading = [column.name for column in table.columns], "prediction"
    while heading in names:
        heading = f"new {heading}"
    with atomic_path(out) as scratch, scratch.open("w", encoding="utf-8", newline="") as file:
        # Among commas, the 1.200 of a file with semicolons would be read as another number.
        writer = csv.writer(file, delimiter=";" if table.delimiter == ";" else ",", lineterminator="\n")
        writer.writerow(map(_as_text, [*names, heading]))
        columns = [*(column.cells() for column in table.columns), predictions]
        writer.writerows(zip(*(map(_as_text, cells) for cells in columns), strict=True))


def _as_text(cell: str) -> str:
    """A spreadsheet would run text that begins like a formula, unless an apostrophe comes first."""
    is_formula = cell.lstrip().startswith(("=", "+", "-", "@")) and not (is_number(cell) or is_filler(cell))
    return f"'{cell}" if is_formula else cell
