import pytest
from made_up_records import record, treeless

from mintree import analysis
from mintree.analysis.report.thesis import describe, thesis_figures


def race(label, times, nodes=None, **fields):
    """One run a time, each on a data set of its own."""
    counts = nodes or [1] * len(times)
    return [
        record(label, f"set{place}", seconds, stats={"nodes": count}, **fields)
        for place, (seconds, count) in enumerate(zip(times, counts, strict=True))
    ]


def test_only_a_proof_within_the_limit_is_solved(load):
    records = [
        record(instance="optimal", seconds=1.0),
        treeless(instance="infeasible", status="infeasible", seconds=3.0),
        record(instance="late", seconds=10.1),
        record(instance="timeout", seconds=None),
        record(instance="greedy", status="feasible", lower_bound=1),
        record(instance="failed", ended="error"),
    ]
    row = analysis.summary(load(records)).iloc[0]
    assert (row["instances"], row["solved"], row["PAR2"]) == (6, 2, pytest.approx((1 + 3 + 4 * 20) / 6))


@pytest.mark.parametrize(
    ("times", "par2"), [([1.0, 2.0, None], 2), ([1.0, None, None], 20), ([1.0, None], 20)]
)
def test_repetitions_count_once_at_their_median(load, times, par2):
    runs = load([record(seconds=seconds, repetition=place) for place, seconds in enumerate(times)])
    row = analysis.summary(runs).iloc[0]
    assert (row["instances"], row["PAR2"]) == (1, par2)


def test_an_unsupported_run_is_no_failure(load):
    refused = [treeless(label, "y", ended="unsupported") for label in "ab"]
    table = analysis.summary(load([record(), *refused])).fillna(-1)
    assert table[["instances", "solved", "PAR2"]].to_numpy().tolist() == [[1, 1, 1], [0, 0, -1]]


def test_pairs_are_compared_on_common_instances(load):
    a = race("s", [8.0, 0.2, 1.0, None, None, 1.0], [100, 10, 1, 1, 1, 1])
    b = race("s:x=1", [1.0, 0.1, None, 1.0, 1.0], [10, 5, 1, 1, 1])
    row = analysis.pairwise(load(a + b)).iloc[0]
    counts = ["instances", "both", "only_A", "only_B", "A_1s_faster", "B_1s_faster"]
    assert row[counts].tolist() == [5, 2, 1, 2, 0, 1]
    assert row[["speedup", "speedup_low", "speedup_high"]].tolist() == pytest.approx([4, 2, 8])
    assert row[["with_timeouts", "with_timeouts_is"]].tolist() == [pytest.approx(160**0.2), "no bound"]
    assert row[["mean_nodes_%", "total_nodes_%"]].tolist() == pytest.approx([-70, 100 * (15 / 110 - 1)])


def test_nodes_of_different_solvers_are_not_compared(load):
    pairs = analysis.pairwise(load(race("a", [1.0]) + race("b", [1.0])))
    assert pairs[["mean_nodes_%", "total_nodes_%"]].isna().all(axis=None)


def test_intervals_resample_data_sets_and_not_instances(load):
    easy = [record(instance=f"easy/20/{seed}") for seed in range(50)]
    hard = [record(instance=f"hard/20/{seed}", seconds=None) for seed in range(50)]
    solved = ["solved", "solved_low", "solved_high"]
    assert analysis.summary(load(easy + hard))[solved].iloc[0].tolist() == [50, 0, 100]
    assert analysis.summary(load(easy))[solved].iloc[0].isna().tolist() == [False, True, True]


def test_the_data_tables_average_instances_and_not_runs(load):
    records = [
        record("a", "x/20/0", data={"c": 10}, stats={"reduced_n": 15, "reduced_c": 4}),
        record("b", "x/20/0", data={"c": 10}),
        record("a", "x/20/1", data={"c": 30}),
        record("a", "x/5rows/0"),
        record("a", "x", data={"c": 50, "delta": None}),
    ]
    runs = load(records)
    assert analysis.data_table(runs)[["sample", "instances", "c"]].to_numpy().tolist() == [
        ["5 rows", 1, 30],
        ["20%", 2, 20],
        ["100%", 1, 50],
    ]
    reduced = analysis.reduction_table(runs, "a")
    assert reduced[["instances", "n", "reduced_n", "c", "reduced_c"]].to_numpy().tolist() == [
        [1, 20, 15, 10, 4]
    ]


@pytest.mark.parametrize(
    ("labels", "numbers"),
    [
        (["basic", "imp1", "imp2", "imp3", "imp4", "final"], [2, 3, 5, 6, 7]),
        (["ascending", "descending", "binary"], [8]),
        (["cores", "witness", "narodytska", "janota"], [9]),
        (["witness", "narodytska-published", "janota-published", "janota:levels=4"], [9]),
        (["witness:preset=imp4", "witness"], [7]),
        (["cores", "janota", "narodytska"], []),
    ],
)
def test_the_thesis_figures_follow_from_the_labels(load, labels, numbers):
    runs = load([record(label) for label in labels])
    assert [number for number, _, _ in thesis_figures(runs)] == numbers


def test_a_race_is_described_as_in_the_thesis(load):
    times = {"a": [1.0, 30.0, None], "b": [2.0, 1.0, 1.0], "c": [3.0, 25.0, None]}
    runs = load([run for label, own in times.items() for run in race(label, own, limit=60)])
    assert describe(runs, list(times)) == (
        "Of 3 instances a solves 2, and misses 1 that another solves. Of the 2 that all solve, "
        "it is not the fastest on 1, and over 10 s behind on 1."
    )
