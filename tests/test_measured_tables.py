"""The measured tables of the README and the docs say what the records in results/ say."""

import subprocess
import sys
from pathlib import Path

ROOT = Path(__file__).parents[1]


def test_the_tables_are_those_of_the_records():
    check = subprocess.run([sys.executable, ROOT / "tools/tables", "--check"], capture_output=True, text=True)
    assert check.returncode == 0, f"run `python tools/tables`:\n{check.stdout}{check.stderr}"


def test_the_readme_has_no_results_but_those_from_the_records():
    section = (ROOT / "README.md").read_text(encoding="utf-8").split("## Results")[1].split("\n## ")[0]
    before, rest = section.split("<!-- table: headline.results -->")
    table, after = rest.split("<!-- end -->")
    assert "of 700" in table
    assert not any(character.isdigit() for character in before + after)
