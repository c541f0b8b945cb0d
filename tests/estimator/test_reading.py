"""The estimators read X as `solve` does, and take y as scikit-learn does."""

import warnings
from datetime import date, timedelta
from functools import partial

import numpy as np
import pandas as pd
import polars as pl
import pytest

from mintree import InputError, MinTreeClassifier, MinTreeClassifierCV, solve

SIZES = ["xs", "s", "m", "l", "xl", "xxl"]
TYPED = {
    "duration": pl.Series([timedelta(minutes=minutes) for minutes in (1, 2, 3, 14, 15, 16)] * 2),
    "date": pl.Series([date(2024, month, 1) for month in range(1, 7)] * 2),
    "enum": pl.Series(SIZES * 2, dtype=pl.Enum(SIZES)),
    "text": pl.Series((["red"] * 3 + ["blue"] * 3) * 2),
}
Y = [0, 0, 0, 1, 1, 1] * 2


@pytest.fixture(params=[MinTreeClassifier, partial(MinTreeClassifierCV, max_size=3, cv=[(range(12),) * 2])])
def estimator(request):
    return request.param


@pytest.mark.parametrize("form", [pl.DataFrame, pl.DataFrame.lazy, pl.DataFrame.to_arrow])
@pytest.mark.parametrize("kind", TYPED)
def test_a_frame_of_any_library_keeps_its_types(estimator, form, kind):
    frame = pl.DataFrame({"load": [1.5, 2] * 6, "cut": TYPED[kind]})
    model = estimator().fit(X := form(frame), pl.Series(Y))
    assert model.tree_.size == 1
    assert model.tree_.rules() == solve(X, Y).tree.rules()
    assert model.feature_names_in_.tolist() == ["load", "cut"]
    for rows in (X, frame.to_pandas()):
        assert model.predict(rows).tolist() == model.tree_.predict(rows).tolist() == Y


@pytest.mark.parametrize("case", [None, "fold", "keep"])
@pytest.mark.parametrize("names", [("Yes", "yes"), ("a b", "a  b"), ("no", "no "), ("NA", "-9"), ("", "a")])
def test_each_distinct_label_is_a_class(estimator, names, case):
    X, y = np.arange(12).reshape(-1, 1), np.repeat([*names, "other"], 4)
    model = estimator(case=case, na_values=-9).fit(X, y)
    assert model.classes_.tolist() == list(model.tree_.classes) == sorted({*y})
    assert model.predict(X).tolist() == model.tree_.predict(X).tolist() == y.tolist()
    assert model.predict_proba(X).shape == (12, 3)


@pytest.mark.filterwarnings("ignore:Column")
def test_case_decides_the_categories_in_fit_and_predict(estimator):
    X = pd.DataFrame({"gene": (["Aa"] * 3 + ["AA"] * 3) * 2})
    assert estimator(case="keep").fit(X, Y).score(X, Y) == 1
    assert estimator(case="fold").fit(X, Y).tree_.size == 0
    colours = pd.DataFrame({"colour": TYPED["text"]})
    model = estimator(case="fold").fit(colours, Y)
    assert model.predict(pd.DataFrame({"colour": ["RED", "Blue"]})).tolist() == [0, 1]


@pytest.mark.parametrize("na_values", [-9, "-9", [-9.0, "n/k"]])
def test_na_values_are_missing_in_fit_and_predict(estimator, na_values):
    X = np.array([[1, 2, 3, 4, 5, -9] * 2]).T
    model = estimator(na_values=na_values, missing="value").fit(X, Y)
    assert (model.tree_.size, model.predict([[-9], [np.nan], [-8]]).tolist()) == (1, [1, 1, 0])
    with pytest.raises(InputError, match=r"row 5.*missing"):
        estimator(na_values=na_values).fit(X, Y)


def test_no_column_is_left_out(estimator):
    X, y = pd.DataFrame({"id": range(1, 121), "flat": 0}), np.arange(120) >= 6
    with warnings.catch_warnings(action="ignore"):
        assert estimator().fit(X, y).tree_.size == solve(X, y).size == 1


def test_solve_applies_case_and_na_values_to_y_too():
    X, y = [[0], [1], [2], [3]], ["Yes", "yes", "no", "-9"]
    with pytest.warns(UserWarning) as caught:
        assert len(solve(X, y, na_values=-9, missing="drop").tree.classes) == 2
    assert any("'Yes' = 'yes'" in str(warning.message) for warning in caught)
    assert solve(X, y, case="keep").tree.classes == ("-9", "Yes", "no", "yes")
    with pytest.raises(InputError, match=r"row 3.*missing"):
        solve(X, [0, 0, 1, -9], na_values=-9)
