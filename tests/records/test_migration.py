"""Records of format 1, whose runs all began with a single leaf of mintree's own."""

import pytest
from made_up_records import in_fold, write_study

from mintree.records.file import read_records
from mintree.records.record import FORMAT

LEAF = {"status": "feasible", "objective": 9, "lower_bound": 0, "size": 0, "depth": 0, "errors": 9}


def migrated(folder, points, label="program", **fields):
    trace = [dict(zip(("seconds", "objective", "lower_bound"), point, strict=True)) for point in points]
    stored = in_fold(label, "x", 1) | {"format": 1, "trace": trace, "tree": {"class": "a"}} | fields
    content = (write_study(folder, [stored]) / "runs.jsonl").read_bytes()
    [run] = read_records(folder)
    assert (folder / "runs.jsonl").read_bytes() == content and run.format == FORMAT
    return run, [(point.seconds, point.objective, point.lower_bound) for point in run.trace]


@pytest.mark.parametrize("ended", ["crash", "error", "timeout", "memory"])
def test_a_run_that_gave_no_tree_has_none(tmp_path, ended):
    run, trace = migrated(tmp_path, [(0, 9, 0), (0.5, 9, 2)], **LEAF | {"ended": ended, "lower_bound": 2})
    assert (run.status, run.lower_bound, run.ended, trace) == ("unknown", 2, ended, [(0.5, None, 2)])
    assert {run.objective, run.size, run.depth, run.errors, run.tree, run.held_out.accuracy} == {None}


@pytest.mark.parametrize(("status", "bound"), [("feasible", 0), ("optimal", 9)])
def test_a_leaf_that_a_solver_finished_with_is_kept(tmp_path, status, bound):
    run, trace = migrated(tmp_path, [(0, 9, 0)], **LEAF | {"status": status, "lower_bound": bound})
    assert (run.status, run.size, run.held_out.accuracy, trace) == (status, 0, 0.9, [(1, 9, bound)])


def test_a_trace_starts_with_the_solvers_first_tree(tmp_path):
    run, trace = migrated(tmp_path, [(0, 9, 0), (0.2, 5, 0), (1, 3, 3)])
    assert (run.objective, trace) == (3, [(0.2, 5, 0), (1, 3, 3)])
    points = [(0, 9, 0), (1, 3, 3)]  # for the size, 9 is not a leaf's value
    assert migrated(tmp_path, points, goal={"objective": "size"})[1] == points


@pytest.mark.parametrize(
    ("solver", "values", "anytime"),
    [
        ("cores", [9, 3], True),
        ("contree-anytime", [9, 3], False),
        ("streed", [9, 3], False),
        ("aghaei", [9, 5, 3], False),
        ("program", [9, 3], False),
        ("program", [9, 5, 3], True),
    ],
)
def test_whether_a_solver_reported_as_it_went_is_inferred(tmp_path, solver, values, anytime):
    points = [(place / 10, value, 0) for place, value in enumerate(values)]
    assert migrated(tmp_path, points, solver)[0].anytime is anytime


def test_a_record_of_the_present_format_keeps_its_leaf(tmp_path):
    run, trace = migrated(tmp_path, [(0, 9, 0)], **LEAF | {"format": FORMAT, "ended": "timeout"})
    assert (run.status, run.size, trace) == ("feasible", 0, [(0, 9, 0)])
