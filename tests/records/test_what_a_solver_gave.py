"""A record holds only what its solver gave."""

import json
import math

import pytest
from benching import Bench

from mintree import Option, RankTree, Solver

ERRORS = "[goal]\nobjective = 'errors'\nmax_depth = 2"
SKEWED = "x,target\n0,a\n1,a\n2,a\n3,b\n"


class Scripted(Solver):
    handles = ("errors", "max_depth")
    options = (
        Option(
            "does", "nothing", "", ("nothing", "leaf", "worse", "proof", "both", "nan", "huge", "announce")
        ),
    )

    def search(self, run):
        does = self.settings["does"]
        if does == "announce":
            for errors in (3, 0):
                run.announce(errors)
        if does in ("worse", "both"):
            run.offer(RankTree.leaf(1))
        if does in ("leaf", "both", "announce"):
            run.offer(RankTree.leaf(0))
        run.prove({"proof": run.upper_bound, "nan": math.nan, "huge": 10**400}.get(does, 0))


class Isolated(Scripted):
    isolated = True


def record_of(folder, entry, table=SKEWED, goal=ERRORS):
    bench = Bench(folder)
    bench.data.write_text(table)
    assert bench.study(f"[[solvers]]\n{entry}\n{goal}") == 0
    return bench.records()[-1]


@pytest.mark.parametrize("kind", ["Scripted", "Isolated"])
@pytest.mark.parametrize(
    ("does", "status", "values", "anytime"),
    [
        ("nothing", "unknown", [], False),
        ("leaf", "feasible", [1], False),
        ("worse", "feasible", [3], False),
        ("both", "feasible", [3, 1], True),
        ("announce", "feasible", [3, 1], True),
        ("proof", "optimal", [1], False),
    ],
)
def test_a_class_is_credited_with_its_own_trees(tmp_path, kind, does, status, values, anytime):
    record = record_of(tmp_path, f"solver = '{__name__}.{kind}:does={does}'")
    assert (record["status"], record["objective"]) == (status, min(values, default=None))
    assert ([point["objective"] for point in record["trace"]], record["anytime"]) == (values, anytime)


@pytest.mark.parametrize(("does", "fault"), [("nan", "is not a number"), ("huge", "is larger than 1e+300")])
def test_a_bound_that_is_not_finite_is_an_error(tmp_path, does, fault):
    record = record_of(tmp_path, f"solver = '{__name__}.Scripted:does={does}'")
    assert (record["ended"], record["status"]) == ("error", "unknown")
    assert record["message"].endswith(f"claims a bound that {fault}")


@pytest.mark.parametrize(
    ("table", "goal"),
    [(SKEWED, ERRORS), ("x,target\n0,a\n1,a\n", ""), ("x,target\n0,a\n0,b\n1,b\n", "")],
    ids=["errors", "one class", "contradiction"],
)
def test_the_program_false_has_no_answer(tmp_path, table, goal):
    record = record_of(tmp_path, "command = ['false']", table, goal)
    assert (record["ended"], record["status"], record["trace"]) == ("crash", "unknown", [])
    assert record["tree"] is record["objective"] is record["size"] is None


def test_a_programs_bound_alone_is_no_optimal_leaf(tmp_path):
    command = ["echo", json.dumps({"lower_bound": 1})]
    record = record_of(tmp_path, f"command = {json.dumps(command)}")
    assert (record["status"], record["lower_bound"], record["tree"]) == ("unknown", 1, None)
