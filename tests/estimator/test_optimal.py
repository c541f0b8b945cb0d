"""MinTreeClassifier inside scikit-learn."""

import pickle
import tracemalloc
import warnings
from dataclasses import replace

import numpy as np
import pandas as pd
import pytest
from scipy.sparse import csr_array
from sklearn.base import clone
from sklearn.datasets import load_iris
from sklearn.exceptions import ConvergenceWarning, NotFittedError
from sklearn.model_selection import GridSearchCV, cross_val_score
from sklearn.pipeline import make_pipeline
from sklearn.preprocessing import StandardScaler
from sklearn.utils.estimator_checks import check_dataframe_column_names_consistency, parametrize_with_checks

from mintree import Goal, MinTreeClassifier, Solver, Tree, get_solver
from mintree.data.generators import hidden_tree
from mintree.solving import registry
from mintree.solving.solver import accepts
from mintree.testing.exhaustive import optimum, random_table

XOR = [[0, 0], [0, 1], [1, 0], [1, 1]], ["same", "other", "other", "same"]
TORN = [[0], [0], [0], [1]], ["no", "no", "yes", "yes"]
SHOP = pd.DataFrame({"colour": ["red", "green", "blue", "green"], "price": [1.0, 2.0, 3.0, 4.0]})


@parametrize_with_checks(
    [
        MinTreeClassifier(solver="cart"),
        MinTreeClassifier(objective="errors", max_depth=2, missing="value"),
    ],
)
def test_scikit_learns_checks(estimator, check):
    check(estimator)


def test_column_names_are_checked_as_scikit_learn_does():
    check_dataframe_column_names_consistency("MinTreeClassifier", MinTreeClassifier(solver="cart"))


@pytest.mark.parametrize("name", registry.BUILT_IN)
def test_any_solver_fits(name):
    solver = get_solver(name)
    if not all(library.is_installed for library in solver.libraries):
        pytest.skip(f"{name} is not installed")
    goals = {}, {"objective": "errors", "max_depth": 2}, {"objective": "sparse", "lambda_": 0.1}
    goal = next(goal for goal in goals if accepts(solver, Goal(**goal)))
    assert list(clone(MinTreeClassifier(solver=solver, **goal)).fit(*XOR).predict(XOR[0])) == XOR[1]


@pytest.mark.parametrize(
    ("settings", "objective"),
    [
        ({}, 3),
        ({"max_errors": 1}, 2),
        ({"objective": "depth"}, 2),
        ({"objective": "errors", "max_size": 2}, 1),
        ({"objective": "regularized", "lambda_": 0.1}, 0.2),
    ],
)
def test_every_objective_is_proven(settings, objective):
    model = MinTreeClassifier(**settings).fit(*XOR)
    assert (model.status_, model.objective_, model.lower_bound_) == ("optimal", objective, objective)


@pytest.mark.parametrize("seed", range(6))
@pytest.mark.parametrize(
    "limits",
    [{"max_depth": 1}, {"max_depth": 3}, {"max_size": 0}, {"max_size": 9}, {"min_samples_leaf": 3}],
    ids=str,
)
def test_a_limit_without_an_objective_gives_the_most_accurate_tree(limits, seed):
    data = random_table(seed, rows=12, conflicts=True)
    model = MinTreeClassifier(**limits).fit(data.values, data.labels)
    goal = Goal(
        objective="errors",
        max_size=limits.get("max_size", 11),
        max_depth=limits.get("max_depth"),
        min_leaf=limits.get("min_samples_leaf"),
    )
    wrong = np.count_nonzero(model.predict(data.values) != data.labels)
    assert (model.status_, model.objective_, wrong) == ("optimal", *[optimum(data, goal)[0]] * 2)


def test_a_limit_that_allows_a_perfect_tree_gives_the_smallest():
    X, y = load_iris(return_X_y=True)
    for solver in ("cores", "witness"):  # which cannot minimise errors
        model = MinTreeClassifier(max_size=20, solver=solver).fit(X, y)
        assert (model.status_, model.tree_.size, model.score(X, y)) == ("optimal", 7, 1)
    assert MinTreeClassifier(max_depth=2, max_errors=50).fit(X, y).objective_ == 1  # its size


