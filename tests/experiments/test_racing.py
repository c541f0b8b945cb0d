"""The tutorial for researchers, as it is written, and the shipped example."""

import os
import re
import sys
from collections import defaultdict
from pathlib import Path

from sklearn.datasets import load_iris

from mintree.cli import main
from mintree.records.file import read_records

ROOT = Path(__file__).parents[2]


def test_the_tutorial_races_a_program_and_a_class(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    monkeypatch.setattr(sys, "path", list(sys.path))
    text = (ROOT / "docs/racing.md").read_text()
    for name, content in re.findall(r"Save \w+ as\s`(.+?)`.*?```\w+\n(.*?)```", text, re.DOTALL):
        Path(name).write_text(content)
    monkeypatch.setenv("PATH", str(Path(sys.executable).parent), prepend=os.pathsep)
    Path("tables").mkdir()
    load_iris(as_frame=True).frame[::8].to_csv("tables/iris.csv", index=False)
    assert (
        main(["bench", "race.toml", "--out", "race", "--folds", "2", "--time-limit", "30", "--no-report"])
        == 0
    )
    races = defaultdict(dict)
    for run in read_records("race"):
        assert run.ended == "finished" and 0.3 < run.held_out.accuracy <= 1
        races[run.held_out.fold, run.goal["max_depth"]][run.label] = run.objective
    assert len(races) == 6
    for (_, depth), errors in races.items():
        assert errors["cores"] == errors["Brute"] <= errors["Greedy"]
        assert depth > 1 or errors["Greedy"] == errors["cores"]


def test_the_example_program_proves_what_cores_does(tmp_path):
    study = str(ROOT / "examples/program/study.toml")
    assert main(["bench", study, "--rows", "20", "--out", str(tmp_path), "--no-report"]) == 0
    first, second = ((run.status, run.depth, run.size) for run in read_records(tmp_path))
    assert first == second and first[0] == "optimal"
    assert {run.program_version for run in read_records(tmp_path)} == {"deepening 1.0", None}
