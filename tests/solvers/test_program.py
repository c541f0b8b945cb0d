"""Outside programs, on the table of four stripes."""

import json

import pytest
from benching import Bench


def cut(threshold, left, right, feature="x"):
    left, right = (side if isinstance(side, dict) else {"class": side} for side in (left, right))
    return {"feature": feature, "threshold": threshold, "left": left, "right": right}


PERFECT = cut(0, 0, cut(1.5, 1, cut(2.9, "0", 1.0, feature=0.0)))
STUMP = cut(0.5, 0, 1)
ERRORS = "[goal]\nobjective = 'errors'\nmax_depth = 1"


def say(**answer):
    return f"echo '{json.dumps(answer)}'"


@pytest.fixture
def bench(tmp_path):
    return Bench(tmp_path)


def race(bench, *lines, words=(), keys="", flags=()):
    """The last record of a shell script, and its log."""
    script = bench.data.with_name("mine")
    script.write_text("\n".join(["#!/bin/sh", *lines]))
    script.chmod(0o755)
    assert bench.study(f"[[solvers]]\ncommand = {json.dumps(['./mine', *words])}\n{keys}", *flags) == 0
    record = bench.records()[-1]
    return record, record["log"] and (bench.out / record["log"]).read_text()


def test_answers_are_checked_and_the_rest_is_logged(bench):
    lines = "echo hello", say(lower_bound=1.2), "echo oops >&2", say(other=1), say(tree=PERFECT)
    record, log = race(bench, *lines, say(lower_bound=3, stats={"flips": 7}))
    assert (record["label"], record["status"], record["stats"]) == ("mine", "optimal", {"flips": 7})
    assert [(at["objective"], at["lower_bound"]) for at in record["trace"]] == [(None, 2), (3, 2), (3, 3)]
    assert record["tree"]["left"] == {"class": "a"}
    assert {"hello", "oops", '{"other": 1}'} < set(log.splitlines()) and "lower_bound" not in log


def test_json_as_libraries_write_it_leaves_a_valid_record(bench):
    answer = say(tree=PERFECT, lower_bound=None, tie_bound=None, stats={"rate": float("nan")})
    record, _ = race(bench, r"printf '\357\273\277'", answer)
    assert (record["ended"], record["size"], record["stats"]) == ("finished", 3, {"rate": None})


def test_a_bound_alone_is_an_answer(bench):
    record, _ = race(bench, say(lower_bound=2))
    assert (record["ended"], record["status"], record["lower_bound"]) == ("finished", "unknown", 2)
    record, _ = race(bench, say(infeasible=True), keys="[goal]\nmax_size = 2")
    assert (record["ended"], record["status"]) == ("finished", "infeasible")


@pytest.mark.parametrize(
    ("line", "keys", "ended", "message"),
    [
        (say(tree=STUMP), "", "error", "1 errors, and does not meet the goal"),
        (say(tree=PERFECT), ERRORS, "error", "depth 3"),
        (
            say(tree=STUMP),
            f"handles = ['errors', 'max_depth', 'min_leaf']\n{ERRORS}\nmin_leaf = 2",
            "error",
            "min-leaf",
        ),
        (say(tree=cut(0, 0, 1, "y")), "", "error", "feature 'y'"),
        (say(tree=cut(0, 0, 2)), "", "error", "class 2"),
        (say(tree=cut(0, 0, "b")), "", "error", "class 'b', but {data} numbers the classes from 0 to 1"),
        (say(tree=cut("0", 0, 1)), "", "error", "threshold '0'"),
        (say(tree={"feature": "x"}), "", "error", "neither a cut nor a leaf"),
        (say(lower_bound="2"), "", "error", "lower_bound: input should be"),
        (say(tree=PERFECT, lower_bound=4), "", "error", "bound 4, which its tree of size 3 and value 3"),
        ("echo no licence >&2; exit 3", "", "crash", "status 3; its last output: no licence"),
        ("echo '{\"tree\": '", "", "crash", "no line of JSON"),
    ],
)
def test_a_failure_is_named(bench, line, keys, ended, message):
    record, log = race(bench, line, keys=keys)
    assert record["ended"] == ended and message in record["message"] and message in log


def test_a_program_is_killed_at_the_limit_and_its_log_is_bounded(bench):
    record, log = race(bench, say(tree=PERFECT), "yes >&2", flags=("--time-limit", 0.2))
    assert (record["ended"], record["size"]) == ("timeout", 3)
    assert "bytes left out" in log and len(log) < 1.1 * 2**20


@pytest.mark.parametrize("bound", [0.35, 0.35000000000000003, 0.349999999999])
def test_a_rounded_bound_meets_the_tree_that_follows_it(bench, bound):
    keys = "[goal]\nobjective = 'regularized'\nlambda = 0.1"
    record, _ = race(bench, say(lower_bound=bound), say(tree=STUMP), keys=keys)
    assert (record["status"], record["objective"]) == ("optimal", 0.35)


