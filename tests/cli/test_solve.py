"""`mintree solve`, called in this process."""

import errno
import json
from pathlib import Path

import pytest

import mintree
from mintree.cli import main

XOR = "a,b,target\n0,0,same\n0,1,other\n1,0,other\n1,1,same\n"
STOPPING = "scripted_solvers.Stopping"


@pytest.fixture(autouse=True)
def folder(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    Path("xor.csv").write_text(XOR)
    Path("torn.csv").write_text("a,b,target\n1,2,yes\n3,4,no\n1,2,no\n")


@pytest.fixture
def solve(capsys):
    def run(arguments, status=0):
        actual = main(["solve", *arguments.split()])
        printed = capsys.readouterr()
        assert actual == status, printed.err
        return printed

    return run


def test_the_tree_is_printed_in_the_users_words(solve):
    out, err = solve("xor.csv")
    assert "a <= 0.5" in out
    assert "other (1 row)" in out
    assert out.splitlines()[-1].startswith("optimal: size 3, depth 2, errors 0 (cores, ")
    assert "4 rows" in err


def test_json_has_the_fields_that_scripts_rely_on(solve):
    Path("step.csv").write_text("kind,x3\n0,0\n1,1\n")
    answer = json.loads(solve("step.csv --target kind --json").out)
    tree = {"feature": "x3", "threshold": 0.5, "left": {"class": 0}, "right": {"class": 1}}
    expected = {"format": 1, "solver": "cores", "status": "optimal", "objective": 1, "lower_bound": 1}
    expected |= {"size": 1, "depth": 1, "errors": 0, "tree": tree}
    assert {name: answer[name] for name in expected} == expected
    assert answer["seconds"] > 0
    assert isinstance(answer["stats"], dict)


@pytest.mark.parametrize(
    ("flags", "status", "objective"),
    [
        ("--max-errors 1", "optimal", 2),
        ("--max-size 2", "infeasible", None),
        ("--max-depth 1", "infeasible", None),
        ("--objective depth", "optimal", 2),
        ("--objective errors --max-size 2", "optimal", 1),
        ("--objective regularized --lambda 0.1", "optimal", 0.2),
        ("--objective regularized --lambda 0.3", "optimal", 0.5),
        ("--solver witness:preset=imp3 --threads 2 --memory-limit 500 --time-limit inf", "optimal", 3),
    ],
)
def test_flags_reach_the_solver(solve, flags, status, objective):
    answer = json.loads(solve(f"xor.csv --json {flags}").out)
    assert (answer["status"], answer["objective"]) == (status, objective)
    assert f"{status}: " in solve(f"xor.csv {flags}").out


@pytest.mark.parametrize(("ending", "flag"), [("timeout", "--time-limit"), ("memory", "--memory-limit")])
def test_a_limit_gives_the_tree_the_bound_the_gap_and_the_remedy(solve, ending, flag):
    out = solve(f"xor.csv --solver {STOPPING}:by={ending}").out
    for part in ("a <= 0.5", "feasible: size 3", "bound on the size: 1.", "Gap: 2 (67%)", flag):
        assert part in out
    out, err = solve(f"xor.csv --solver {STOPPING}:by={ending} --json")
    assert json.loads(out)["ended"] == ending
    assert flag in err


def test_without_a_tree_no_file_is_written(solve):
    out, err = solve(f"xor.csv --solver {STOPPING} --max-size 2 --out tree.json")
    assert out.startswith("unknown: no tree found")
    assert "tree.json was not written" in err
    assert not Path("tree.json").exists()


def test_a_contradiction_names_its_lines_and_the_ways_on(solve):
    out = solve("torn.csv").out
    assert out.startswith("infeasible: lines 2 and 4")
    for way in ("--conflicts majority", "--max-errors 1"):
        assert way in out
        assert "optimal: " in solve(f"torn.csv {way}").out


def test_rules_replace_the_indented_tree(solve):
    assert solve("xor.csv --rules").out.count("if ") == 4
    out = solve("xor.csv --rules-for same").out
    assert (out.count("then same"), out.count("if ")) == (2, 2)


def test_each_file_holds_the_printed_tree(solve):
    out = solve("xor.csv --json --out tree.json --dot tree.dot --plot tree.png").out
    tree = mintree.Tree.load("tree.json")
    assert tree.to_nested() == json.loads(out)["tree"]
    assert Path("tree.dot").read_text() == tree.to_dot() + "\n"
    assert Path("tree.png").read_bytes().startswith(b"\x89PNG")


def test_a_certificate_passes_verify(solve):
    solve("xor.csv --certificate xor.proof")
    assert main(["verify", "xor.proof", "xor.csv"]) == 0


def test_a_certificate_goes_to_its_file_piece_by_piece_and_a_failure_costs_nothing_else(solve, monkeypatch):
    def fill_the_disk(*arguments):
        yield bytes(2**20)
        sizes.extend(path.stat().st_size for path in Path().glob(".*.proof"))
        raise OSError(errno.ENOSPC, "No space left on device")

    sizes = []
    monkeypatch.setattr("mintree.certificate.write.certificate", fill_the_disk)
    Path("xor.proof").write_text("older")
    out, err = solve("xor.csv --certificate xor.proof --out tree.json", status=2)
    assert sizes == [2**20] and "cannot write xor.proof: No space left" in err
    assert "optimal" in out and mintree.Tree.load("tree.json").size == 3
    assert [path.read_text() for path in Path().glob("*.proof")] == ["older"]


def test_a_file_that_fails_does_not_cost_the_others(solve, monkeypatch):
    def fail(tree, path):
        raise mintree.InputError(f"cannot write {path}: the disk is full")

    monkeypatch.setattr(mintree.Tree, "save", fail)
    out, err = solve("xor.csv --out tree.json --dot tree.dot", status=2)
    assert "optimal" in out
    assert "the disk is full" in err
    assert Path("tree.dot").exists()


@pytest.mark.parametrize(
    ("flags", "cause"),
    [
        ("--out absent/tree.json", "does not exist"),
        ("--out .", "folder"),
        ("--out ./xor.csv", "overwrite DATA"),
        ("--dot soft.csv", "overwrite DATA"),
        ("--dot hard.csv", "overwrite DATA"),
        ("--out same --dot ./same", "overwrite --out"),
        ("--dot -", "name of a file"),
        ("--plot tree.docx", "tree.docx"),
        ("--certificate xor.proof", "solvers that do: cores"),
        ("--objective depth", "solvers that do: cores"),
        ("--rules-for neither", "no class 'neither'"),
        ("--rules --json", "--json"),
        ("--time-limit -1", "time limit"),
        ("--memory-limit 0", "memory limit"),
        ("--threads 0", "threads"),
        ("--max-size -1", "max-size"),
        ("--lambda 0.1", "lambda goes with"),
        ("--solver nonesuch", "unknown solver"),
        ("--solver cart:speed=high", "no option 'speed'"),
        ("--target c", "'c'"),
    ],
)
def test_bad_usage_gets_one_message_before_any_search(solve, flags, cause):
    Path("soft.csv").symlink_to("xor.csv")
    Path("hard.csv").hardlink_to("xor.csv")
    out, err = solve(f"xor.csv --solver {STOPPING}:by=bug {flags}", status=2)
    assert not out
    assert err.count("error: ") == 1
    assert cause in err.splitlines()[-1]
    assert Path("xor.csv").read_text() == XOR


@pytest.mark.parametrize(
    ("arguments", "cause"),
    [("absent.csv", "absent.csv"), ("ragged.csv", "line 3"), ("xor.csv --fast", "--fast"), ("", "DATA")],
)
def test_bad_input_has_no_traceback(solve, arguments, cause):
    Path("ragged.csv").write_text("a,b,target\n1,2,0\n3,1\n5,6,1\n")
    err = solve(arguments, status=2).err
    assert cause in err
    assert "Traceback" not in err


@pytest.mark.parametrize(("fault", "cause"), [("lie", "refutes"), ("bug", "internal error")])
def test_a_faulty_solver_exits_with_1_and_no_answer(solve, fault, cause):
    out, err = solve(f"xor.csv --solver {STOPPING}:by={fault}", status=1)
    assert not out
    assert cause in err
