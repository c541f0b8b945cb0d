import re
import shutil
import subprocess

import pandas as pd
import pytest
from made_up_records import in_fold

from mintree.analysis.tables.latex import to_latex
from mintree.analysis.tables.results import results_table
from mintree.analysis.tables.table import Table

PAPER = r"""\documentclass[twocolumn]{article}
\usepackage{graphicx,booktabs}
\setlength{\textwidth}{504pt}\setlength{\columnsep}{26pt}\setlength{\textheight}{650pt}
\renewcommand{\resizebox}[3]{\sbox0{#3}\typeout{WIDTH \the\wd0}\usebox0}
\begin{document}%s\end{document}"""


@pytest.fixture
def wide(load):
    labels = ("cores", "narodytska:levels=4", "[a_b] & 50%", "WWWWWWWWWWWWWWWWWWWWWWWWWWWWWW")
    return load(
        [
            in_fold(label, dataset, 1, depth=depth)
            for label in labels
            for dataset in ("x", "breast-wisconsin")
            for depth in (2, 3, 4)
        ]
    )


def test_a_wide_table_is_cut_between_depths_unless_there_is_room(wide):
    table = results_table(wide, "time")
    blocks = to_latex(table).split(r"\toprule")[1:]
    assert len(blocks) > 1
    assert all("dataset" in block for block in blocks)
    assert re.findall(r"\{(\d)\}\{c\}\{depth (\d)", "".join(blocks)) == [("4", "2"), ("4", "3"), ("4", "4")]
    assert to_latex(table, 1000).count(r"\toprule") == 1


def test_a_long_table_is_cut_and_loses_no_row():
    latex = to_latex(Table.of(pd.DataFrame({"instance": "x", "rows": range(120)})))
    assert latex.count(r"\toprule") == 3
    assert re.findall(r"x & (\d+)", latex) == list(map(str, range(120)))


@pytest.mark.skipif(not shutil.which("pdflatex"), reason="needs pdflatex")
def test_tables_compile_in_two_columns_and_need_little_shrinking(wide, tmp_path):
    tables = [results_table(wide, measure) for measure in ("time", "objective", "accuracy")]
    tables.append(
        Table.of(pd.DataFrame({"solver": "a", "message": ["a long message " * 9] * 30, "delta": 0.5}))
    )
    (tmp_path / "paper.tex").write_text(PAPER % "".join(map(to_latex, tables)))
    command = ["pdflatex", "-halt-on-error", "paper.tex"]
    log = subprocess.run(
        command, cwd=tmp_path, capture_output=True, text=True, check=True, stdin=subprocess.DEVNULL
    ).stdout
    assert "Overfull \\vbox" not in log
    assert max(map(float, re.findall(r"WIDTH ([\d.]+)pt", log))) < 239 / 0.85
