"""The scikit-learn estimators. Pickles name this module, optimal.py and tuned.py, so none may move."""

from mintree.estimator.optimal import MinTreeClassifier
from mintree.estimator.tuned import MinTreeClassifierCV

__all__ = ["MinTreeClassifier", "MinTreeClassifierCV"]
