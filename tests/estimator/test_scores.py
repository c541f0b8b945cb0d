"""The regressors, and the classifiers that fit probabilities."""

import json

import numpy as np
import pandas as pd
import pytest
from sklearn.base import clone
from sklearn.exceptions import ConvergenceWarning
from sklearn.metrics import mean_squared_error
from sklearn.model_selection import KFold, cross_val_score
from sklearn.tree import DecisionTreeRegressor
from sklearn.utils.estimator_checks import parametrize_with_checks

from mintree import InputError, MinTreeClassifier, MinTreeClassifierCV, MinTreeRegressor, MinTreeRegressorCV
from mintree.cli import main
from mintree.solvers.exhaustive import ExhaustiveSolver

RANDOM = np.random.default_rng(0)
X = RANDOM.integers(0, 4, (300, 3))
Y = 4.0 * (X[:, 0] > 1) + 2 * (X[:, 1] > 0) * (X[:, 0] > 1) + RANDOM.normal(size=300) / 2
RARE = (RANDOM.random(300) < np.where(X[:, 2] == 3, 0.35, 0.02)).astype(int)


@parametrize_with_checks(
    [
        MinTreeRegressor(max_depth=2),
        MinTreeRegressorCV(max_size=2, cv=2),
        MinTreeClassifier(loss="brier", max_depth=2),
    ]
)
def test_scikit_learns_checks(estimator, check):
    check(estimator)


def test_without_a_limit_the_depth_is_three():
    assert (
        MinTreeRegressor().fit(X, Y).tree_.depth
        == MinTreeClassifier(loss="brier").fit(X, RARE).tree_.depth
        == 3
    )
    assert MinTreeRegressor(max_size=9).fit(X, 3.0 ** X[:, 0] * 4 ** X[:, 1]).tree_.depth > 3


@pytest.mark.parametrize(("offset", "unit"), [(0, 1), (1e9, 1e-3), (0, 1e-12)])
def test_the_choice_does_not_depend_on_the_targets_unit(offset, unit):
    model = MinTreeRegressorCV(max_size=2).fit(X, offset + unit * Y)
    assert (model.size_, model.status_, model.greedy_, model.min_leaf_share_) == (2, "optimal", False, 0)
    assert model.best_score_ == pytest.approx(0.97, abs=0.01) == model.cv_results_["sklearn_score"][2]


def test_a_regressor_agrees_with_scikit_learn_where_the_greedy_tree_is_optimal():
    weights = np.arange(300) % 3
    ours = MinTreeRegressor(max_size=2).fit(X, Y, weights)
    theirs = DecisionTreeRegressor(max_leaf_nodes=3).fit(X, Y, weights)
    assert ours.predict(X) == pytest.approx(theirs.predict(X))
    assert ours.feature_importances_ == pytest.approx(theirs.feature_importances_)
    assert ours.lower_bound_ <= ours.objective_ == pytest.approx(weights @ (Y - theirs.predict(X)) ** 2)


def test_r2_is_of_the_whole_tables_variance():
    tuned = MinTreeRegressorCV(max_size=1, min_samples_leaf=1, cv=KFold(3)).fit(X, Y)
    plain = MinTreeRegressor(max_size=1)
    errors = -cross_val_score(plain, X, Y, cv=KFold(3), scoring="neg_mean_squared_error")
    assert tuned.best_score_ == pytest.approx(1 - errors.mean() / Y.var())


@pytest.mark.parametrize("scoring", ["roc_auc", "neg_brier_score", "neg_log_loss"])
def test_a_rare_class_gets_its_true_rate_without_weights(scoring):
    model = MinTreeClassifierCV(max_size=1, scoring=scoring, cv=KFold(3)).fit(X, RARE)
    assert model.predict_proba([[0, 0, 3]])[0, 1] == pytest.approx(RARE[X[:, 2] == 3].mean())
    plain = MinTreeClassifier(loss="brier", max_size=1)
    expected = cross_val_score(plain, X, RARE, cv=KFold(3), scoring=scoring).mean()
    assert model.best_score_ == pytest.approx(expected) == pytest.approx(model.cv_results_["score"][1])


