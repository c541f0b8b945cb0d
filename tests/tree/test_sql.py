"""In each real database, a tree's SQL gives what `predict` gives, or an error."""

import random
import warnings
from contextlib import closing
from dataclasses import replace
from datetime import datetime, time, timedelta

import pandas as pd
import pytest
from tree.databases import ERRORS, Database
from tree.test_exports import NAMES, random_case, random_tree
from tree.test_storage import chain

from mintree.cli import main
from mintree.data.dataset import Feature, Notation
from mintree.errors import InputError
from mintree.reading.frames import to_dataset
from mintree.reading.options import ReadOptions
from mintree.tree.ensemble import Ensemble
from mintree.tree.sql import Builder
from mintree.tree.tree import Cut, Leaf, Tree

DOUBLE = "DOUBLE PRECISION"
FOLDED = Notation(case="fold")


@pytest.fixture(scope="module", params=["sqlite", "duckdb", "postgres", "mysql"])
def connected(request):
    with closing(Database(request.param)) as database:
        yield database


@pytest.fixture
def database(connected):
    connected.set_zone(0)
    return connected


def own(database, usual, **others):
    """A column type, or one that a database has in its place."""
    return others.get(database.dialect, usual)


def ladder(cuts, features):
    """The class is the number of the first cut, a feature and a threshold, whose right side takes the row."""
    size = len(cuts)
    nodes = [Cut(feature, limit, n + 1, 2 * size - n) for n, (feature, limit) in enumerate(cuts)]
    leaves = [Leaf(n, [1] * (size + 1)) for n in reversed(range(size + 1))]
    return Tree((*nodes, *leaves), tuple(features), tuple(range(size + 1)), {"rules": 3})


def above(*limits, **feature):
    return ladder([(0, limit) for limit in limits], [Feature("x", **feature)])


def among(*names, notation=FOLDED):
    features = [Feature("x", "category", name, notation=notation) for name in names]
    return ladder([(n, 0.5) for n in range(len(names))], features)


def predicted(tree, cell):
    with warnings.catch_warnings(action="ignore"):
        try:
            return tree.predict(pd.DataFrame({"x": [cell]})).item()
        except InputError:
            return None


def check(database, tree, kind, right, doubtful=()):
    """The `right` cells get predict's class. Each `doubtful` one gets that or an error."""
    assert database.classes(tree, kind, right) == [predicted(tree, cell) for cell in right]
    sql = tree.to_sql(database.dialect)
    for cell in doubtful:
        database.fill({"x": kind}, [[cell]])
        try:
            found = database.select(sql)
        except ERRORS:
            continue
        assert found == [predicted(tree, cell)], cell


def solved(tmp_path, table, *flags):
    (tmp_path / "train.csv").write_text(table)
    assert main(["solve", str(tmp_path / "train.csv"), "--out", str(tmp_path / "tree.json"), *flags]) == 0
    return Tree.load(tmp_path / "tree.json")


def written(rows):
    return [[str(cell) if isinstance(cell, datetime | time) else cell for cell in row] for row in rows]


def mixed_case(seed):
    chance = random.Random(seed)
    choices = {
        "it's": [-1.9, 0.1, 2.45, 3.0, None],
        "code": [1, 2, 30, None],
        "grade": ["low", "o'k", "high", None],
        "opens": [time(0), time(9, 30), time(9, 30, 1), time(23), None],
        "day": [datetime(2024, 1, day) for day in (1, 2, 9)],
        "who": ["'); DROP TABLE t; --", *NAMES[:4]],
    }
    rows = [[values[n % len(values)] for values in choices.values()] for n in range(5)]
    rows += [[chance.choice(values) for values in choices.values()] for _ in range(200)]
    frame = pd.DataFrame(rows, columns=list(choices))
    frame["grade"] = pd.Categorical(frame["grade"], choices["grade"][:3], ordered=True)
    y = [chance.choice(["a'b", "c", "d"]) for _ in range(40)]
    data = to_dataset(frame[:40], y, ReadOptions(missing="value", categorical=("code",)))
    assert {feature.kind for feature in data.features} == {"number", "category", "ordered", "time", "date"}
    return random_tree(data, 25, chance), frame, rows


