"""Each export is read back here as a person would read it, and must classify as its tree does."""

import html
import itertools
import json
import random
import re
import shutil
import subprocess
from datetime import datetime
from xml.etree import ElementTree

import numpy as np
import pandas as pd
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from mintree.data.generators import hidden_tree
from mintree.errors import InputError
from mintree.reading.frames import to_dataset
from mintree.reading.options import ReadOptions
from mintree.tree import deep_json
from mintree.tree.rank_tree import RankTree
from mintree.tree.thresholds import place_thresholds
from mintree.tree.tree import Tree

NAMES = [
    "age",
    "a and b",
    "$x$ <b>",
    'say "hi"\\N',
    "two\nlines",
    "R&amp;D",
    "not",
    "missing",
    "größe (cm)",
    "x: y",
]
NAME = r'"(?:[^"\\]|\\.)*"|[^"<>=:,{}]+?'
VALUE = r"[-0-9][-+0-9e.]*(?: [0-9:.]+)?"


def random_tree(data, cuts, chance):
    def grow(rows, cuts):
        ranks = data.table.ranks[rows]
        varied = np.flatnonzero(np.ptp(ranks, axis=0))
        if not cuts or not len(varied):
            return RankTree.leaf(data.labels[rows[0]])
        column = chance.choice(varied.tolist())
        rank = chance.choice(np.unique(ranks[:, column])[:-1].tolist())
        left = ranks[:, column] <= rank
        share = round((cuts - 1) * left.mean())
        return RankTree.cut(column, rank, grow(rows[left], share), grow(rows[~left], cuts - 1 - share))

    return place_thresholds(grow(np.arange(len(data)), cuts), data)


def random_case(seed):
    """A tree, and every combination of the values that it was made from and of some new ones."""
    chance = random.Random(seed)
    days = [
        datetime(2024, 1, 1),
        datetime(2024, 1, 2),
        datetime(2024, 1, 2, 0, 0, 30),
        datetime(1960, 5, 5),
        None,
    ]
    choices = [[-1e300, 0.1, 0.1 + 2**-56, 3.0, None], days, [*chance.sample(NAMES, 3), None]]
    names, labels = chance.sample(NAMES, 3), chance.sample(NAMES, 3)
    rows = [[values[n % len(values)] for values in choices] for n in range(5)]
    rows += [[chance.choice(values) for values in choices] for _ in range(20)]
    y = [chance.choice(labels) for _ in rows]
    data = to_dataset(pd.DataFrame(rows, columns=names), y, ReadOptions(missing="value"))
    choices[0] += [-1e308, 1.55]
    return random_tree(data, chance.randrange(12), chance), names, list(itertools.product(*choices))


def unquoted(name):
    return json.loads(name) if name.startswith('"') else name


def holds(condition, row):
    if parts := re.fullmatch(rf"({NAME}) is (not in |not )?(.+)", condition):
        words = re.findall(rf"({NAME})(?:, |$)", parts[3][1:-1]) if parts[2] == "not in " else [parts[3]]
        listed = [None if word == "missing" else unquoted(word) for word in words]
        return (row[unquoted(parts[1])] in listed) != bool(parts[2])
    parts = re.fullmatch(rf"\(?(?:({VALUE}) < )?({NAME}) (<=|>) ({VALUE})( or missing\)?)?", condition)
    if (value := row[unquoted(parts[2])]) is None:
        return bool(parts[5])
    parse = datetime.fromisoformat if isinstance(value, datetime) else float
    return (value <= parse(parts[4])) == (parts[3] == "<=") and (not parts[1] or value > parse(parts[1]))


def split(text, word):
    """At each `word` outside quotes."""
    masked = re.sub(r'"(?:[^"\\]|\\.)*"', lambda match: "_" * len(match[0]), text)
    ends = [0, *(end for match in re.finditer(word, masked) for end in match.span()), len(text)]
    return [text[start:end] for start, end in zip(ends[::2], ends[1::2], strict=True)]


def without_rows(text):
    return re.sub(r" \(\d+ rows?(, \d+ wrong)?(; [\d.]+% .* overall)?\)$", "", text)


def by_rules(rules, row):
    parts = [split(without_rows(rule), "^if | then |^always ")[1:] for rule in rules]
    (label,) = [p[-1] for p in parts if len(p) == 1 or all(holds(c, row) for c in split(p[0], " and "))]
    return unquoted(label)


def by_text(text, row):
    depth = 0
    for line in text.splitlines()[1:]:
        indent, rest = re.fullmatch(r"([| ]*)[|`]-- (.*)", without_rows(line)).groups()
        condition, *label = split(rest, ": ")
        if len(indent) == 4 * depth and holds(condition, row):
            if label:
                return unquoted(label[0])
            depth += 1
    return unquoted(without_rows(text))


def by_boxes(texts, edges, row):
    node = 0
    while (node, "yes") in edges:
        node = edges[node, "yes" if holds(texts[node], row) else "no"]
    return unquoted(texts[node])


