"""What one run records, however it ends."""

import socket
import tempfile

import pytest
from benching import unruly
from threadpoolctl import threadpool_info
from unruly import Unruly, all_dead, started

from mintree.certificate.write import certificate
from mintree.cli import main
from mintree.records.file import read_records
from mintree.tree.rank_tree import RankTree


class CountsThreads(Unruly):
    def finish(self, run):
        run.stats["threads"] = max([run.limits.threads] + [pool["num_threads"] for pool in threadpool_info()])


class KilledWhileSolving(Unruly):
    isolated = True

    def finish(self, run):
        tempfile.mkdtemp()
        with run.timing("solve_seconds"):
            self.hang(run)


class Improving(Unruly):
    handles = ("errors", "max_size")

    def search(self, run):
        run.offer(RankTree.cut(0, 0, RankTree.leaf(0), RankTree.leaf(1)))
        run.prove(1)
        self.die(run)


def test_a_run_that_dies_keeps_the_last_of_its_trees_whole(bench, monkeypatch):
    monkeypatch.setattr("unruly.Improving", Improving, raising=False)
    assert bench.run("--solver", "unruly.Improving", "--objective", "errors", "--max-size", 1) == 0
    [record] = bench.records()
    assert (record["ended"], [at["objective"] for at in record["trace"]]) == ("crash", [1, 1])
    assert record["tree"] == {
        "feature": "x",
        "threshold": 0.5,
        "left": {"class": "a"},
        "right": {"class": "b"},
    }


def test_a_killed_run_keeps_its_solving_time_and_leaves_no_files(bench, monkeypatch, tmp_path):
    (scratch := tmp_path / "scratch").mkdir()
    monkeypatch.setattr("tempfile.tempdir", str(scratch))
    monkeypatch.setattr("unruly.KilledWhileSolving", KilledWhileSolving, raising=False)
    assert bench.run("--solver", "unruly.KilledWhileSolving", "--time-limit", 1) == 0
    [record] = bench.records()
    assert "solve_since" not in record["stats"]
    assert 0 < record["stats"]["solve_seconds"] <= record["seconds"]
    assert not list(scratch.iterdir())


def test_a_record_has_the_answer_the_setup_and_the_cost(bench, capfd):
    assert bench.run(*unruly(), "--time-limit", 20, "--memory-limit", 500) == 0
    [record] = bench.records()
    assert (record["instance"], record["status"], record["size"]) == ("stripes", "optimal", 3)
    assert record["limits"] == {"seconds": 20, "memory_mb": 500, "threads": 1}
    assert record["settings"] == {"then": "finish", "pids": "none"}
    assert record["data"].items() >= {"n": 4, "d": 1, "c": 3, "delta": 1, "D": 4, "classes": 2}.items()
    assert 0 < record["seconds"] < record["wall_seconds"]
    assert record["cpu_seconds"] > 0 and 0 <= record["peak_memory_mb"] < 100
    assert {"mintree", "python"} <= record["versions"].keys()
    assert record["node"] == socket.gethostname()
    assert socket.gethostname() not in record["machine"].values()
    assert str(bench.out.parent) not in bench.file.read_text()
    assert "noise" not in capfd.readouterr().out


@pytest.mark.parametrize("kind", ["Unruly", "Isolated"])
def test_failures_are_recorded_apart_and_stop_nothing(bench, kind):
    endings = {"finish": "finished", "hoard": "memory", "die": "crash", "exit": "crash", "fail": "error"}
    solvers = [flag for then in endings for flag in unruly(then, kind)]
    assert bench.run(*solvers, "--memory-limit", 100, "--jobs", 3) == 0
    records = bench.records()
    assert {record["settings"]["then"]: record["ended"] for record in records} == endings
    assert all(record["size"] == 3 and record["lower_bound"] >= 1 for record in records)


def test_each_run_has_a_log_a_trace_and_the_load(bench):
    assert bench.run(*unruly(), *unruly("fail"), *unruly("segfault")) == 0
    runs = {record["settings"]["then"]: record for record in bench.records()}
    logs = {then: (bench.out / record["log"]).read_text() for then, record in runs.items()}
    assert all("noise\nnative noise" in log for log in logs.values())
    assert 'raise KeyError("lost")' in logs["fail"] and "in segfault" in logs["segfault"]
    assert all(record["stats"]["nodes"] == 3 and 0 <= record["load"] <= 1 for record in runs.values())
    trace = runs["finish"]["trace"]
    assert [(at["objective"], at["lower_bound"]) for at in trace] == [(3, 0), (3, 1), (3, 3)]
    assert 0 < trace[0]["seconds"] < trace[-1]["seconds"] <= runs["finish"]["seconds"]
    assert len(runs["segfault"]["trace"]) == 2