def test_placeholders_give_the_rows_the_goal_and_the_limits(bench):
    words = (
        "{data}",
        "{weights}",
        "-d={max_depth} {max_size} {seconds} {seed} {rate}",
        "{{data}} ${HOME} $(id)",
    )
    keys = f"handles = ['errors', 'max_depth', 'weights']\nseeds = 5\noptions.rate = 0.5\n{ERRORS}"
    lines = 'cat "$1" "$2"', 'echo "$3"; echo "$4"', say(tree=STUMP)
    record, log = race(bench, *lines, words=words, keys=keys, flags=("--class-weight", "a=2.5"))
    rows, weights = "x,class\n0,0\n1,1\n2,0\n3,1\n", "2.5\n1\n2.5\n1\n"
    assert rows + weights + "-d=1 -1 57 5 0.5\n{data} ${HOME} $(id)\n" in log
    assert (record["objective"], record["seed"], record["wording"]["is_whole"]) == (2.5, 5, False)


def test_categories_and_gaps_reach_a_program_as_moderate_numbers(bench):
    bench.data.write_text("size,colour,target\n1,red,a\n,blue,b\n3,red,a\n")
    bench.entry = "read.missing = 'value'"
    record, log = race(bench, 'cat "$1"', say(tree=cut(-3, 1, 0, "x0")), words=["{data}"])
    assert "x0,x1," in log and "\n-7,7," in log
    assert (record["errors"], record["tree"]["feature"], record["tree"]["missing"]) == (0, "size", "left")


def test_what_a_program_has_not_claimed_is_refused_until_it_does(bench):
    rest = "[[solvers]]\nsolver = 'cores'\n" + ERRORS
    race(bench, say(tree=STUMP), keys=f"handles = 'size'\n{rest}")
    assert {run["label"]: run["ended"] for run in bench.records()}["mine"] == "unsupported"
    record, _ = race(bench, say(tree=STUMP), keys=rest)
    assert (record["label"], record["objective"], bench.lines()) == ("mine", 1, 2)


def test_only_an_edit_runs_a_program_again(bench, capsys):
    first, _ = race(bench, say(lower_bound=1), 'echo >> "$1"', words=["calls"])
    assert race(bench, say(lower_bound=1), 'echo >> "$1"', words=["calls"])[0] == first
    assert race(bench, say(lower_bound=2), words=["calls"])[0]["lower_bound"] == 2
    assert bench.lines() == 1
    assert json.loads((bench.out / "replaced.jsonl").read_text()) == first
    assert "as the source of mine has changed" in capsys.readouterr().err


@pytest.mark.parametrize(
    ("keys", "message"),
    [
        ("command = './mine {data}'", "solvers[1].command: should be a list of words"),
        ("command = ['./absent']", "there is no program './absent'"),
        ("command = ['./stripes.csv']", "chmod +x ./stripes.csv"),
        ("command = ['sh', '{depth}']", "unknown placeholder {depth}"),
        ("command = ['sh']\nseeds = [1, 2]", "the command has no {seed}"),
        ("command = ['sh', '{a}']\noptions.a = [1]", "lists go in grid"),
        ("command = ['sh']\nhandles = 'error'", "unknown claim 'error'"),
        ("command = ['sh']\nsolver = 'cores'", "give one of solver, command and results"),
        ("solver = 'cores'\nhandles = 'size'", "handles does not go with solver"),
    ],
)
def test_a_mistake_shows_before_any_run(bench, capsys, keys, message):
    assert bench.study(f"[[solvers]]\n{keys}") == 2
    assert message in capsys.readouterr().err and not bench.out.exists()


@pytest.mark.parametrize(("limit", "given"), [(1, "0.95"), (2.5, "2.375"), (10, "9"), (600, "570")])
def test_a_program_is_given_a_little_less_than_its_limit(bench, limit, given):
    _, log = race(bench, 'echo "given $1"', words=["{seconds}"], flags=("--time-limit", limit))
    assert f"given {given}" in log.splitlines()


@pytest.mark.parametrize(
    "number", ["NaN", "Infinity", "1e400", "1e305", str(10**400)], ids=lambda text: text[:8]
)
@pytest.mark.parametrize(
    "answer",
    [
        '{"lower_bound": %s}',
        '{"lower_bound": 1, "tie_bound": %s}',
        '{"tree": {"feature": %s, "threshold": 0, "left": {"class": 0}, "right": {"class": 1}}}',
    ],
    ids=["bound", "tie", "feature"],
)
def test_a_number_that_is_not_finite_is_an_error(bench, answer, number):
    record, _ = race(bench, f"echo '{answer % number}'")
    assert (record["ended"], record["status"], record["lower_bound"]) == ("error", "unknown", 0)
    assert record["message"].startswith("CheckError")


@pytest.mark.parametrize("version", ["'v 2'", "['printf', 'v 2\\nmore']"])
def test_a_record_has_the_programs_version(bench, version):
    assert race(bench, say(tree=PERFECT), keys=f"version = {version}")[0]["program_version"] == "v 2"


def test_a_failing_command_for_the_version_is_refused(bench, capsys):
    assert bench.study("[[solvers]]\ncommand = ['true']\nversion = ['false']") != 0
    assert "the command for its version failed" in capsys.readouterr().err
