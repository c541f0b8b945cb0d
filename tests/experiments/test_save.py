"""A study's folder holds what is needed to rerun it, and nothing else."""

import shutil
import subprocess
import sys
from pathlib import Path

import pytest
from benching import STRIPES

import mintree
from mintree.cli import main
from mintree.experiments.plan.expand import Overrides, plan
from mintree.records.file import read_records

LEAF = """#!/bin/sh\necho '{"tree": {"class": 0}}'\n"""
STUDY = """
[[data]]
file = "tables/*.csv"

[[solvers]]
command = ["../bin/leaf.sh", "{data}"]
sources = "**/*.cfg"

[[solvers]]
label = "script"
command = ["PYTHON", "wrap.py"]

[[solvers]]
solver = "lab.mine.Mine"

[[solvers]]
results = "theirs.csv"

[goal]
objective = "errors"
max_depth = 1
"""
PROJECT = {
    "bin/leaf.sh": LEAF,
    "race/race.toml": STUDY.replace("PYTHON", sys.executable),
    "race/tables/stripes.csv": STRIPES,
    "race/leaf.cfg": "",
    "race/wrap.py": "import answer",
    "race/answer.py": """print('{"tree": {"class": 1}}')""",
    "race/lab/__init__.py": "from lab import setup",
    "race/lab/setup.py": "",
    "race/lab/mine.py": "from mintree import RankTree, Solver\n"
    "class Mine(Solver):\n"
    "    handles = ('errors', 'max_depth')\n"
    "    def search(self, run): run.offer(RankTree.leaf(0))\n",
    "race/theirs.csv": "instance,status,objective\nstripes,feasible,1\n",
}
PRIVATE = {"race/.env": "", "race/notes.txt": "", "race/lab/unused.py": "", "bin/other.sh": ""}


@pytest.fixture(autouse=True)
def in_a_new_folder(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    monkeypatch.setattr(sys, "path", list(sys.path))


def write(files, folder="."):
    for name, text in files.items():
        (path := Path(folder, name)).parent.mkdir(parents=True, exist_ok=True)
        path.write_text(text)
        path.chmod(0o755)


def files_in(folder):
    return {str(path.relative_to(folder)) for path in Path(folder).rglob("*") if path.is_file()}


def run(*words, out="out"):
    assert main(["bench", *map(str, words), "--out", out, "--no-report"]) == 0


def runs(folder):
    return sorted((r.label, r.instance, r.data.sha256, r.objective, r.ended) for r in read_records(folder))


def test_a_moved_folder_reruns_and_resumes_without_the_originals(monkeypatch):
    monkeypatch.setenv("TOKEN", "hush-hush")
    write(PROJECT | PRIVATE, "project")
    run("project/race/race.toml", "--copy-data")
    expected = PROJECT.keys() - {"race/race.toml", "race/tables/stripes.csv"}
    expected |= {"race/study.toml", "race/data/1/stripes.csv", "versions.txt"}
    assert files_in("out/study-1") == expected
    assert not any("hush-hush" in Path("out", name).read_text() for name in files_in("out"))
    versions = Path("out/study-1/versions.txt").read_text()
    assert f"\nmintree=={mintree.__version__}\n" in versions and "pytest" not in versions

    shutil.rmtree("project")
    shutil.move("out", "moved")
    before = runs("moved")
    assert [ended for *_, ended in before] == ["finished", "finished", "finished", "timeout"]
    for out in ("again", "moved"):
        command = "bench", "moved/study-1/race/study.toml", "--out", out, "--no-report"
        subprocess.run([sys.executable, "-m", "mintree", *command], check=True)
        assert runs(out) == before
    assert not Path("moved/replaced.jsonl").exists()


def test_tables_are_copied_only_on_request():
    write({"a [1]/stripes.csv": STRIPES})
    run("--data", "a [1]/stripes.csv", "--solver", "cores")
    assert files_in("out/study-1") == {"study.toml", "versions.txt"}
    run("out/study-1/study.toml")
    assert len(runs("out")) == 1 and not Path("out/study-2").exists()


@pytest.mark.parametrize(
    "flags",
    [
        "--data t.csv --target y --drop id --folds 2 --solver cores --solver cart --threads 1,2",
        "--datasets wine --rows 9 --seeds 3 --objective sparse --lambda 0.1,0.2 --repetitions 2",
        "leave-one-out --suite hidden-tree --seeds 1 --solver witness:pair_bound=off --solver janota",
        "two.toml --datasets iris --percents 10 --time-limit 3",
    ],
)
def test_the_saved_study_gives_the_jobs_of_the_flags(flags, monkeypatch):
    two = "data = [{file = 'iris', rows = 5}, {file = 'wine'}]\nsolvers = {solver = 'cores'}"
    write({"t.csv": "id,y,x\n1,a,0\n2,b,1\n3,a,2\n4,b,3\n", "two.toml": two})
    planned = []
    monkeypatch.setattr("mintree.cli.bench_runner.Runner._execute", lambda me, *_: planned.append(me.jobs))
    run(*flags.split())
    planned.append(plan("out/study-1/study.toml", Overrides(), print).jobs)
    first, second = ([(job.naming(), job.setup(), job.instance.sha256) for job in jobs] for jobs in planned)
    assert first == second != []


def test_each_edit_is_saved_once_and_no_file_is_overwritten():
    study = "# Mine.\ndata = {file = 'iris', rows = 4}\nsolvers = {command = ['./a.sh'], sources = '**/*.sh'}"
    own = {"study.toml": study, "study-1/study.toml": "mine", "study-2": "mine too", "versions.txt": "mine"}
    write(own)
    for script in (LEAF, LEAF, LEAF + "# edited", LEAF + "# edited"):
        write({"a.sh": script})
        run("study.toml", out=".")
    assert all(Path(name).read_text() == text for name, text in own.items())
    assert Path("study-3/study.toml").read_text() == study
    assert [Path(f"study-{n}/a.sh").read_text() for n in (3, 4)] == [LEAF, LEAF + "# edited"]
    assert files_in("study-4") == {"a.sh", "study.toml", "versions.txt"} and not Path("study-5").exists()


def test_an_absolute_path_is_saved_only_if_it_lies_in_the_studys_folder(tmp_path, capsys):
    command = [str(tmp_path / "race/leaf.sh"), str(tmp_path / "licence.key")]
    study = f"data = {{file = 'iris', rows = 4}}\nsolvers = {{command = {command}}}"
    write({"race/leaf.sh": LEAF, "licence.key": "", "race/study.toml": study})
    run("race/study.toml")
    assert files_in("out/study-1") == {"leaf.sh", "study.toml", "versions.txt"}
    assert f"without {tmp_path / 'licence.key'}" in capsys.readouterr().err
    shutil.rmtree("race")
    run("out/study-1/study.toml", out="again")
    assert runs("again") == runs("out")
