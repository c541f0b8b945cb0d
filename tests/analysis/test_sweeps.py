import pytest
from made_up_records import record, write_study

from mintree import analysis
from mintree.errors import InputError

TREES = {0.001: (8, 0), 0.01: (4, 2), 0.1: (1, 5)}  # size and errors by lambda, on 20 rows


def swept(label="a", datasets="xy"):
    return [
        record(
            label, dataset, size / 2, goal={"objective": "sparse", "lambda": price}, size=size, errors=errors
        )
        for price, (size, errors) in TREES.items()
        for dataset in datasets
    ]


def test_each_field_of_the_goal_is_a_column(load):
    runs = load(
        [record(goal={"objective": "sparse", "lambda": 0.5, "min_leaf": 2, "loss": "new", "size": 7})]
    )
    fields = ["goal_objective", "lambda", "min_leaf", "trees", "loss", "goal_size", "size"]
    assert runs[fields].iloc[0].tolist() == ["sparse", 0.5, 2, 1, "new", 7, 3]


def test_lambda_is_an_axis(load):
    runs = load(swept() + swept(datasets="z")[:1])
    table = analysis.sweep(runs, "lambda")
    assert table[["lambda", "instances", "size", "training_accuracy"]].to_numpy().tolist() == [
        [0.001, 2, 8, 1],
        [0.01, 2, 4, 0.9],
        [0.1, 2, 1, 0.75],
    ]
    for figure, heights in ((analysis.plot_sweep, [8, 4, 1]), (analysis.plot_scaling, [4, 2, 0.5])):
        line = figure(runs, "lambda").axes[0].lines[0]
        assert (list(line.get_xdata()), list(line.get_ydata())) == (list(TREES), pytest.approx(heights))
    line = analysis.plot_accuracy_against_size(runs, "lambda").axes[0].lines[0]
    assert line.get_xydata().tolist() == [[8, 1], [4, 0.9], [1, 0.75]]
    with pytest.raises(InputError, match="no goal gives a number for 'depth'; there are lambda"):
        analysis.sweep(runs, "depth")


def test_a_point_with_a_missing_tree_has_no_mean(load):
    first, *others = swept()
    runs = load([first | dict.fromkeys(["objective", "size", "errors"]) | {"status": "unknown"}, *others])
    assert analysis.sweep(runs, "lambda")["size"].isna().tolist() == [True, False, False]


def test_a_sweep_leads_its_report_and_each_goal_adds_few_files(tmp_path, only_svg):
    analysis.write_report(write_study(tmp_path, swept()), tmp_path, formats=["svg"])
    figures = {path.stem for path in tmp_path.rglob("*.svg")}
    assert figures == {"sweep_lambda", "accuracy_against_size_lambda", "scaling_lambda", "solved_over_time"}
    assert (tmp_path / "report.md").read_text().partition("](")[2].startswith("figures/sweep_lambda.svg")
    assert {"results_size", "results_training_accuracy"} <= {path.stem for path in tmp_path.glob("tables/*")}


def test_a_solver_without_trees_has_no_points_and_the_legend_says_so(load):
    nothing = dict.fromkeys(["objective", "size", "errors"]) | {"status": "unknown", "ended": "crash"}
    figure = analysis.plot_sweep(load(swept() + [run | nothing for run in swept("b")]), "lambda")
    assert [text.get_text() for text in figure.legends[0].get_texts()] == ["a", "b: trees missing"]


def test_perfect_trees_get_no_panel_of_training_accuracy(load):
    figure = analysis.plot_sweep(load([record(goal={"trees": trees}) for trees in (1, 3, 5)]), "trees")
    assert [(axes.get_ylabel(), axes.get_xscale()) for axes in figure.axes] == [("Size", "linear")]
