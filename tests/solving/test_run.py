"""Run derives a status from what a solver reports, and Solver.solve turns every ending into a Result."""

from fractions import Fraction

import pytest

from mintree import CheckError, Dataset, Goal, InputError, Interrupted, Limits, Problem, RankTree, Run, Solver

STEP = Dataset.from_arrays([[0], [1], [2], [3]], list("aabb"))
A, B = RankTree.leaf(0), RankTree.leaf(1)
SMALLEST = RankTree.cut(0, 1, A, B)
WASTEFUL = RankTree.cut(0, 0, A, SMALLEST)


def start(goal=None, on_progress=None):
    return Run("test", Problem(STEP, goal or Goal()), Limits(), on_progress)


class Scripted(Solver):
    def __init__(self, script):
        super().__init__()
        self.script = script

    def search(self, run):
        self.script(run)


def stopping_with(error):
    def script(run):
        run.offer(WASTEFUL)
        run.prove(1)
        raise error

    return Scripted(script)


def test_a_tree_is_optimal_only_when_the_bound_meets_it():
    run = start()
    assert run.status == "unknown"
    run.offer(SMALLEST)
    assert run.status == "feasible"
    run.prove(1)
    assert run.status == "optimal"


def test_a_tree_that_breaks_a_constraint_is_measured_but_not_kept():
    run = start(Goal(max_depth=1))
    assert run.offer(A) == (0, 0, 2)
    assert run.offer(WASTEFUL) == (2, 2, 0)
    assert run.result("finished").tree is None


def test_progress_reports_each_improvement_and_nothing_else():
    seen = []
    run = start(on_progress=seen.append)
    run.offer(WASTEFUL)
    run.offer(WASTEFUL)
    run.prove(1)
    run.prove(0)
    run.offer(SMALLEST)
    run.offer(WASTEFUL)
    assert [(result.lower_bound, result.size) for result in seen] == [(0, 2), (1, 2), (1, 1)]
    assert {result.ended for result in seen} == {"running"}


@pytest.mark.parametrize("tree_first", [True, False])
@pytest.mark.parametrize("claim", [lambda run: run.prove(2), Run.refute])
def test_a_bound_that_a_tree_refutes_fails_the_check(claim, tree_first):
    run = start()
    steps = [lambda run: run.offer(SMALLEST), claim]
    first, second = steps if tree_first else reversed(steps)
    first(run)
    with pytest.raises(CheckError, match="refutes"):
        second(run)


@pytest.mark.parametrize("goal", [Goal(max_size=0), Goal(objective="depth", max_depth=0)])
def test_a_bound_beyond_the_constraint_means_infeasible(goal):
    run = start(goal)
    run.prove(1)
    result = run.result("finished")
    assert (result.status, result.lower_bound, result.objective) == ("infeasible", None, None)
    assert "no tree meets the constraints" in result.message


def test_least_depth_is_optimal_only_with_the_fewest_cuts_at_that_depth():
    run = start(Goal(objective="depth"))
    run.offer(SMALLEST)
    run.prove(1)
    assert run.status == "feasible"
    run.prove(1, tie_bound=1)
    assert run.status == "optimal"


def test_the_regularized_objective_is_compared_exactly():
    run = start(Goal(objective="regularized", lambda_=0.1))
    run.offer(SMALLEST)
    run.prove(Fraction(1, 10))
    assert (run.status, run.result("finished").objective) == ("optimal", 0.1)


@pytest.mark.parametrize(("error", "ended"), [(TimeoutError, "timeout"), (MemoryError, "memory")])
def test_a_limit_keeps_the_tree_and_proves_nothing(error, ended):
    result = stopping_with(error).solve(Problem(STEP))
    assert (result.status, result.ended, result.size, result.lower_bound) == ("feasible", ended, 2, 1)


def test_ctrl_c_carries_the_best_result():
    with pytest.raises(Interrupted) as caught:
        stopping_with(KeyboardInterrupt).solve(Problem(STEP))
    assert (caught.value.result.size, caught.value.result.ended) == (2, "interrupted")


def test_the_clock_ends_a_search():
    result = Scripted(Run.check_time).solve(Problem(STEP), Limits(seconds=1e-9))
    assert (result.status, result.ended) == ("unknown", "timeout")


def test_one_class_and_contradictions_need_no_search():
    solver = Scripted(lambda run: pytest.fail("searched"))
    single = solver.solve(Problem(Dataset.from_arrays([[1], [3]], ["yes", "yes"])))
    assert (single.status, single.to_dict()["tree"]) == ("optimal", {"class": "yes"})
    torn = solver.solve(Problem(Dataset.from_arrays([[1, 2], [3, 4], [1, 2]], ["yes", "no", "no"])))
    assert torn.status == "infeasible"
    assert "rows 0 and 2" in torn.message


@pytest.mark.parametrize(
    ("settings", "cause"),
    [
        ({"objective": "width"}, "unknown objective"),
        ({"max_size": -1}, "^max_size"),
        ({"max_depth": 1.5}, "^max_depth"),
        ({"max_errors": True}, "^max_errors"),
        ({"objective": "errors"}, "needs max_size, max_depth"),
        ({"objective": "errors", "max_size": 1, "max_errors": 1}, "max_errors goes with"),
        ({"objective": "regularized"}, "needs lambda_"),
        ({"objective": "regularized", "lambda_": float("nan")}, "finite"),
        ({"lambda_": 0.1}, "lambda_ goes with"),
        ({"max_errors": 1, "certify": True}, "perfect trees only"),
    ],
)
def test_a_meaningless_goal_is_refused(settings, cause):
    with pytest.raises(InputError, match=cause):
        Goal(**settings)


@pytest.mark.parametrize(
    "settings", [{"seconds": -1}, {"seconds": float("nan")}, {"memory_mb": 0}, {"threads": 0}]
)
def test_a_meaningless_limit_is_refused(settings):
    with pytest.raises(InputError, match="must be"):
        Limits(**settings)
