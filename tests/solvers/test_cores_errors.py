"""`cores` on goals with errors, weights or a least leaf."""

import gc
import time
from dataclasses import replace
from fractions import Fraction

import numpy as np
import pytest
from sklearn.tree import DecisionTreeClassifier

from mintree import Dataset, Goal, Limits, Problem, solve
from mintree.data.generators import hidden_tree
from mintree.problem.budget import Budget
from mintree.search.costs import CostTable
from mintree.search.fewest_errors import ErrorSearch, Resources
from mintree.solvers.cores import CoresSolver, errors, side_jobs
from mintree.solvers.cores.engines import Engines
from mintree.solvers.cores.levels import Levels
from mintree.testing.exhaustive import optimum, random_table


def random_goal(objective, random):
    def limit(beyond):
        return None if random.random() < 0.4 else int(random.integers(beyond))

    size, depth, price = limit(9), limit(6), float(random.choice([0, 0.01, 0.05, 0.1, 1 / 3, 2]))
    settings = {
        "errors": {"max_size": 50 if size == depth else size},
        "regularized": {"lambda_": price},
        "sparse": {"lambda_": price},
    }.get(objective, {"max_errors": int(random.integers(5))})
    min_leaf, class_weight = (
        [None, None, 2, 3][random.integers(4)],
        [None, None, "balanced"][random.integers(3)],
    )
    given = {"max_size": size, "max_depth": depth, "min_leaf": min_leaf, "class_weight": class_weight}
    share = [None, None, None, 0.1, 0.25][random.integers(5)]
    return Goal(objective=objective, min_leaf_share=share, **given | settings)


def random_weights(data, random):
    whole = random.integers(0, 4, len(data)) + (np.arange(len(data)) == 0.0)
    return replace(
        data, weights=[None, whole * 1.0, whole / 4, whole * random.random(len(data))][random.integers(4)]
    )


@pytest.fixture
def eager_side_jobs(monkeypatch):
    """Three turns before each exact search, which on a small table would end before any is due."""
    until = side_jobs.SideJobs.until

    def eagerly(self, is_done, *jobs):
        for job in jobs * 3:
            next(job, None)
        return until(self, is_done, *jobs)

    monkeypatch.setattr(side_jobs.SideJobs, "until", eagerly)


@pytest.mark.parametrize("objective", ["size", "depth", "errors", "regularized", "sparse"])
def test_every_goal_agrees_with_exhaustive_search(objective, eager_side_jobs, monkeypatch):
    for seed in range(120):
        monkeypatch.setattr(Engines, "share_of_proof", seed % 3 / 4)  # with none, the levels begin at once
        random = np.random.default_rng(seed)
        data = random_weights(random_table(seed, rows=18, values=5, classes=4, conflicts=seed % 2), random)
        goal = random_goal(objective, random)
        options = {one.name: random.choice(one.choices or ["on"] * 3 + ["off"]) for one in errors.OPTIONS}
        progress = []
        result = CoresSolver(**options).solve(Problem(data, goal), on_progress=progress.append)
        if (best := optimum(data, goal)) is None:
            assert result.status == "infeasible", seed
            continue
        value = pytest.approx(float(best[0]), abs=1e-9)  # exhaustive search rounds the weights too
        assert (result.status, result.objective) == ("optimal", value), seed
        assert all(step.lower_bound <= result.objective for step in progress), seed
        assert result.errors == np.count_nonzero(result.tree.labels(data.values) != data.labels), seed
        assert goal.has_weights or objective == "regularized" or result.size == best[1], seed


@pytest.mark.parametrize(
    "goal", [{"objective": "errors", "max_size": 4}, {"objective": "sparse", "lambda_": 0.02}]
)
@pytest.mark.parametrize("class_weight", [None, "balanced"])
def test_whole_weights_equal_repeated_rows(goal, class_weight):
    data, times = hidden_tree(30, 3, 3, 0, 3, 0.1), np.random.default_rng(0).integers(0, 4, 30)
    weighted = solve(data.values, data.labels, sample_weight=times, class_weight=class_weight, **goal)
    repeated = solve(
        data.values.repeat(times, 0), data.labels.repeat(times), class_weight=class_weight, **goal
    )
    assert (weighted.status, weighted.objective) == ("optimal", repeated.objective)


