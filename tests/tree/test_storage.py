import copy
import json
import pickle

import numpy as np
import pytest

from mintree.data.dataset import Dataset, Feature
from mintree.errors import InputError
from mintree.tree import deep_json
from mintree.tree.rank_tree import RankTree
from mintree.tree.thresholds import place_thresholds
from mintree.tree.tree import Cut, Leaf, Tree


def chain(depth):
    """Sends the whole number x to the class x % 2."""
    nodes = [
        node
        for x in range(depth)
        for node in (Cut(0, x + 0.5, 2 * x + 1, 2 * x + 2), Leaf(x % 2, (1 - x % 2, x % 2)))
    ]
    return Tree((*nodes, Leaf(depth % 2, (1 - depth % 2, depth % 2))), (Feature("x0"),), (0, 1))


def test_a_tree_5000_levels_deep(tmp_path):
    tree, path, x = chain(5000), tmp_path / "tree.json", np.arange(5001)
    tree.save(path)
    assert Tree.load(path) == tree == pickle.loads(pickle.dumps(tree)) == copy.deepcopy(tree)
    assert repr(tree) == "<Tree of size 5000 and depth 5000>"
    assert tree.rules(0)[-2] == "if 4997.5 < x0 <= 4998.5 then 0 (1 row)"
    assert tree.to_dot().count("->") == tree.to_text().count("-- ") == 10_000
    assert np.array_equal(Tree.load(path).predict(x[:, None]), x % 2)
    path.write_text(printed := deep_json.dumps({"format": 1, "stats": {}, "tree": tree.to_nested()}))
    assert np.array_equal(Tree.load(path).predict(x[:, None]), x % 2)
    for damaged in (printed[:-1], printed + "}", printed.replace(', "right"', ' "right"')):
        path.write_text(damaged)
        with pytest.raises(InputError, match="damaged"):
            Tree.load(path)
    with pytest.raises(InputError, match="up to 500 cuts"):
        tree.plot()


def test_the_text_of_a_deep_tree_goes_on_in_parts():
    parts = chain(120).to_text().split("\n\n")
    assert parts[0].endswith("`-- x0 > 49.5 (71 rows), continued in part 2")
    assert parts[1].startswith("part 2 (71 rows)\n|-- x0 <= 50.5: 0 (1 row)\n")
    assert [part.count("-- ") for part in parts] == [100, 100, 40]


@pytest.mark.parametrize(("classes", "version"), [(3, 1), (500, 2)])
def test_counts_and_weights_take_room_only_for_the_classes_in_a_leaf(tmp_path, classes, version):
    data = Dataset.from_arrays(np.arange(classes)[:, None], range(classes), weights=[0.5] * classes)
    cuts = [node for x in range(classes - 1) for node in ((0, x), (-1, x))]
    tree = place_thresholds(RankTree.from_preorder([*cuts, (-1, classes - 1)]), data)
    tree.save(path := tmp_path / "tree.json")
    assert json.loads(path.read_text())["format"] == version
    assert path.stat().st_size < 200 * classes
    assert Tree.load(path) == tree == pickle.loads(pickle.dumps(tree))
    assert list(tree.nodes[3].weights) == [0, 0.5] + [0] * (classes - 2)
    assert tree.rules(1) == ["if 0.5 < x0 <= 1.5 then 1 (1 row)"]


def test_the_nested_form_does_not_guess_the_order_of_columns(tmp_path):
    nested = {"feature": "x1", "threshold": 0.5, "left": {"class": 0}, "right": {"class": 1}}
    (path := tmp_path / "printed.json").write_text(json.dumps({"format": 1, "tree": nested}))
    assert Tree.load(path).predict([[0, 1], [1, 0]]).tolist() == [1, 0]
    with pytest.raises(InputError, match="no column 'x1'"):
        Tree.load(path).predict([[0]])


def test_deep_json_writes_what_json_does():
    value = {"a": {}, "}": {'"': None, "é": [1, {"b": 2.5}]}, "tree": chain(3).to_nested()}
    assert deep_json.dumps(value) == json.dumps(value)


def test_deep_json_reads_what_json_does():
    value = {
        "a": {},
        "}": {'"{': None, "\\": [{}, 1, {"b": {"c": "{}"}}, [{}]]},
        "tree": chain(3).to_nested(),
    }
    found = deep_json.loads('{"in": ' * 20_000 + json.dumps(value) + "}" * 20_000)
    for _ in range(20_000):
        found = found["in"]
    assert found == value


@pytest.mark.parametrize(
    ("old", "new", "message"),
    [
        ('"format": 1', '"format": 5', "format 5, newer"),
        ('"format": 1', '"format": "1"', "not a tree file"),
        ('"nodes"', '"knots"', "not a tree file"),
        ("]}\n", "", "damaged"),
        ('"left": 1', '"left": 0', "damaged: node 1|node 1 is not where"),
        ('"right": 4', '"right": 9', "node 4"),
        ('"feature": 0', '"feature": 1', "node 0 does not fit"),
        ('"feature": 0', '"feature": -1', "damaged: feature"),
        ('"label": 1', '"label": 2', "does not fit"),
        ("[1, 0]", "[1]", "does not fit"),
        ("[1, 0]", '{"2": 1}', "does not fit"),
        ('"nodes"', '"weights": [[1, 0]], "nodes"', "one for each leaf"),
        ('"nodes"', '"weights": [[-1, 0]], "nodes"', "damaged: weights"),
        ("0.5", "NaN", "damaged: threshold"),
        ("0.5", '"0.5"', "damaged: threshold"),
        ('"number"', '"colour"', "damaged: features.0.kind"),
        ('"number"', '"category"', "do not fit its kind"),
    ],
)
def test_damaged_files(tmp_path, old, new, message):
    chain(2).save(path := tmp_path / "tree.json")
    path.write_text(path.read_text().replace(old, new, 1))
    with pytest.raises(InputError, match=message):
        Tree.load(path)


@pytest.mark.parametrize(
    "content",
    [
        b"",
        b"[]",
        b"\xff\xd8\xff",
        b"[" * 9999,
        *(b'{"format": 1, "tree": %s}' % x for x in (b"null", b"3", b"{}", b'{"class": []}')),
    ],
    ids=lambda content: repr(content[-12:]),
)
def test_other_files(tmp_path, content):
    (path := tmp_path / "other").write_bytes(content)
    with pytest.raises(InputError, match="other "):
        Tree.load(path)
