"""SAT and MaxSAT programs as back ends: real ones, and scripts that misbehave."""

import shlex
import shutil
import sys

import pytest

from mintree import CheckError, Goal, InputError, Limits, Problem, SolverCrash, get_solver
from mintree.encodings.dimacs import read_solution
from mintree.testing import check
from mintree.testing.problems import chequered

RC2 = f"{shlex.quote(sys.executable)} -m pysat.examples.rc2 -vv"
DATA = chequered(0, rows=12)  # a tree of depth 2 is perfect, but not the greedy one
ERRORS = Problem(DATA, Goal(objective="errors", max_depth=2))


def needs(program):
    return pytest.mark.skipif(not shutil.which(program), reason=f"needs {program}")


@pytest.fixture
def script(tmp_path):
    def write(text):
        (path := tmp_path / "back end").write_text(f"#!/bin/sh\n{text}\n")
        path.chmod(0o755)
        return shlex.quote(str(path))

    return write


@needs("cadical")
@pytest.mark.parametrize("spec", ["janota:backend=cadical -q", "narodytska:backend=cadical,split=off"])
def test_cadical_conforms(spec):
    check(spec, "cases", "thresholds", "time_limit", "ctrl_c")


@needs("cadical")
def test_cadical_at_a_limit_of_its_own_proves_nothing():
    with pytest.raises(SolverCrash, match="cadical"):
        get_solver("janota:backend=cadical -c 0 -d 0,lazy=off,split=off").solve(Problem(DATA))


@needs("clasp")
def test_clasp_conforms():
    check("maxsat:backend=clasp,wcnf=old", "exhaustive", "time_limit")


@pytest.mark.parametrize("wcnf", ["2022", "old"])
@pytest.mark.parametrize("flag", ["", "--vnew"])
def test_both_forms_of_wcnf_and_of_solutions(wcnf, flag):
    problem = Problem(DATA, Goal(objective="errors", max_depth=1, class_weight="balanced"))
    result = get_solver(f"maxsat:wcnf={wcnf},backend={RC2} {flag}").solve(problem)
    assert (result.status, result.objective) == ("optimal", get_solver().solve(problem).objective)
    assert result.stats["solve_seconds"] > 0


@pytest.mark.parametrize(
    ("words", "true"),
    [("1 -2 3 0", [1, 3]), ("1 10 11 0", [1, 10, 11]), ("10100000001", [1, 3, 11]), ("101 001", [1, 3, 6])],
)
def test_reading_a_solution(words, true):
    assert [literal for literal in read_solution(words.split(), 11) if literal > 0] == true


@pytest.mark.parametrize(
    ("text", "message"),
    [
        ("echo s UNKNOWN", "said UNKNOWN"),
        ("echo s SATISFIABLE; exit 10", "printed no solution"),
        ("echo s SATISFIABLE; echo v 1 2 3 0", "breaks the clauses"),
        ("echo s SATISFIABLE; echo v what", "breaks the clauses"),
        ("echo s UNSATISFIABLE; kill -9 $$", "status -9"),
        ("echo s UNSATISFIABLE; echo out of memory >&2; exit 1", "status 1: out of memory"),
        ("exit 20", "no `s` line"),
    ],
)
def test_a_sat_program_without_a_clean_answer_is_a_crash(text, message, script):
    with pytest.raises(SolverCrash, match=message):
        get_solver(f"janota:backend={script(text)}").solve(Problem(DATA))


@pytest.mark.parametrize(
    ("text", "error", "message"),
    [
        ("echo s UNSATISFIABLE", SolverCrash, "calls a satisfiable formula"),
        ("echo s OPTIMUM FOUND; echo o 1", SolverCrash, "no `v` lines"),
        (f"grep ^h $1 > $1.wcnf; {RC2} $1.wcnf", SolverCrash, "no `v` lines with the optimum"),
        (f"grep ^h $1 > $1.wcnf; {RC2} $1.wcnf | grep -v ^o", CheckError, "refutes"),
    ],
    ids=["unsatisfiable", "no solution", "another cost", "worse than a known tree"],
)
def test_a_false_claim_of_a_maxsat_program_is_caught(text, error, message, script):
    with pytest.raises(error, match=message):
        get_solver(f"maxsat:backend={script(text)}").solve(ERRORS)


def test_a_maxsat_program_at_a_limit_of_its_own_gives_only_a_tree(script):
    backend = script(f"{RC2} $1 | sed 's/OPTIMUM FOUND/SATISFIABLE/'")
    result = get_solver(f"maxsat:backend={backend}").solve(
        Problem(DATA, Goal(objective="errors", max_depth=1))
    )
    assert (result.status, result.lower_bound) == ("feasible", 0)
    assert "without a proof" in result.message


@pytest.mark.parametrize(("depth", "status"), [(1, "feasible"), (2, "optimal")])
def test_after_sigterm_the_solution_counts_but_not_the_verdict(depth, status, script, monkeypatch, tmp_path):
    problem, answer = Problem(DATA, Goal(objective="errors", max_depth=depth)), tmp_path / "answer"
    fewest = get_solver(f"maxsat:backend={script(f'{RC2} $1 | tee {answer}')}").solve(problem).errors
    monkeypatch.setattr("mintree.solvers.maxsat.seconds_for_library", lambda run: 1)
    backend = script(f"trap 'cat {answer}; exit 30' TERM; sleep 600 & wait")
    result = get_solver(f"maxsat:backend={backend}").solve(problem, Limits(seconds=60))
    assert (result.status, result.errors, result.lower_bound) == (status, fewest, 0)


@pytest.mark.parametrize(
    ("spec", "message"),
    [
        ("maxsat:backend=./nonesuch", "there is no program"),
        ("maxsat:backend='open", "No closing quotation"),
        ("maxsat:backend=lingeling", "RC2 needs"),
    ],
)
def test_an_unusable_back_end_is_refused(spec, message):
    with pytest.raises(InputError, match=message):
        get_solver(spec).solve(ERRORS)
