import numpy as np
import pytest

import mintree
from mintree import Goal, InputError, Problem
from mintree.benchmarks import text_suites
from mintree.search.squares import SWITCHES
from mintree.solvers.cores import CoresSolver
from mintree.testing.answers import check_solve
from mintree.testing.problems import awkward_table

LEAST_LEAVES = ({}, {}, {"min_leaf": 3}, {"min_leaf_share": 0.2}, {"min_leaf": 2, "min_leaf_share": 0.1})
GOALS = (
    {"objective": "errors", "max_depth": 3},
    {"objective": "errors", "max_depth": 6},
    {"objective": "errors", "max_size": 4},
    {"objective": "errors", "max_size": 5, "max_depth": 3},
    {"objective": "sparse", "lambda_": 0.05},
    {"objective": "sparse", "lambda_": 1e-12},
    {"objective": "sparse", "lambda_": 7},
    {"objective": "sparse", "lambda_": 0.001, "max_depth": 3},
    {"objective": "sparse", "lambda_": 0.01, "max_size": 4},
    {"objective": "regularized", "lambda_": 0.1},
)
# The mean squared error at depths 3 and 4, as a separate program found it.
OPTIMA = {
    "airfoil": (21.83773744, 14.68432551),
    "auction": (13053488.07, 9543960.872),
    "auto_mpg": (8.30944945,),
    "energe_c": (6.075083939, 3.706987635),
    "energe_h": (5.108103409, 2.003536413),
    "optical_net": (0.007656370776, 0.004548112543),
    "real_estate": (46.03234218,),
    "seoul_bike": (173190.1168,),
    "servo": (0.9465686096, 0.9463847061),
    "synch": (0.0006080145255, 0.0001514509512),
    "temperature_max": (2.844130028,),
    "temperature_min": (1.385238004,),
    "yacht": (2.160226057, 0.9160818014),
}


def noisy(rows, columns=4, seed=0):
    random = np.random.default_rng(seed)
    X = random.random((rows, columns))
    return X, np.sin(6 * X[:, 0]) * X[:, 1] + random.normal(0, 0.1, rows)


@pytest.mark.parametrize("loss", ["squared", "brier"])
@pytest.mark.parametrize("seed", range(8))
def test_every_goal_agrees_with_exhaustive_search_in_fractions(seed, loss):
    random = np.random.default_rng(seed)
    least = LEAST_LEAVES[random.integers(len(LEAST_LEAVES))]
    for settings in GOALS:
        goal = Goal(loss=loss, weighted=bool(seed % 2), **settings, **least)
        switches = {name: bool(random.random() < 0.8) for name in (*SWITCHES, "size_by_size", "polish")}
        check_solve(CoresSolver(**switches), Problem(awkward_table(seed, goal, rows=10), goal))


@pytest.mark.parametrize("name", OPTIMA)
def test_the_optima_of_the_suite(name, pmlb_folder):
    try:
        data = text_suites.whole_set("regression", name)
    except InputError as error:
        if "No such file" not in str(error):
            raise
        pytest.skip("needs the files of regression under MINTREE_DATA")
    for depth, mean_error in enumerate(OPTIMA[name], start=3):
        result = CoresSolver().solve(Problem(data, Goal(objective="errors", loss="squared", max_depth=depth)))
        assert (result.status, result.objective / len(data)) == (
            "optimal",
            pytest.approx(mean_error, rel=1e-9),
        )


@pytest.mark.parametrize(("scale", "offset"), [(2.0**-40, 0), (2.0**-10, 1e9), (-(2.0**300), 0)])
def test_the_scale_and_the_offset_of_the_target_change_nothing(scale, offset):
    X, y = noisy(400)
    y = np.round(y * 4096) / 4096  # so that the offset leaves it exact
    plain, moved = (mintree.solve(X, one, loss="squared", max_depth=3) for one in (y, y * scale + offset))
    assert moved.status == "optimal"
    assert moved.objective == pytest.approx(plain.objective * scale**2, rel=1e-9)
    assert moved.tree.apply(X).tolist() == plain.tree.apply(X).tolist()


def test_a_huge_outlier_gets_a_leaf_and_leaves_the_rest_their_best_tree():
    X, y = noisy(300)
    X[0, 0], y[0] = 2, 1e5
    rest = mintree.solve(X[1:], y[1:], loss="squared", max_size=2)
    result = mintree.solve(X, y, loss="squared", max_size=3)
    assert (result.status, result.objective) == ("optimal", pytest.approx(rest.objective))


def test_a_constant_target_needs_no_cut():
    result = mintree.solve(noisy(50)[0], np.full(50, 0.1), loss="squared", max_depth=3)
    assert (result.status, result.objective, result.size) == ("optimal", 0, 0)


def test_many_rows_with_uneven_weights_keep_the_tolerance():
    X, y = noisy(200_000, columns=2)
    weights = np.random.default_rng(1).integers(1, 2**20, len(y))
    assert mintree.solve(X, y, loss="squared", max_depth=1, sample_weight=weights).status == "optimal"


@pytest.mark.parametrize("goal", [{"max_depth": 8}, {"max_size": 20}])
def test_a_search_that_is_cut_short_has_a_tree_as_good_as_cart(goal):
    X, y = noisy(2000, columns=6)
    greedy = mintree.solve(X, y, loss="squared", solver="cart", **goal)

    def stop_when_matched(result):
        if result.objective <= greedy.objective * (1 + 1e-9):
            raise KeyboardInterrupt

    with pytest.raises(mintree.Interrupted) as stop:
        mintree.solve(X, y, loss="squared", on_progress=stop_when_matched, **goal)
    assert stop.value.result.status == "feasible"


@pytest.mark.parametrize("depth", [1, 3])
@pytest.mark.parametrize(("x", "y", "least"), [([0] * 4, [0, 1, 2, 2], 2.5), ([0, 0, 0, 1], [0, 1, 2, 0], 2)])
def test_equal_rows_of_three_classes_make_a_leaf(x, y, least, depth):
    result = mintree.solve(np.array([x]).T, y, loss="brier", max_depth=depth)
    assert (result.status, result.objective) == ("optimal", pytest.approx(least))


def test_targets_that_floats_would_merge_are_refused():
    with pytest.raises(InputError, match="too many digits"):
        mintree.solve([[0], [1]], np.array([1, 2]) + 2**60, loss="squared", max_depth=1)
