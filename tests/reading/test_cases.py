"""Small files as people save them, each with its right answer, through the commands."""

import json
import shlex
from pathlib import Path

import pytest

from mintree.cli import main

CASES = Path(__file__).parent / "cases"


@pytest.fixture
def run(capsys, monkeypatch):
    def run(command):
        return main(shlex.split(command)), *capsys.readouterr()

    monkeypatch.chdir(CASES)
    return run


@pytest.mark.parametrize(
    ("data", "size", "classes"),
    [
        ("leading_zeros.csv", 2, "closed open closed open"),
        ("version_codes.csv --categorical version", 2, "old new old new"),
        ("year_first.csv --dates ymd", 1, "early early late late"),
        ("times_of_day.csv", 1, "quiet quiet busy busy quiet"),
        ("class_column_first.csv --target class", 1, "red white red white"),
        ("class_first.txt --target x0", 1, "1 0 1 0 1 0"),
        ("dense.arff", 1, "yes no yes no"),
        ("sparse.arff", 1, "1 0 1 0"),
        ("four.libsvm", 1, "1 -1 1 -1"),
        ("r_write_table.txt", 1, "a b a b"),
        ('single_quotes.csv --quote "\'"', 1, "no yes yes no"),
        ("units_row.csv --header-rows 2", 1, "slow fast slow fast"),
        ("orange_header.tab", 1, "flat tall flat tall"),
        ("orange_header.tab --header-rows 3", 1, "flat tall flat tall"),
        ("comments.csv --comment '#'", 1, "ok trip ok trip"),
    ],
)
def test_the_right_tree_and_its_predictions_without_the_flags(run, tmp_path, data, size, classes):
    status, printed, _ = run(f"solve {data} --json --out {tmp_path}/saved.json")
    assert (status, json.loads(printed)["status"], json.loads(printed)["size"]) == (0, "optimal", size)
    (tmp_path / "printed.json").write_text(printed)
    for tree in ("saved", "printed"):
        assert run(f"predict {tmp_path}/{tree}.json {data.split()[0]}")[1].split() == classes.split()


@pytest.mark.parametrize(
    ("file", "parts"),
    [
        ("year_first.csv", ["'24/03/15'", "--dates dmy or --dates ymd"]),
        ("single_quotes.csv", ["quote character is '", "--quote"]),
        ("units_row.csv", ["line 2", "--header-rows 2"]),
        ("comments.csv", ["comment", "--comment"]),
        ("class_first.txt", ["--target x3 or --target x0"]),
        ("version_codes.csv", ["'1.1' and '1.10'", "--categorical", "--decimal point"]),
    ],
)
def test_a_refusal_names_the_cause_and_the_flag(run, file, parts):
    status, _, said = run(f"solve {file}")
    assert status == 2
    assert [part for part in parts if part not in said] == []


@pytest.mark.parametrize(
    ("file", "remark"),
    [
        ("class_column_first.csv", "classes in 'class'"),
        ("dense.arff", "numbers: 'degrees'\n  categories: 'sky today' (2)\n  classes in 'walk'"),
        ("r_write_table.txt", "Dropped the index column"),
        ("orange_header.tab", "numbers: 'width', 'height'\n  classes in 'kind'"),
    ],
)
def test_remarks(run, file, remark):
    assert remark in run(f"solve {file}")[2]


def test_a_printed_tree_keeps_twins_apart(run, tmp_path):
    (table := tmp_path / "table").write_text("x,target\n250,a\n250.0,b\n3,b\n")
    (tree := tmp_path / "tree.json").write_text(run(f"solve {table} --categorical x --json")[1])
    assert run(f"predict {tree} {table}")[1].split() == ["a", "b", "b"]


def test_times_are_shown_as_times(run):
    assert "opened <= 10:47" in run("solve times_of_day.csv")[1]


@pytest.mark.parametrize(
    ("data", "new", "classes"),
    [
        ("units_row.csv --header-rows 2", "mass,speed\n1,3\n2,9\n", "slow fast"),
        ("year_first.csv --dates ymd", "day\n23/12/25\n25/01/01\n", "early late"),
        ("four.libsvm", "0\n0 2:1\n", "-1 -1"),
        ("times_of_day.csv", "opened\n1:00 PM\n10:00:30\n", "busy quiet"),
    ],
)
def test_a_tree_on_another_table(run, tmp_path, data, new, classes):
    run(f"solve {data} --out {tmp_path}/tree.json")
    (tmp_path / "new").write_text(new)
    assert run(f"predict {tmp_path}/tree.json {tmp_path}/new")[1].split() == classes.split()
