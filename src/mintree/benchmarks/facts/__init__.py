"""Published facts about the benchmarks. README.md has their sources."""

import csv
from importlib.resources import files


def read_facts(name: str) -> list[dict[str, str]]:
    """Return the rows of a CSV file in this folder."""
    return list(csv.DictReader((files(__package__) / name).read_text("utf-8").splitlines()))
