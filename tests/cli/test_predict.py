from pathlib import Path

import pytest

from mintree.cli import main
from mintree.tree.tree import Tree

TRAINING = "size,colour,note,target\n1,green,a,go\n2,green,a,go\n8,green,a,wait\n1,red,a,stop\n8,red,a,stop\n"


@pytest.fixture
def run(tmp_path, monkeypatch, capsys):
    """Runs a command beside tree.json and printed.json, with `new` as the file new.csv."""

    def run(command, new=""):
        Path("new.csv").write_text(new)
        return main(command.split()), *capsys.readouterr()

    monkeypatch.chdir(tmp_path)
    Path("printed.json").write_text(run("solve new.csv --solver cart --out tree.json --json", TRAINING)[1])
    return run


@pytest.mark.parametrize("tree", ["tree.json", "printed.json"])
def test_columns_match_by_name(run, tree):
    status, out, _ = run(
        f"predict {tree} new.csv", "New\nColour;extra;size\nred;;1,5\ngreen;;1,5\ngreen;x;7\n"
    )
    assert (status, out) == (0, "stop\ngo\nwait\n")


def test_an_unseen_category(run):
    status, out, err = run("predict tree.json new.csv", "size,colour\n1,blue\n")
    assert (status, len(out.split())) == (0, 1)
    assert "'blue', which the tree has not seen (1 row); an unseen category answers no" in err


@pytest.mark.parametrize(
    ("new", "message"),
    [
        ("size,color\n1,red\n", "no column 'colour'"),
        ("size,colour\nbig,red\n", "line 2, column 'size': 'big' is not a number"),
        ("size,colour\n1,red\n,red\n", "line 3, column 'size': the value is missing"),
    ],
)
def test_tables_that_do_not_fit(run, new, message):
    status, out, err = run("predict tree.json new.csv", new)
    assert (status, out) == (2, "")
    assert message in err


def test_skipped_rows_keep_their_place(run):
    new = "size,colour\n,green\n1,red\n"
    assert run("predict tree.json new.csv --missing drop", new)[1] == "\nstop\n"
    assert run("predict tree.json new.csv --missing drop --out all.csv", new)[0] == 0
    assert Path("all.csv").read_text() == "size,colour,prediction\n,green,\n1,red,stop\n"
    assert run("predict tree.json new.csv --out new.csv", new)[0] == 2


def test_missing_as_a_value_and_a_single_column(run):
    run("solve new.csv --solver cart --missing value --out tree.json", "my x,y\n1,0\n,1\n9,0\n")
    assert run("predict tree.json new.csv", "my x\n-1e300\nNA\n2,5\n1e300\n")[1] == "0\n1\n0\n0\n"


def test_columns_without_names_must_not_shift(run):
    training = "a,1,9\nb,8,9\na,2,9\n"
    run("solve new.csv --solver cart --target x0 --out tree.json", training)
    assert run("predict tree.json new.csv", training)[1] == "a\nb\na\n"
    status, _, err = run("predict tree.json new.csv", "1,9\n8,9\n")
    assert (status, "must be in its old place" in err) == (2, True)


def test_an_empty_row_is_pointed_out(run):
    _, out, err = run("predict tree.json new.csv", "size,colour\n1,red\n,\n1,green\n")
    assert (out, "warning: line 3 begins no row" in err) == ("stop\ngo\n", True)


def test_the_saved_table_keeps_its_index_and_the_meaning_of_its_numbers(run):
    run("predict tree.json new.csv --out all.csv", ";size;colour\n17;1.200;green\n4;1,5;green\n")
    assert Path("all.csv").read_text() == ";size;colour;prediction\n17;1.200;green;wait\n4;1,5;green;go\n"


def test_saved_text_is_no_formula(run):
    run("solve new.csv --solver cart --out tree.json", "x,target\n-1,=a\n2,b\n")
    run("predict tree.json new.csv --out all.csv", "x,@note\n-1.50,=1+1\n+2,-cmd\n3,-\n")
    assert Path("all.csv").read_text() == "x,'@note,prediction\n-1.50,'=1+1,'=a\n+2,'-cmd,b\n3,-,b\n"


@pytest.mark.parametrize("classes", [(2**53 + 1, 2**53), (-(2**53) - 1, 2**63 + 1)])
def test_long_whole_classes_stay_exact(run, classes):
    table = f"x,target\n1,{classes[0]}\n2,{classes[1]}\n"
    run("solve new.csv --solver cart --out tree.json", table)
    run("predict tree.json new.csv --out all.csv", table)
    assert Path("all.csv").read_text().split()[1:] == [f"{n},{c},{c}" for n, c in enumerate(classes, 1)]
    assert Tree.load("tree.json").predict([[1], [2]]).tolist() == list(classes)


def test_show(run):
    status, out, _ = run("show tree.json --rules-for wait --dot tree.dot")
    assert status == 0
    assert out.endswith("size > 5 then wait (1 row)\n")
    assert Path("tree.dot").read_text().startswith("digraph")
