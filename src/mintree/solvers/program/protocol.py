"""Writes the table that an outside program reads, and turns the lines that it prints into reports."""

import csv
import math
import re
from pathlib import Path
from typing import Annotated, Any

import numpy as np
from numpy.typing import NDArray
from pydantic import BaseModel, Field, ValidationError

from mintree.data.dataset import EDGE, Dataset
from mintree.errors import CheckError
from mintree.solving.run import Run
from mintree.tree import deep_json
from mintree.tree.rank_tree import LEAF, RankTree
from mintree.tree.thresholds import place_thresholds

_TOLERANCE = 1e-9  # for a bound that was computed or printed in floating point
_PLAIN_NAME = re.compile(r"[A-Za-z0-9_][A-Za-z0-9_ .()/=-]*")  # needs no quoting, in CSV or in JSON
_ROWS_AT_ONCE = 1000


class ProgramTable:
    """The table as a program sees it: it holds only numbers, and its column names need no quoting."""

    def __init__(self, data: Dataset) -> None:
        self._data = data
        names = [feature.column for feature in data.features]
        if len({*names, "class"}) <= len(names) or not all(map(_PLAIN_NAME.fullmatch, names)):
            names = [f"x{column}" for column in range(len(names))]
        self._columns = {name: column for column, name in enumerate(names)}
        self._labels = {str(label): label for label in range(len(data.classes))}
        self._values = _with_missing_near_others(data)
        self._distinct: dict[int, NDArray[np.float64]] = {}

    def write(self, path: Path) -> None:
        with path.open("w", newline="") as file:
            writer = csv.writer(file, lineterminator="\n")
            writer.writerow([*self._columns, "class"])
            for start in range(0, len(self._data), _ROWS_AT_ONCE):
                rows = slice(start, start + _ROWS_AT_ONCE)
                block = np.column_stack([self._values[rows], self._data.labels[rows]])
                writer.writerows(map(number_text, row) for row in block.tolist())

    def write_weights(self, path: Path) -> None:
        weights = np.ones(len(self._data)) if self._data.weights is None else self._data.weights
        path.write_text("".join(f"{number_text(weight)}\n" for weight in weights.tolist()))

    def rank_tree(self, root: object) -> RankTree:
        nodes, waiting = [], [root]
        while waiting:
            match waiting.pop():
                case {"feature": feature, "threshold": threshold, "left": left, "right": right}:
                    nodes.append(self._cut(feature, threshold))
                    waiting += [right, left]
                case {"class": label}:
                    nodes.append((LEAF, self._label(label)))
                case _:
                    raise CheckError(f"node {len(nodes)} of the program's tree is neither a cut nor a leaf")
        return RankTree(tuple(nodes))

    def _label(self, label: object) -> int:
        if (number := self._labels.get(str(label).removesuffix(".0"))) is None:
            numbers = f"{{data}} numbers the classes from 0 to {len(self._labels) - 1}"
            raise CheckError(f"the program's tree has the class {label!r}, but {numbers}")
        return number

    def _cut(self, feature: Any, threshold: Any) -> tuple[int, int]:
        column: Any = self._columns.get(feature) if isinstance(feature, str) else feature
        if type(column) not in (int, float) or column not in range(len(self._columns)):
            raise CheckError(f"the program's tree has the feature {feature!r}, which the table lacks")
        if type(threshold) not in (int, float) or not abs(threshold) <= EDGE:
            raise CheckError(f"the program's tree has the threshold {threshold!r}, which is no finite number")
        if (column := int(column)) not in self._distinct:
            self._distinct[column] = np.unique(self._values[:, column])
        return column, int(np.searchsorted(self._distinct[column], float(threshold), side="right")) - 1


class _Answer(BaseModel, strict=True):
    tree: Any = None
    lower_bound: Annotated[float, Field(allow_inf_nan=False)] | None = None
    tie_bound: int | None = None
    infeasible: bool | None = None
    stats: dict[str, Any] | None = None


class Answers:
    """Turns a program's lines into the reports of a run."""

    def __init__(self, run: Run, table: ProgramTable) -> None:
        self._run, self._table = run, table
        self._claimed = (0.0, 0)
        self.count = 0

    def take(self, line: str) -> bool:
        """Report the line to the run, or return False if it is not an answer."""
        try:
            fields = deep_json.loads(line)
        except (ValueError, RecursionError):
            return False
        if not isinstance(fields, dict) or fields.keys().isdisjoint(_Answer.model_fields):
            return False
        try:
            answer = _Answer.model_validate(fields)
        except ValidationError as error:
            fault = error.errors()[0]
            raise CheckError(f"the program's {fault['loc'][0]}: {fault['msg'].lower()}") from None
        self.count += 1
        self._run.stats.update(answer.stats or {})
        if answer.tree is not None:
            self._offer(answer.tree)
        if answer.infeasible:
            self._run.refute()
        self._claimed = max(self._claimed, (answer.lower_bound or 0.0, answer.tie_bound or 0))
        self._prove(*self._claimed)
        return True

    def _offer(self, nested: object) -> None:
        run, tree = self._run, self._table.rank_tree(nested)
        measures = run.offer(tree)
        if run.best_tree is not tree and not run.allows(
            place_thresholds(tree, run.problem.searched), measures
        ):
            errors = float(measures.errors * run.table.unit)
            found = f"size {measures.size}, depth {measures.depth} and {errors:.10g} errors"
            raise CheckError(f"the program's tree has {found}, and does not meet the goal ({run.goal})")

    def _prove(self, bound: float, tie_bound: int) -> None:
        """A bound within rounding of the best tree's value meets it, whichever of the two came first."""
        run, slack = self._run, _TOLERANCE * max(1.0, bound)
        if abs(bound - run.upper_bound) <= slack:
            run.prove(run.upper_bound, tie_bound)
        elif run.goal.is_whole:
            run.prove(math.ceil(bound - slack), tie_bound)
        else:
            run.prove(bound - slack, tie_bound)


def number_text(number: float) -> str:
    """The shortest text that reads back as this number."""
    return repr(number).removesuffix(".0")


def _with_missing_near_others(data: Dataset) -> NDArray[np.float64]:
    """Moves missing numbers from ±EDGE to just beyond their column's others, so that no sum overflows."""
    with_missing = [column for column, feature in enumerate(data.features) if feature.missing]
    values = data.values.copy() if with_missing else data.values
    for column in with_missing:
        cells = values[:, column]
        beyond = min(EDGE, 2 * float(np.abs(cells[np.abs(cells) < EDGE]).max(initial=0)) + 1)
        cells.clip(-beyond, beyond, out=cells)
    return values
