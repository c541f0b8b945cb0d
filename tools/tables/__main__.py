"""Writes the measured tables of the README, docs/benchmarks.md and results/README.md from the records.

    python tools/tables [--check]

A page marks a table with the lines `<!-- table: MODULE.FUNCTION -->` and `<!-- end -->`. That function of
this folder returns the rows. With --check nothing is written, and an outdated page is an error.
"""

import argparse
import difflib
import re
import sys
from pkgutil import resolve_name

from studies import ROOT
from tabulate import tabulate

from mintree.files import write_text

PAGES = ("README.md", "docs/benchmarks.md", "results/README.md")
MARKED_TABLE = re.compile(r"(<!-- table: ([\w.]+) -->\n).*?(<!-- end -->)", re.DOTALL)


def rewrite(marked: re.Match[str]) -> str:
    opening, function, closing = marked.groups()
    rows = [
        {name: f"{cell:,}" if is_count(cell) else cell for name, cell in row.items()}
        for row in resolve_name(function)()
    ]
    return f"{opening}\n{tabulate(rows, 'keys', 'github', disable_numparse=True)}\n\n{closing}"


def is_count(cell: object) -> bool:
    return hasattr(cell, "__index__")


def main() -> int:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawTextHelpFormatter)
    parser.add_argument("--check", action="store_true", help="print what is outdated, and write nothing")
    only_checks, status = parser.parse_args().check, 0
    for page in PAGES:
        old = (ROOT / page).read_text(encoding="utf-8")
        new = MARKED_TABLE.sub(rewrite, old)
        if not only_checks:
            write_text(ROOT / page, new)
        elif new != old:
            print(
                *difflib.unified_diff(old.splitlines(), new.splitlines(), page, "from the records"), sep="\n"
            )
            status = 1
    return status


sys.exit(main())
