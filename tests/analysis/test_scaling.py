import pytest
from made_up_records import in_fold, record

from mintree import analysis
from mintree.errors import InputError


def sampled(dataset, seconds, rows=20, columns=None, label="a"):
    sample = {"dataset": dataset, "rows": rows, "columns": columns}
    name = f"{dataset}/{rows}rows/0/{columns}cols"
    return record(label, name, seconds, sample=sample, data={"n": rows, "d": columns or 30})


def points(runs, against):
    table = analysis.scaling(runs, against)
    return list(zip(table[against], table["seconds"].round(9), strict=True))


def test_rows_lie_on_a_numeric_axis_and_every_point_has_the_same_data_sets(load):
    records = [sampled("x", 1.0, 20), sampled("x", 2.0, 100), sampled("x", None, 1000)]
    records += [sampled("y", 4.0, 20), sampled("y", 8.0, 100), sampled("y", 2.5, 1000), sampled("z", 9.0, 20)]
    runs = load(records)
    assert points(runs, "rows") == [(20, 2), (100, 4), (1000, 5)]
    curve, filled = analysis.plot_scaling(runs, "rows").axes[0].lines
    assert (list(curve.get_xdata()), filled.get_markevery()) == ([20, 100, 1000], [True, True, False])


def test_all_columns_are_the_last_point(load):
    runs = load([sampled("x", 3.0), sampled("x", 1.0, columns=5), sampled("x", 2.0, columns=10)])
    assert points(runs, "columns") == [(5, 1), (10, 2), (30, 3)]


def test_without_samples_each_data_set_is_a_point(load):
    runs = load([record("a", f"set{n}", n / 100, data={"n": n}) for n in (300, 20, 100)])
    assert points(runs, "rows") == [(20, 0.2), (100, 1), (300, 3)]
    with pytest.raises(InputError, match="too few data sets differ in their columns"):
        analysis.scaling(runs, "columns")


def test_depths_are_goals_of_one_plot_and_a_solver_may_stop_early(load):
    records = [in_fold("a", "x", 1, depth=depth, seconds=depth / 2) for depth in (10, 2, 3)]
    records += [in_fold("b", "x", 1, depth=2), in_fold("b", "x", 1, depth=3, ended="unsupported")]
    assert points(load(records), "depth") == [(2, 1), (3, 1.5), (10, 5), (2, 1)]


def test_threads_split_a_label_but_make_one_curve(load):
    limits = {"seconds": 10, "memory_mb": 4096}
    runs = load([record(seconds=8 / count, limits=limits | {"threads": count}) for count in (16, 1, 2)])
    assert points(runs, "threads") == [(1, 8), (2, 4), (16, 0.5)]
    assert analysis.scaling(runs, "threads")["solver"].unique().tolist() == ["a"]
    legend = analysis.plot_performance_profile(runs).legends[0].get_texts()
    assert [text.get_text() for text in legend] == ["a on 16 threads", "a on 2 threads", "a on 1 thread"]
