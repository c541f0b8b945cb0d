"""The shards of a study run at the same time, and merge into one folder."""

import shutil
import subprocess

import pytest
from benching import unruly
from unruly import started

from mintree.cli import main

STUDY = *unruly("nap"), "--solver", "cores", "--repetitions", 5


def made(bench):
    return sorted((record["repetition"], record["solver_name"] == "cores") for record in bench.records())


ALL = [(repetition, is_cores) for repetition in range(5) for is_cores in (False, True)]


def test_shards_at_the_same_time_make_each_run_once(bench):
    shards = [bench.start(*STUDY, "--shard", f"{number}/3") for number in (1, 2, 3)]
    assert [shard.wait(timeout=120) for shard in shards] == [0, 0, 0]
    assert made(bench) == ALL
    homes = {(record["repetition"], record["log"].partition("/")[0]) for record in bench.records()}
    assert len(homes) == 5  # the runs that are compared share a shard
    assert all((bench.out / record["log"]).is_file() for record in bench.records())
    assert [path.name for path in bench.out.glob("study-*")] == ["study-1"]

    before = bench.file.read_text()
    assert bench.run(*STUDY, "--shard", "2/2") == bench.run(*STUDY) == 0
    assert bench.file.read_text() == before
    assert main(["report", str(bench.out), "--formats", "svg"]) == 0


@pytest.mark.parametrize("already_merged", [0, 3])
def test_a_killed_shards_records_are_neither_lost_nor_doubled(bench, monkeypatch, already_merged):
    with monkeypatch.context() as patch:
        patch.setattr("mintree.cli.bench_runner.merge_shards", lambda *_: None)
        assert bench.run(*STUDY, "--shard", "1/2") == 0
    shard = bench.out / "shard-1-of-2" / "runs.jsonl"
    shutil.copy(shard, kept := bench.out / "kept")
    assert bench.run(*STUDY, "--shard", "1/2") == 0
    records = bench.records()
    bench.file.write_text("".join(bench.file.read_text().splitlines(keepends=True)[:already_merged]))
    kept.rename(shard)
    assert bench.run(*STUDY) == 0
    assert made(bench) == ALL and bench.records()[:6] == records and not shard.exists()


def test_a_running_shard_keeps_out_whatever_would_repeat_its_runs(bench, capsys):
    hang = *unruly("hang", "Isolated", bench.pids), "--time-limit", 100
    with bench.start(*hang, "--shard", "1/2", stderr=subprocess.DEVNULL) as shard:
        try:
            started(bench.pids)
            for flags in ([], ["--shard", "1/2"], ["--shard", "1/3"]):
                assert bench.run(*hang, *flags) == 2
                assert "another mintree bench is writing" in capsys.readouterr().err
            assert bench.run(*hang, "--shard", "2/2") == 0
        finally:
            shard.terminate()


@pytest.mark.parametrize("shard", ["0/4", "5/4", "3", "a/b", ""])
def test_a_shard_that_does_not_exist(bench, shard, capsys):
    assert bench.run("--shard", shard) == 2
    assert "I from 1 to N" in capsys.readouterr().err
