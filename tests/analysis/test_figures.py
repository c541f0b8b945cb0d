from xml.etree import ElementTree

import matplotlib
import pytest
from made_up_records import record
from matplotlib.figure import Figure

from mintree import analysis
from mintree.analysis.figures.legend import LegendEntry, add_legend
from mintree.errors import InputError

TIMES = {"a": [0.1, 2.0, None, 1.0], "b": [0.4, None, 5.0]}


@pytest.fixture
def runs(load):
    return load(
        [
            record(label, f"x/20/{seed}", seconds, optimum=3 + seed)
            for label, times in TIMES.items()
            for seed, seconds in enumerate(times)
        ]
    )


def legend(figure):
    return [text.get_text() for text in figure.legends[0].get_texts()]


def height_at(line, x):
    return line.get_ydata()[line.get_xdata() <= x][-1]


def test_curves_count_the_common_instances(runs):
    figure = analysis.plot_solved_over_time(runs)
    assert legend(figure) == ["virtual best: 3", "a: 2", "b: 2"]
    heights = [[height_at(line, x) for x in (0.2, 3, 10)] for line in figure.axes[0].lines]
    assert heights == [[1, 2, 3], [1, 2, 2], [0, 1, 2]]


def test_legends_list_the_curves_from_top_to_bottom(load):
    times = {"a": [None, 1.0], "b": [2.0, 2.0], "c": [1.0, 1.0], "d": [None, None]}
    runs = load([record(label, *run) for label, own in times.items() for run in zip("xy", own, strict=True)])
    assert legend(analysis.plot_solved_over_time(runs, virtual_best=False)) == [
        "c: 2",
        "b: 2",
        "a: 1",
        "d: 0",
    ]
    assert legend(analysis.plot_performance_profile(runs)) == ["c", "b", "a", "d"]


def test_a_curve_ends_at_its_own_limit(load):
    figure = analysis.plot_solved_over_time(load([record(limit=5), record("b", limit=60)]))
    assert [line.get_xdata()[-1] for line in figure.axes[0].lines] == pytest.approx([60, 5, 60])


def test_without_common_instances_each_curve_states_its_own(load):
    figure = analysis.plot_solved_over_time(load([record(), record("b", "y")]))
    assert legend(figure) == ["a: 1 of 1", "b: 1 of 1"]


def test_witty_is_drawn_only_on_its_own_instances(load, runs):
    theirs = load([record(instance="appendicitis/20/0", data={"n": 21, "c": 122})])
    assert "Witty, published\n(another machine): 1" in legend(
        analysis.plot_solved_over_time(theirs, witty=True)
    )
    assert len(legend(analysis.plot_solved_over_time(runs, witty=True))) == 3


def test_many_variants_share_one_legend_entry(load):
    runs = load([record("a"), *(record(f"a:option{number}=off") for number in range(12))])
    assert legend(analysis.plot_solved_over_time(runs)) == ["virtual best: 1", "a: 1", "12 variants of a"]
    assert len(analysis.plot_option_effects(runs).axes[0].get_yticklabels()) == 12


def test_the_profile_is_relative_to_the_fastest(runs):
    lines = analysis.plot_performance_profile(runs).axes[0].lines
    assert [[height_at(line, x) for x in (1, 3.9, 4.1)] for line in lines] == [[2, 2, 2], [1, 1, 2]]


def test_unsolved_instances_lie_on_the_edges(runs):
    axes = analysis.plot_scatter(runs, "a", "b").axes[0]
    edge = axes.get_xticks()[-1]
    assert 10 < edge < axes.get_xlim()[1]
    assert axes.lines[-1].get_xydata().tolist() == [[0.1, 0.4], [2, edge], [edge, 5]]
    with pytest.raises(InputError, match="no run has the label 'c'"):
        analysis.plot_scatter(runs, "a", "c")


def test_times_stand_at_their_optimum(runs):
    line = analysis.plot_time_against_optimum(runs).axes[0].lines[1]
    assert [(round(x), y) for x, y in line.get_xydata()] == [(3, 0.4), (5, 5.0)]


def test_the_heat_map_shows_how_many_each_solver_ran(runs):
    assert [text.get_text() for text in analysis.plot_heat_map(runs).axes[0].texts] == ["3/4", "2/3"]


def test_the_time_map_shows_each_option_against_its_default(load):
    times = {"a": (1.0, 2.0), "a:x=off": (3.0, None), "a:y=off": (0.5, 2.0)}
    runs = load([record(label, *run) for label, own in times.items() for run in zip("xy", own, strict=True)])
    assert [text.get_text() for text in analysis.plot_time_map(runs).axes[0].texts] == ["3", "0.5", "≥5", "1"]


def test_a_variant_of_ours_is_marked_in_figures_and_keeps_its_label(load):
    runs = load([record(), record("b", our_variant="forks"), record("b:x=off")])
    assert "b (our variant): 1" in legend(analysis.plot_solved_over_time(runs))
    assert analysis.plot_scatter(runs, "a", "b").axes[0].get_ylabel().startswith("b (our variant) (s)")
    assert len(analysis.plot_option_effects(runs).axes[0].get_yticklabels()) == 1


def test_a_solver_keeps_its_look_in_a_subset(runs):
    whole = analysis.plot_solved_over_time(runs).axes[0].lines[2]
    alone = analysis.plot_performance_profile(runs[runs["label"] == "b"]).axes[0].lines[0]
    assert (whole.get_color(), whole.get_marker()) == (alone.get_color(), alone.get_marker())


def test_labels_stay_text_in_figures(load, tmp_path):
    label = r"_$\frac$ <b>&"
    figure = analysis.plot_solved_over_time(load([record(label)]))
    analysis.save_figure(figure, tmp_path / "figure.svg")
    assert f"{label}: 1" in ElementTree.parse(tmp_path / "figure.svg").getroot().itertext()
    with pytest.raises(InputError, match="suffix is one of"):
        analysis.save_figure(figure, tmp_path / "figure.gif")


def test_a_solver_without_points_does_not_squeeze_the_axes(load, tmp_path):
    figure = analysis.plot_time_against_optimum(load([record(), record("b", seconds=None)]))
    analysis.save_figure(figure, tmp_path / "figure.svg")
    assert figure.axes[0].get_position().height > 0.6


@pytest.mark.parametrize("name", ["solver {}", "{} with a name that goes on, and needs a second line"])
def test_the_legend_of_a_crowd_covers_nothing(load, name):
    figure = analysis.plot_solved_over_time(load([record(name.format(number)) for number in range(16)]))
    figure.draw_without_rendering()
    box, axes = figure.legends[0].get_window_extent(), figure.axes[0]
    assert 0 <= box.x0 < box.x1 <= figure.bbox.width
    assert 0 <= box.y0 < box.y1 <= axes.get_tightbbox().y0
    assert axes.bbox.height > 1.4 * figure.dpi


def test_a_legend_with_an_uneven_last_column_fits_its_figure():
    figure = Figure(figsize=(3.4, 2.4), layout="constrained")
    names = ["cores: 616", "witness: 388", "virtual best: 616", "Witty, published\n(another machine): 247"]
    with matplotlib.rc_context({"font.size": 7}):
        add_legend(figure, [LegendEntry(name, {}) for name in names])
    figure.draw_without_rendering()
    assert figure.legends[0].get_window_extent().width <= figure.bbox.width
