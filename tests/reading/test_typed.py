"""Frames, Parquet files and workbooks: what their types say holds, and distinct values stay distinct."""

import io
import json
import zipfile
from datetime import UTC, datetime, time, timedelta

import numpy as np
import pandas as pd
import pytest
from tabular import classes_of, names_of, reader, workbook

import mintree
from mintree.errors import InputError
from mintree.reading.frames import to_dataset
from mintree.reading.options import ReadOptions

SIZES = ["tiny", "small", "medium", "large", "huge", "vast"]


@pytest.fixture
def read(tmp_path):
    return reader(tmp_path)


def column(cells, **options):
    said = []
    data = to_dataset(
        pd.DataFrame({"x": cells}), np.arange(len(cells)) % 2, ReadOptions(**options), said.append
    )
    return data, " ".join(map(str, said))


@pytest.mark.parametrize(
    "cells",
    [
        ["007", "7"],
        ["1.1", "1.10"],
        ["250", "250.0"],
        ["a", "a "],
        ["1", " 1"],
        ["\xe9", "e\u0301"],
        ["EU", "NA", "null"],
        ["1", "2", "many"],
        [str(2**53), str(2**53 + 1)],
        ["2024-01-02", "2024-01-02 00:00"],
    ],
)
def test_different_strings_never_merge(read, cells):
    saved = read(pd.DataFrame({"x": cells, "target": range(len(cells))}).to_parquet())
    for data in (column(cells)[0], saved):
        assert {feature.category for feature in data.features} == set(cells)
    tree = mintree.solve(saved.values, saved.labels).tree
    tree = mintree.Tree(tree.nodes, saved.features, saved.classes)
    assert tree.predict(pd.DataFrame({"x": cells[::-1]})).tolist() == list(range(len(cells)))[::-1]


def test_numerals_become_numbers_where_that_loses_nothing():
    with pytest.warns(UserWarning, match="holds text, read as numbers"):
        assert to_dataset([["10"], [" 9.5"]], [0, 1]).values.tolist() == [[10], [9.5]]


def test_rows_with_a_word_for_missing_can_still_be_dropped():
    data, said = column(["a", "?", "b"], missing="drop")
    assert len(data) == 2 and "Dropped 1 row" in said


@pytest.mark.parametrize("other", ["300", "3+"])
def test_categorical_means_the_same_everywhere(read, other):
    cells = ["250", "250.0", other]
    frame = pd.DataFrame({"x": cells, "target": [0, 1, 0]})
    files = [
        frame.to_csv(index=False),
        frame.to_parquet(),
        workbook(a=[list(frame), *frame.to_numpy().tolist()]),
    ]
    for data in [column(cells, categorical=("x",))[0], *(read(file, categorical=("x",)) for file in files)]:
        assert [feature.category for feature in data.features] == cells


def test_padded_numbers_that_do_not_merge_keep_their_order(read):
    assert read("month,target\n01,a\n12,b\n").values.tolist() == [[1], [12]]
    assert "leading zero" in read.remarks


def test_ordered_categories_keep_their_order(read, tmp_path):
    frame, y = pd.DataFrame({"size": pd.Categorical(SIZES, SIZES, ordered=True)}), [0, 0, 0, 1, 1, 1]
    assert read(frame.assign(target=y).to_parquet()).values.ravel().tolist() == list(range(6))
    mintree.solve(frame, y).tree.save(tmp_path / "tree.json")
    tree = mintree.Tree.load(tmp_path / "tree.json")
    assert tree.size == 1 and "size <= medium" in tree.to_text()
    assert tree.predict(pd.DataFrame({"size": ["vast", "medium"]})).tolist() == [1, 0]
    with pytest.raises(InputError, match="'odd' is not one of the ordered categories"):
        tree.predict(pd.DataFrame({"size": ["odd"]}))


@pytest.mark.parametrize(
    ("cells", "seconds"),
    [([time(13, 5), time(7, 50, 1)], [47_100, 28_201]), ([timedelta(2, 60), timedelta(0, 5)], [172_860, 5])],
)
def test_times_and_durations_in_every_format(read, cells, seconds):
    frame = pd.DataFrame({"x": cells, "target": [0, 1]})
    files = [
        frame.to_csv(index=False),
        frame.to_parquet(),
        workbook(a=[list(frame), [cells[0], 0], [cells[1], 1]]),
    ]
    for data in [column(cells)[0], *map(read, files)]:
        assert (data.features[0].kind, data.values.ravel().tolist()) == ("time", seconds)