@pytest.mark.parametrize("seed", range(8))
def test_awkward_names_and_values(database, seed):
    tree, names, rows = random_case(seed)
    types = [DOUBLE, own(database, "TIMESTAMP", mysql="DATETIME"), "TEXT"]
    database.fill(dict(zip(names, types, strict=True)), written(rows))
    expected = tree.predict(pd.DataFrame(rows, columns=names)).tolist()
    assert database.select(tree.to_sql(database.dialect)) == expected


@pytest.mark.parametrize("seed", range(4))
def test_every_kind_of_column_typed_and_as_text(database, seed):
    tree, frame, rows = mixed_case(seed)
    sql, expected = tree.to_sql(database.dialect), tree.predict(frame).tolist()
    types = [DOUBLE, "INTEGER", "TEXT", "TIME", "DATE", "TEXT"]
    database.fill(dict(zip(frame.columns, types, strict=True)), written(rows))
    assert database.select(sql) == expected
    texts = [["" if cell is None else str(cell) for cell in row] for row in rows]
    database.fill(dict.fromkeys(frame.columns, "TEXT"), texts)
    assert database.select(sql) == expected


def test_a_name_is_a_column_and_never_a_string(database, tmp_path):
    tree = solved(tmp_path, "age,buys\n20,no\n30,no\n50,yes\n64,yes\n")
    assert database.classes(tree, "INT", [20, 30, 50, 64]) == ["no", "no", "yes", "yes"]
    for name in ("agee", "age (years)"):
        for feature in (Feature(name), Feature(name, "category", "old")):
            with pytest.raises(ERRORS):
                database.select(ladder([(0, 0.5)], [feature]).to_sql(database.dialect))
    check(database, among("x", "not x"), "TEXT", ["x", "not x"])
    database.fill({"x": "INT", "true": "INT", "false": "INT"}, [[1, 0, 1], [None, 0, 1]])
    assert database.select(above(0.5).to_sql(database.dialect)) == [0, None]


def test_classes_stay_text(database, tmp_path):
    tree = solved(tmp_path, "n,k\n-9,in\\\n-8,in\\\n-2,ELSE 6*7 #\n-1,ELSE 6*7 #\n")
    assert database.classes(tree, "INT", [-9, -1]) == ["in\\", "ELSE 6*7 #"]
    for classes in (
        ("\\'", "'; --"),
        ("a\r\nb", "%s \N{GRINNING FACE} "),
        (0.1, 2.0),
        (False, True),
        (-1, 2**62),
    ):
        assert database.classes(replace(tree, classes=classes), "INT", [-1, -9]) == list(classes)


def test_sql_without_a_dialect_is_right_or_rejected(database):
    leaf = Tree((Leaf(0, (1,)),), (Feature("x"),), (r"a\nb",))
    trees = [leaf, *(ladder([(0, 0.5)], [Feature(name)]) for name in ("x", "x (cm)")), among("a", "1")]
    for tree in trees:
        database.fill({tree.features[0].column: "TEXT"}, [["0"], ["1"]])
        if database.dialect == "sqlite":
            assert database.select(tree.to_sql()) == database.select(tree.to_sql("sqlite"))
        else:
            with pytest.raises(ERRORS):
                database.select(tree.to_sql())


def test_numbers_as_text(database, tmp_path):
    tree = solved(tmp_path, "age,buys\n9,no\n20,no\n30,no\n50,yes\n100,yes\n")
    assert database.classes(tree, "TEXT", ["9", "20", "30", "50", "100"]) == ["no"] * 3 + ["yes"] * 2
    odd = ["1,234", "50%", "$50", "(50)", "50 kg", "abc", "-", "0x40", "1_000", "1e999", "50\n", "true", "1e"]
    for side in (None, "left", "right"):
        plain = ["9", " 50 ", "+5e1", "40", "-.5", "41.", "", "NA", "#REF!", "?", "NaN", "inf", None]
        check(database, above(40.0, missing=side), "TEXT", plain, odd)
    enumerated = "ENUM('9', '50')"
    check(database, above(40.0), own(database, "TEXT", duckdb=enumerated, mysql=enumerated), ["9", "50"])
    with pytest.raises(ERRORS, match="column age needs a plain number"):
        database.classes(tree, "TEXT", ["50 kg"])


