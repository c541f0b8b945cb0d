import pytest
from made_up_records import in_fold, record, treeless

from mintree import analysis
from mintree.analysis.tables.diagnostics import counters
from mintree.analysis.tables.latex import to_latex
from mintree.analysis.tables.results import results_table, unfinished_table
from mintree.analysis.tables.table import Table


def rows(table):
    lines = table.to_markdown().splitlines()
    return [[cell.strip() for cell in line.split("|")[1:-1]] for line in (lines[0], *lines[2:])]


def folds(label, depth, times, accuracies=(0.9, 0.9, 0.9), **fields):
    return [
        in_fold(label, "x", fold, accuracy, depth=depth, seconds=seconds, **fields)
        for fold, (seconds, accuracy) in enumerate(zip(times, accuracies, strict=True), start=1)
    ]


def test_depths_stand_side_by_side_with_the_best_in_bold(load):
    records = folds("a_low", 2, [1.0, 2.0, 9.0]) + folds("depth", 2, [3.0, 4.0, None])
    records += folds("a_low", 10, [1.0, None, None]) + folds("depth", 10, [5.0] * 3)
    records += folds("a_low", 3, [0.001] * 3) + folds("depth", 3, [1.0] * 3, ended="unsupported")
    runs = load(records)
    table = results_table(runs, "time")
    assert rows(table) == [
        [
            "dataset",
            "n",
            "d",
            "depth 2: a_low",
            "depth 2: depth",
            "depth 3: a_low",
            "depth 10: a_low",
            "depth 10: depth",
        ],
        ["x", "20", "4", "**2.00**", "4.00 (2/3)", r"\<0.01", "\N{EN DASH} (1/3)", "**5.00**"],
    ]
    assert table.to_csv().splitlines()[:2] == ["dataset,depth,instances,a_low,depth", "x,2,3,2,4"]
    assert analysis.results(runs)["a_low"].tolist() == [2, 0.001, float("inf")]


def test_proven_values_are_marked_and_the_last_row_holds_the_means(load):
    runs = load(
        [
            record("a", "x", 1.0, 3),
            record("a", "y", 4.0, 6),
            record("b", "x", 0.1, 3),
            record("b", "y", None, 6),
        ]
    )
    assert [row[3:] for row in rows(results_table(runs, "objective"))[1:]] == [
        [r"**3\***", r"**3\***"],
        [r"**6\***", "7"],
        ["**4.5**", "5.0"],
    ]
    assert rows(results_table(runs, "time"))[-1] == ["geom. mean", "", "", "2.00", "≥1.00"]


def test_a_row_takes_only_the_instances_that_all_its_solvers_ran(load):
    runs = load(folds("a", 2, [1.0, 9.0, 9.0]) + folds("b", 2, [2.0] * 3)[:1])
    assert rows(results_table(runs, "time"))[1] == ["x", "20", "4", "**1.00**", "2.00"]


def test_accuracy_is_the_mean_over_folds_and_a_missing_tree_cannot_win(load):
    accuracies = {"a": (0.7, 0.8, 0.9), "b": (0.8, 0.8, 0.8), "c": (0.6, 0.6, 0.6), "d": (1, 1, None)}
    runs = load([run for label, own in accuracies.items() for run in folds(label, 2, [1.0] * 3, own)])
    assert rows(results_table(runs, "accuracy"))[1][3:] == [
        "**80.0 ± 10.0**",
        "**80.0 ± 0.0**",
        "60.0 ± 0.0",
        "\N{EN DASH} (2/3)",
    ]
    assert analysis.results(runs, "accuracy")["a"].item() == pytest.approx(0.8)


def test_unfinished_instances_compare_trees(load):
    records = [record("a", "done"), record("b", "done", None), record("c", "done", None)]
    records += [record("a", "open", None, 5), record("b", "open", None, 4), treeless("c", "open")]
    assert rows(unfinished_table(load(records))) == [
        ["instance", "tree: a", "tree: b", "tree: c", "lower bound: a", "lower bound: b", "lower bound: c"],
        ["open", "6", "**5**", "\N{EN DASH}", "**4**", "3", "0"],
    ]


def test_labels_stay_text_as_headings(load):
    table = results_table(load([record("=a{0}|"), record("*b")]), "time")
    assert table.to_csv().splitlines()[0] == "dataset,instances,*b,'=a{0}|"
    assert r"{*}b & =a\{0\}\textbar{} \\" in to_latex(table)


def test_the_sample_has_a_column_only_if_a_data_set_has_several(load):
    records = [record(instance="x/20/0"), record(instance="y/50/0")]
    assert rows(results_table(load(records), "time"))[0] == ["dataset", "n", "d", "a"]
    records.append(record(instance="x/50/0"))
    assert rows(results_table(load(records), "time"))[0] == ["dataset", "sample", "n", "d", "a"]


def test_two_errors_in_thousands_of_rows_do_not_read_as_none(load):
    runs = load([record("a", errors=2, data={"n": 4339}), record("b", data={"n": 4339})])
    assert rows(results_table(runs, "training_accuracy"))[1][3:] == [r"99.95\*", r"**100.00\***"]


def test_a_solved_count_shows_its_interval(load):
    table = Table.of(analysis.summary(load([record(instance="x"), record(instance="y", seconds=None)])))
    assert rows(table)[1][3] == r"1 \[0, 2\]"


def test_counters_are_not_pooled_over_goals_and_stay_whole(load):
    runs = load([in_fold("a", "x", 1, depth=depth, stats={"nodes": 10**depth, "s": 0.5}) for depth in (2, 3)])
    assert [row[1:3] + row[-1:] for row in rows(Table.of(counters(runs)))[1:]] == [
        ["nodes", "max-depth 2", "100"],
        ["s", "max-depth 2", "0.500"],
        ["nodes", "max-depth 3", "1000"],
        ["s", "max-depth 3", "0.500"],
    ]
