"""From a TOML file and flags to jobs."""

import pytest
from benching import STRIPES

from mintree import Goal
from mintree.cli import main
from mintree.experiments.plan.expand import Overrides, plan
from mintree.solving.registry import get_solver
from mintree.solving.solver import Library

DATA = '[[data]]\nfile = "stripes.csv"\n'
MANY = list(range(1, 1001))
SOLVER = '[[solvers]]\nsolver = "witness"\n'


@pytest.fixture
def study(tmp_path):
    def write(text):
        (tmp_path / "stripes.csv").write_text(STRIPES)
        (tmp_path / "study.toml").write_text(text)
        return str(tmp_path / "study.toml")

    return write


def jobs(experiment, notify=print, **flags):
    return plan(experiment, Overrides(**flags), notify).jobs


def labels(jobs):
    return list(dict.fromkeys(job.label for job in jobs))


def test_a_study_is_the_product_of_its_parts(study):
    found = jobs(
        study(f"""
repetitions = 2
{DATA}name = "mine"
percents = [50, 100]
rows = 3
seeds = [4, 5]
read.target = "target"

[[data]]
suite = "demo"
datasets = "wine"
percents = 10

{SOLVER}label = "W {{preset}}"
options.pair_bound = false
grid.preset = ["basic", "final"]
grid.strategy = "binary"

[goal]
objective = ["size", "depth"]
max_depth = [3, 4]

[limits]
seconds = 5
""")
    )
    rows = {job.instance.name: len(job.instance.load()) for job in found}
    assert rows == {
        "mine/50/4": 2,
        "mine/50/5": 2,
        "mine/100/0": 4,
        "mine/3rows/4": 3,
        "mine/3rows/5": 3,
        "wine/10/0": 17,
        "wine/10/1": 17,
    }
    assert labels(found) == ["W basic:strategy=binary", "W final:strategy=binary"]
    assert not any(job.solver.settings["pair_bound"] for job in found)
    assert len(found) == 7 * 2 * 4 * 2
    assert {job.limits.seconds for job in found} == {5}


@pytest.mark.parametrize(
    ("text", "message"),
    [
        ("[[data]\n", "not valid TOML"),
        (DATA, "solvers: this key is required"),
        (f"format = 2\n{DATA}{SOLVER}", "format: should be 1"),
        (f"{DATA}{SOLVER}[limit]\n", "limit: unknown key; did you mean limits?"),
        (f"{DATA}{SOLVER}[limits]\nseconds = -1", "limits.seconds: should be greater than 0"),
        (f"{DATA}{SOLVER}[limits]\nseconds = nan", "limits.seconds: should be a finite number"),
        (f"{DATA}percents = [20, 200]\n{SOLVER}", "data[1].percents[2]: should be less than or equal to 100"),
        (f"{DATA}seeds = [1, 1]\n{SOLVER}", "data[1].seeds: 1 is listed twice"),
        (f"{DATA}seeds = []\n{SOLVER}", "data[1].seeds: the list is empty"),
        (f"{DATA}rows = 5\n{SOLVER}", "data[1]: stripes/5rows/0: cannot take 5 of 4 rows"),
        (f"{DATA}read.tagret = 'x'\n{SOLVER}", "data[1]: read.tagret: unknown key"),
        (f"{DATA}read.missing = 'x'\n{SOLVER}", "data[1]: read.missing: should be"),
        (f"{DATA}{DATA}{SOLVER}", "data[2]: two instances are called stripes"),
        (f"[[data]]\nfile = 'absent.csv'\n{SOLVER}", "data[1]: "),
        (f"[[data]]\nsuite = 'these'\n{SOLVER}", "data[1]: unknown suite"),
        (f"[[data]]\nsuite = 'demo'\ndatasets = 'cleve'\n{SOLVER}", "data[1]: datasets: there is no set"),
        (f"[[data]]\nsuite = 'hidden-tree'\nparameters.rows = 1.5\n{SOLVER}", "data[1]: parameters.rows"),
        (f"[[data]]\nsuite = 'hidden-tree'\nparameters.rows = 2\n{SOLVER}", "more rows than cuts"),
        (f"{DATA}{SOLVER}[[solvers]]\nsolver = 'wit'", "solvers[2].solver: unknown solver"),
        (f"{DATA}{SOLVER}grid.preset = ['imp9']", "solvers[1].grid: the option preset takes"),
        (f"{DATA}{SOLVER}options.speed = 1", "solvers[1].options: witness has no option 'speed'"),
        (f"{DATA}[[solvers]]\nsolver = 'janota:backend=x'", "solvers[1]: there is no program 'x'"),
        (f"{DATA}{SOLVER}{SOLVER}", "solvers[2].label: two solvers are labelled 'witness'"),
        (f"{DATA}{SOLVER}[goal]\nobjective = 'regularized'", "goal: the objective regularized needs lambda"),
        (f"{DATA}folds = 5\n{SOLVER}", "folds must be from 2 to the table's 4 rows"),
        (f"{DATA}columns = 2\n{SOLVER}", "cannot take 2 of 1 columns"),
        (f"{DATA}{SOLVER}seeds = 1", "solvers[1].seeds: witness has no option 'seed'"),
        (f"{DATA}{SOLVER}grid = {{a = {MANY}, b = {MANY}, c = {MANY}}}", "has 1,000,000,000 runs"),
        (f"{DATA}{SOLVER}[goal]\nmax_size = {MANY}\nmax_depth = {MANY}", "1,000,000 combinations"),
        (f"{DATA}rows = {MANY}\nseeds = {MANY}\ncolumns = {MANY}\n{SOLVER}", "has 1,000,000,000 runs"),
        (
            f"[[data]]\nsuite = 'hidden-tree'\nparameters = {{rows = {MANY}, cuts = {MANY}}}\n{SOLVER}",
            "limit is",
        ),
        (f"{DATA}{SOLVER}[goal]\nlambda = 'x'", "goal.lambda: should be a valid number"),
    ],
    ids=lambda text: text[-40:],
)
def test_a_mistake_is_reported_with_its_key_before_anything_runs(study, text, message, tmp_path, capsys):
    for last in ("--no-report", "--dry-run"):
        assert main(["bench", study(text), "--out", str(tmp_path / "out"), last]) == 2
        assert message in capsys.readouterr().err
        assert not (tmp_path / "out").exists()


