"""Folders, globs, folds, columns, and the goals that go with a table."""

import gc
import itertools
import weakref
from dataclasses import replace

import numpy as np
import pytest
from benching import STRIPES

from mintree.benchmarks.suites import get_suite
from mintree.errors import InputError
from mintree.experiments.plan.expand import Overrides, plan
from mintree.experiments.plan.resume import agenda


def jobs(*files, solvers=("cores",), **flags):
    return plan(None, Overrides(files=list(map(str, files)), solvers=solvers, **flags), print).jobs


def names(*files):
    return [job.instance.name for job in jobs(*files)]


def test_a_folder_and_a_glob_give_a_set_for_each_table(tmp_path):
    folder = tmp_path / "my [1] tables"
    (folder / "more").mkdir(parents=True)
    for name in ("b.CSV", "a.1.csv", "more/a.1.csv", "notes.md", ".hidden.csv", "~$open.xlsx"):
        (folder / name).write_text(STRIPES)
    assert names(folder) == ["a.1", "b"]
    assert names(tmp_path / "my*/**/*.csv") == ["a.1", "more/a.1"]
    with pytest.raises(InputError, match="no file matches"):
        names(tmp_path / "*.csv")
    (folder / "b.tsv").write_text(STRIPES)
    with pytest.raises(InputError, match="would both be called b"):
        names(folder)


def test_folds_part_the_rows_and_columns_are_nested():
    found = jobs("wine", samples={"folds": 3, "columns": [2, 5]})
    assert found[1].instance.name == "wine/100/0/2cols/fold2of3"
    few, many = ({one.column for one in found[place].instance.load().features} for place in (0, 3))
    assert len(few) == 2 and len(many) == 5 and few < many
    folds = [job.instance.rows for job in found[3:]]
    held_out = [set(map(bytes, np.ascontiguousarray(rows.held_out.values))) for rows in folds]
    assert sum(map(len, held_out)) == len(set.union(*held_out)) == 178
    for rows, test in zip(folds, held_out, strict=True):
        assert set(map(bytes, np.ascontiguousarray(rows.training.values))) == set.union(*held_out) - test


def test_held_out_accuracy_is_that_of_the_recorded_tree(bench, tmp_path):
    bench.data.write_text("x,target\n" + "".join(f"{x},{int(x > 9 or x == 3)}\n" for x in range(20)))
    assert bench.run("--solver", "cores", "--folds", 2, "--objective", "errors", "--max-depth", 1) == 0
    tests = {job.instance.name: job.instance.rows.held_out for job in jobs(bench.data, samples={"folds": 2})}
    for run in bench.records():
        test, root = tests[run["instance"]], run["tree"]
        sides = np.where(
            test.values[:, 0] <= root["threshold"], root["left"]["class"], root["right"]["class"]
        )
        assert run["held_out"]["accuracy"] == np.mean(sides == np.array(test.classes)[test.labels])
    assert min(run["held_out"]["accuracy"] for run in bench.records()) < 1


def test_weights_are_part_of_the_data_and_of_the_goal(tmp_path):
    (file := tmp_path / "a.csv").write_text("x,w,target\n0,1,a\n1,2,b\n")
    anything = {"solvers": ["unruly.Versatile"]}
    [weighted] = jobs(file, read={"weights": "w"}, **anything)
    [plain] = jobs(file, read={"drop": ["w"]}, **anything)
    assert weighted.goal.weighted and not plain.goal.weighted
    assert weighted.instance.sha256 != plain.instance.sha256
    with pytest.raises(InputError, match="a: class_weight: the table has no class 'c'"):
        jobs(file, goal={"class_weight": ["c=2"]}, **anything)


@pytest.mark.parametrize(
    ("goal", "expected"),
    [
        ({}, ["objective sparse, lambda 0.02", "objective size"]),
        ({"objective": "size"}, ["objective size"] * 2),
        ({"objective": "sparse", "lambda": [0.5]}, ["objective sparse, lambda 0.5"] * 2),
        ({"min_leaf": [2]}, ["objective sparse, min-leaf 2, lambda 0.02", "objective size, min-leaf 2"]),
    ],
)
def test_a_suite_fills_what_the_goal_leaves_open(monkeypatch, goal, expected):
    suite = replace(get_suite("demo", {}), goals={"iris": {"objective": "sparse", "lambda": 0.02}})
    monkeypatch.setattr("mintree.experiments.plan.tables.get_suite", lambda *_: suite)
    samples = {"datasets": ["iris", "wine"], "percents": [100]}
    assert [
        str(job.goal) for job in jobs(solvers=["unruly.Versatile"], samples=samples, goal=goal)
    ] == expected


def test_only_the_last_table_is_held(tmp_path):
    for name in "abc":
        (tmp_path / f"{name}.csv").write_text(STRIPES)
    found = jobs(tmp_path)
    tables = [weakref.ref(job.instance.load()) for job in found]
    gc.collect()
    assert [table() is not None for table in tables] == [False, False, True]


def test_the_runs_that_are_compared_follow_each_other_in_a_changing_order():
    pending = agenda(jobs(solvers=["cores", "cart", "witness"], repetitions=2), None).pending
    races = [list(race) for _, race in itertools.groupby(pending, lambda job: (job.instance, job.repetition))]
    assert {len(race) for race in races} == {3}
    assert {race[0].label for race in races} == {"cores", "cart", "witness"}