def test_a_least_leaf_is_chosen_where_outliers_mislead():
    x = np.arange(100).reshape(-1, 1)
    y = np.append((x[:-1, 0] >= 50) * 2.0, 14)
    model = MinTreeRegressorCV(max_size=1).fit(x, y)
    assert model.min_leaf_share_ > 0 and model.tree_.nodes[0].threshold == 49.5
    assert clone(model).set_params(min_samples_leaf=1).fit(x, y).min_leaf_share_ == 0


@pytest.mark.filterwarnings("error")
def test_the_greedy_tree_is_chosen_and_named_where_it_scores_better():
    """The training rows have an interaction that only the search finds, and the held-out rows lack it."""
    cells = np.array([[a, b, c, d] for a in (0, 1) for b in (0, 1) for c in (0, 1) for d in (0, 1)] * 2)
    y = 2.0 * cells[:, 0] + cells[:, 3] + np.append(5 * (cells[:16, 1] ^ cells[:16, 2]), np.zeros(16))
    model = MinTreeRegressorCV(max_size=3, cv=[(range(16), range(16, 32))]).fit(cells, y)
    assert model.greedy_ and model.status_ == "feasible" and 0 in model.tree_.used_features
    assert model.best_score_ == model.cv_results_["sklearn_score"].max() > model.cv_results_["score"].max()
    assert (
        model.lower_bound_
        < model.objective_
        == pytest.approx(32 * mean_squared_error(y, model.predict(cells)))
    )


def test_the_command_says_what_it_chose(tmp_path, capsys):
    pd.DataFrame(X, columns=list("abc")).assign(target=Y).to_csv(path := tmp_path / "y.csv", index=False)
    command = ["frontier", str(path), "--metric", "r2", "--max-size", "2"]
    assert main([*command, "--plot", str(tmp_path / "plot.svg")]) == 0
    printed = capsys.readouterr().out
    assert (
        "CV R²" in printed and "Chose no least leaf" in printed and "Chose the tree of the search" in printed
    )
    assert main([*command, "--json"]) == 0
    found = json.loads(capsys.readouterr().out)
    assert (found["loss"], found["chosen"]["greedy"], len(found["candidates"])) == ("squared", False, 18)
    assert [point["proven"] for point in found["points"]] == [True] * 3
    assert found["chosen"]["tree"] == found["points"][2]["tree"]


def test_a_table_without_room_gets_a_greedy_regression_tree():
    class Starved(ExhaustiveSolver):
        def start_run(self, *arguments):
            run = super().start_run(*arguments)
            run.shows_fallback = False
            return run

        def search(self, run):
            raise MemoryError

    for memory in (4096, 1e-6):
        with pytest.warns(ConvergenceWarning):
            model = MinTreeRegressor(max_size=2, solver=Starved(), memory_limit=memory).fit(X, Y)
        assert model.score(X, Y) > 0.95


@pytest.mark.parametrize("kind", [MinTreeRegressor, MinTreeRegressorCV])
@pytest.mark.parametrize(("cell", "cause"), [(np.nan, "missing"), (np.inf, "infinite"), ("n.a", "text")])
def test_a_bad_target_is_refused_with_its_row(kind, cell, cause):
    y = pd.Series([*Y[:7], cell, *Y[8:]])
    with pytest.raises(InputError, match=f"row 7.*{cause}"):
        kind(missing="value").fit(X, y)


@pytest.mark.parametrize(
    ("model", "cause"),
    [
        (MinTreeClassifier(loss="squared"), "use MinTreeRegressor"),
        (MinTreeRegressor(loss="brier"), "use MinTreeClassifier"),
        (MinTreeClassifierCV(scoring="r2"), "use MinTreeRegressor"),
        (MinTreeRegressorCV(scoring="roc_auc"), "AUC scores classes"),
    ],
)
def test_a_loss_or_metric_of_the_other_kind_is_refused(model, cause):
    with pytest.raises(InputError, match=cause):
        model.fit(X, RARE)
