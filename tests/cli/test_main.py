"""The entry point, and `mintree solvers`."""

from importlib.metadata import version
from pathlib import Path

import pytest

from mintree import Library
from mintree.cli import main
from mintree.cli.app import COMMANDS
from mintree.solving import registry

MANUAL = Path(__file__).parents[2] / "docs" / "commands.md"


def test_version(capsys):
    assert main(["--version"]) == 0
    assert capsys.readouterr().out == f"mintree {version('mintree')}\n"


@pytest.mark.parametrize("command", COMMANDS)
def test_each_command_has_help_and_is_in_the_manual(capsys, command):
    assert main([command, "--help"]) == 0
    assert f"Usage: mintree {command}" in capsys.readouterr().out
    assert f"`mintree {command}" in MANUAL.read_text()


def test_a_mistyped_command_is_a_usage_error(capsys):
    assert main(["slove"]) == 2
    assert "slove" in capsys.readouterr().err


def test_solvers_lists_each_solver_and_the_missing_libraries(capsys, monkeypatch):
    monkeypatch.setattr(Library, "is_installed", property(lambda library: library.distribution != "pystreed"))
    assert main(["solvers"]) == 0
    out = capsys.readouterr().out
    assert set(registry.BUILT_IN) <= {line.partition(" ")[0] for line in out.splitlines()}
    assert "cannot load" not in out
    assert out.count("not installed") == out.count("pip install pystreed") == 1


def test_solvers_explains_the_options_of_one(capsys):
    assert main(["solvers", "witness"]) == 0
    out = " ".join(capsys.readouterr().out.split())
    assert "strategy=ascending the order in which budgets are tried (ascending, descending, binary)" in out
    assert main(["solvers", "nonesuch"]) == 2


@pytest.mark.parametrize(
    ("command", "cause"),
    [
        ("solve iris --objective errors", "needs --max-size, --max-depth or both"),
        ("solve iris --loss brier", "--loss brier needs --max-size, --max-depth or both"),
        ("solve iris --lambda 1", "error: --lambda goes with"),
        ("frontier iris --max-size -1", "error: --max-size must be"),
        ("encode iris --solver ilp --size 1 --max-depth -1 --out model.lp", "error: --max-depth must be"),
        ("bench --objective regularized --dry-run", "needs --lambda,"),
        ("bench study.toml --dry-run", "goal: the objective regularized needs lambda,"),
    ],
)
def test_a_bad_goal_is_named_as_the_user_writes_it(command, cause, tmp_path, monkeypatch, capsys):
    study = 'data.suite = "demo"\nsolvers.solver = "cores"\ngoal.objective = "regularized"\n'
    (tmp_path / "study.toml").write_text(study)
    monkeypatch.chdir(tmp_path)
    assert main(command.split()) == 2
    assert cause in capsys.readouterr().err
