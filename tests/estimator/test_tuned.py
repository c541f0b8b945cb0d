"""MinTreeClassifierCV."""

import json

import numpy as np
import pandas as pd
import pytest
from sklearn.datasets import load_iris
from sklearn.exceptions import ConvergenceWarning
from sklearn.model_selection import GroupKFold, cross_val_score
from sklearn.utils.estimator_checks import parametrize_with_checks

from mintree import MinTreeClassifier, MinTreeClassifierCV
from mintree.cli import main
from mintree.data.generators import hidden_tree
from mintree.solvers.cores import CoresSolver

NOISY = hidden_tree(120, 2, 2, 0, classes=3, noise=0.1)


@parametrize_with_checks([MinTreeClassifierCV(max_size=2, cv=2)])
def test_scikit_learns_checks(estimator, check):
    check(estimator)


def test_it_chooses_as_the_command_does(capsys):
    model = MinTreeClassifierCV(max_size=3, scoring="roc_auc", rule="best").fit(
        *load_iris(return_X_y=True, as_frame=True)
    )
    assert main(["frontier", "iris", "--max-size", "3", "--metric", "auc", "--rule", "best", "--json"]) == 0
    printed = json.loads(capsys.readouterr().out)
    results = pd.DataFrame(model.cv_results_)
    assert results["score"].tolist() == [point["score"] for point in printed["points"]]
    assert (model.size_, model.best_score_) == (
        printed["chosen_size"],
        max(x["score"] for x in printed["candidates"]),
    )
    assert model.greedy_ == printed["chosen"]["greedy"]
    np.testing.assert_allclose(
        results.filter(like="split").sem(axis=1), results["standard_error"], atol=1e-12
    )


def test_it_finds_the_size_behind_the_noise():
    model = MinTreeClassifierCV(max_size=4).fit(NOISY.values, NOISY.labels)
    assert (model.size_, model.status_) == (2, "optimal")
    assert model.objective_ == np.count_nonzero(model.predict(NOISY.values) != NOISY.labels)


@pytest.mark.parametrize(
    ("stop", "advice"),
    [(TimeoutError, "raise time_limit"), (MemoryError, "raise memory_limit"), (None, "without a proof")],
)
def test_an_unproven_tree_brings_a_warning_with_its_cause(stop, advice):
    class Stopped(CoresSolver):
        def search(self, run):
            if stop:
                raise stop

    with pytest.warns(ConvergenceWarning, match=f"not proven optimal.*{advice}"):
        model = MinTreeClassifierCV(max_size=2, cv=2, solver=Stopped()).fit(NOISY.values, NOISY.labels)
    assert model.status_ == "feasible"


def test_a_splitter_gets_the_groups():
    X, y, groups = NOISY.values, NOISY.labels, np.arange(120) % 7
    model = MinTreeClassifierCV(max_size=1, cv=GroupKFold(3)).fit(X, y, groups=groups)
    leaf = MinTreeClassifier(objective="errors", max_size=0)
    expected = cross_val_score(leaf, X, y, groups=groups, cv=GroupKFold(3))
    assert [model.cv_results_[f"split{fold}_score"][0] for fold in range(3)] == pytest.approx(expected)


@pytest.mark.parametrize(
    ("settings", "cause"),
    [
        ({"rule": "worst"}, "rule must be"),
        ({"scoring": "f1"}, "no metric"),
        ({"cv": 1}, "folds must be"),
        ({"min_samples_leaf": 0}, "min_samples_leaf"),
        ({"time_limit": 1e-9}, "no fold was finished.*raise time_limit"),
    ],
)
def test_a_failed_fit_says_why(settings, cause):
    with pytest.raises(ValueError, match=cause):
        MinTreeClassifierCV(**settings).fit(NOISY.values, NOISY.labels)
