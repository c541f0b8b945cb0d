"""An objective from outside the package: that of docs/own-objective.md, and others with other measures."""

import re
import sys
from fractions import Fraction
from itertools import combinations
from pathlib import Path

import pytest

import mintree
from mintree import Goal, InputError, Objective, Problem, Solver, get_solver
from mintree.cli import main
from mintree.records.file import read_records
from mintree.solving.solver import accepts
from mintree.testing.exhaustive import optimum, random_table

PAGE = (Path(__file__).parents[2] / "docs" / "own-objective.md").read_text()
XOR = [[0, 0], [0, 1], [1, 0], [1, 1]] * 5, [0, 1, 1, 0] * 5


@pytest.fixture
def documented(tmp_path, monkeypatch):
    source = re.search(r"```python\n(from mintree import Objective.*?)```", PAGE, re.S)[1]
    (tmp_path / "costs.py").write_text(source)
    monkeypatch.chdir(tmp_path)
    monkeypatch.syspath_prepend(tmp_path)
    yield
    sys.modules.pop("costs", None)


@pytest.mark.parametrize(("wrong", "value", "size"), [(0.5, 5, 0), (1, 7, 3)])
def test_the_documented_objective_is_solved(documented, wrong, value, size):
    result = mintree.solve(*XOR, objective=f"costs.Questions:wrong={wrong}")
    assert (result.status, result.objective, result.size) == ("optimal", value, size)


def test_the_documented_command_solves(documented, capsys):
    assert main(re.search(r"mintree (solve iris.*)", PAGE)[1].split()) == 0
    assert "optimal: objective 9, size 2, depth 2, errors 6 (" in capsys.readouterr().out


def test_it_runs_through_a_study_and_its_report(documented, tmp_path):
    (tmp_path / "xor.csv").write_text("a,b,target\n" + "0,0,0\n0,1,1\n1,0,1\n1,1,0\n" * 5)
    arguments = "--data xor.csv --solver cores --solver cpsat --objective costs.Questions:wrong=1 --no-report"
    assert main(["bench", *arguments.split(), "--out", "out"]) == 0
    assert [(record.status, record.objective) for record in read_records("out")] == [("optimal", 7)] * 2
    (tmp_path / "costs.py").unlink()
    assert main(["report", "out", "--formats", "svg"]) == 0
    assert "Least cost" in (tmp_path / "out" / "figures" / "time_against_optimum.svg").read_text()


@pytest.mark.parametrize(
    ("spec", "cause"),
    [
        ("costs.Questions", "needs wrong, the cost of a wrong row"),
        ("costs.Questions:wrong=-1", "wrong must be a finite number"),
        ("costs.Questions:wrong=1,right=2", "right is no parameter of costs.Questions"),
        ("costs.Absent", "cannot load the objective 'costs.Absent'"),
        ("pathlib.Path", "not a subclass of mintree.Objective"),
    ],
)
def test_a_bad_spec_names_its_cause(documented, spec, cause):
    with pytest.raises(InputError, match=cause):
        Goal(objective=spec)


MEASURES = [minds for count in (1, 2, 3) for minds in combinations(("size", "depth", "errors"), count)]


def minding(measures):
    class Mixed(Objective):
        minds = measures

        def value(self, tree, rows):
            prices = {"size": Fraction(2, 5), "depth": Fraction(1, 3), "errors": 1}
            return sum(prices[name] * getattr(tree, name) ** 2 for name in measures)

    return Mixed


@pytest.mark.parametrize("measures", MEASURES, ids="-".join)
@pytest.mark.parametrize("spec", ["cores", "witness:strategy=binary"])
def test_any_mix_of_measures_agrees_with_exhaustive_search(measures, spec):
    for seed in range(25):
        data = random_table(seed, rows=12, conflicts="errors" in measures)
        goal = Goal(
            objective=minding(measures), max_size=[None, 3][seed % 2], max_depth=[None, 2, 3][seed % 3]
        )
        if spec != "cores" and goal.counts_errors:
            assert not accepts(get_solver(spec), goal)
            continue
        seen = []
        result, best = (
            get_solver(spec).solve(Problem(data, goal), on_progress=seen.append),
            optimum(data, goal),
        )
        assert (result.status, result.objective) == (
            ("optimal", float(best[0])) if best else ("infeasible", None)
        )
        assert not best or all(step.lower_bound <= result.objective for step in seen)


def test_a_supports_that_says_yes_to_everything_is_not_given_a_new_objective():
    class Eager(Solver):
        @classmethod
        def supports(cls, goal):
            return True

        def search(self, run):
            pytest.fail("searched")

    assert accepts(Eager, Goal()) and not accepts(Eager, Goal(objective="regularized", lambda_=0.1))
    with pytest.raises(InputError, match=r"does not support.*solvers that do: cores"):
        mintree.solve(*XOR, solver=Eager(), objective=minding(("size",)))
