"""The small sets that scikit-learn ships. Its files are read directly, as importing it takes a second."""

import gzip
from importlib.util import find_spec
from pathlib import Path

import numpy as np

from mintree.errors import InputError
from mintree.reading.cells import Cells, Column

_CELL_MEASURES = ["radius", "texture", "perimeter", "area", "smoothness", "compactness", "concavity"]
_CELL_MEASURES += ["concave points", "symmetry", "fractal dimension"]
_WINE = (
    "alcohol malic_acid ash alcalinity_of_ash magnesium total_phenols flavanoids nonflavanoid_phenols "
    "proanthocyanins color_intensity hue od280/od315_of_diluted_wines proline"
)
# The files have no column names. These are the ones that scikit-learn's loaders give.
SETS = {
    "iris": (
        "iris.csv",
        [f"{part} {side} (cm)" for part in ("sepal", "petal") for side in ("length", "width")],
    ),
    "wine": ("wine_data.csv", _WINE.split()),
    "breast_cancer": (
        "breast_cancer.csv",
        [form.format(name) for form in ("mean {}", "{} error", "worst {}") for name in _CELL_MEASURES],
    ),
    "digits": ("digits.csv.gz", [f"pixel_{row}_{column}" for row in range(8) for column in range(8)]),
}


def read_bundled(name: str) -> Cells:
    file, names = SETS[name]
    package = find_spec("sklearn")
    if not package or not package.origin:
        raise InputError("this set comes with scikit-learn, which is not installed")
    content = (Path(package.origin).parent / "datasets" / "data" / file).read_bytes()
    if file.endswith(".gz"):
        lines, labels = gzip.decompress(content).decode().splitlines(), list(map(str, range(10)))
    else:
        facts, *lines = content.decode().splitlines()
        labels = facts.split(",")[2:]  # after the numbers of rows and columns
    *columns, classes = np.loadtxt(lines, delimiter=",").T
    target = Column.from_values("target", [labels[int(position)] for position in classes])
    return Cells((*map(Column, names, columns), target), len(lines))
