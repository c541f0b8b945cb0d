"""Named collections of data sets, with the samples that a study takes of them by default."""

from collections.abc import Callable
from dataclasses import dataclass

from mintree.data import thesis
from mintree.data.dataset import Dataset


@dataclass(frozen=True)
class Suite:
    datasets: tuple[str, ...]
    percents: tuple[int, ...]
    seeds: tuple[int, ...]
    load: Callable[[str], Dataset]


def _bundled(name: str) -> Dataset:
    from sklearn import datasets

    bunch = getattr(datasets, f"load_{name}")()
    names = [str(name) for name in bunch.feature_names]
    return Dataset.from_arrays(bunch.data, bunch.target_names[bunch.target], names)


SUITES = {
    "demo": Suite(("iris", "wine", "breast_cancer"), (20, 50), (0, 1), _bundled),
    "thesis": Suite(thesis.DATASETS, thesis.PERCENTS, thesis.SEEDS, thesis.whole_set),
    # Other names, so that nothing compares these with the published results for two classes.
    "thesis-multiclass": Suite(
        tuple(f"{name}-multiclass" for name in thesis.DATASETS),
        thesis.PERCENTS,
        thesis.SEEDS,
        lambda name: thesis.whole_set(name.removesuffix("-multiclass"), multiclass=True),
    ),
}
