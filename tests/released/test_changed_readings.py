"""What the releases stored for tables that are now read in another way. None of it needs a flag."""

from pathlib import Path

import pytest

from mintree import analysis
from mintree.cli import main


@pytest.mark.parametrize(
    ("arguments", "release"),
    [
        ("kinds/times.proof kinds/times.csv", "0.1.0"),
        ("kinds/dates.proof kinds/dates.csv", "0.1.0"),
        ("kinds/padded.proof kinds/padded.csv", "0.1.0"),
        ("kinds/twins.proof kinds/twins.csv --categorical x", "0.1.0"),
        ("0.2.0/times.proof 0.2.0/times.csv", "0.1.0"),
        ("0.2.0/spellings.proof 0.2.0/spellings.csv", "0.2.0"),
        ("0.2.0/colours.proof 0.2.0/spellings.csv --drop id", "0.2.0"),
        ("0.2.0/years.proof 0.2.0/years.csv", "0.2.0"),
    ],
)
def test_a_certificate_holds_for_the_reading_of_its_release(arguments, release, capsys):
    assert main(["verify", *arguments.split()]) == 0
    printed, said = capsys.readouterr()
    assert printed.startswith("verified: ")
    assert f"as release {release} read it" in said


def test_a_certificate_of_another_table_fails_in_each_reading():
    Path("other.csv").write_text(Path("kinds/times.csv").read_text().replace("1,a", "1,b"))
    assert main(["verify", "kinds/times.proof", "other.csv"]) == 1


def test_a_new_certificate_holds_for_todays_reading_alone():
    solve = "solve 0.2.0/spellings.csv --keep id,age,colour --case keep --certificate new.proof"
    assert main(solve.split()) == 0
    assert main(["verify", "new.proof", "0.2.0/spellings.csv"]) == 1


@pytest.mark.parametrize(
    ("study", "folder"),
    [("--data kinds/times.csv", "kinds/study"), ("0.2.0/spellings.toml", "0.2.0/spellings")],
)
def test_a_study_says_that_its_table_reads_differently_and_loses_no_record(study, folder, capsys):
    records, before = Path(folder, "runs.jsonl").read_text(), analysis.load_runs([folder])
    assert main(["bench", *study.split(), "--no-report", "--out", folder]) == 0
    assert "now reads differently" in " ".join(capsys.readouterr().err.split())
    assert Path(folder, "runs.jsonl").read_text().startswith(records)
    after = analysis.load_runs([folder])
    assert len(after) == 2 * len(before) and after["instance"].nunique() == 2
    assert not analysis.disagreements(after)


def test_a_study_whose_table_is_now_in_doubt_says_so_and_still_reports(capsys):
    records = Path("0.2.0/years/runs.jsonl").read_text()
    assert main(["bench", "0.2.0/years.toml", "--out", "0.2.0/years"]) == 2
    said = " ".join(capsys.readouterr().err.split())
    assert "now reads differently" in said and "read.years_from = " in said
    assert Path("0.2.0/years/runs.jsonl").read_text() == records
    assert analysis.load_runs(["0.2.0/years"])["objective"].tolist() == [1, 1]