@pytest.mark.parametrize(
    ("flags", "message"),
    [
        (["nothing"], "neither a file nor a ready-made study"),
        (["--time-limit", "-1"], "--time-limit: should be greater than 0"),
        (["--seeds", "a"], "--seeds takes whole numbers"),
        (["--percents", "0"], "--percents: should be greater"),
        (["--datasets", "cleve"], "--datasets: there is no set 'cleve'"),
        (["--jobs", "0"], "--jobs must be 1 or more"),
        (["--repetitions", "0"], "--repetitions: should be"),
        (["--target", "x"], "go with --data"),
        (["--reuse", "nowhere"], "cannot reuse nowhere"),
        (["--solver", "cart", "--objective", "depth", "--max-depth", "2"], "cart does not support"),
    ],
)
def test_a_bad_flag_gets_one_message(flags, message, capsys):
    assert main(["bench", *flags, "--dry-run"]) == 2
    [line] = capsys.readouterr().err.splitlines()
    assert message in line


def test_a_dry_run_counts_runs_and_time_without_the_files(tmp_path, monkeypatch, capsys):
    monkeypatch.setenv("MINTREE_DATA", str(tmp_path))
    assert main(["bench", "ablation", "--dry-run", "--jobs", "5"]) == 0
    printed = capsys.readouterr().out
    assert "4200 runs on 700 instances" in printed and "17.5 days" in printed


def test_the_ready_made_studies_have_the_labels_of_the_figures():
    assert labels(jobs("ablation")) == ["basic", "imp1", "imp2", "imp3", "imp4", "final"]
    assert labels(jobs("strategies")) == ["ascending", "descending", "binary"]
    assert {"witness", "narodytska-published", "janota-published"} < set(labels(jobs("head-to-head")))


@pytest.mark.parametrize("name", ["witness", "cores"])
def test_leave_one_out_turns_each_switch_off_alone(name):
    defaults = get_solver(name).settings
    switches = [row.name for row in get_solver(name).options if row.matters_for(Goal())]
    expected = {f"{name}:{key}=off": defaults | {key: False} for key in switches if defaults.get(key) is True}
    found = jobs("leave-one-out", solvers=[name], samples={"seeds": [0], "datasets": ["tae"]})
    assert {job.label: job.solver.settings for job in found} == {name: defaults} | expected
    assert expected


def test_flags_scale_a_study_down():
    found = jobs(
        "ablation",
        solvers=["imp3", "cart"],
        samples={"datasets": ["tae"], "percents": [20], "seeds": [3]},
        limits={"seconds": 2.0},
    )
    assert [(job.instance.name, job.solver.spec, job.limits.seconds) for job in found] == [
        ("tae/20/3", "witness:preset=imp3", 2),
        ("tae/20/3", "cart", 2),
    ]


def test_percent_100_gives_each_whole_set_once():
    assert len(jobs(None, suite="thesis", solvers=["cart"], samples={"percents": [100]})) == 35


def test_a_generated_suite_has_a_table_for_each_combination_and_seed(study):
    grid = "parameters = { rows = 30, cuts = [2, 3], noise = [0, 0.1] }"
    found = jobs(study(f"[[data]]\nsuite = 'hidden-tree'\nseeds = [0, 1]\n{grid}\n{SOLVER}"))
    assert len({job.instance.sha256 for job in found}) == len(found) == 8
    assert found[-1].instance.name == "hidden-tree-rows=30-cuts=3-noise=0.1/100/1"
    assert {len(job.instance.load()) for job in found} == {30}


@pytest.mark.parametrize(("suite", "tables"), [("demo", 6), ("hidden-tree", 4), ("exact-cover", 6)])
def test_each_suite_without_files_loads(suite, tables):
    found = jobs(None, suite=suite, solvers=["cart"], samples={"seeds": [1]})
    assert len({job.instance.sha256 for job in found}) == tables


def test_a_missing_extra_is_left_out_unless_asked_for(monkeypatch, capsys):
    monkeypatch.setattr(type(get_solver("streed")), "libraries", (Library("not_installed", "pystreed"),))
    notices = []
    assert "streed" not in labels(jobs("head-to-head", notices.append))
    assert "pip install pystreed" in notices[0]
    assert main(["bench", "head-to-head", "--solver", "streed", "--dry-run"]) == 2


@pytest.mark.parametrize(
    ("goal", "models"), [({"trees": 3}, "ensembles"), ({"monotone": "x=+"}, "monotone trees")]
)
def test_a_goal_for_two_classes_is_announced_as_unsupported_on_three(tmp_path, goal, models):
    (table := tmp_path / "three.csv").write_text("x,target\n0,a\n1,b\n2,c\n")
    remarks = []
    jobs(None, remarks.append, files=[str(table)], solvers=["cores"], goal=goal)
    assert f"recorded as unsupported ({models} need two classes): three" in remarks
