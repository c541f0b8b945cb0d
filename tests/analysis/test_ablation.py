import pytest
from made_up_records import record, treeless

from mintree import analysis
from mintree.analysis.tables.table import Table


def race(label, times, nodes=10, **fields):
    """One run for each time, each on a data set of its own. The limit is 10 s."""
    return [
        record(label, f"set{place}", seconds, stats={"nodes": nodes}, **fields)
        for place, seconds in enumerate(times)
    ]


@pytest.mark.parametrize(
    ("default", "option", "slowdown", "relation", "shown"),
    [
        ([1.0, 1.0], [2.0, 8.0], 4, "exact", "4"),
        ([1.0, 0.1], [1.0, None], 10, "at least", "≥10"),
        ([1.0, None], [1.0, 0.1], 0.1, "at most", "≤0.1"),
        ([1.0, None], [None, 4.0], 2, "no bound", "~2"),
        ([1.0, None], [3.0, None], 3, "exact", "3"),
    ],
)
def test_a_timeout_makes_the_ratio_a_bound(load, default, option, slowdown, relation, shown):
    runs = load(race("a", default) + race("a:x=off", option))
    effects = analysis.option_effects(runs)
    for name in ("slowdown", "CPU_ratio"):
        assert effects[[name, f"{name}_is"]].iloc[0].tolist() == [pytest.approx(slowdown), relation]
    column = next(column for column in Table.of(effects).columns if column.heading == "slowdown")
    assert column.texts[0].startswith(shown)
    axes = analysis.plot_option_effects(runs).axes[0]
    assert axes.lines[0].get_xdata() == pytest.approx([slowdown])
    arrows = {"exact": set(), "at least": {True}, "at most": {False}, "no bound": {True, False}}
    assert {arrow.xyann[0] > 0 for arrow in axes.texts} == arrows[relation]


def test_each_option_is_measured_against_its_own_default(load):
    records = race("a", [1.0, 1.0]) + race("a:x=off", [10.0, None], 30)
    records += race("b", [4.0, None]) + race("b:x=off", [2.0, 5.0]) + race("c:x=off", [1.0, 1.0])
    effects = analysis.option_effects(load(records))
    assert effects[["solver", "option", "lost", "gained"]].to_numpy().tolist() == [
        ["a", "x=off", 1, 0],
        ["b", "x=off", 0, 1],
    ]
    assert effects["slowdown"].tolist() == pytest.approx([10, 0.5])
    assert effects["nodes_ratio"].tolist() == pytest.approx([3, 1])


def test_a_timeout_without_a_count_leaves_the_nodes_without_a_bound(load):
    records = [*race("a", [1.0, 1.0]), *race("a:x=off", [1.0]), record("a:x=off", "set1", None)]
    assert analysis.option_effects(load(records))["nodes_ratio_is"].item() == "no bound"


def test_where_neither_finishes_trees_and_bounds_are_compared(load, tmp_path, only_exhibits):
    records = [record("a", name, None, objective=6, lower_bound=2) for name in "xyz"]
    records += [
        record("a:x=off", "x", None, objective=5, lower_bound=1),
        treeless("a:x=off", "y", seconds=None),
    ]
    records += [record("a:x=off", "z", None, objective=7, lower_bound=2)]
    only_exhibits("option_effects", "option_effects_unfinished")
    analysis.write_report(load(records), tmp_path, formats=["svg"])
    assert (tmp_path / "tables/option_effects_unfinished.csv").read_text().splitlines() == [
        "solver,option,neither,tree_better,tree_worse,bound_better,bound_worse",
        "a,x=off,3,1,2,0,2",
    ]


def test_a_study_without_a_proof_gets_no_empty_comparisons_of_time(load, tmp_path, only_exhibits):
    only_exhibits("unfinished", "speedups", "performance_profile", "heat_map")
    analysis.write_report(load(race("a", [None]) + race("b", [None])), tmp_path, formats=["svg"])
    assert {path.stem for path in tmp_path.glob("[tf]*/*")} == {"unfinished"}
