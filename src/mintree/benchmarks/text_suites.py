"""Loads the suites whose files are space-separated numbers, or CSV with a header in two of them."""

from io import BytesIO

import numpy as np

from mintree.benchmarks.download import suite_content
from mintree.benchmarks.facts import read_facts
from mintree.data.dataset import Dataset
from mintree.errors import InputError

_URL = "https://raw.githubusercontent.com/{github}/{commit}/{path}"
_REGRESSION = "regression"  # its targets are numbers

_ROWS = read_facts("suite_files.csv")
FILES = {
    suite: {row["name"]: row for row in _ROWS if row["suite"] == suite}
    for suite in dict.fromkeys(row["suite"] for row in _ROWS)
}


def whole_set(suite: str, name: str) -> Dataset:
    """Load one data set of a suite."""
    if not (facts := FILES[suite].get(name)):
        raise InputError(f"the suite {suite} has no set {name!r}; it has {', '.join(FILES[suite])}")
    content = suite_content(f"{suite}/{name}.txt", _URL.format_map(facts), facts["sha256"])
    if suite == _REGRESSION:
        cells = np.loadtxt(BytesIO(content), delimiter=",", skiprows=1)
        names = content.decode("utf-8-sig").splitlines()[0].split(",")[:-1]
        return Dataset.from_arrays(cells[:, :-1], cells[:, -1], names)
    if b"," in content:
        import pandas as pd

        from mintree.reading.frames import to_dataset

        frame = pd.read_csv(BytesIO(content))
        return to_dataset(frame.iloc[:, :-1], frame.iloc[:, -1], notify=lambda remark: None)
    cells, target = np.loadtxt(BytesIO(content)), 0 if facts["class_column"] == "first" else -1
    return Dataset.from_arrays(np.delete(cells, target, axis=1), cells[:, target].astype(int))


def goals(suite: str) -> dict[str, dict[str, object]]:
    """Return the goal of each data set that was published with a lambda."""
    lambdas = {name: facts["lambda"] for name, facts in FILES[suite].items() if facts["lambda"]}
    return {name: {"objective": "sparse", "lambda": float(text)} for name, text in lambdas.items()}
