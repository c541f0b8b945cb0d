import pandas as pd
import pytest
from made_up_records import record, write_study

from mintree import analysis
from mintree.cli import main
from mintree.errors import InputError


def labels(runs):
    return list(runs["label"].unique())


def test_solvers_are_selected_renamed_and_ordered(load):
    runs = load([record("a"), record("a:x=off", seconds=2.0), record("b"), record("c", our_variant="forks")])
    chosen = analysis.select_solvers(runs, ["c (our variant)", "a:x=off=No x=1", "a=Ours"])
    assert labels(chosen) == ["c", "No x=1", "Ours"]
    assert chosen["look"].tolist() == runs["look"][[3, 1, 0]].tolist()
    assert analysis.option_effects(chosen)[["solver", "option"]].to_numpy().tolist() == [["Ours", "No x=1"]]
    assert labels(analysis.select_solvers(runs, {"b": "B", "a:x=off": "A"})) == ["B", "A"]


def test_two_labels_of_one_solver_become_one(load):
    runs = load([record(), record() | {"label": "new"}, record(instance="y") | {"label": "new"}])
    chosen = analysis.select_solvers(runs, ["a=Ours", "new=Ours"])
    assert (labels(chosen), len(chosen), chosen["look"].nunique()) == (["Ours"], 2, 1)


def test_a_new_name_keeps_what_readers_must_know(load):
    runs = load([record(), record(limit=60), record("b", measured_elsewhere="Table 2")])
    chosen = analysis.select_solvers(runs, ["a=A", "b=B"])
    assert labels(chosen) == ["A (10 s, 4096 MB)", "A (60 s, 4096 MB)", "B (measured elsewhere)"]


@pytest.mark.parametrize(
    ("solvers", "complaint"),
    [
        (["z=Z"], "no run has the label 'z=Z'; there are a, b"),
        (["a", "a=A"], "'a' is selected twice"),
        (["a=X", "b=X"], "a and b cannot both be 'X'"),
        (["a="], "is empty"),
        ([], "at least one"),
    ],
)
def test_a_bad_selection_is_refused(load, solvers, complaint):
    with pytest.raises(InputError, match=complaint):
        analysis.select_solvers(load([record(), record("b")]), solvers)


def test_the_command_takes_a_selection(tmp_path, capsys, only_exhibits):
    only_exhibits("summary")
    write_study(tmp_path, [record(label) for label in "abc"])
    assert main(["report", str(tmp_path), "--solver", "c=Ours", "--solver", "a"]) == 0
    assert pd.read_csv(tmp_path / "tables/summary.csv")["solver"].tolist() == ["Ours", "a"]
    assert "Too few data sets for any test of time to succeed: 2 solvers need 6" in capsys.readouterr().out