def test_weights_find_a_rare_class_and_errors_stay_rows():
    values, classes = [[0]] * 6 + [[1]] * 4, [0] * 9 + [1]
    assert solve(values, classes, objective="errors", max_size=1).size == 0
    result = solve(values, classes, objective="errors", max_size=1, class_weight={1: 5, 0: 0.5})
    assert (result.size, result.objective, result.errors) == (1, 1.5, 3)


def test_a_row_of_weight_zero_is_no_conflict_but_fills_a_leaf():
    result = solve([[0], [0], [1], [1]], list("abbb"), sample_weight=[1, 0, 1, 0], min_leaf=2)
    assert (result.status, result.size, result.errors) == ("optimal", 1, 1)
    assert solve([[0], [0], [1]], list("abb"), sample_weight=[1, 0, 1]).errors == 1


@pytest.mark.parametrize("least", [{"min_leaf_share": 0.3}, {"min_leaf": 3}])
def test_a_least_weight_is_part_of_the_search(least):
    X, y = [[v] for v in (1, 2, 4, 6, 9, 12, 15, 19, 24, 30)], [0, 0] + [1] * 8
    result = solve(X, y, objective="errors", max_depth=1, **least)
    assert (result.status, result.objective) == ("optimal", 1)


@pytest.mark.parametrize(("share", "rows"), [(0.1, 30), (1 / 11, 33), (0.07, 300 // 7)])
def test_a_leaf_may_have_exactly_its_share(share, rows):
    X, y = np.sqrt(np.arange(rows))[:, None], np.arange(rows) < 3
    assert solve(X, y, min_leaf_share=share).objective == 1
    assert solve(X, y, min_leaf_share=share + 0.002).status == "infeasible"


@pytest.mark.parametrize("limit", [{"max_depth": 1}, {"max_size": 1}, {"max_depth": 9}])
def test_a_large_least_leaf_keeps_the_search_small(limit):
    random = np.random.default_rng(0)
    X, y = random.random((500, 20)), random.integers(2, size=500)
    result = solve(X, y, objective="errors", min_leaf=170, time_limit=20, **limit)
    assert result.status == "optimal" and result.stats["nodes"] < 10


def test_a_least_leaf_above_the_rows_is_infeasible():
    result = solve([[0], [1]], [0, 1], objective="sparse", lambda_=0.1, min_leaf=3)
    assert (result.status, result.message) == ("infeasible", "the table has 2 rows, too few for a leaf of 3")


@pytest.mark.parametrize("size", [7, 30])
def test_at_the_time_limit_the_tree_beats_scikit_learn_and_a_smaller_budget(size):
    data = hidden_tree(400, 6, 25, 0, noise=0.25)
    result = CoresSolver().solve(Problem(data, Goal(objective="errors", max_size=size)), Limits(seconds=1))
    greedy = DecisionTreeClassifier(max_leaf_nodes=size + 1, random_state=0).fit(data.values, data.labels)
    assert result.errors <= np.count_nonzero(greedy.predict(data.values) != data.labels)
    assert result.errors <= CoresSolver().solve(Problem(data, Goal(objective="errors", max_depth=3))).errors


@pytest.mark.parametrize(
    "goal",
    [
        Goal(objective="errors", max_size=40),
        Goal(objective="errors", max_depth=8),
        Goal(objective="regularized", lambda_=0.001),
        Goal(objective="size", max_errors=60),
        Goal(objective="depth", max_errors=20),
    ],
    ids=str,
)
def test_at_the_time_limit_there_is_a_tree_as_good_as_the_hidden_one(goal):
    result = CoresSolver().solve(Problem(hidden_tree(600, 8, 10, 0, 3, 0.1), goal), Limits(seconds=0.5))
    assert (result.status, result.ended) == ("feasible", "timeout")
    assert result.errors <= 60


@pytest.mark.parametrize("size", [None, 10**12])
def test_limits_beyond_any_tree_leave_only_the_unavoidable_errors(size):
    data = random_table(5, rows=300, columns=6, conflicts=True)
    result = CoresSolver().solve(Problem(data, Goal(objective="errors", max_size=size, max_depth=10**12)))
    assert (result.status, result.errors) == ("optimal", data.table.unavoidable_errors)


def test_the_time_limit_holds_with_thousands_of_classes():
    data = Dataset.from_arrays(np.random.default_rng(0).random((3000, 5)), np.arange(3000) // 2)
    start = time.process_time()
    result = CoresSolver().solve(Problem(data, Goal(objective="errors", max_depth=3)), Limits(seconds=1))
    assert time.process_time() - start < 10
    assert result.lower_bound == 3000 - 2 * 8


@pytest.mark.parametrize("switch", ["polish", "local_search"])
def test_a_switch_improves_on_the_greedy_tree(switch, monkeypatch):
    def stop_by_work(jobs, exact_work, take_turns=side_jobs.SideJobs.take_turns):
        if exact_work > side_jobs.WORK_PER_SECOND / 2:
            raise TimeoutError
        take_turns(jobs, exact_work)

    monkeypatch.setattr(side_jobs.SideJobs, "take_turns", stop_by_work)
    monkeypatch.setattr(side_jobs, "_LEAST_SHARE", side_jobs._MOST_SHARE)
    problem = Problem(hidden_tree(200, 5, 12, 0, noise=0.2), Goal(objective="errors", max_size=25))
    solvers = (CoresSolver(**{"polish": False, "local_search": False, switch: on}) for on in (False, True))
    plain, improved = (solver.solve(problem) for solver in solvers)
    assert improved.errors < plain.errors
    assert improved.stats[switch] > plain.stats[switch] == 0


@pytest.mark.parametrize(("kernel", "columns", "values"), [("bins", 6, 100), ("bitsets", 24, 8)])
def test_a_run_with_side_jobs_repeats_exactly_however_slow_it_is(kernel, columns, values, monkeypatch):
    monkeypatch.setattr(side_jobs, "_HEAD_START", 0)
    random = np.random.default_rng(0)
    data = Dataset.from_arrays(random.integers(0, values, (200, columns)), random.integers(0, 2, 200))
    problem, solver = Problem(data, Goal(objective="errors", max_depth=4)), CoresSolver(kernel=kernel)
    quick, slow = solver.solve(problem), solver.solve(problem, on_progress=lambda _: time.sleep(0.02))
    assert quick.status == "optimal" and quick.stats["local_search"] > 0
    assert (quick.tree, quick.stats) == (slow.tree, slow.stats)


@pytest.mark.parametrize("kernel", ["bins", "bitsets"])
def test_a_kernel_refuses_an_unknown_switch(kernel):
    table = CostTable.of(hidden_tree(20, 2, 2, 0).table)
    with pytest.raises(ValueError, match="no switch depth_too"):
        ErrorSearch(table, Resources({"depth_too": 0}, 2**28, lambda: 60, kernel=kernel)).minimise(
            Budget.tight(1, 1)
        )


@pytest.mark.parametrize(
    ("switch", "goal"),
    [
        ("rising_level", {"objective": "errors", "max_size": 4}),
        ("rising_level", {"objective": "sparse", "lambda_": 0.04}),
        ("matching_bound", {"objective": "errors", "max_size": 4}),
        ("size_by_size", {"objective": "sparse", "lambda_": 0.04}),
    ],
)
def test_a_switch_for_bounds_has_a_counter_and_keeps_the_optimum(switch, goal, eager_side_jobs, monkeypatch):
    monkeypatch.setattr(Engines, "share_of_proof", 0)
    problem, progress = Problem(hidden_tree(120, 3, 6, 0, noise=0.1), Goal(**goal)), []
    off = CoresSolver(kernel="bins", **{switch: False}).solve(problem)
    on = CoresSolver(kernel="bins").solve(problem, on_progress=progress.append)
    assert (on.status, on.objective) == (off.status, off.objective) == ("optimal", off.lower_bound)
    assert on.stats[switch] > off.stats[switch] == 0
    assert len({step.lower_bound for step in progress if step.lower_bound < on.objective}) > 2


def test_pacing_has_a_counter_and_keeps_the_optimum(monkeypatch):
    def halfway(self, level, bound, *_):
        return lambda done: level if done < 0.3 else (bound + level) // 2 + 1

    monkeypatch.setattr(Engines, "share_of_proof", 0)
    monkeypatch.setattr(Levels, "pace", halfway)
    problem = Problem(hidden_tree(300, 3, 6, 0, noise=0.2), Goal(objective="errors", max_depth=4))
    on, off = (CoresSolver(pacing=paces).solve(problem, Limits(seconds=600)) for paces in (True, False))
    assert (on.status, on.objective) == (off.status, off.objective) == ("optimal", off.lower_bound)
    assert on.stats["pacing"] > off.stats["pacing"] == 0


@pytest.mark.parametrize("min_leaf", [1, 5])
def test_regrowth_beats_annealing_from_the_same_tree(min_leaf, monkeypatch):
    """With side jobs that take their turns first, and an exact search that gets no time."""
    found = {}

    def only_side_jobs(self, is_done, *jobs):
        for job in jobs * 12:
            next(job, None)
        raise TimeoutError

    monkeypatch.setattr(side_jobs.SideJobs, "until", only_side_jobs)
    goal = Goal(objective="errors", max_depth=5, min_leaf=min_leaf)
    for regrows in (True, False):
        found[regrows] = CoresSolver(regrowth=regrows).solve(
            Problem(hidden_tree(300, 4, 20, 0, noise=0.2), goal)
        )
    assert found[True].objective < found[False].objective
    assert found[True].stats["regrowth"] > found[False].stats["regrowth"] == 0


@pytest.mark.parametrize("kernel", ["bins", "bitsets"])
@pytest.mark.parametrize(
    "goal",
    [
        {"objective": "errors", "max_size": 4},
        {"objective": "errors", "max_depth": 4},
        {"objective": "sparse", "lambda_": 0.03},
    ],
)
def test_a_search_that_is_stopped_at_any_moment_has_a_true_bound(goal, kernel):
    problem, solver = Problem(hidden_tree(80, 3, 6, 0, noise=0.1), Goal(**goal)), CoresSolver(kernel=kernel)
    best = solver.solve(problem)
    for share in np.random.default_rng(0).random(6):
        stopped = solver.solve(problem, Limits(seconds=share * best.seconds))
        assert stopped.lower_bound <= best.objective <= stopped.objective


@pytest.mark.parametrize("size", [2, 40])
def test_a_search_is_freed_without_the_garbage_collector(size):
    problem = Problem(hidden_tree(300, 5, 12, 0, noise=0.2), Goal(objective="errors", max_size=size))
    gc.collect()
    gc.disable()
    try:
        CoresSolver().solve(problem, Limits(seconds=0.2))
        assert not [one for one in gc.get_objects() if type(one) is ErrorSearch]
    finally:
        gc.enable()


@pytest.mark.parametrize("kernel", ["bins", "bitsets"])
def test_a_price_below_the_kernels_unit_still_buys_the_smallest_tree(kernel):
    data = hidden_tree(60, 3, 6, 0)
    values = np.column_stack([data.values, np.zeros((60, 6))])
    result = solve(values, data.labels, solver=f"cores:kernel={kernel}", objective="sparse", lambda_=1e-30)
    assert (result.status, result.size) == ("optimal", solve(values, data.labels).size)


def test_a_price_just_above_a_whole_number_of_errors_does_not_tie_with_it():
    table = Dataset.from_arrays(np.arange(100)[:, None], np.arange(100) % 2).table
    costs = CostTable.of(table, price=100 * Fraction("0.030000000000000002"))
    assert 3 * costs.error_cost < costs.cut_cost <= 3 * costs.error_cost + 1


def test_a_settled_search_does_not_go_on_to_prove_its_size():
    random = np.random.default_rng(1)
    values, labels = random.random((100, 5)), random.integers(0, 2, 100)
    result = solve(values, labels, objective="errors", max_size=40, time_limit=30)
    assert (result.status, result.errors) == ("optimal", 0)
    assert result.seconds < 30


@pytest.mark.parametrize("kernel", ["bins", "bitsets"])
def test_a_chain_of_three_cuts_wins_its_tie_with_larger_trees(kernel):
    for seed in range(8):
        values = np.random.default_rng(seed).integers(0, 4, (200, 5))
        labels = (values[:, 0] >= 2) | ((values[:, 1] >= 2) & (values[:, 2] >= 2))
        result = solve(values, labels, solver=f"cores:kernel={kernel}", objective="errors", max_depth=3)
        assert (result.errors, result.size) == (0, 3), seed