def dot_boxes(dot):
    labels = re.findall(r'^  \d+ \[label=("(?:[^"\\]|\\.)*")', dot, re.MULTILINE)
    edges = re.findall(r'^  (\d+) -> (\d+) \[label="(\w+)"', dot, re.MULTILINE)
    texts = [html.unescape(json.loads(label)).split("\n")[0] for label in labels]
    return texts, {(int(start), word): int(end) for start, end, word in edges}


@settings(max_examples=30)
@given(st.integers(0, 10**6))
def test_exports_classify_as_the_tree_does(tmp_path_factory, seed):
    tree, names, rows = random_case(seed)
    frame = pd.DataFrame(rows, columns=names)
    expected = tree.predict(frame).tolist()
    text, rules, boxes = tree.to_text(), tree.rules(), dot_boxes(tree.to_dot())
    for values, label in zip(rows, expected, strict=True):
        row = dict(zip(names, values, strict=True))
        assert by_text(text, row) == by_rules(rules, row) == by_boxes(*boxes, row) == label
    path = tmp_path_factory.mktemp("trees") / "tree.json"
    tree.save(path)
    assert Tree.load(path) == tree
    path.write_text(deep_json.dumps({"format": 1, "tree": tree.to_nested()}))
    assert Tree.load(path).to_nested() == tree.to_nested()


@pytest.mark.parametrize("seed", range(4))
def test_the_picture_classifies_as_the_tree_does(seed):
    tree, names, rows = random_case(seed)
    axes = tree.plot().axes[0]
    boxes, words = axes.texts[: len(tree.nodes)], axes.texts[len(tree.nodes) :]
    centres = [box.get_position() for box in boxes]
    edges = {}
    for line, word in zip(axes.lines, words, strict=True):
        start, *_, (x, y) = map(tuple, line.get_xydata())
        end = max((centre for centre in centres if centre[0] == x and centre[1] < y), key=lambda c: c[1])
        edges[centres.index(start), word.get_text()] = centres.index(end)
    texts = [re.split(r"\n\d+ rows?\b", box.get_text())[0].replace("\n", " ") for box in boxes]
    found = [by_boxes(texts, edges, dict(zip(names, values, strict=True))) for values in rows]
    assert found == tree.predict(pd.DataFrame(rows, columns=names)).tolist()


def test_rules_merge_the_conditions_on_one_column():
    data = to_dataset(pd.DataFrame({"x": [1, 2, 3, 4, 4, 4], "c": list("aaaabc")}), list("nynnyy"))
    no, yes = RankTree.leaf(0), RankTree.leaf(1)
    low, high = (
        RankTree.cut(0, 0, no, RankTree.cut(0, 1, yes, no)),
        RankTree.cut(2, 0, RankTree.cut(3, 0, no, yes), yes),
    )
    tree = place_thresholds(RankTree.cut(0, 2, low, high), data)
    assert tree.rules("y") == [
        "if 1.5 < x <= 2.5 then y (1 row)",
        "if x > 3.5 and c is c then y (1 row)",
        "if x > 3.5 and c is b then y (1 row)",
    ]
    assert tree.rules("n")[-1] == "if x > 3.5 and c is not in {b, c} then n (1 row)"
    with pytest.raises(InputError, match="no class 'z'"):
        tree.rules("z")


def named_tree(cuts):
    source = hidden_tree(300, 3, 30, seed=1)
    names = ["$a$ & <b>", "a_very_long_name_" * 3, r"$\broken"]
    data = to_dataset(pd.DataFrame(source.values, columns=names), np.array(["$1$", "<i>"])[source.labels])
    return random_tree(data, cuts, random.Random(1))


def svg_texts(svg):
    return [element.text for element in ElementTree.fromstring(svg).iterfind(".//{*}text")]


def test_thirty_cuts_are_drawn_apart_and_names_stay_text(tmp_path):
    tree = named_tree(30)
    figure = tree.plot(tmp_path / "tree.svg")
    extents = [
        text.get_window_extent(figure.canvas.get_renderer(), figure.dpi) for text in figure.axes[0].texts
    ]
    assert tree.size == 30
    assert not any(one.overlaps(other) for one, other in itertools.combinations(extents, 2))
    assert all(figure.bbox.contains(*corner) for extent in extents for corner in extent.corners())
    assert {'"$a$ & <b>"', r"$\broken", "$1$", '"<i>"'} <= set(
        svg_texts((tmp_path / "tree.svg").read_bytes())
    )


@pytest.mark.parametrize(("name", "start"), [("tree.PNG", b"\x89PNG"), ("tree.pdf", b"%PDF")])
def test_picture_files(tmp_path, name, start):
    named_tree(0).plot(tmp_path / name)
    assert (tmp_path / name).read_bytes().startswith(start)
    with pytest.raises(InputError, match="must end in"):
        named_tree(0).plot(tmp_path / "tree.doc")


@pytest.mark.skipif(not shutil.which("dot"), reason="needs Graphviz")
@pytest.mark.parametrize("seed", range(4))
def test_graphviz_shows_names_as_they_are(seed):
    dot = random_case(seed)[0].to_dot()
    svg = subprocess.run(["dot", "-Tsvg"], input=dot.encode(), capture_output=True, check=True).stdout
    assert set(dot_boxes(dot)[0]) <= set(svg_texts(svg))