@pytest.mark.parametrize("kind", ["REAL", "FLOAT", "FLOAT4", DOUBLE, "DECIMAL(12, 4)"])
def test_numbers_of_each_type(database, kind):
    check(database, above(1234567.5, 0.3), kind, [0.2, 0.3, 0.4, 1234567, 1234568, None])
    check(database, among("3", "2.5", "0.1", "10", ""), kind, [3, 2.5, 0.1, 10, 1, 30, None])


def test_doubles_keep_every_digit(database):
    chance = random.Random(0)
    limits = sorted((chance.random() * 10 ** chance.randint(-3, 9) for _ in range(30)), reverse=True)
    cells = [limit * factor for limit in limits for factor in (1, 1 + 2**-52)]
    check(database, above(*limits, 0.3, -1e-300), DOUBLE, [*cells, 0.3, 0.1 + 0.2, 0.0, -1e300])
    if database.dialect != "mysql":
        for side in (None, "left", "right"):
            check(database, above(0.0, missing=side), DOUBLE, [float(x) for x in ("nan", "inf", "-inf", 1)])


def test_truths_and_codes(database):
    for tree in (among("True", "False"), among("1", "0")):
        check(database, tree, "BOOLEAN", [True, False, None])
    check(
        database,
        among("True", "False"),
        "TEXT",
        ["TRUE", "false", "1", "0.0", "maybe"],
        ["tRue", "1,0", "yes"],
    )
    check(database, among("2", "3"), "TEXT", ["2", "2.0", " 3.00", "20"], ["02", "2.000", "2,0", "2e0"])
    check(database, among("250", "250.0", "007"), "TEXT", ["250", "250.0", "007", "8"], ["250.00", "7"])
    check(database, among("250.0", "250", "007"), DOUBLE, [250.0], [7.0])
    check(database, among(str(2**60), str(2**60 + 1)), "BIGINT", [2**60, 2**60 + 1, 2**60 + 2])


@pytest.mark.parametrize("notation", [Notation(), FOLDED, replace(FOLDED, case_is_given=True)])
def test_spellings_of_categories(database, notation):
    tree = among("red", "New York", "Zürich", "straße", "мир", "mW", "a_b", "", notation=notation)
    usual = ["red", "RED", "Red", " red ", "new york", "ZÜRICH", "STRASSE", "МИР", "NA", "", None]
    usual += ["Zurich", "München", "город", "réd", "axb", "\N{GRINNING FACE}"]
    odd = ["rEd", "red\t", "New  York", "New\xa0York", "NewYork", "Zu\u0308rich", "STRAẞE", "мИр", "Null"]
    odd += ["new yor\N{KELVIN SIGN}", "\xa0", "NA\n", "re\N{ZERO WIDTH SPACE}d", "\uff52ed", "#REF!"]
    odd += ["MW", "red.", "Zürich.", "\U0001d42bed", "Z\xadürich", "\uff3aürich"]
    for kind in ("TEXT", own(database, "TEXT COLLATE NOCASE", postgres="CHAR(12)", mysql="CHAR(12)")):
        check(database, tree, kind, usual, odd)


def test_categories_that_a_collation_would_merge(database):
    names = ["a", "A", "a ", "ä", "NA"]
    kind = own(database, "TEXT COLLATE NOCASE", postgres="TEXT", mysql="TEXT CHARACTER SET latin1")
    check(database, among(*names, notation=Notation()), kind, [*names, "b", "N/A"], ["a  ", " A", " NA"])
    check(database, among("NA", "EU", ""), "TEXT", ["NA", "EU", "", None], [" NA", "NA ", " EU"])


def test_further_missing_values(database):
    notation = Notation(missing=("-9", "unknown", "9999-12-31"))
    numbers = above(0.0, missing="right", notation=notation)
    check(database, numbers, "DECIMAL(9, 4)", [-9, -8, 9])
    check(database, numbers, "TEXT", ["-9", "-9.0", "-8"], ["-9.000", "-09", "unknown", "UnKnown"])
    check(database, among("a", "", notation=notation), "TEXT", ["a", "unknown", "-9", "UNKNOWN"], ["-9.000"])
    days = above(0.0, kind="date", missing="left", notation=notation)
    check(database, days, "DATE", ["2024-01-01"], ["9999-12-31"])


