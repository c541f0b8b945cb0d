import pytest
from made_up_records import record, traced, treeless

from mintree import analysis
from mintree.errors import InputError

# The best known tree has 4, and the limit is 10 s.
PROVES = [(1, 8, 0), (3, 4, 2), (5, 4, 4)]
STALLS = [(2, 5, 1)]


def areas(runs):
    table = analysis.primal_integrals(runs).set_index("solver")
    return {label: (row["primal_integral"], row["gap_integral"]) for label, row in table.iterrows()}


def test_integrals_are_the_areas_under_the_gaps(load):
    runs = load(
        [traced("a", "x", PROVES), traced("b", "x", STALLS), treeless("c", "x", seconds=None, anytime=True)]
    )
    assert areas(runs) == {
        "a": pytest.approx((1 + 2 * 0.5, 1 + 2 + 2 * 0.5)),
        "b": pytest.approx((2 + 8 * 0.2, 2 + 8 * 0.8)),
        "c": (10, 10),
    }


def test_integrals_end_at_the_shortest_limit(load):
    runs = load([traced("a", "x", PROVES), traced("b", "x", STALLS, limit=2.5)])
    assert areas(runs)["a"] == pytest.approx((1 + 1.5 * 0.5, 2.5))


def test_a_tree_without_errors_has_no_gap(load):
    assert areas(load([traced("a", "x", [(1, 3, 0), (2, 0, 0)])])) == {"a": (2, 2)}


def test_a_run_that_failed_vouches_for_no_bound(load):
    assert areas(load([traced("a", "x", PROVES, ended="error")]))["a"] == pytest.approx((2, 10))


def test_a_solver_that_cannot_report_is_a_point_without_integrals(load):
    records = [traced("a", name, PROVES) for name in "xy"]
    records += [traced("b", name, [(9, 5, 0)], anytime=False) | {"seconds": 9} for name in "xy"]
    runs = load(records)
    row = analysis.primal_integrals(runs).iloc[1]
    assert row.filter(like="integral").isna().all()
    assert row["final_gap_%"] == pytest.approx(20)
    point = analysis.plot_anytime(runs).axes[0].lines[1]
    assert point.get_xydata().tolist() == [pytest.approx([9, 0.2])]


def test_one_run_that_improved_its_tree_shows_that_a_program_reports(load):
    runs = load([traced("a", "x", PROVES), traced("a", "y", [(2, 4, 0)], anytime=False)])
    assert areas(runs)["a"][0] == pytest.approx(2)


def test_runs_that_kept_no_trace_have_no_curve(load):
    older = [record("old", "x", optimum=4, anytime=True)]
    imported = record("paper", "x", optimum=4, measured_elsewhere="Table 2")
    table = analysis.primal_integrals(load([traced("a", "x", PROVES), *older, imported]))
    assert dict(zip(table["solver"], table["primal_integral"].notna(), strict=True)) == {
        "a": True,
        "old": False,
    }
    with pytest.raises(InputError, match="no traces"):
        analysis.plot_anytime(load(older))


@pytest.mark.parametrize(("proven", "gaps"), [(False, [1, 0.75, 0.1, 0.1]), (True, [1, 1, 0.65, 0.4])])
def test_curves_are_means_over_instances(load, proven, gaps):
    records = [traced("a", "x", PROVES), traced("a", "y", STALLS)]
    runs = load([*records, traced("b", "x", STALLS), traced("b", "y", PROVES)])
    line = analysis.plot_anytime(runs, proven=proven).axes[0].lines[0]
    heights = [line.get_ydata()[line.get_xdata() <= x][-1] for x in (0.5, 1.5, 4, 10)]
    assert heights == pytest.approx(gaps)
