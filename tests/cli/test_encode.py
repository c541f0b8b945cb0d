import pytest
from highspy import Highs, HighsModelStatus
from ortools.sat.python import cp_model
from pysat.formula import CNF
from pysat.solvers import Solver

from mintree.cli import main


def solve_dimacs(path):
    with Solver(name="glucose4", bootstrap_with=CNF(from_file=str(path))) as backend:
        return backend.solve()


def solve_lp(path):
    backend = Highs()
    backend.silent()
    backend.readModel(str(path))
    backend.run()
    return {HighsModelStatus.kOptimal: True, HighsModelStatus.kInfeasible: False}[backend.getModelStatus()]


def solve_cpsat_text(path):
    model, backend = cp_model.CpModel(), cp_model.CpSolver()
    assert model.proto.parse_text_format(path.read_text())
    backend.parameters.num_workers = 1
    return {cp_model.OPTIMAL: True, cp_model.INFEASIBLE: False}[backend.solve(model)]


@pytest.fixture
def stripes(tmp_path):
    path = tmp_path / "stripes.csv"
    path.write_text("x,target\n0,a\n1,b\n2,a\n3,b\n4,b\n5,b\n")
    return str(path)


@pytest.mark.parametrize(
    ("spec", "name", "solve"),
    [
        ("narodytska", "model.cnf", solve_dimacs),
        ("janota:reduce=off", "model.cnf", solve_dimacs),
        ("cpsat", "model.txt", solve_cpsat_text),
        ("ilp", "model.lp", solve_lp),
    ],
)
def test_an_outside_solver_reads_the_file(spec, name, solve, stripes, tmp_path):
    out = tmp_path / name
    for flags, fits in [
        ("--size 2", False),
        ("--size 3", True),
        ("--size 4", True),
        ("--size 3 --max-depth 1", False),
    ]:
        assert main(["encode", stripes, "--solver", spec, "--out", str(out), *flags.split()]) == 0
        assert solve(out) == fits


@pytest.mark.parametrize(
    ("flags", "message"),
    [
        ("--solver cart --size 2", "use narodytska, janota, cpsat, ilp"),
        ("--solver janota --size 2 --max-errors 1", "use cpsat, ilp"),
        ("--solver janota --size 2 --max-depth 0", "nothing to encode"),
        ("--solver janota --size 3 --memory-limit 0.001", "would take about"),
    ],
)
def test_bad_requests_write_nothing(flags, message, stripes, tmp_path, capsys):
    assert main(["encode", stripes, "--out", str(tmp_path / "model"), *flags.split()]) == 2
    assert message in capsys.readouterr().err
    assert not (tmp_path / "model").exists()