@pytest.mark.parametrize(
    "cells", [("7.750", "8.250,5", "9.000"), ("5%", "8%", "9%"), ("3:45", "4:10", "5:00")], ids=str
)
def test_text_in_the_notation_of_training(database, tmp_path, cells):
    tree = solved(tmp_path, f"x;k\n{cells[0]};a\n{cells[1]};b\n{cells[2]};b\n")
    check(database, tree, "TEXT", [None], [*cells, "5", "9000", "0.01", "0:04:00"])


def test_typed_columns_after_a_notation(database, tmp_path):
    check(database, solved(tmp_path, "x,k\n5%,a\n8%,b\n9%,b\n"), DOUBLE, [0.05, 0.08, 1.0], [5.0])
    check(database, solved(tmp_path, "x,k\n$5,a\n$8,b\n$9,b\n"), DOUBLE, [5.0, 8.0])
    days = solved(tmp_path, "x,k\n13/01/2024,a\n01/02/2024,b\n02/03/2024,b\n")
    check(database, days, "DATE", ["2024-01-02", "2024-02-01"])
    table, clocks = "x,k\n9:30,a\n11:00,b\n", ["00:09:00", "00:12:00", "12:00:00"]
    assert database.classes(solved(tmp_path, table, "--times", "hm"), "TIME", clocks) == list("aab")
    assert database.classes(solved(tmp_path, table, "--times", "ms"), "TIME", clocks) == list("abb")
    with pytest.raises(ERRORS, match="column x had another notation in training"):
        database.classes(solved(tmp_path, table), "TIME", clocks)


def test_a_missing_value_or_an_unknown_level_gives_null(database):
    assert database.classes(chain(1), "INT", [None, 1]) == [None, 1]
    tree = above(0.0, kind="ordered", levels=("low", "high"))
    assert database.classes(tree, "TEXT", ["low", "high", "other", "", None]) == [1, 0, None, None, None]


@pytest.mark.parametrize("hours", [0, -5, 9])
def test_time_zones(database, tmp_path, hours):
    cells = [f"2024-01-01 {hour:02}:00:00" for hour in (8, 9, 11, 12)]
    shifts = ["early", "early", "late", "late"]
    tree = solved(tmp_path, "seen,shift\n" + "".join(map("{}+00,{}\n".format, cells, shifts)))
    for kind in (
        own(database, "TIMESTAMPTZ", mysql="TIMESTAMP"),
        own(database, "TIMESTAMP", mysql="DATETIME"),
    ):
        database.set_zone(0)
        database.fill({"seen": kind}, [[cell] for cell in cells])
        database.set_zone(hours)
        if database.dialect == "mysql" and hours:
            with pytest.raises(ERRORS, match="SET time_zone"):
                database.select(tree.to_sql("mysql"))
        else:
            assert database.select(tree.to_sql(database.dialect)) == shifts
    assert database.classes(tree, "TEXT", [f"{cell}+00" for cell in cells]) == shifts
    assert database.classes(tree, "DATE", ["2024-01-01", "2024-01-02"]) == ["early", "late"]


def test_dates_as_text(database):
    database.set_zone(-5)
    ten = 1_704_103_200.0  # 2024-01-01 10:00
    tree = above(ten + 0.25, ten, ten - 0.000001, ten - 36_000, kind="date")
    ends = [
        "",
        " 00:00",
        "T09:00:00",
        "T10:00:00Z",
        " 10:00:00.000001",
        "T10:00:00.25+00:00",
        "T10:00:00.2501",
    ]
    ends += [" 09:59:59.999999", " 10:00:00.000000000"]
    zoned = ["T11:00:00+02:00", " 09:00:00-02", "T15:30:00.25+05:30"]
    odd = [" 10:00:00.0000001", " 11:00 PM", "T11:00+02:00", "T11:00:00+0200", " 24:00:00", "x", " 11:00 CET"]
    right, doubtful = (ends, zoned + odd) if database.dialect == "mysql" else (ends + zoned, odd)
    others = ["2024-02-30", "01/02/2024", "2024-1-2", "20240102", "2024", "now", "2460311", "0000-00-00"]
    day = "2024-01-01"
    check(database, tree, "TEXT", [day + end for end in right], [*(day + end for end in doubtful), *others])


