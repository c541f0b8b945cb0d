import pytest
from highspy import Highs, HighsModelStatus
from ortools.sat.python import cp_model
from pysat.examples.rc2 import RC2
from pysat.formula import CNF, WCNF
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


@pytest.mark.parametrize(("spec", "start"), [("maxsat", "h 1 0\n"), ("maxsat:wcnf=old", "p wcnf ")])
def test_the_least_cost_of_the_wcnf_is_the_fewest_errors(spec, start, stripes, tmp_path):
    out = tmp_path / "model.wcnf"
    for depth, errors in [("1", 1), ("2", 0)]:
        assert main(["encode", stripes, "--solver", spec, "--out", str(out), "--max-depth", depth]) == 0
        assert out.read_text().startswith(start)
        with RC2(WCNF(from_file=str(out))) as backend:
            assert backend.compute() and backend.cost == errors


@pytest.mark.parametrize("flags", ["--solver janota --size 1", "--solver maxsat --max-depth 1"])
def test_no_file_leaves_out_categories(flags, tmp_path, capsys):
    rows = (f"kind {kind},{kind % 2}\n" for kind in range(500) for _ in range(3 + (kind < 9)))
    (table := tmp_path / "kinds.csv").write_text("kind,target\n" + "".join(rows))
    words = ["--out", str(tmp_path / "model"), "--categorical", "kind", "--memory-limit", "1"]
    assert main(["encode", str(table), *words, *flags.split()]) == 2
    assert "too many categories" in capsys.readouterr().err


@pytest.mark.parametrize(
    ("flags", "message"),
    [
        ("--solver cart --size 2", "use narodytska, janota, cpsat, ilp"),
        ("--solver janota --size 2 --max-errors 1", "use cpsat, ilp"),
        ("--solver janota --size 2 --max-depth 0", "nothing to encode"),
        ("--solver janota", "needs --size"),
        ("--solver maxsat", "needs --max-depth"),
        ("--solver maxsat --max-depth 2 --size 2", "neither the size"),
        ("--solver maxsat --max-depth 0", "nothing to encode"),
        ("--solver maxsat --max-depth 2 --memory-limit 0.001", "would take about"),
        ("--solver janota --size 3 --memory-limit 0.001", "would take about"),
    ],
)
def test_bad_requests_write_nothing(flags, message, stripes, tmp_path, capsys):
    assert main(["encode", stripes, "--out", str(tmp_path / "model"), *flags.split()]) == 2
    assert message in capsys.readouterr().err
    assert not (tmp_path / "model").exists()