def test_seeds_and_threads_are_axes_and_crowding_is_announced(bench, monkeypatch, capsys):
    monkeypatch.setattr("joblib.cpu_count", lambda: 3)
    study = "[[solvers]]\nsolver = 'unruly.Versatile'\nlabel = 'V'\nseeds = [4, 5]\noptions.rate = 0.25"
    for _ in range(2):
        assert bench.study(f"{study}\n[limits]\nthreads = [1, 2]", "--jobs", 2, "--solver", "V") == 0
    runs = bench.records()
    found = [(run["seed"], run["settings"]["seed"], run["limits"]["threads"]) for run in runs]
    assert sorted(found) == [(4, 4, 1), (4, 4, 2), (5, 5, 1), (5, 5, 2)]
    assert {(run["label"], run["settings"]["rate"]) for run in runs} == {("V", 0.25)}
    assert capsys.readouterr().err.count("needs 4 cores, and there are 3") == 1


def test_the_time_limit_is_hard_and_a_late_proof_does_not_count(bench):
    solvers = *unruly("hang", pids=bench.pids), *unruly("hang", "Isolated", bench.pids), *unruly("dawdle")
    assert bench.run(*solvers, "--time-limit", 1, "--jobs", 3) == 0
    endings = [(record["ended"], record["status"], record["lower_bound"]) for record in bench.records()]
    assert endings == [("timeout", "feasible", 1)] * 3
    assert [record["trace"][-1]["lower_bound"] for record in bench.records()] == [1] * 3
    [isolated] = [record for record in bench.records() if "Isolated" in record["label"]]
    assert isolated["stats"] == {"first": 1, "second": 2, "nodes": 3}
    assert all_dead(started(bench.pids, runs=2))


def test_the_memory_limit_includes_children(bench):
    assert bench.run(*unruly("delegate"), "--memory-limit", 200) == 0
    [record] = bench.records()
    assert record["ended"] == "memory" and record["peak_memory_mb"] > 200


def test_a_very_deep_tree_leaves_the_file_readable(bench):
    bench.data.write_text("x,target\n" + "".join(f"{row},{row % 2}\n" for row in range(1100)))
    assert bench.run(*unruly()) == 0
    [record] = bench.records()
    assert (record["status"], record["depth"], record["tree"]) == ("optimal", 1099, None)


def test_a_run_has_one_thread(bench, monkeypatch):
    monkeypatch.setattr("unruly.CountsThreads", CountsThreads, raising=False)
    assert bench.run("--solver", "unruly.CountsThreads") == 0
    assert bench.records()[0]["stats"]["threads"] == 1


def test_each_goal_is_run_and_a_solver_that_lacks_it_is_recorded(bench):
    assert bench.run("--solver", "cores", *unruly(), "--objective", "errors", "--max-size", "0,1,3") == 0
    records = bench.records()
    errors = {
        record["goal"]["max_size"]: record["objective"] for record in records if record["label"] == "cores"
    }
    assert errors == {0: 2, 1: 1, 3: 0}
    assert [record["ended"] for record in records if record["label"] != "cores"] == ["unsupported"] * 3


def test_certificates_are_verified_and_other_solvers_run_without(bench):
    assert bench.run("--solver", "cores", *unruly(), "--certify") == 0
    cores, other = sorted(bench.records(), key=lambda record: record["label"])
    assert cores["certificate"]["verified"] is True and cores["certificate"]["bytes"] > 0
    assert (other["status"], other["goal"]["certify"], other["certificate"]) == ("optimal", False, None)


@pytest.mark.parametrize("weaken", [False, True], ids=["garbage", "a weaker claim"])
def test_a_certificate_that_does_not_prove_the_record_is_rejected(bench, monkeypatch, weaken):
    def forge(data, claim, *rest):
        return certificate(data, claim | {"lower_bound": 1}, *rest) if weaken else [b"trust me"]

    monkeypatch.setattr("mintree.certificate.write.certificate", forge)
    assert bench.run("--solver", "cores", "--certify") == 0
    check = bench.records()[0]["certificate"]
    assert (check["verified"], check["outcome"]) == (False, "rejected")
    assert ("proves lower_bound 1" in check["message"]) == weaken


def test_a_check_has_a_limit_of_its_own(bench, monkeypatch):
    monkeypatch.setattr("mintree.certificate.verify", lambda *_: Unruly().hang(None))
    assert bench.run("--solver", "cores", "--certify", "--check-limit", 0.2) == 0
    [record] = bench.records()
    assert (record["status"], record["ended"]) == ("optimal", "finished")
    assert (record["certificate"]["verified"], record["certificate"]["outcome"]) == (None, "timeout")


def test_the_demo_needs_no_files_and_ends_with_the_report(tmp_path, monkeypatch):
    monkeypatch.setenv("MINTREE_DATA", str(tmp_path))
    monkeypatch.setattr("mintree.cli.report.report", lambda folders: seen.extend(read_records(*folders)))
    seen = []
    assert (
        main(["bench", "--datasets", "iris", "--percents", "20", "--seeds", "0", "--out", str(tmp_path)]) == 0
    )
    assert {record.label for record in seen} == {"cores", "witness", "janota", "cpsat"}
    assert len({record.size for record in seen if record.status == "optimal"}) == 1
