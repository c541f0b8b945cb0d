import copy
import functools
import gzip
import json
import math
import operator
import sys

import pytest
from made_up_records import in_fold, record, write_study

from mintree import analysis
from mintree.errors import InputError
from mintree.records.file import read_records
from mintree.records.record import FORMAT

LINE = json.dumps(record()) + "\n"


def test_the_archive_and_the_plain_file_are_both_read(tmp_path):
    write_study(tmp_path, [record("b")])
    (tmp_path / "runs.jsonl.gz").write_bytes(gzip.compress(LINE.encode()))
    assert [each.label for each in read_records(tmp_path)] == ["a", "b"]


@pytest.mark.parametrize("tail", [LINE[:1].encode(), LINE[:-2].encode(), b'{"label": "\xc3', b"\0\0\0"])
def test_a_torn_last_line_is_skipped(tmp_path, tail):
    (tmp_path / "runs.jsonl").write_bytes(LINE.encode() + tail)
    assert [each.label for each in read_records(tmp_path)] == ["a"]


@pytest.mark.parametrize(
    ("line", "complaint"),
    [
        (LINE[:40], "damaged record"),
        ("[1, 2]", "not a record"),
        (json.dumps(record(format=FORMAT + 1)), f"the record has format {FORMAT + 1}"),
        (json.dumps(record(status="done")), "status: input should be"),
        (json.dumps(record() | {"seconds": "fast"}), "seconds: input should be a valid number"),
        (json.dumps(record(limits={})), "limits.seconds: field required"),
        (json.dumps(record(goal={"objective": "width"})), "goal: unknown objective"),
    ],
)
def test_damage_is_named_with_its_file_and_line(tmp_path, line, complaint):
    (tmp_path / "runs.jsonl").write_text(f"{LINE}{line}\n{LINE}")
    with pytest.raises(InputError, match=f"runs.jsonl, line 2: {complaint}"):
        analysis.load_runs(tmp_path)


def test_a_cut_off_archive_is_refused(tmp_path):
    (tmp_path / "runs.jsonl.gz").write_bytes(gzip.compress(LINE.encode())[:-20])
    with pytest.raises(InputError, match=r"cannot read .*runs\.jsonl\.gz"):
        read_records(tmp_path)


def test_folders_without_records_are_refused(tmp_path):
    with pytest.raises(InputError, match="is not a folder"):
        analysis.load_runs(tmp_path / "absent")
    with pytest.raises(InputError, match=r"holds no runs\.jsonl"):
        analysis.load_runs(tmp_path)
    with pytest.raises(InputError, match="no runs to report"):
        analysis.load_runs(write_study(tmp_path, []))


def test_a_solver_may_note_text_among_its_counters(tmp_path):
    stats = {"backend": "glucose", "nodes": 5, "reduced_n": "none"}
    runs = analysis.load_runs(write_study(tmp_path, [record(stats=stats)]))
    assert runs["nodes"].tolist() == [5] and runs["reduced_n"].isna().all()


@pytest.mark.parametrize(
    ("goal", "question"),
    [
        ({"max_errors": 0, "certify": True, "later": None}, "objective size"),
        ({"later": 2, "max_depth": 3}, "objective size, max-depth 3, later 2"),
        ({"objective": "regularized", "lambda": 1}, "objective regularized, lambda 1.0"),
    ],
)
def test_a_goal_is_worded_alike_whichever_release_wrote_it(tmp_path, goal, question):
    assert analysis.load_runs(write_study(tmp_path, [record(goal=goal)]))["goal"].tolist() == [question]


def test_an_objective_that_a_record_names_is_not_imported(tmp_path):
    wording = {"title": "Least width", "quantity": "width", "is_whole": True, "breaks_ties_by_size": False}
    [run] = read_records(write_study(tmp_path, [record(goal={"objective": "this.Width"}, wording=wording)]))
    assert (run.question, run.wording.title) == ("objective this.Width", "Least width")
    assert "this" not in sys.modules


def numbers_in(part, path=()):
    if isinstance(part, dict | list):
        for key, value in part.items() if isinstance(part, dict) else enumerate(part):
            yield from numbers_in(value, (*path, key))
    elif type(part) in (int, float):
        yield path


@pytest.mark.parametrize(
    "number", [math.nan, math.inf, -math.inf, 10**400], ids=["nan", "inf", "-inf", "huge"]
)
def test_no_field_takes_a_number_that_is_not_finite(tmp_path, number):
    trace = [{"seconds": 0.5, "objective": 4, "lower_bound": 1}]
    check = {"verified": True, "bytes": 9, "check_seconds": 0.1}
    whole = in_fold(
        "a", "x", 1, trace=trace, certificate=check, seed=1, load=0.1, check_limit=5, settings={"k": 1}
    )
    for *parents, last in list(numbers_in(whole))[1:]:  # the first is the format
        damaged = copy.deepcopy(whole)
        functools.reduce(operator.getitem, parents, damaged)[last] = number
        place = ".".join(map(str, [*parents, last]))
        with pytest.raises(InputError, match=f"runs.jsonl, line 2: {place}: input should be"):
            read_records(write_study(tmp_path, [whole, damaged]))


def test_a_counter_that_is_not_finite_is_read_as_missing(tmp_path):
    stats = {"rate": math.nan, "nodes": 10**400, "each": [1, {"gap": math.inf}]}
    [run] = read_records(write_study(tmp_path, [record(stats=stats)]))
    assert run.stats == {"rate": None, "nodes": None, "each": [1, {"gap": None}]}
