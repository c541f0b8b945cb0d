import gzip
import json

import pytest
from made_up_records import record, write_study

from mintree import analysis
from mintree.errors import InputError
from mintree.records.file import FORMAT, read_records

LINE = json.dumps(record()) + "\n"


def test_the_archive_and_the_plain_file_are_both_read(tmp_path):
    write_study(tmp_path, [record("b")])
    (tmp_path / "runs.jsonl.gz").write_bytes(gzip.compress(LINE.encode()))
    assert [each["label"] for each in read_records(tmp_path)] == ["a", "b"]


@pytest.mark.parametrize("tail", [LINE[:1].encode(), LINE[:-2].encode(), b'{"label": "\xc3', b"\0\0\0"])
def test_a_torn_last_line_is_skipped(tmp_path, tail):
    (tmp_path / "runs.jsonl").write_bytes(LINE.encode() + tail)
    assert read_records(tmp_path) == [record()]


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


def test_a_solver_may_note_text_among_its_counters(load):
    runs = load([record(stats={"backend": "glucose", "nodes": 5, "reduced_n": "none"})])
    assert runs["nodes"].tolist() == [5] and runs["reduced_n"].isna().all()