def test_pickles_keep_the_meaning_of_their_objective():
    for objective in (None, "size"):
        assert pickle.loads(pickle.dumps(MinTreeClassifier(objective=objective))).objective == objective
    released = MinTreeClassifier.__new__(MinTreeClassifier)
    released.__setstate__(vars(MinTreeClassifier(objective="size", max_depth=3)))
    assert clone(released).objective == "size"


@pytest.mark.parametrize("settings", [{}, {"max_depth": 2}], ids=str)
def test_a_table_without_room_is_not_ranked(settings, monkeypatch):
    random, read = np.random.default_rng(0), MinTreeClassifier._training_data

    def read_then_trace(*given):
        data = read(*given)
        tracemalloc.start()
        return data

    monkeypatch.setattr(MinTreeClassifier, "_training_data", read_then_trace)
    X, y = random.random((40_000, 60)), random.integers(2, size=40_000)
    with pytest.warns(ConvergenceWarning, match="raise memory_limit"):
        MinTreeClassifier(memory_limit=32, **settings).fit(X, y)
    peak = tracemalloc.get_traced_memory()[1]
    tracemalloc.stop()
    assert peak < X.size * 4  # the bytes of its ranks


def test_a_perfect_tree_follows_the_majority_but_counts_every_row():
    model = MinTreeClassifier().fit(*TORN)
    assert list(model.predict([[0], [1]])) == ["no", "yes"]
    np.testing.assert_allclose(model.predict_proba([[0], [1]]), [[2 / 3, 1 / 3], [0, 1]])


def test_a_class_that_is_overruled_everywhere_keeps_its_column():
    model = MinTreeClassifier().fit([[0], [0], [0], [1]], ["b", "b", "a", "c"])
    assert list(model.classes_) == ["a", "b", "c"]
    assert model.predict_proba([[1]]).tolist() == [[0, 0, 1]]


def test_other_goals_count_contradicting_rows_as_errors():
    assert MinTreeClassifier(objective="errors", max_size=1).fit(*TORN).objective_ == 1
    assert MinTreeClassifier(max_errors=1).fit(*TORN).tree_.size == 1  # after overruling, a leaf would pass
    assert MinTreeClassifier(max_errors=1).fit(*TORN).score(*TORN) == 0.75


def test_a_limit_before_the_first_tree_still_gives_a_model():
    class Late(Solver):
        def search(self, run):
            raise TimeoutError

    with pytest.warns(ConvergenceWarning, match="raise time_limit"):
        model = MinTreeClassifier(solver=Late()).fit(*XOR)
    assert (model.status_, model.score(*XOR)) == ("feasible", 1)


def test_the_greedy_tree_after_a_limit_is_stopped_too(monkeypatch):
    class Late(Solver):
        def search(self, run):
            raise TimeoutError

    data = hidden_tree(9000, 5, 3, 0, noise=0.05)
    monkeypatch.setattr("mintree.solving.fallback._SECONDS", 1e-9)
    with pytest.warns(ConvergenceWarning, match="grown on a sample"):
        model = MinTreeClassifier(solver=Late()).fit(data.values, data.labels)
    assert (model.status_, model.objective_) == ("unknown", None)
    assert 0.8 < model.score(data.values, data.labels) < 1


def test_a_limit_keeps_the_tree_and_warns():
    with pytest.warns(ConvergenceWarning, match="objective is 3.*bound 1.*raise time_limit"):
        model = MinTreeClassifier(solver="scripted_solvers.Stopping").fit(*XOR)
    assert (model.status_, model.lower_bound_, model.score(*XOR)) == ("feasible", 1, 1)


@pytest.mark.parametrize(
    ("settings", "cause"),
    [
        ({"objective": "size", "max_depth": 1}, "no tree meets the constraints.*objective='errors'"),
        (
            {"objective": "size", "max_size": 2, "solver": "scripted_solvers.Stopping"},
            "found no tree.*raise time_limit",
        ),
        ({"missing": "drop"}, "missing must be"),
    ],
)
def test_a_failed_fit_says_why_and_leaves_no_model(settings, cause):
    model = MinTreeClassifier().fit(*XOR)
    with pytest.raises(ValueError, match=cause):
        model.set_params(**settings).fit(*XOR)
    with pytest.raises(NotFittedError):
        model.predict(XOR[0])


