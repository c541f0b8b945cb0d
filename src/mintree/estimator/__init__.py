"""The scikit-learn estimators. Pickles name this module, optimal.py and tuned.py, so none may move."""

from mintree.estimator.optimal import MinTreeClassifier, MinTreeRegressor
from mintree.estimator.tuned import MinTreeClassifierCV, MinTreeRegressorCV

__all__ = ["MinTreeClassifier", "MinTreeClassifierCV", "MinTreeRegressor", "MinTreeRegressorCV"]
