"""What the release stored for tables that are now read in another way."""

from pathlib import Path

import pytest

from mintree.cli import main


@pytest.mark.parametrize(
    ("name", "flags", "status", "cause"),
    [
        ("times", [], 0, "without the order in 'x'"),
        ("dates", [], 0, "--dates dmy"),
        ("padded", [], 1, "different cells of 'x'; --old-kinds"),
        ("twins", ["--categorical", "x"], 1, "different cells of 'x'; --old-kinds"),
    ],
)
def test_a_certificate_holds_for_the_old_reading(name, flags, status, cause, capsys):
    command = ["verify", f"kinds/{name}.proof", f"kinds/{name}.csv", *flags]
    assert main(command) == status
    assert cause in capsys.readouterr().err
    assert main([*command, "--old-kinds"]) == 0


def test_a_certificate_of_another_table_fails_in_each_reading(capsys):
    Path("other.csv").write_text(Path("kinds/times.csv").read_text().replace("1,a", "1,b"))
    assert main(["verify", "kinds/times.proof", "other.csv"]) == 1
    assert "0.1.0" not in capsys.readouterr().err


def test_a_study_resumes_with_the_old_reading_and_else_names_it(capsys):
    command = ["bench", "--data", "kinds/times.csv", "--no-report", "--out", "kinds/study"]
    records = Path("kinds/study/runs.jsonl").read_text()
    assert main([*command, "--old-kinds"]) == 0
    assert Path("kinds/study/runs.jsonl").read_text() == records
    assert main([*command, "--solver", "cart"]) == 0
    assert "--old-kinds" in capsys.readouterr().err
