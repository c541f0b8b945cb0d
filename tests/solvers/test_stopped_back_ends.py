"""No verdict of a PuLP back end counts after a stop."""

import shutil
from fractions import Fraction
from itertools import product

import pulp
import pytest
from highspy import Highs

from mintree import Goal, Limits, Problem, SolverCrash, get_solver
from mintree.data.generators import hidden_tree
from mintree.solvers.aghaei import simplest_price
from mintree.solvers.models import pulp_backend
from mintree.testing import check
from mintree.testing.exhaustive import optimum
from mintree.testing.problems import chequered

needs_glpk = pytest.mark.skipif(not shutil.which("glpsol"), reason="needs glpk-utils")
GREEDY_FAILS = Problem(chequered(0, rows=12), Goal(objective="errors", max_depth=2))  # but a tree is perfect


@pytest.fixture
def mock(monkeypatch):
    """Installs a back end under a name. `act(problem, limit)` gives its status, or None to solve honestly."""

    def install(name, act):
        class Mock(pulp.LpSolver):
            def available(self):
                return True

            def actualSolve(self, problem):
                Highs.resetGlobalScheduler(False)  # the threads of an earlier test do not survive a fork
                status = act(problem, self.timeLimit)
                return pulp.HiGHS(msg=False).actualSolve(problem) if status is None else status

        Mock.name = name
        monkeypatch.setattr(
            pulp_backend, "_backend", lambda _, timeLimit=None, **rest: Mock(timeLimit=timeLimit)
        )

    return install


def worst_solution(problem, limit):
    """As a back end with a wide gap, whose every incumbent PuLP calls optimal."""
    problem.sense = pulp.LpMaximize
    status = pulp.HiGHS(msg=False).actualSolve(problem)
    problem.sense = pulp.LpMinimize
    return status


@pytest.mark.parametrize(
    "act",
    [worst_solution, lambda problem, limit: pulp.LpStatusInfeasible if limit else None],
    ids=["any incumbent is optimal", "a stop is infeasible"],
)
def test_a_false_verdict_does_not_end_the_search(act, mock):
    mock("GLPK_CMD", act)
    result = get_solver("aghaei").solve(GREEDY_FAILS)
    assert (result.status, result.errors) == ("optimal", 0)


@pytest.mark.parametrize(
    ("name", "status"),
    [
        ("CPLEX_CMD", pulp.LpStatusInfeasible),
        ("GUROBI_CMD", pulp.LpStatusNotSolved),
        ("GLPK_CMD", pulp.LpStatusUndefined),
        ("HiGHS", pulp.LpStatusOptimal),  # without a solution
    ],
)
def test_a_back_end_that_always_stops_proves_nothing(name, status, mock):
    mock(name, lambda problem, limit: status)
    result = get_solver("aghaei").solve(GREEDY_FAILS)
    assert (result.status, result.lower_bound) == ("feasible", 0)
    assert name in result.message
    with pytest.raises(SolverCrash, match=name):
        get_solver("ilp").solve(Problem(GREEDY_FAILS.data))


def test_a_stop_of_cplex_without_a_solution_is_no_proof(mock):
    def stop(problem, limit):
        problem.cplex_status = 108
        return pulp.LpStatusInfeasible

    mock("CPLEX_PY", stop)
    assert get_solver("aghaei").solve(GREEDY_FAILS).status == "feasible"


@needs_glpk
@pytest.mark.parametrize("name", ["aghaei", "ilp"])
def test_glpk_conforms(name):
    check(f"{name}:backend=GLPK_CMD", "cases", "time_limit")


@needs_glpk
def test_glpk_takes_a_fractional_time_limit():
    result = get_solver("aghaei:backend=GLPK_CMD").solve(GREEDY_FAILS, Limits(seconds=60.5))
    assert (result.status, result.errors) == ("optimal", 0)


@needs_glpk
def test_glpk_stopped_by_its_time_limit_claims_no_proof():
    problem = Problem(hidden_tree(60, 2, 6, 0, noise=0.3), Goal(objective="errors", max_depth=3))
    result = get_solver("aghaei:backend=GLPK_CMD").solve(problem, Limits(seconds=1.6))
    assert (result.status, result.ended, result.lower_bound) == ("feasible", "timeout", 0)


@needs_glpk
def test_glpk_with_a_gap_of_its_own_still_gives_the_optimum(tmp_path, monkeypatch):
    (wrapper := tmp_path / "glpsol").write_text(
        f'#!/bin/sh\nexec {shutil.which("glpsol")} --mipgap 1e9 "$@"\n'
    )
    wrapper.chmod(0o755)
    monkeypatch.setenv("PATH", str(tmp_path), prepend=":")
    goal = Goal(objective="errors", max_depth=2)
    for seed in range(4):
        data = hidden_tree(12, 2, 5, seed, noise=0.3)
        result = get_solver("aghaei:backend=GLPK_CMD").solve(Problem(data, goal))
        assert (result.status, result.errors) == ("optimal", optimum(data, goal)[0])


@pytest.mark.parametrize("price", ["0", "1e-12", "0.3333333333", "1/3", "0.5000000001", "2.718281828", "7"])
def test_the_simplest_price_ranks_all_trees_alike(price):
    exact, simple = Fraction(price), simplest_price(Fraction(price), 7)
    assert simple.denominator <= 14
    for errors, size in product(range(60), range(1, 8)):
        assert (errors < exact * size, errors == exact * size) == (
            errors < simple * size,
            errors == simple * size,
        )


def test_a_price_below_the_back_ends_tolerance_still_counts():
    goal = Goal(objective="sparse", lambda_=1e-12, max_depth=3)
    data = GREEDY_FAILS.data
    result = get_solver("aghaei").solve(Problem(data, goal))
    assert (result.status, result.errors, result.size) == ("optimal", 0, optimum(data, goal)[1])
