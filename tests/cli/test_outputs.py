"""Files and streams that cannot take the answer."""

import subprocess
import sys
from pathlib import Path

import pytest
from tree.test_storage import chain

from mintree.cli import main


@pytest.fixture
def saved(tmp_path):
    chain(3).save(tmp_path / "tree.json")
    return str(tmp_path / "tree.json")


def in_shell(script, *arguments):
    command = ["sh", "-c", script, "sh", sys.executable, "-m", "mintree", *arguments]
    done = subprocess.run(command, capture_output=True, text=True)
    return done.returncode, done.stderr


def test_show_and_solve_write_sql(saved, tmp_path):
    assert main(["show", saved, "--sql", str(path := tmp_path / "tree.sql")]) == 0
    assert path.read_text() == chain(3).to_sql() + "\n"
    assert main(["solve", "iris", "--max-errors", "6", "--sql", str(path)]) == 0
    assert "THEN 'setosa'" in path.read_text()


def test_a_dialect_is_checked_and_used(saved, tmp_path, capsys):
    sql = ["--sql", str(path := tmp_path / "tree.sql")]
    assert main(["show", saved, *sql, "--dialect", "MariaDB"]) == 0
    assert path.read_text() == chain(3).to_sql("mysql") + "\n"
    assert main(["solve", "iris", "--max-errors", "6", *sql, "--dialect", "postgresql"]) == 0
    assert "FLOAT8" in path.read_text()
    assert main(["solve", "iris", *sql, "--dialect", "oracle"]) == 2
    assert "--dialect must be one of sqlite" in capsys.readouterr().err
    assert main(["show", saved, "--dialect", "sqlite"]) == 2
    assert "give --sql" in capsys.readouterr().err


def test_a_read_only_file_is_kept(saved, capsys):
    before = Path(saved).read_text()
    Path(saved).chmod(0o444)
    assert main(["solve", "iris", "--out", saved]) == 2
    assert "read-only" in capsys.readouterr().err
    assert Path(saved).read_text() == before


@pytest.mark.skipif(not Path("/dev/full").exists(), reason="needs /dev/full")
def test_a_full_disk_on_standard_output(saved):
    expected = "error: cannot write the output: No space left on device\n"
    assert in_shell('"$@" > /dev/full', "show", saved) == (2, expected)


def test_a_limit_on_the_size_of_files(saved, tmp_path):
    limited = 'ulimit -f 2; PYTHONDONTWRITEBYTECODE=1 "$@"'  # Python would cache bytecode that is cut short
    status, said = in_shell(limited, "show", saved, "--plot", path := tmp_path / "tree.pdf")
    assert (status, said.splitlines()[-1]) == (2, f"error: cannot write {path}: File too large")
    assert [file.name for file in tmp_path.iterdir()] == ["tree.json"]
