"""No finished run is lost or repeated, and no process lives on."""

import gzip
import json
import os
import resource
import signal
import subprocess

import pytest
from benching import Bench, unruly
from unruly import Unruly, all_dead, eventually, started

from mintree.problem.options import Option


def repetitions(bench):
    return sorted(record["repetition"] for record in bench.records())


def test_the_same_command_runs_nothing_again(bench):
    bench.run(*unruly(), "--repetitions", 8)
    before = bench.file.read_bytes()
    assert [record["repetition"] for record in bench.records()] != list(range(8))  # shuffled
    assert bench.run(*unruly(), "--repetitions", 8) == 0
    assert bench.file.read_bytes() == before


@pytest.mark.parametrize(
    "change", [("--time-limit", 9), ("--memory-limit", 999), ("--max-size", 5), ("--repetitions", 2)]
)
def test_another_setup_is_another_run(bench, change):
    bench.run(*unruly())
    bench.run(*unruly(), *change)
    first, second = bench.records()
    assert first["wall_seconds"] != second["wall_seconds"]


def test_changed_data_or_options_are_run_anew(bench):
    bench.run(*unruly())
    bench.data.write_text("x,target\n0,a\n1,b\n2,a\n")
    bench.run(*unruly())
    bench.run(*unruly("fail"))
    assert [(run["size"], run["ended"]) for run in bench.records()] == [
        (3, "finished"),
        (2, "finished"),
        (2, "error"),
    ]


def test_an_option_that_is_added_later_orphans_no_record(bench, monkeypatch):
    bench.run(*unruly())
    monkeypatch.setattr(Unruly, "options", (*Unruly.options, Option("later", 3, "a new option")))
    bench.run(*unruly())
    assert bench.lines() == 1
    bench.run("--solver", "unruly.Unruly:later=4")
    assert bench.lines() == 2


def test_an_equal_run_is_copied_under_the_new_label(bench, tmp_path):
    bench.run(*unruly())
    [original] = bench.records()
    bench.file.with_suffix(".jsonl.gz").write_bytes(gzip.compress(bench.file.read_bytes()))
    bench.file.unlink()
    (tmp_path / "other").mkdir()
    other = Bench(tmp_path / "other")
    for _ in range(2):
        assert other.run("--solver", "unruly.Unruly", "--reuse", bench.out) == 0
    assert other.records() == [original | {"label": "unruly.Unruly", "solver": "unruly.Unruly", "log": None}]


@pytest.mark.parametrize(("cut", "kept"), [(1, 3), (40, 2)])
def test_a_torn_last_line_is_mended(bench, cut, kept):
    bench.run(*unruly(), "--repetitions", 3)
    before = bench.records()
    bench.file.write_bytes(bench.file.read_bytes()[:-cut])
    assert bench.run(*unruly(), "--repetitions", 4) == 0
    assert bench.records()[:kept] == before[:kept]
    assert repetitions(bench) == [0, 1, 2, 3]


def test_a_full_disk_stops_the_study_which_then_resumes(bench, capsys, monkeypatch):
    # Python would cache bytecode that is cut short, here or in a worker.
    monkeypatch.setattr("sys.dont_write_bytecode", True)
    monkeypatch.setenv("PYTHONDONTWRITEBYTECODE", "1")
    assert bench.run(*unruly(), "--repetitions", 6) == 0  # saves the study, which is larger than the limit
    bench.file.unlink()
    limits = resource.getrlimit(resource.RLIMIT_FSIZE)
    resource.setrlimit(resource.RLIMIT_FSIZE, (3000, limits[1]))
    try:
        status = bench.run(*unruly(), "--repetitions", 6)
    finally:
        resource.setrlimit(resource.RLIMIT_FSIZE, limits)
    assert status == 2 and "the same command resumes" in capsys.readouterr().err
    finished = bench.file.read_bytes().rpartition(b"\n")[0]
    assert bench.run(*unruly(), "--repetitions", 6) == 0
    assert finished and bench.file.read_bytes().startswith(finished)
    assert repetitions(bench) == list(range(6))


def test_retry_makes_only_the_failed_runs_again(bench, monkeypatch, capsys):
    flags = *unruly(), *unruly("fail"), *unruly("die")
    bench.run(*flags)
    before = bench.records()
    monkeypatch.setattr(Unruly, "fail", Unruly.finish)
    assert bench.run(*flags) == 0 and bench.records() == before
    assert bench.run(*flags, "--retry") == 0
    endings = {record["settings"]["then"]: record["ended"] for record in bench.records()}
    assert endings == {"finish": "finished", "fail": "finished", "die": "crash"} and bench.lines() == 3
    assert [record["settings"]["then"] for record in bench.records() if record in before] == ["finish"]
    assert (bench.out / "replaced.jsonl").read_text().count("\n") == 2
    assert capsys.readouterr().err.count(" had failed\n") == 2


def test_retry_starved_makes_only_the_runs_that_waited_again_and_keeps_their_records(bench, capsys):
    flags = *unruly(), "--repetitions", 3
    bench.run(*flags)
    waits = zip(bench.records(), (0.05, 0.5, None), strict=True)
    before = [record | {"wall_seconds": 1.0, "waited_seconds": wait} for record, wait in waits]
    bench.file.write_text("".join(json.dumps(record) + "\n" for record in before))
    assert bench.run(*flags, "--retry") == 0 and bench.records() == before
    assert bench.run(*flags, "--retry-starved") == 0 and repetitions(bench) == [0, 1, 2]
    assert [record in bench.records() for record in before] == [True, False, True]
    assert json.loads((bench.out / "replaced.jsonl").read_text()) == before[1]
    assert "Moved 1 earlier run to replaced.jsonl, as the machine was busy" in capsys.readouterr().err


def test_kill_9_loses_and_repeats_nothing(bench):
    flags = *unruly("nap"), "--repetitions", 8, "--jobs", 2
    with bench.start(*flags) as runner:
        eventually(lambda: bench.lines() >= 2)
        runner.kill()
    finished = bench.file.read_bytes().rpartition(b"\n")[0]
    assert bench.run(*flags) == 0
    assert bench.file.read_bytes().startswith(finished)
    assert repetitions(bench) == list(range(8))


@pytest.mark.parametrize(
    ("stop", "status"), [(signal.SIGINT, 130), (signal.SIGTERM, 130), (signal.SIGKILL, -9)]
)
def test_a_second_runner_is_refused_and_no_process_outlives_the_first(
    bench, stop, status, capsys, monkeypatch
):
    (scratch := bench.out.with_name("scratch")).mkdir()
    monkeypatch.setenv("TMPDIR", str(scratch))
    flags = *unruly("hang", pids=bench.pids), *unruly("hang", "Isolated", bench.pids), "--jobs", 2
    with bench.start(*flags, stderr=subprocess.PIPE) as runner:
        try:
            pids = started(bench.pids, runs=2)
            assert bench.run(*unruly()) == 2
            assert "another mintree bench" in capsys.readouterr().err
        finally:
            os.kill(runner.pid, stop)
        assert "Traceback" not in runner.communicate(timeout=20)[1]
    assert runner.returncode == status
    assert all_dead(pids)
    assert stop == signal.SIGKILL or not list(scratch.iterdir())
    assert bench.run(*unruly()) == 0
    assert bench.lines() == 1
