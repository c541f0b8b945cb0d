"""What only a real process shows: its imports, its descriptors, its terminal and its signals."""

import json
import os
import pty
import signal
import subprocess
import sys
from pathlib import Path

import pytest

import mintree

MINTREE = [sys.executable, "-m", "mintree"]
WAITING = [*MINTREE, "solve", "xor.csv", "--solver", "scripted_solvers.Stopping:by=waiting"]
PIPES = {"stdout": subprocess.PIPE, "stderr": subprocess.PIPE, "text": True}


@pytest.fixture(autouse=True)
def folder(tmp_path, monkeypatch):
    monkeypatch.setenv("PYTHONPATH", str(Path(__file__).parents[1]), prepend=os.pathsep)
    monkeypatch.chdir(tmp_path)
    Path("xor.csv").write_text("a,b,target\n0,0,né\n0,1,b\n1,0,b\n1,1,né\n", encoding="utf-8")


def output_and_libraries(script):
    script = f"import sys, lazy_loader, numpy.random; {script}; print(*sys.modules)"
    *output, modules = subprocess.check_output([sys.executable, "-c", script], text=True).splitlines()
    public = {name.partition(".")[0] for name in modules.split() if not name.startswith("_")}
    return output, public - sys.stdlib_module_names


def test_a_first_solve_imports_no_library_but_numpy():
    call = "mintree.solve([[0, 0], [0, 1], [1, 0], [1, 1]], [0, 1, 1, 0])"
    output, loaded = output_and_libraries(f"import mintree; print({call}.status)")
    assert output == ["optimal"]
    assert loaded - output_and_libraries("pass")[1] == {"mintree"}


def test_solving_a_plain_file_imports_no_library_but_numpy_and_typer():
    Path("plain.csv").write_text("a,b,target\n0,x,no\n0,y,yes\n1,x,yes\n1,y,no\n")
    output, loaded = output_and_libraries("import mintree.cli; mintree.cli.main(['solve', 'plain.csv'])")
    assert output[-1].startswith("optimal: size 3")
    any_command = "import typer, typing_extensions; app = typer.Typer(); app.command()(lambda n=1: n)"
    any_command += "; app([], standalone_mode=False)"
    assert loaded - output_and_libraries(any_command)[1] == {"mintree"}


def test_json_stands_alone_whatever_the_solver_prints():
    done = subprocess.run(
        [*MINTREE, "solve", "xor.csv", "--json", "--solver=scripted_solvers.Noisy"], **PIPES
    )
    assert json.loads(done.stdout)["status"] == "unknown"
    assert done.stderr.count("from ") >= 3


def test_ctrl_c_prints_and_saves_the_best_tree():
    with subprocess.Popen([*WAITING, "--json", "--out", "tree.json"], **PIPES) as process:
        assert "waiting\n" in process.stderr
        process.send_signal(signal.SIGINT)
        out, err = process.communicate(timeout=30)
    answer = json.loads(out)
    assert (process.returncode, answer["status"], answer["ended"]) == (130, "feasible", "interrupted")
    assert mintree.Tree.load("tree.json").to_nested() == answer["tree"]
    assert "Traceback" not in err


def test_a_terminal_shows_the_bounds_while_the_search_runs(monkeypatch):
    monkeypatch.setenv("TERM", "xterm")
    screen, terminal = pty.openpty()
    with subprocess.Popen(WAITING, stdout=subprocess.PIPE, stderr=terminal) as process:
        os.close(terminal)
        shown = b""
        while b"best 3, lower bound 1" not in shown and (more := os.read(screen, 4096)):
            shown += more
        process.kill()
    os.close(screen)
    assert b"size: best 3, lower bound 1" in shown


def test_a_closed_pipe_is_quiet_and_the_tree_is_still_saved():
    reader, writer = os.pipe()
    os.close(reader)
    done = subprocess.run([*MINTREE, "solve", "xor.csv", "--out", "tree.json"], **PIPES | {"stdout": writer})
    os.close(writer)
    assert "Broken" not in done.stderr
    assert mintree.Tree.load("tree.json").size == 3


def test_a_name_that_the_terminal_cannot_show_is_escaped(monkeypatch):
    Path("cyrillic.csv").write_text("a,target\n0,да\n1,нет\n", encoding="utf-8")
    monkeypatch.setenv("PYTHONIOENCODING", "latin-1")
    assert r"\u0434" in subprocess.run([*MINTREE, "solve", "cyrillic.csv"], **PIPES).stdout


def test_a_file_on_standard_input_is_not_overwritten():
    with Path("xor.csv").open() as table:
        done = subprocess.run([*MINTREE, "solve", "-", "--out", "xor.csv"], stdin=table, **PIPES)
    assert done.returncode == 2
    assert "overwrite DATA" in done.stderr
