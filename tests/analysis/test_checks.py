import math

import pytest
from made_up_records import record, treeless

from mintree import analysis

DEPTH = {"objective": "depth"}
# Witty solved the first with 3 cuts, and not the second.
SOLVED_BY_WITTY = {"instance": "appendicitis/20/0", "data": {"n": 21, "c": 122}}
OPEN_FOR_WITTY = {"instance": "australian/20/0", "data": {"n": 138, "c": 432}}
SPARSE = {"objective": "sparse", "lambda": 0.01}
WEIGHTED = {"objective": "errors", "max_depth": 2, "weighted": True}
IMPORTED = {"measured_elsewhere": "Table 2", "machine": {}}
VERIFIED = {"verified": True, "bytes": 100, "check_seconds": 0.1}


@pytest.mark.parametrize(
    ("records", "complaint"),
    [
        ([record(), record("b", optimum=4)], "b claims the optimum 4, but a has a tree with 3"),
        ([record(), record("b", seconds=None, optimum=5)], "b claims the lower bound 4, but a has"),
        ([record(seconds=None), treeless("b", status="infeasible")], "b claims that there is no tree"),
        ([record(), record(optimum=4, repetition=1)], "a claims the optimum 4, but a has"),
        ([record(), record("b", optimum=4) | {"instance": "renamed"}], "b claims the optimum 4"),
        ([record(goal=DEPTH, size=6), record("b", goal=DEPTH, size=5)], "a claims that depth 3 needs 6 cuts"),
        ([record(optimum=4, **SOLVED_BY_WITTY)], "but Witty (published) has a tree with 3"),
        ([record(optimum=2, **SOLVED_BY_WITTY)], "Witty (published) claims the optimum 3"),
        ([record(certificate={"verified": False})], "rejected the certificate of a"),
        ([record(optimum=0.3, goal=SPARSE), record("b", optimum=0.300001, goal=SPARSE)], "optimum 0.300001"),
        ([record(optimum=0.1236, goal=SPARSE), record("b", optimum=0.123, goal=SPARSE, **IMPORTED)], "0.123"),
        ([record(), record("b", optimum=4, **IMPORTED)], "b (measured elsewhere) claims the optimum 4"),
    ],
)
def test_conflicting_claims_are_found(load, records, complaint):
    (found,) = analysis.disagreements(load(records))
    assert complaint in found


@pytest.mark.parametrize(
    "records",
    [
        [record(), record("b", seconds=None), treeless("c", ended="crash")],
        [treeless(status="infeasible"), treeless("b", status="infeasible"), treeless("c")],
        [record(goal=DEPTH, size=5), record("b", goal=DEPTH, size=7, status="feasible")],
        [record(optimum=3, **SOLVED_BY_WITTY)],
        [record(optimum=0.1 + 0.2, goal=SPARSE), record("b", optimum=0.3, goal=SPARSE)],
        [record(optimum=7e8 + 1e-7, goal=WEIGHTED), record("b", optimum=7e8, goal=WEIGHTED)],
        [record(optimum=0.1234, goal=SPARSE), record("b", optimum=0.123, goal=SPARSE, **IMPORTED)],
        [record(optimum=0.1226, goal=SPARSE), record("b", optimum=0.123, goal=SPARSE, **IMPORTED)],
        [record(optimum=4, goal={"max_depth": 2}, **SOLVED_BY_WITTY)],
        [record(optimum=4, instance="appendicitis/20/0")],
        [record(optimum=4, instance="appendicitis/20/0", data={"n": 21, "c": 122, "classes": 3})],
    ],
)
def test_compatible_claims_pass(load, records):
    assert analysis.disagreements(load(records)) == []


@pytest.mark.parametrize(
    ("other", "caveat"),
    [
        (record("b", limit=20), "Unequal limits: 10 s, 4096 MB for a; 20 s, 4096 MB for b."),
        (record("b", "y"), "Instances common to all: 0."),
        (treeless("b", ended="crash"), "crashed, and count as unsolved: 1 of b."),
        (treeless("b", ended="memory"), "out of memory, and count as unsolved: 1 of b."),
        (record("b", seconds=10.5), "after the time limit, and count as unsolved: 1 of b."),
        (record("b", seconds=8.0, cpu_seconds=4.0), "as little as 50% of wall time (b)"),
        (record("b", certificate={"verified": None}), "check did not finish: 1 of b."),
        (record("b", waited_seconds=0.2), "1 of 1 runs were starved"),
        (record("b", **IMPORTED), "are unchecked: Table 2 for b (measured elsewhere)."),
        (record("b", our_variant="with our forks"), "not the published methods: b ran with our forks."),
    ],
)
def test_an_uneven_race_is_pointed_out(load, other, caveat):
    (found,) = analysis.caveats(load([record(), other]))
    assert caveat in found


def test_a_program_that_sleeps_or_a_short_wait_is_no_starvation(load):
    sleeps = record(seconds=8.0, cpu_seconds=0.1, waited_seconds=0.0)
    assert analysis.caveats(load([sleeps, record("b", seconds=0.004, waited_seconds=0.002)])) == []


def test_bounds_meet_up_to_rounding_and_take_nothing_imported(load):
    rounded = record(optimum=7e8, goal=WEIGHTED, lower_bound=7e8 - 1e-7)
    imported = record("b", "y", goal=WEIGHTED, **IMPORTED)
    assert analysis.bounds(load([rounded, imported]))["proven"].tolist() == [True, False]


def test_bounds_combine_runs_and_mark_only_what_a_certificate_covers(load):
    records = [
        record("a", "both", None, lower_bound=4, objective=6, certificate=VERIFIED),
        record("b", "both", None, lower_bound=2, objective=4),
        record("a", "failed", None, lower_bound=3, objective=5, ended="error"),
        treeless("a", "none", "infeasible"),
        treeless("a", "open"),
        record(certificate=VERIFIED, **SOLVED_BY_WITTY),
        record(optimum=12, **OPEN_FOR_WITTY),
    ]
    table = analysis.bounds(load(records)).set_index("instance").fillna(-1)
    assert list(table) == ["lower", "upper", "proven", "verified", "verified_lower", "witty_size", "new"]
    assert {instance: list(row) for instance, row in table.iterrows()} == {
        "appendicitis/20/0": [3, 3, True, True, 3, 3, False],
        "australian/20/0": [12, 12, True, False, -1, -1, True],
        "both": [4, 4, True, False, 4, -1, False],
        "failed": [0, 5, False, False, -1, -1, False],
        "none": [math.inf, -1, True, False, -1, -1, False],
        "open": [0, -1, False, False, -1, -1, False],
    }
