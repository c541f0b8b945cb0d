"""The scikit-learn face. Pickles of release 0.1.0 look for MinTreeClassifier here."""

from mintree.estimator.optimal import MinTreeClassifier
from mintree.estimator.tuned import MinTreeClassifierCV

__all__ = ["MinTreeClassifier", "MinTreeClassifierCV"]
