import gzip
from itertools import islice

import numpy as np
import pytest

from mintree.benchmarks import thesis
from mintree.benchmarks.sampling import draws, sample
from mintree.data.dataset import Dataset
from mintree.data.shape import shape
from mintree.errors import InputError


def test_the_draws_are_the_authors():
    assert list(islice(draws(0), 3)) == [1180328214, 704599848, 1822903257]
    assert list(islice(draws(7), 3)) == [2056327586, 5950589, 1176757323]


def test_witty_solved_388_of_700():
    assert len({row["instance"] for row in thesis.published()}) == 700
    assert sum(row["size"] is not None for row in thesis.published()) == 388


@pytest.mark.parametrize("name", thesis.DATASETS)
def test_a_set_matches_table_1_and_its_instances_the_published_counts(name, pmlb_folder):
    whole = thesis.whole_set(name)
    assert shape(whole.table) == {
        key: int(thesis.RECIPES[name][key]) for key in ("n", "d", "c", "delta", "D")
    }
    rows = [row for row in thesis.published() if row["dataset"] == name]
    assert len(rows) == 20
    for row in rows:
        data = sample(whole, row["percent"], row["seed"])
        found = len(data), data.labels.sum(), data.table.ranks.max(axis=0).sum()
        assert found == (row["rows"], row["positives"], row["cuts"]), row["instance"]


def test_a_recipe_orders_drops_and_encodes_and_keeps_the_last_of_equal_rows(tmp_path, monkeypatch):
    rows = ["id size colour target", "1 5 0 2", "2 6 1 1", "3 5 0 1", "4 7 2 3"]
    path = tmp_path / "toy.tsv.gz"
    path.write_bytes(gzip.compress("\n".join(rows).replace(" ", "\t").encode()))
    steps = {"row_order": "3|2|1|0", "drop": "id", "one_hot": "colour", "positive": "2"}
    monkeypatch.setitem(thesis.RECIPES, "toy", {"file": "toy", "sha256": "", **steps})
    monkeypatch.setattr(thesis, "pmlb_file", lambda *_: path)
    binary, multiclass = thesis.instance("toy/100/5"), thesis.instance("toy/100/5", multiclass=True)
    assert binary.values.tolist() == multiclass.values.tolist() == [[7, 0, 0, 1], [6, 0, 1, 0], [5, 1, 0, 0]]
    assert binary.labels.tolist() == [0, 0, 1]
    assert [multiclass.classes[label] for label in multiclass.labels] == [3, 1, 2]


def test_an_instance_by_name(pmlb_folder):
    assert len(thesis.instance("cleve/20/3")) == 60
    assert np.array_equal(thesis.instance("cleve/100/5").values, thesis.whole_set("cleve").values)


def test_the_multiclass_variant_has_the_same_rows(pmlb_folder):
    binary, multiclass = thesis.instance("ecoli/50/0"), thesis.instance("ecoli/50/0", multiclass=True)
    assert np.array_equal(binary.values, multiclass.values)
    assert multiclass.table.class_count == 5


@pytest.mark.parametrize(
    ("name", "message"), [("cleve", "SET/PERCENT/SEED"), ("cleve/20/-1", "SET/"), ("clove/20/0", "no set")]
)
def test_a_bad_name_is_refused(name, message):
    with pytest.raises(InputError, match=message):
        thesis.instance(name)


@pytest.mark.parametrize(
    ("percent", "seed", "message"),
    [(0, 0, "percent"), (101, 0, "percent"), (50, 2**31, "seed"), (9, 0, "one row")],
)
def test_a_bad_sample_is_refused(percent, seed, message):
    with pytest.raises(InputError, match=message):
        sample(Dataset.from_arrays(np.eye(10), range(10)), percent, seed)


def test_shape_of_degenerate_tables():
    assert shape(Dataset.from_arrays([[1, 2]], [0]).table) == {"n": 1, "d": 2, "c": 0, "delta": 0, "D": 1}
    assert shape(Dataset.from_arrays(np.empty((2, 0)), [0, 1]).table)["delta"] == 0


def test_shape_leaves_out_a_delta_that_takes_too_long(monkeypatch):
    monkeypatch.setattr("mintree.data.shape._MOST_COMPARISONS", 1000)
    assert "delta" not in shape(Dataset.from_arrays(np.eye(200), [0] * 200).table)
