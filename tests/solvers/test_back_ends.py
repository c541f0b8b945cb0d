import os
import signal
import subprocess
import sys
import tempfile
import time
from importlib.util import find_spec

import numpy as np
import pulp
import pytest
from ortools.sat.python import cp_model
from pysat.solvers import Solver, SolverNames

from mintree import Dataset, Goal, InputError, Limits, Problem, SolverCrash, get_solver
from mintree.data.generators import hidden_tree
from mintree.records.migration import released_variant
from mintree.solvers import streed
from mintree.testing.cases import CASES

RIVALS = ["narodytska", "janota", "cpsat", "ilp"]
SMALL = Problem(CASES["cut within a class"].data)
needs_streed = pytest.mark.skipif(not find_spec("pystreed"), reason="needs pystreed")


@pytest.fixture(scope="module")
def noise():
    random = np.random.default_rng(0)
    return Problem(Dataset.from_arrays(random.random((300, 8)), random.integers(2, size=300)))


@pytest.mark.parametrize(
    "name", [name for name in vars(SolverNames) if name[0] != "_" and name != "cryptosat"]
)
def test_every_sat_back_end(name):
    result = get_solver(f"janota:backend={name}").solve(SMALL)
    assert (result.status, result.size) == ("optimal", 3)


def test_cbc_leaves_no_files_when_it_is_killed(noise, tmp_path, monkeypatch):
    monkeypatch.setattr(tempfile, "tempdir", str(tmp_path))
    monkeypatch.setenv("TMPDIR", str(tmp_path))
    solver = get_solver("ilp:backend=pulp_cbc_cmd,lazy=off")
    assert solver.solve(SMALL).lower_bound == 3
    assert solver.solve(noise, Limits(seconds=1)).ended == "timeout"
    assert not list(tmp_path.iterdir())


@pytest.mark.parametrize(
    ("spec", "module", "message"),
    [
        ("janota:backend=nonesuch", "nonesuch", "it has cadical"),
        ("ilp:backend=nonesuch", "nonesuch", "HiGHS"),
        ("janota:backend=cms", "pycryptosat", "pip install pycryptosat"),
        ("ilp:backend=gurobi", "gurobipy", "pip install gurobipy"),
    ],
)
def test_a_missing_back_end_is_not_replaced(spec, module, message):
    if find_spec(module):
        pytest.skip(f"{module} is installed")
    with pytest.raises(InputError, match=message):
        get_solver(spec).solve(SMALL)


@pytest.mark.parametrize(
    ("name", "owner", "answer"),
    [
        ("janota", Solver, lambda *_: None),
        ("janota", Solver, lambda *_: os.kill(os.getpid(), signal.SIGKILL)),
        ("cpsat", cp_model.CpSolver, None),
        ("ilp", pulp.LpProblem, lambda *_: pulp.LpStatusNotSolved),
        ("ilp", pulp.LpProblem, lambda *_: pulp.LpStatusOptimal),  # as PuLP says of a stopped search
    ],
)
def test_a_stopped_or_crashed_back_end_is_a_failure(name, owner, answer, monkeypatch):
    def out_of_time(backend, model, _, solve=owner.solve):
        backend.parameters.max_time_in_seconds = 0
        return solve(backend, model)

    monkeypatch.setattr(owner, "solve", answer or out_of_time)
    with pytest.raises(SolverCrash):
        get_solver(name).solve(SMALL)


def test_time_in_a_killed_back_end_is_counted(monkeypatch):
    monkeypatch.setattr(Solver, "solve", lambda *_: time.sleep(60))
    result = get_solver("narodytska").solve(SMALL, Limits(seconds=3))
    assert (result.status, result.ended, result.lower_bound) == ("feasible", "timeout", 1)
    assert 0 < result.stats["encode_seconds"] < result.stats["solve_seconds"] <= result.seconds
    assert result.stats["variables"] > 0
    assert not any(counter.endswith("since") for counter in result.stats)


@pytest.mark.parametrize("name", [*RIVALS, pytest.param("streed", marks=needs_streed)])
def test_too_large_a_model_is_refused_with_its_size(name, noise):
    result = get_solver(f"{name}:lazy=off,strategy=descending").solve(noise, Limits(memory_mb=64))
    assert (result.status, result.ended, result.stats["variables"]) == ("feasible", "memory", 0)
    assert "would take about" in result.message


@pytest.mark.parametrize("threads", [1, 3])
def test_cpsat_records_its_seed_and_workers(threads):
    result = get_solver("cpsat:seed=7").solve(SMALL, Limits(threads=threads))
    assert (result.status, result.size) == ("optimal", 3)
    assert (result.stats["seed"], result.stats["workers"]) == (7, threads)


@pytest.mark.parametrize("name", ["cpsat", "ilp"])
def test_repeated_and_contradictory_rows_count_with_their_weight(name):
    data = Dataset.from_arrays([[0]] * 4 + [[1]] * 2 + [[2]] * 3, [0, 0, 0, 1, 1, 1, 0, 0, 0])
    sizes = [get_solver(name).solve(Problem(data, Goal(max_errors=errors))).size for errors in range(4)]
    assert sizes == [None, 2, 2, 0]


@needs_streed
def test_streed_claims_nothing_beyond_its_depth_cap(monkeypatch):
    monkeypatch.setattr(streed, "DEPTH_CAP", 2)
    result = get_solver("streed:reduce=off").solve(Problem(CASES["deeper than three"].data))
    assert (result.status, result.size, result.lower_bound) == ("feasible", 4, 3)
    assert "deeper than 2" in result.message


def test_highspy_and_ortools_load_together_in_either_order():
    """OR-Tools has its own copy of HiGHS, which clashes with some releases of highspy."""
    for modules in (
        "highspy, ortools.sat.python.cp_model_helper",
        "ortools.sat.python.cp_model_helper, highspy",
    ):
        assert subprocess.run([sys.executable, "-c", f"import {modules}"]).returncode == 0


def test_an_encoded_model_keeps_weights_and_the_least_leaf(tmp_path):
    data = Dataset.from_arrays([[0], [1], [2], [3]], [1, 0, 0, 0], weights=[1.5, 1, 1, 1])

    def has_a_tree(**goal):
        get_solver("cpsat").write_model(Problem(data, Goal(max_size=2, **goal)), Limits(), tmp_path / "model")
        model = cp_model.CpModel()
        model.proto.parse_text_format((tmp_path / "model").read_text())
        return cp_model.CpSolver().solve(model) == cp_model.OPTIMAL

    assert has_a_tree() and has_a_tree(min_leaf=2, max_errors=1) and not has_a_tree(min_leaf=2)
    assert not has_a_tree(min_leaf=3, max_errors=1)


@pytest.mark.parametrize(
    "spec", ["janota", "janota:preset=published", "narodytska:lazy=off", "streed", "cpsat", "ilp"]
)
def test_a_released_record_names_the_same_variant_as_a_new_one(spec):
    solver = get_solver(spec)
    assert solver.our_variant(Goal()) == released_variant(solver.name, solver.settings)
    assert (solver.our_variant(Goal()) is None) == ("published" in spec)


def test_the_flow_model_claims_no_proof_at_its_time_limit():
    problem = Problem(hidden_tree(60, 2, 6, 0, noise=0.3), Goal(objective="errors", max_depth=3))
    result = get_solver("aghaei").solve(problem, Limits(seconds=0.8))
    assert (result.status, result.ended, result.lower_bound) == ("feasible", "timeout", 0)
