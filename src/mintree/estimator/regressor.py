"""What both regressors add to a tree estimator: a numeric target, and its prediction."""

import numpy as np
from numpy.typing import ArrayLike, NDArray
from sklearn.base import RegressorMixin
from sklearn.utils import column_or_1d

from mintree.estimator.base import TreeEstimator
from mintree.tree.nodes import predictions


class TreeRegressor(RegressorMixin, TreeEstimator):
    def predict(self, X: ArrayLike) -> NDArray[np.float64]:
        """Predict the target of each row.

        Parameters
        ----------
        X : DataFrame, array or sparse matrix
            Rows with the columns that `fit` was given.

        Returns
        -------
        ndarray of shape (rows,)
            The weighted mean of the training rows in each row's leaf.
        """
        values = self._values(X)
        return predictions(self.tree_, values)

    def _targets(self, y: ArrayLike) -> NDArray:
        """scikit-learn's own check would refuse a missing or infinite target without its row."""
        return super()._targets(y) if y is None else column_or_1d(y, warn=True)
