"""Several trees that vote, and `Model`, which is either those or one tree. See docs/ensembles.md."""

from collections.abc import Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import TYPE_CHECKING, Any

import numpy as np
from numpy.typing import NDArray

from mintree.data.dataset import Feature, Label
from mintree.errors import InputError
from mintree.tree import dot, new_rows, picture, text
from mintree.tree.tree import Tree

if TYPE_CHECKING:
    from matplotlib.figure import Figure


@dataclass(frozen=True, repr=False)
class Ensemble:
    """An odd number of trees with the same features and two classes. The majority gives a row its class.

    Attributes
    ----------
    trees : tuple of Tree
        The trees that vote.
    size, depth : int
        The cuts of all the trees, and the depth of the deepest.
    features, classes : tuple
        As in `Tree`.

    Examples
    --------
    The examples of the methods use this ensemble.

    >>> X = [[a, b, c] for a in (0, 1) for b in (0, 1) for c in (0, 1)]
    >>> ensemble = mintree.solve(X, ["yes" if sum(row) > 1 else "no" for row in X], trees=3).ensemble
    >>> ensemble
    <Ensemble of 3 trees and size 3>
    """

    trees: tuple[Tree, ...]

    def __repr__(self) -> str:
        return f"<Ensemble of {len(self.trees)} trees and size {self.size}>"

    def __str__(self) -> str:
        return self.to_text()

    def _repr_svg_(self) -> str | None:
        """The picture that notebooks show."""
        return picture.preview(self.trees)

    @property
    def size(self) -> int:
        """The number of cuts in all the trees."""
        return sum(tree.size for tree in self.trees)

    @property
    def depth(self) -> int:
        """The depth of the deepest tree."""
        return max(tree.depth for tree in self.trees)

    @property
    def features(self) -> tuple[Feature, ...]:
        """What a cut can test."""
        return self.trees[0].features

    @property
    def classes(self) -> tuple[Label, ...]:
        """The classes that the trees vote for."""
        return self.trees[0].classes

    @property
    def reading(self) -> dict[str, str | int] | None:
        """The flags to read new tables with."""
        return self.trees[0].reading

    @property
    def used_features(self) -> frozenset[int]:
        """The positions in `features` of those that any tree cuts on."""
        return frozenset(feature for tree in self.trees for feature in tree.used_features)

    def predict(self, X: Any) -> NDArray:
        """Classify new rows by the majority of the trees.

        Parameters
        ----------
        X : DataFrame or array-like of shape (rows, columns)
            As in `Tree.predict`.

        Returns
        -------
        ndarray of shape (rows,)
            Each row's class.

        Examples
        --------
        >>> ensemble.predict([[0, 0, 1], [1, 0, 1]]).tolist()
        ['no', 'yes']
        """
        return self.trees[0].class_array[self.labels(self.values_of(X))]

    def values_of(self, X: Any) -> NDArray[np.float64]:
        """Turn new rows into the numbers that `votes` and `labels` take.

        Parameters
        ----------
        X : DataFrame or array-like of shape (rows, columns)
            As in `Tree.predict`.

        Returns
        -------
        ndarray of shape (rows, features)
            A column for each of `features`. Those that no tree cuts on are 0.

        Examples
        --------
        >>> ensemble.values_of([[1, 0, 1]]).tolist()
        [[1.0, 0.0, 1.0]]
        """
        return new_rows.values_of(self.trees[0], X, self.used_features)

    def votes(self, values: NDArray[np.float64]) -> NDArray[np.intp]:
        """Count the votes for each class.

        Parameters
        ----------
        values : ndarray of shape (rows, features)
            The rows as `values_of` gives them.

        Returns
        -------
        ndarray of shape (rows, classes)
            The number of trees that give the row this class.

        Examples
        --------
        >>> ensemble.votes(ensemble.values_of([[1, 0, 1]])).tolist()
        [[1, 2]]
        """
        counts = np.zeros((len(values), len(self.classes)), dtype=np.intp)
        for tree in self.trees:
            counts[np.arange(len(values)), tree.labels(values)] += 1
        return counts

    def labels(self, values: NDArray[np.float64]) -> NDArray[np.intp]:
        """Find each row's class, as a number.

        Parameters
        ----------
        values : ndarray of shape (rows, features)
            The rows as `values_of` gives them.

        Returns
        -------
        ndarray of shape (rows,)
            Positions in `classes`.

        Examples
        --------
        >>> ensemble.labels(ensemble.values_of([[1, 0, 1]])).tolist()
        [1]
        """
        return self.votes(values).argmax(axis=1)

    def to_text(self) -> str:
        """Write the trees as indented text, as `print` does.

        Returns
        -------
        str
            Each tree under its number.

        Examples
        --------
        >>> ensemble.to_text().splitlines()[0]
        'tree 1 of 3'
        """
        numbered = enumerate((text.to_text(tree, is_voter=True) for tree in self.trees), start=1)
        return "\n\n".join(f"tree {number} of {len(self.trees)}\n{lines}" for number, lines in numbered)

    def rules(self, label: Label | None = None) -> list[str]:
        """Write the trees as if-then rules. A row meets one rule of each tree, which casts one vote.

        Parameters
        ----------
        label : str, int, float or bool, optional
            A class, to get only the rules that vote for it.

        Returns
        -------
        list of str
            One rule for each leaf, after the number of its tree.

        Examples
        --------
        >>> [rule.partition(":")[0] for rule in ensemble.rules("yes")]
        ['tree 1', 'tree 2', 'tree 3']
        """
        numbered = enumerate((text.to_rules(tree, label, is_voter=True) for tree in self.trees), start=1)
        return [f"tree {number}: {rule}" for number, rules in numbered for rule in rules]

    def to_dot(self) -> str:
        """Write the trees for Graphviz.

        Returns
        -------
        str
            A graph in the DOT language, with each tree in a box.

        Examples
        --------
        >>> ensemble.to_dot().count("subgraph")
        3
        """
        return dot.to_dot(self.trees)

    def to_nested(self) -> list[dict[str, Any]]:
        """Give the trees as nested dicts, as `mintree solve --json` prints them.

        Returns
        -------
        list of dict
            The root of each tree, as in `Tree.to_nested`.

        Examples
        --------
        >>> sorted(root["feature"] for root in ensemble.to_nested())
        ['x0', 'x1', 'x2']
        """
        return [tree.to_nested() for tree in self.trees]

    def to_sql(self, dialect: str | None = None) -> str:
        """Write a CASE expression that counts the votes.

        Parameters
        ----------
        dialect : {"sqlite", "duckdb", "postgres", "mysql"}, optional
            As in `Tree.to_sql`.

        Returns
        -------
        str
            SQL that gives each row the class that `predict` gives, or makes the database report an error.

        Examples
        --------
        >>> "THEN 'yes' ELSE 'no' END" in ensemble.to_sql("postgres")
        True
        """
        from mintree.tree import sql

        return sql.to_sql(self.trees, dialect)

    def plot(self, path: str | Path | None = None) -> "Figure":
        """Draw the trees side by side with matplotlib.

        Parameters
        ----------
        path : str or Path, optional
            Where to save the picture, as in `Tree.plot`.

        Returns
        -------
        matplotlib.figure.Figure
            A figure whose size grows with the trees.

        Examples
        --------
        >>> figure = ensemble.plot("ensemble.svg")
        """
        return picture.plot(self.trees, path)

    def save(self, path: str | Path) -> None:
        """Write the file that `Ensemble.load` and `mintree predict` read.

        Parameters
        ----------
        path : str or Path
            The JSON file. An existing one is replaced only once the new one is complete.

        Examples
        --------
        >>> ensemble.save("ensemble.json")
        """
        from mintree.tree import storage

        storage.save(self.trees, path)

    @staticmethod
    def load(path: str | Path) -> "Ensemble":
        """Read an ensemble from a file.

        Parameters
        ----------
        path : str or Path
            What `save` wrote in any release, or what `mintree solve --json` printed.

        Returns
        -------
        Ensemble

        Raises
        ------
        InputError
            If the file is damaged, has a newer format, or holds a single tree.

        Examples
        --------
        >>> ensemble.save("ensemble.json")
        >>> mintree.Ensemble.load("ensemble.json") == ensemble
        True
        """
        if isinstance(model := load_model(path), Tree):
            raise InputError(f"{path} holds a single tree; Tree.load reads it")
        return model


Model = Tree | Ensemble


def model_of(trees: Sequence[Tree]) -> Model:
    return Ensemble(tuple(trees)) if len(trees) > 1 else trees[0]


def trees_of(model: Model) -> tuple[Tree, ...]:
    return model.trees if isinstance(model, Ensemble) else (model,)


def load_model(path: str | Path) -> Model:
    from mintree.tree import storage

    return model_of(storage.load(path, Tree))
