import pytest
from made_up_records import in_fold, record

from mintree import analysis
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