def test_a_frame_keeps_its_names_and_categories_through_pickle():
    model = pickle.loads(pickle.dumps(MinTreeClassifier().fit(SHOP, [False, True, False, True])))
    assert list(model.feature_names_in_) == ["colour", "price"]
    assert "colour is green" in model.tree_.to_text()
    assert model.predict(SHOP[::-1]).tolist() == [True, False, True, False]
    with pytest.warns(UserWarning, match="feature names"):
        assert model.predict(SHOP.to_numpy()).tolist() == [False, True, False, True]


def test_none_means_no_coded_categories():
    assert MinTreeClassifier(categorical=None).fit(*XOR).score(*XOR) == 1


def test_coded_categories_and_missing_values_in_an_array():
    X, y = [[1, 5], [2, 5], [3, 5], [1, np.nan]], [0, 1, 0, 1]
    model = MinTreeClassifier(categorical=["x0"], missing="value").fit(X, y)
    assert (model.tree_.size, model.predict(X).tolist()) == (2, y)


@pytest.mark.parametrize(
    ("column", "y", "expected"),
    [("price", [0, 1, 1, 1], 1), ("price", [0, 0, 0, 1], 0), ("colour", [0, 1, 0, 1], 0)],
)
def test_a_gap_that_training_never_saw_is_predicted(column, y, expected, tmp_path):
    model = MinTreeClassifier(missing="value").fit(SHOP[[column]], y)
    gapped = SHOP[[column]].reindex(range(5))
    assert model.predict(gapped).tolist() == [*y, expected]
    model.tree_.save(tmp_path / "tree.json")
    assert Tree.load(tmp_path / "tree.json").predict(gapped).tolist() == [*y, expected]


@pytest.mark.parametrize("seed", range(8))
@pytest.mark.parametrize(
    "goal",
    [
        {},
        {"max_errors": 3},
        {"objective": "errors", "max_size": 3},
        {"objective": "errors", "max_depth": 2, "class_weight": "balanced"},
        {"objective": "sparse", "lambda_": 0.05},
    ],
    ids=str,
)
def test_weights_equal_repeated_rows_in_any_order(goal, seed):
    random = np.random.default_rng(seed)
    X, y, weights = random.integers(9, size=(14, 4)), random.integers(3, size=14), random.integers(4, size=14)
    order, new = random.permutation(14), random.integers(9, size=(50, 4))
    repeated = MinTreeClassifier(**goal).fit(X.repeat(weights, axis=0), y.repeat(weights))
    weighted = MinTreeClassifier(**goal).fit(X[order], y[order], weights[order])
    assert weighted.objective_ == pytest.approx(repeated.objective_)
    np.testing.assert_allclose(weighted.predict_proba(new), repeated.predict_proba(new))


def test_weights_decide_the_leaves_and_their_shares():
    for model in (
        MinTreeClassifier(class_weight={"yes": 6}).fit(*TORN),
        MinTreeClassifier(class_weight={"no": 1, "yes": 2, "absent": 9}).fit(*TORN, [1, 1, 3, 3]),
    ):
        assert model.predict([[0]]).tolist() == model.tree_.predict([[0]]).tolist() == ["yes"]
        np.testing.assert_allclose(model.predict_proba([[0]]), [[2 / 14, 12 / 14]])


@pytest.mark.parametrize(("least", "errors"), [(1, 0), (2, 1), (0.3, 1)])
def test_a_least_leaf_counts_rows(least, errors):
    model = MinTreeClassifier(objective="errors", max_size=1, min_samples_leaf=least)
    assert model.fit([[0], [1], [2], [3]], [1, 0, 0, 0], [9, 1, 1, 1]).objective_ == errors


def test_a_least_weight_in_a_leaf_is_part_of_the_search():
    X, y = [[value] for value in (1, 2, 4, 6, 9, 12, 15, 19, 24, 30)], [0, 0] + [1] * 8
    model = MinTreeClassifier(objective="errors", max_depth=1, min_weight_fraction_leaf=0.3).fit(X, y)
    assert (model.status_, model.objective_, model.score(X, y)) == ("optimal", 1, 0.9)
    assert MinTreeClassifier(objective="size", min_weight_fraction_leaf=0.25).fit(*XOR).objective_ == 3
    with pytest.raises(ValueError, match="no tree meets"):
        MinTreeClassifier(objective="size", min_weight_fraction_leaf=0.25).fit(*XOR, [1, 1, 1, 2])


