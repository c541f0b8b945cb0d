"""MinTreeClassifier inside scikit-learn."""

import pickle

import numpy as np
import pandas as pd
import pytest
from sklearn.base import clone
from sklearn.datasets import load_iris
from sklearn.exceptions import ConvergenceWarning, NotFittedError
from sklearn.model_selection import GridSearchCV, cross_val_score
from sklearn.pipeline import make_pipeline
from sklearn.preprocessing import StandardScaler
from sklearn.utils.estimator_checks import check_dataframe_column_names_consistency, parametrize_with_checks

from mintree import MinTreeClassifier, Solver, Tree, get_solver
from mintree.solving import registry

XOR = [[0, 0], [0, 1], [1, 0], [1, 1]], ["same", "other", "other", "same"]
TORN = [[0], [0], [0], [1]], ["no", "no", "yes", "yes"]
SHOP = pd.DataFrame({"colour": ["red", "green", "blue", "green"], "price": [1.0, 2.0, 3.0, 4.0]})


@parametrize_with_checks(
    [
        MinTreeClassifier(solver="cart"),
        MinTreeClassifier(objective="errors", max_depth=2, missing="value"),
    ]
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
    goal = {"objective": "errors", "max_depth": 2} if name == "contree" else {}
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


def test_a_limit_keeps_the_tree_and_warns():
    with pytest.warns(ConvergenceWarning, match="objective is 3.*bound 1.*raise time_limit"):
        model = MinTreeClassifier(solver="scripted_solvers.Stopping").fit(*XOR)
    assert (model.status_, model.lower_bound_, model.score(*XOR)) == ("feasible", 1, 1)


@pytest.mark.parametrize(
    ("settings", "cause"),
    [
        ({"max_depth": 1}, "no tree meets the constraints.*objective='errors'"),
        ({"max_size": 2, "solver": "scripted_solvers.Stopping"}, "found no tree.*raise time_limit"),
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


def test_pipelines_cross_validation_and_grid_search():
    X, y = load_iris(return_X_y=True, as_frame=True)
    assert cross_val_score(make_pipeline(StandardScaler(), MinTreeClassifier()), X, y, cv=3).mean() > 0.85
    search = GridSearchCV(MinTreeClassifier(objective="errors"), {"max_size": [0, 1, 2]}, cv=3).fit(X, y)
    assert search.best_params_ == {"max_size": 2}