@pytest.mark.parametrize(
    "start", ["2300-01-01T12:00:00.00000", "1492-10-12T00:00:00.00000", "2024-03-15T10:00:00.00000000"]
)
def test_the_finest_times_stay_apart(read, tmp_path, start):
    cells, y = [f"{start}{n}" for n in range(4)], list("abab")
    frame = pd.DataFrame({"x": np.array(cells, dtype="datetime64"), "target": y})
    for content in (frame.to_csv(index=False), frame.to_parquet()):
        assert (np.diff(read(content).values.ravel()) > 0).all()
    result = mintree.solve(frame[["x"]], y)
    result.tree.save(tmp_path / "flat.json")
    (tmp_path / "nested.json").write_text(json.dumps({"format": 1, "tree": result.tree.to_nested()}))
    for tree in map(mintree.Tree.load, tmp_path.glob("*.json")):
        assert tree.predict(frame[2:]).tolist() == ["a", "b"]
        assert tree.predict(pd.DataFrame({"x": ["1000-01-01", cells[2], "9999-12-31"]})).tolist() == list(
            "aab"
        )
        assert f"x <= {cells[1].replace('T', ' ')}" in tree.to_text()


def test_microseconds_that_no_origin_keeps_apart_are_refused():
    with pytest.raises(InputError, match="too close"):
        column([datetime(year, 1, 1, 0, 0, 0, n) for year in (900, 9000) for n in range(4)])


@pytest.mark.parametrize("options", [{}, {"missing": "drop"}])
def test_plain_numbers_mean_what_they_mean_the_long_way(options):
    frame = pd.DataFrame({"a": np.arange(12) / 7, "b": np.arange(12) % 2, "row": np.arange(12)})
    y = [None if options else 1] + [0, 1] * 5 + [1]

    def outcome(**more):
        said = []
        data = to_dataset(frame, y, ReadOptions(**options, **more), said.append, sample_weight=frame.a)
        parts = (data.values, data.labels, data.weights)
        return (
            [f.column for f in data.features],
            data.classes,
            [part.tolist() for part in parts],
            list(map(str, said)),
        )

    assert outcome() == outcome(na_values=("absent",))
    assert "'row' looks like an identifier" in outcome()[-1][0]


def test_int96_timestamps(read):
    def saved(cells):
        return pd.DataFrame({"x": cells, "target": [0, 1]}).to_parquet(use_deprecated_int96_timestamps=True)

    days = [datetime(9999, 12, 31), datetime(1500, 1, 1)]
    assert read(saved(days)).values.ravel().tolist() == [day.replace(tzinfo=UTC).timestamp() for day in days]
    assert read(saved(pd.to_datetime([1, 2]))).values.ravel().tolist() == [1e-9, 2e-9]


def test_whole_number_names_match_by_name():
    frame = pd.DataFrame({0: [1, 2, 3, 4], 1: [9, 0, 9, 0]})
    tree = mintree.solve(frame, list("aabb")).tree
    assert tree.predict(frame[[1, 0]]).tolist() == tree.predict(frame.to_numpy()).tolist() == list("aabb")


@pytest.mark.parametrize("name", ["Unnamed: 0", ""])
def test_no_column_of_x_is_left_out(name):
    frame = pd.DataFrame({name: [0, 1, 2, 3], "id": [5, 30, 7, 41], "x": 1})
    with pytest.warns(UserWarning, match="identifier|has no name"):
        assert to_dataset(frame, list("abab")).values.tolist() == frame.to_numpy().tolist()


def test_strict_workbooks(read):
    usual = zipfile.ZipFile(io.BytesIO(workbook(a=[["x", "target"], [1, "a"], [2, "b"]])))
    with zipfile.ZipFile(saved := io.BytesIO(), "w") as strict:
        for name in usual.namelist():
            part = usual.read(name)
            for path in (b"spreadsheetml/%smain", b"officeDocument/%srelationships"):
                old, new = (
                    b"schemas.openxmlformats.org/" + path % b"2006/",
                    b"purl.oclc.org/ooxml/" + path % b"",
                )
                part = part.replace(old, new)
            strict.writestr(name, part)
    assert classes_of(read(saved.getvalue())) == ["a", "b"]


def test_formulas_that_were_never_computed(read):
    content = workbook(a=[["x", "twice", "target"], [1, "=2*A2", "a"], [2, "=2*A3", "b"]])
    with pytest.raises(InputError, match="'twice': its formulas were never computed"):
        read(content, missing="value")
    assert names_of(read(content, drop=("twice",))) == ["x"]
