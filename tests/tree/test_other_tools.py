"""A tree in scikit-learn must classify as it does itself."""

import pickle

import numpy as np
import pandas as pd
import pytest
from scipy.sparse import csr_array
from sklearn.tree import DecisionTreeClassifier, export_text
from tree.test_sql import mixed_case
from tree.test_storage import chain

import mintree
from mintree.data.dataset import Dataset, Feature, Notation
from mintree.data.generators import hidden_tree
from mintree.errors import InputError
from mintree.problem.goal import Goal
from mintree.solving.greedy import greedy_tree
from mintree.tree.rank_tree import RankTree
from mintree.tree.shares import importances
from mintree.tree.thresholds import place_thresholds
from mintree.tree.tree import Cut, Leaf, Tree


@pytest.mark.parametrize("seed", range(12))
def test_every_kind_of_column(seed):
    tree, frame, _ = mixed_case(seed)
    model = pickle.loads(pickle.dumps(tree.to_sklearn(frame)))
    assert model.predict(tree.encode(frame)).tolist() == tree.predict(frame).tolist()


def test_days_beyond_float32():
    tree = mintree.solve(pd.DataFrame({"day": [20240110, 20240112, 20240120, 20240125]}), [0, 0, 1, 1]).tree
    new = pd.DataFrame({"day": [20240116, 20240117, 20240118]})
    assert tree.to_sklearn().predict(new).tolist() == tree.predict(new).tolist() == [0, 1, 1]


@pytest.mark.parametrize("scale", [1e-50, 1e-9, 1, 1e30])
def test_values_beside_thresholds_that_float32_merges(scale):
    limits = np.array([-0.3, 0, 0.3, 0.1 + 0.2, 0.3 + 1e-9, 0.3 + 3e-8, 7]) * scale
    nodes = [
        each for n, t in enumerate(limits) for each in (Cut(0, t, 2 * n + 1, 2 * n + 2), Leaf(n, [1] * 8))
    ]
    tree = Tree((*nodes, Leaf(7, [1] * 8)), (Feature("x0"),), tuple(range(8)))
    X = np.concatenate([limits, np.nextafter(limits, np.inf), np.nextafter(limits, -np.inf)])[:, None]
    model, leaves = tree.to_sklearn(), tree.apply(X)
    assert (model.apply(X) == leaves).all()
    assert (model.apply(csr_array(X)) == leaves).all()
    assert (model.predict_proba(X).argmax(axis=1) == tree.predict(X)).all()
    assert model.decision_path(X).toarray()[np.arange(len(X)), leaves].all()
    assert model.fit([[9], [11]], [0, 1]).predict([[9], [11]]).tolist() == [0, 1]


def test_a_number_that_means_missing():
    feature = Feature("x0", missing="right", notation=Notation(missing=("-9",)))
    tree = Tree(chain(1).nodes, (feature,), (0, 1))
    X = [[-9], [-8], [np.nan]]
    assert tree.to_sklearn().predict(X).tolist() == tree.predict(X).tolist()


def test_scikit_learn_gets_the_tree_that_it_would_have_fitted():
    plain = hidden_tree(200, 3, 5, 0, classes=3, noise=0.1)
    weights = np.random.default_rng(0).integers(1, 99, 200)
    data = Dataset.from_arrays(plain.values, plain.labels, weights=weights)
    tree = place_thresholds(greedy_tree(data.table, Goal(max_depth=2)), data)
    own = DecisionTreeClassifier(max_depth=2).fit(data.values, data.labels, weights)
    model = tree.to_sklearn()
    assert export_text(model) == export_text(own)
    for name in ("value", "impurity", "n_node_samples", "weighted_n_node_samples"):
        np.testing.assert_allclose(getattr(model.tree_, name), getattr(own.tree_, name))
    np.testing.assert_allclose(list(importances(tree).values()), own.feature_importances_)


def test_scikit_learn_follows_a_leaf_that_is_tied_outvoted_or_uncounted():
    for counts in ((2, 2), (3, 1), (0, 0)):
        tree = Tree((Leaf(1, counts),), (Feature("x0"),), ("a", "b"))
        assert tree.to_sklearn().predict([[0]]).tolist() == ["b"]


def test_float32_is_matched_or_named(tmp_path):
    def stump(low, high):
        data = Dataset.from_arrays([[low], [high]], [0, 1])
        place_thresholds(RankTree.cut(0, 0, *map(RankTree.leaf, (0, 1))), data).save(tmp_path / "tree.json")
        return Tree.load(tmp_path / "tree.json")

    assert stump(1.9, 3).to_sklearn().predict([[2.45], [2.450001]]).tolist() == [0, 1]
    for tree, X, cause in (
        (stump(1.9, 3), [[2.45], [2.45 + 1e-9]], "row 1 of X"),
        (stump(2**24, 2**24 + 1), None, "cannot part the values of 'x0'"),
        (stump(-1e300, 0), None, "cannot hold the threshold"),
    ):
        with pytest.raises(InputError, match=f"float32.*{cause}"):
            tree.to_sklearn(X)


def test_a_notebook_shows_a_picture_of_a_small_tree():
    assert "x0 &lt;= 0.5" in chain(2)._repr_svg_()
    assert chain(51)._repr_svg_() is None