def test_times_and_durations(database):
    tree = above(90_000.0, 34_200.1, 34_200.0, 0.0, -1800.5, kind="time")
    clocks = ["09:30:00", "09:30:00.1", "09:30:00.100001", "00:00:00", "23:59:59"]
    check(database, tree, own(database, "TIME", mysql="TIME(6)"), clocks)
    odd = [
        "9:30 PM",
        "1 day, 2:00:00",
        "1 day 02:00:00",
        "-1 days +23:45:00",
        "900:00:00",
        "9:75",
        "9",
        "9:30",
    ]
    check(database, tree, "TEXT", [*clocks, "9:30:01", "25:00:01", "-0:30:00.5", "-0:30:00"], odd)
    if database.dialect != "sqlite":
        spans = [timedelta(hours=hours) for hours in (0, 9.5, 10, 24, 25, 26, 72)]
        check(database, tree, own(database, "INTERVAL", mysql="TIME"), spans, [timedelta(minutes=-15)])


def balanced(depth, first=0, position=0):
    if not depth:
        yield Leaf(first % 2, (1, 1))
        return
    half = 2 ** (depth - 1)
    yield Cut(0, first + half - 0.5, position + 1, position + 2 * half)
    yield from balanced(depth - 1, first, position + 1)
    yield from balanced(depth - 1, first + half, position + 2 * half)


def test_a_deep_tree_and_a_bushy_one(database):
    assert database.classes(chain(1000), "INT", [0, 321, 1000]) == [0, 1, 0]
    bushy = Tree((*balanced(10),), (Feature("x0"),), (0, 1))
    assert database.classes(bushy, "INT", range(0, 1024, 31)) == [0, 1] * 17


def test_an_ensemble(database):
    ensemble = Ensemble(tuple(replace(above(limit), classes=("it's", "no")) for limit in (1.5, 2.5, 3.5)))
    check(database, ensemble, "INT", [1, 2, 3, 4, None])


def test_a_leaf_can_give_any_expression(database):
    builder = Builder([tree := above(2.5, 1.5)], database.dialect)
    database.fill({"x": "INT"}, [[1], [2], [3]])
    assert database.select(builder.guarded(builder.tree(tree, str))) == [2, 3, 4]


@pytest.mark.parametrize(
    ("names", "dialect", "cause"),
    [
        (["a\0b"], "duckdb", "NUL"),
        (["age", "Age"], "sqlite", "same column"),
        (["é", "É"], "mysql", "same column"),
        (["a" * 63 + "1", "a" * 63 + "2"], "postgres", "same column"),
        (["a\\"], None, "give dialect"),
        (["a"], "oracle", "must be one of"),
    ],
)
def test_what_sql_cannot_say(names, dialect, cause):
    with pytest.raises(InputError, match=cause):
        ladder([(0, 0.5)], map(Feature, names)).to_sql(dialect)


def test_probabilities_and_leaves_are_those_of_the_tree(database):
    leaves = Leaf(0, (2, 1, 0)), Leaf(2, (1, 1, 5))
    tree = Tree((Cut(0, 1.5, 1, 2), *leaves), (Feature("x"),), ("a", "it's", 'b" `c'), {"rules": 3})
    database.fill({"x": DOUBLE}, [[1], [2], [None]])
    assert database.select(tree.to_sql(database.dialect, leaf=True)) == [1, 2, None]
    database.cursor.execute(
        f"SELECT {tree.to_sql(database.dialect, proba=True, leaf=True)} FROM t ORDER BY place"
    )
    names = [column[0] for column in database.cursor.description]
    assert names == [*(f"probability_{name}" for name in tree.classes), "leaf"]
    rows = [[x if x is None else float(x) for x in row] for row in database.cursor.fetchall()]
    assert rows == [[2 / 3, 1 / 3, 0, 1], [1 / 7, 1 / 7, 5 / 7, 2], [None] * 4]
