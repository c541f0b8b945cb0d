import pandas as pd
import pytest
from made_up_records import in_fold, record, treeless

from mintree import analysis
from mintree.analysis.tables.significance import notes_on_tests, wilcoxon_tests
from mintree.errors import InputError


def race(sets, **factors):
    """Each label takes its factor to a power that differs by data set."""
    return [
        record(label, f"set{place}", factor and factor ** (1 + place / 10))
        for label, factor in factors.items()
        for place in range(sets)
    ]


def test_exact_chances_are_corrected_as_holm_does(load):
    tests = analysis.significance(load(race(7, a=1.0, b=2.0, c=2.0)))
    assert tests[["A_better", "B_better"]].to_numpy().tolist() == [[7, 0], [7, 0], [0, 0]]
    assert tests["p"].tolist() == pytest.approx([2 / 2**7, 2 / 2**7, 1])
    assert tests["p_Holm"].tolist() == pytest.approx([6 / 2**7, 6 / 2**7, 1])
    assert tests["significant"].tolist() == [True, True, False]


def test_holms_factor_falls_from_the_least_chance_to_the_greatest():
    losses = pd.DataFrame({"a": 0.0, "b": [1, 2, 3, 4, 5, 6, 7], "c": [-1, 13, 15, 17, 19, 21, -0.5]})
    tests = wilcoxon_tests(losses)
    assert tests["p"].tolist() == pytest.approx([2 / 2**7, 10 / 2**7, 10 / 2**7])
    assert tests["p_Holm"].tolist() == pytest.approx([6 / 2**7, 20 / 2**7, 20 / 2**7])


def test_a_new_label_for_the_same_runs_is_no_second_solver(load):
    records = race(6, a=1.0, b=2.0)
    runs = load(records + [run | {"label": "new"} for run in records[:4]])
    assert analysis.significance(runs)[["A", "B", "p_Holm"]].to_numpy().tolist() == [["a", "b", 2 / 2**6]]
    assert list(notes_on_tests(runs, "time")) == [
        "The tests of time leave out new, which copies the runs of a."
    ]


@pytest.mark.parametrize(("solvers", "needed"), [(2, 6), (3, 7), (4, 8), (5, 9)])
def test_too_few_data_sets_are_those_with_which_a_clean_sweep_fails(load, solvers, needed):
    for sets in (needed - 1, needed):
        runs = load(race(sets, **{f"s{place}": 1 + place / 10 for place in range(solvers)}))
        tests = analysis.significance(runs)
        assert set(tests["datasets_needed"]) == {needed}
        assert tests["significant"].any() == (sets == needed) == (not list(notes_on_tests(runs, "time")))


def test_a_solver_without_trees_scores_nothing_and_is_not_tested(load):
    records = [in_fold(label, dataset, 1) for label in "ab" for dataset in "xy"]
    nothing = {name: treeless()[name] for name in ("status", "objective", "size", "errors", "lower_bound")}
    runs = load(records + [in_fold("false", dataset, 1, None) | nothing for dataset in "xy"])
    assert analysis.significance(runs, "accuracy")[["A", "B", "datasets"]].to_numpy().tolist() == [
        ["a", "b", 2]
    ]
    assert "leave out false, which returned no tree" in next(notes_on_tests(runs, "accuracy"))
    assert (analysis.results(runs, "accuracy")["false"] == -float("inf")).all()
    assert "Runs that returned no tree, and score nothing: 2 of false." in analysis.caveats(runs)


def test_folds_and_depths_of_one_data_set_are_one_observation(load):
    records = [
        in_fold(label, dataset, fold, accuracy, depth=depth)
        for label, accuracy in (("a", 0.7), ("b", 0.9))
        for dataset in "xy"
        for fold in (1, 2, 3)
        for depth in (2, 3, 4)
    ]
    test = analysis.significance(load(records), "accuracy").iloc[0]
    assert (test["datasets"], test["B_better"], test["p"]) == (2, 2, 0.5)
    with pytest.raises(InputError, match="two data sets"):
        analysis.significance(load(records[:9] + records[18:27]))


def test_an_imported_result_takes_nothing_from_the_tests_or_the_accuracies(load):
    records = [in_fold(label, dataset, 1) for label in "ab" for dataset in "xy"]
    runs = load([*records, in_fold("paper", "x", 1, None, measured_elsewhere="Table 2", machine={})])
    for measure in ("time", "accuracy"):
        assert analysis.significance(runs, measure)[["A", "B", "datasets"]].to_numpy().tolist() == [
            ["a", "b", 2]
        ]
    assert analysis.results(runs, "accuracy").columns.tolist() == ["a", "b"]


def test_a_longer_limit_wins_nothing(load):
    records = [record("a", name, None, limit=5) for name in "xy"]
    records += [record("b", "x", None, limit=9), record("b", "y", 7.0, limit=9)]
    assert analysis.significance(load(records))[["A_better", "B_better", "p"]].iloc[0].tolist() == [0, 0, 1]


def test_the_diagram_joins_only_solvers_that_do_not_differ(load):
    axes = analysis.plot_critical_difference(load(race(7, a=1.0, b=None, c=None))).axes[0]
    assert [text.get_text().strip() for text in axes.texts] == ["a (1.00)", "b (2.50)", "c (2.50)"]
    assert [list(line.get_xdata()) for line in axes.lines if line.get_color() == "k"] == [[2.5, 2.5]]


def test_a_stored_run_that_returned_nothing_scores_nothing(load):
    """Format 1 credited such a run with a single leaf."""
    leaf = {"format": 1, "status": "feasible", "ended": "crash", "size": 0, "depth": 0, "lower_bound": 0}
    records = [in_fold(label, dataset, 1, 0.8) for label in "ab" for dataset in "xy"]
    runs = load(records + [in_fold("false", dataset, 1, 0.91) | leaf for dataset in "xy"])
    assert analysis.results(runs, "accuracy")["false"].tolist() == [float("-inf")] * 2
    assert analysis.significance(runs, "accuracy")[["A", "B"]].to_numpy().tolist() == [["a", "b"]]
