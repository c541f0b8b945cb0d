import json

import pytest
from made_up_records import record

from mintree.analysis import disagreements, load_runs
from mintree.analysis.tables.ensembles import ensembles_table


@pytest.fixture
def runs_of(tmp_path):
    def loaded(*records):
        (tmp_path / "runs.jsonl").write_text("".join(f"{json.dumps(one)}\n" for one in records))
        return load_runs(tmp_path)

    return loaded


def voted(instance, trees, size, accuracy=0.5, **fields):
    held_out = {"fold": 1, "folds": 1, "rows": 10, "accuracy": accuracy}
    return record("a", instance, optimum=size, goal={"trees": trees}, held_out=held_out, **fields)


def test_sizes_are_compared_only_where_both_are_proven(runs_of):
    both = voted("x", 1, 5, 0.6), voted("x", 3, 3, 0.9), voted("y", 1, 4, 0.7), voted("y", 3, 4, 0.7)
    runs = runs_of(*both, voted("z", 1, 20), voted("z", 3, 9, seconds=None))
    assert ensembles_table(runs).round(6).to_dict("records") == [
        {"goal": "objective size", "trees": 3, "instances": 2, "smaller": 1}
        | {"size": 3.5, "single_size": 4.5, "accuracy": 80, "single_accuracy": 65}
    ]
    assert not disagreements(runs)


def test_more_trees_cannot_need_more_cuts(runs_of):
    assert disagreements(runs_of(voted("x", 1, 5), voted("x", 3, 3), voted("x", 5, 4))) == [
        "x (objective size, trees 5): a claims the optimum 4, but a (trees 3) has a tree with 3"
    ]
