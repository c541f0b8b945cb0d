"""An edit of a user's solver outdates its records."""

import json
import sys

import pytest

from mintree.experiments.plan.source_hash import class_files

SOLVER = """
from mintree import Solver

class Mine(Solver):
    def search(self, run):
        import numpy, edited_helper
        run.prove(edited_helper.BOUND)
"""


@pytest.fixture
def run_with(bench, monkeypatch, tmp_path):
    monkeypatch.syspath_prepend(tmp_path)
    monkeypatch.setattr(sys, "dont_write_bytecode", True)

    def run(**files):
        for name, text in files.items():
            (tmp_path / f"{name}.py").write_text(text)
        sys.modules.pop("edited", None)
        assert bench.run("--solver", "edited.Mine", "--solver", "cores") == 0
        return {record["label"]: record for record in bench.records()}

    return run


def test_an_edit_of_a_class_or_of_what_it_imports_runs_it_again(bench, run_with):
    first = run_with(edited=SOLVER, edited_helper="BOUND = 1")
    assert {path.name for path in class_files(sys.modules["edited"].Mine)} == {
        "edited.py",
        "edited_helper.py",
    }
    assert run_with(unrelated="") == first
    second = run_with(edited_helper="BOUND = 2")
    assert (second["edited.Mine"]["lower_bound"], second["cores"]) == (2, first["cores"])
    assert run_with(edited=SOLVER.replace("BOUND", "BOUND + 1"))["edited.Mine"]["lower_bound"] == 3
    assert bench.lines() == 2


def test_a_record_that_notes_no_source_still_resumes(bench, run_with):
    records = run_with(edited=SOLVER, edited_helper="BOUND = 1").values()
    bench.file.write_text("".join(json.dumps(record | {"source_sha256": None}) + "\n" for record in records))
    assert run_with(edited_helper="BOUND = 2")["edited.Mine"]["lower_bound"] == 1