@pytest.mark.parametrize("seed", range(8))
def test_a_least_weight_in_a_leaf_agrees_with_exhaustive_search(seed):
    data, depth = random_table(seed, rows=12, conflicts=True), 2 if seed % 2 else None
    weights = np.random.default_rng(seed).choice([0, 0.5, 1, 2.25], len(data))
    model = MinTreeClassifier(max_depth=depth, min_weight_fraction_leaf=0.2)
    leaves = model.fit(data.values, data.labels, weights).apply(data.values)
    assert np.bincount(leaves, weights)[leaves].min() >= 0.2 * weights.sum()
    goal = Goal(objective="errors", max_size=11, max_depth=depth, min_leaf_share=0.2)
    assert (model.status_, model.objective_) == ("optimal", optimum(replace(data, weights=weights), goal)[0])
    assert model.objective_ == weights[model.predict(data.values) != data.labels].sum()


def test_a_pickle_with_a_pruned_tree_opens_as_it_was_stored():
    stored = vars(MinTreeClassifier().fit(*XOR)) | {"objective": "size", "min_weight_fraction_leaf": 0.1}
    model = MinTreeClassifier.__new__(MinTreeClassifier)
    model.__setstate__(stored | {"status_": "pruned"})
    assert (model.status_, model.objective, model.score(*XOR)) == ("pruned", "size", 1)
    assert clone(model).fit(*XOR).status_ == "optimal"


def test_paths_and_importances_are_scikit_learns():
    X, y = load_iris(return_X_y=True)
    model = MinTreeClassifier(objective="errors", max_size=3).fit(csr_array(X), y)
    same = model.tree_.to_sklearn(X)
    assert np.array_equal(model.apply(csr_array(X)), same.apply(X))
    assert np.array_equal(model.decision_path(X).toarray(), same.decision_path(X).toarray())
    np.testing.assert_allclose(model.feature_importances_, same.feature_importances_)


def test_importances_go_to_the_columns_of_x():
    y = [0, 1, 0, 1]
    assert MinTreeClassifier().fit(SHOP, y).feature_importances_.tolist() == [1, 0]
    assert MinTreeClassifier().fit(SHOP, [0] * 4).feature_importances_.tolist() == [0, 0]
    model = MinTreeClassifier(keep=["price"]).fit(SHOP, y)
    assert (model.feature_importances_.tolist(), model.predict(SHOP).tolist()) == ([0, 1], y)


def test_numbered_columns_are_matched_by_number():
    frame = pd.DataFrame({2023: [0, 1], 2024: [5, 5]})
    model = MinTreeClassifier().fit(frame, ["a", "b"])
    for same in (frame[[2024, 2023]], pd.DataFrame(frame.to_numpy()), frame.to_numpy()):
        assert model.predict(same).tolist() == ["a", "b"]
    with pytest.raises(ValueError, match="no column 2023"):
        model.predict(frame.rename(columns={2023: 2025}))


def test_noise_brings_a_warning_and_clean_data_none():
    noisy = hidden_tree(300, 3, 3, 0, noise=0.2)
    with pytest.warns(UserWarning, match="fits noise.*MinTreeClassifierCV"):
        MinTreeClassifier(solver="cart").fit(noisy.values, noisy.labels)
    with warnings.catch_warnings(action="error"):
        MinTreeClassifier().fit(*load_iris(return_X_y=True))


def test_pipelines_cross_validation_and_grid_search():
    X, y = load_iris(return_X_y=True, as_frame=True)
    assert cross_val_score(make_pipeline(StandardScaler(), MinTreeClassifier()), X, y, cv=3).mean() > 0.85
    search = GridSearchCV(MinTreeClassifier(objective="errors"), {"max_size": [0, 1, 2]}, cv=3).fit(X, y)
    assert search.best_params_ == {"max_size": 2}


def test_a_missing_class_is_refused_with_its_row():
    with pytest.raises(ValueError, match="no class in row 2"):
        MinTreeClassifier().fit([[1], [2], [3]], ["a", "b", None])
