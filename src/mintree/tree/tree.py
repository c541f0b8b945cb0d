"""The tree that a user gets: plain nodes, with prediction, the exports and storage as methods."""

from pathlib import Path
from typing import TYPE_CHECKING, Any

import numpy as np
from numpy.typing import NDArray

from mintree.data.dataset import Label
from mintree.errors import InputError
from mintree.tree import dot, nested, new_rows, picture, shares, text
from mintree.tree.nodes import Cut, FlatTree, Leaf, predictions

if TYPE_CHECKING:
    from matplotlib.figure import Figure
    from pandas import DataFrame
    from sklearn.tree import DecisionTreeClassifier

__all__ = ["Cut", "Leaf", "Tree"]  # pickles name all three by this module


class Tree(FlatTree):
    """A decision tree, in the column names and classes of the table that it was made from.

    `solve`, the estimators and `Tree.load` give one. It cannot be changed.

    Attributes
    ----------
    size, depth : int
        The number of cuts: in all, and on the longest path.
    nodes : tuple of Cut and Leaf
        The nodes in preorder. A cut sends values up to its `threshold` to its `left` child.
    features : tuple of Feature
        What a cut can test: a column, or one category of a column.
    classes : tuple
        The classes. A leaf's `label` is a position among them. Without any, a leaf predicts its `value`.

    Examples
    --------
    >>> mintree.solve([[1], [4]], ["go", "wait"]).tree
    <Tree of size 1 and depth 1>
    """

    def __repr__(self) -> str:
        return f"<Tree of size {self.size} and depth {self.depth}>"

    def __str__(self) -> str:
        return self.to_text()

    def _repr_svg_(self) -> str | None:
        """The picture that notebooks show."""
        return picture.preview([self])

    def predict(self, X: Any) -> NDArray:
        """Predict for new rows. Each column is read as it was in training.

        Parameters
        ----------
        X : DataFrame or array-like of shape (rows, columns)
            A DataFrame's columns are matched by name, and an array's by position.

        Returns
        -------
        ndarray of shape (rows,)
            Each row's class; or its number, if the leaves are numbers.

        Raises
        ------
        InputError
            If a column that is cut on is absent or unreadable, or has a missing value and had none before.

        Examples
        --------
        >>> tree = mintree.solve([[1], [4]], ["go", "wait"]).tree
        >>> tree.predict([[0], [9]]).tolist()
        ['go', 'wait']
        """
        return predictions(self, self.values_of(X))

    def predict_proba(self, X: Any) -> NDArray[np.float64]:
        """Predict the probability of each class for new rows.

        Parameters
        ----------
        X : DataFrame or array-like of shape (rows, columns)
            As in `predict`.

        Returns
        -------
        ndarray of shape (rows, classes)
            The weighted shares of `classes` among the training rows in each row's leaf.

        Raises
        ------
        InputError
            As `predict` does; or if the leaves are numbers, or were read without their counts.

        Examples
        --------
        >>> X, y = [[1], [1], [1], [4]], ["go", "go", "wait", "wait"]
        >>> tree = mintree.solve(X, y, objective="errors", max_size=1).tree
        >>> tree.predict_proba([[0], [9]]).round(2).tolist()
        [[0.67, 0.33], [0.0, 1.0]]
        """
        shares.check_has_probabilities(self)
        return shares.leaf_shares(self, self.apply(self.values_of(X)))

    def values_of(self, X: Any, every_column: bool = False) -> NDArray[np.float64]:
        """Turn new rows into the numbers that `apply` and `labels` take.

        Parameters
        ----------
        X : DataFrame or array-like of shape (rows, columns)
            As in `predict`.
        every_column : bool, default=False
            Whether to read the features that are not cut on. Otherwise they are 0.

        Returns
        -------
        ndarray of shape (rows, features)
            A column for each of `features`.

        Examples
        --------
        >>> tree = mintree.solve([[1, 7], [4, 7]], ["go", "wait"]).tree
        >>> tree.values_of([[2, 8]]).tolist()
        [[2.0, 0.0]]
        """
        return new_rows.values_of(self, X, None if every_column else self.used_features)

    def to_text(self) -> str:
        """Write the tree as indented text, as `print` does.

        Returns
        -------
        str
            One line for each branch, with its training rows.

        Examples
        --------
        >>> print(mintree.solve([[1], [4]], ["go", "wait"]).tree.to_text())
        2 rows
        |-- x0 <= 2.5: go (1 row)
        `-- x0 > 2.5: wait (1 row)
        """
        return text.to_text(self)

    def rules(self, label: Label | None = None) -> list[str]:
        """Write the tree as if-then rules.

        Parameters
        ----------
        label : str, int, float or bool, optional
            A class, to get only its rules: the terms of its disjunctive normal form.

        Returns
        -------
        list of str
            One rule for each leaf: grouped by class, or from the highest probability or number down.

        Examples
        --------
        >>> mintree.solve([[1], [4]], ["go", "wait"]).tree.rules("wait")
        ['if x0 > 2.5 then wait (1 row)']
        """
        return text.to_rules(self, label)

    def to_dot(self) -> str:
        """Write the tree for Graphviz.

        Returns
        -------
        str
            A graph in the DOT language.

        Examples
        --------
        >>> mintree.solve([[1], [4]], ["go", "wait"]).tree.to_dot().splitlines()[0]
        'digraph tree {'
        """
        return dot.to_dot([self])

    def to_nested(self) -> dict[str, Any]:
        """Give the tree as nested dicts, as `mintree solve --json` prints it.

        Returns
        -------
        dict
            The root. A cut has `feature`, `threshold`, `left` and `right`, and a leaf has `class`,
            perhaps with `probabilities`, or `value`.

        Examples
        --------
        >>> mintree.solve([[1], [4]], ["go", "wait"]).tree.to_nested()
        {'feature': 'x0', 'threshold': 2.5, 'left': {'class': 'go'}, 'right': {'class': 'wait'}}
        """
        return nested.to_nested(self)

    def to_sql(self, dialect: str | None = None, *, proba: bool = False, leaf: bool = False) -> str:
        """Write the tree as a CASE expression.

        Parameters
        ----------
        dialect : {"sqlite", "duckdb", "postgres", "mysql"}, optional
            The database; "postgresql" and "mariadb" work too. By default, SQLite.
        proba : bool, default=False
            Whether to give a list for SELECT instead, with a column `probability_CLASS` for each class.
        leaf : bool, default=False
            Whether to give the leaf's position in `nodes` instead; with `proba`, as a last column `leaf`.

        Returns
        -------
        str
            SQL that gives each row the class that `predict` gives, or makes the database report an error.
            It is NULL where `predict` stops for a missing value or an unknown level.

        Raises
        ------
        InputError
            For an unknown dialect, or names that the database cannot hold or tell apart.

        Examples
        --------
        >>> import sqlite3
        >>> sql = mintree.solve([[1], [4]], ["go", "wait"]).tree.to_sql("sqlite")
        >>> database = sqlite3.connect(":memory:")
        >>> database.execute(f"SELECT {sql} FROM (SELECT 9 AS x0)").fetchall()
        [('wait',)]
        >>> database.close()
        """
        from mintree.tree import sql  # sqlglot, scikit-learn and pydantic load on first use

        return sql.scores_sql(self, dialect, proba, leaf) if proba or leaf else sql.to_sql([self], dialect)

    def to_sklearn(self, X: Any = None) -> "DecisionTreeClassifier":
        """Convert the tree to scikit-learn's, for tools such as SHAP and dtreeviz.

        Parameters
        ----------
        X : DataFrame or array-like of shape (rows, columns), optional
            Further rows to check, for tools that round them to float32 themselves.

        Returns
        -------
        DecisionTreeClassifier
            A fitted model that predicts as the tree does. Unless all columns are numbers, it takes the
            result of `encode`.

        Raises
        ------
        InputError
            If rounding to float32 would take a training row, or a row of X, across a threshold.

        Examples
        --------
        >>> model = mintree.solve([[1], [4]], ["go", "wait"]).tree.to_sklearn()
        >>> model.predict([[2.5], [2.5000000001]]).tolist()
        ['go', 'wait']
        """
        from mintree.tree import scikit

        return scikit.to_sklearn(self, X)

    def encode(self, X: Any) -> "DataFrame":
        """Turn new rows into the numbers that the model of `to_sklearn` takes.

        Parameters
        ----------
        X : DataFrame or array-like of shape (rows, columns)
            As in `predict`.

        Returns
        -------
        DataFrame
            It has 0 or 1 for each category, seconds for dates and times, and NaN for a missing value.

        Examples
        --------
        >>> import pandas as pd
        >>> X = pd.DataFrame({"light": ["green", "red"]})
        >>> mintree.solve(X, ["go", "wait"]).tree.encode(X)
           light is green  light is red
        0             1.0           0.0
        1             0.0           1.0
        """
        from mintree.tree import scikit

        return scikit.encode(self, X)

    def plot(self, path: str | Path | None = None) -> "Figure":
        """Draw the tree with matplotlib.

        Parameters
        ----------
        path : str or Path, optional
            Where to save the picture: a name that ends in .png, .pdf, .svg or .jpg.

        Returns
        -------
        matplotlib.figure.Figure
            A figure whose size grows with the tree.

        Raises
        ------
        InputError
            If the tree has over 500 cuts, or the file cannot be written.

        Examples
        --------
        >>> figure = mintree.solve([[1], [4]], ["go", "wait"]).tree.plot("tree.svg")
        """
        return picture.plot([self], path)

    def save(self, path: str | Path) -> None:
        """Write the file that `Tree.load` and `mintree predict` read.

        Parameters
        ----------
        path : str or Path
            The JSON file. An existing one is replaced only once the new one is complete.

        Examples
        --------
        >>> mintree.solve([[1], [4]], ["go", "wait"]).tree.save("tree.json")
        """
        from mintree.tree import storage

        storage.save([self], path)

    @staticmethod
    def load(path: str | Path) -> "Tree":
        """Read a tree from a file.

        Parameters
        ----------
        path : str or Path
            What `save` wrote in any release, or what `mintree solve --json` printed.

        Returns
        -------
        Tree

        Raises
        ------
        InputError
            If the file is damaged, has a newer format, or holds an ensemble.

        Examples
        --------
        >>> mintree.solve([[1], [4]], ["go", "wait"]).tree.save("tree.json")
        >>> mintree.Tree.load("tree.json")
        <Tree of size 1 and depth 1>
        """
        from mintree.tree import storage

        trees = storage.load(path, Tree)
        if len(trees) > 1:
            raise InputError(f"{path} holds an ensemble; Ensemble.load reads it")
        return trees[0]
