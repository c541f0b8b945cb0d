import csv
import re

import pandas as pd
import pytest
from made_up_records import record, treeless, write_study

from mintree import analysis
from mintree.analysis.tables.latex import to_latex
from mintree.analysis.tables.table import Table
from mintree.cli import main
from mintree.paper_style import render

pytestmark = pytest.mark.usefixtures("only_svg")


def files(folder):
    found = (path for path in folder.rglob("*") if path.is_file() and path.name != "runs.jsonl")
    return {path.relative_to(folder).as_posix(): path.read_bytes() for path in found}


def cells(path):
    """Those of a Markdown table's first row."""
    return [cell.strip() for cell in path.read_text().splitlines()[2].split("|")[1:-1]]


def test_a_report_is_complete_and_does_not_depend_on_the_order_of_records(tmp_path, capsys):
    certified = {"goal": {"certify": True}, "certificate": {"verified": True, "bytes": 9, "check_seconds": 1}}
    records = [
        record("basic", "x/20/0", 4.0, stats={"reduced_n": 9}),
        record("basic", "y/20/0", None),
        record("imp1", "x/20/0", 1.0, **certified),
        record("imp1", "y/20/0", 2.0, **certified),
    ]
    assert main(["report", str(write_study(tmp_path / "one", records)), "--formats", "svg"]) == 0
    assert "Instances: 2, of which 2 proven and 2 verified" in capsys.readouterr().out
    written = files(tmp_path / "one")
    figures = [
        "thesis_figure_2",
        "performance_profile",
        "scatter_imp1_basic",
        "time_against_optimum",
        "heat_map",
    ]
    assert {f"figures/{name}.svg" for name in figures} <= written.keys()
    assert {f"solved_over_time.{kind}" for kind in ("pdf", "png", "svg")} <= written.keys()
    tables = [
        "summary",
        "pairwise",
        "speedups",
        "endings",
        "certificates",
        "thesis_table_1",
        "thesis_table_5",
    ]
    for stem in ["bounds", *(f"tables/{name}" for name in tables)]:
        assert {f"{stem}.csv", f"{stem}.md", f"{stem}.tex"} <= written.keys()
    assert set(re.findall(r"\]\((.*?)\)", written["report.md"].decode())) <= written.keys()
    page = written["index.html"].decode()
    assert page.count("<img") == 7
    assert not re.search(r'(src|href)="(?!#|data:)', page)

    folders = [write_study(tmp_path / "two", records[:0:-1]), write_study(tmp_path / "three", records[:2])]
    analysis.write_report(folders, tmp_path / "merged", formats=["svg"])
    assert files(tmp_path / "merged") == written


def test_a_disagreement_comes_first_and_fails_the_command(tmp_path, capsys, only_exhibits):
    only_exhibits("solved_over_time", "heat_map", "summary", "pairwise", "bounds")
    write_study(tmp_path, [record(), record("<script>&", seconds=None, optimum=5)])
    assert main(["report", str(tmp_path), "--formats", "svg"]) == 1
    assert capsys.readouterr().out.startswith("RESULTS DISAGREE\n- x/20/0")
    page = (tmp_path / "index.html").read_text()
    assert page.index("&lt;script&gt;&amp; claims the lower bound 4") < page.index("Goal:")
    assert page.count("<script>") == 1  # the page's own
    assert [name for name in files(tmp_path) if name.endswith(".png")] == ["solved_over_time.png"]


@pytest.mark.filterwarnings("error::RuntimeWarning", "error::UserWarning")
@pytest.mark.parametrize(
    "records",
    [
        [
            record("a", "x", None),
            record("a", "y", None),
            treeless("a:x=off", "x", ended="crash", wall_seconds=0),
        ],
        [record("a", "x", 0.0), treeless("b", "y", "infeasible")],
        [treeless(ended="unsupported")],
    ],
    ids=["nothing solved", "nothing in common", "nothing supported"],
)
def test_small_studies_get_a_report(load, tmp_path, records):
    report = analysis.write_report(load(records), tmp_path / "out", formats=["svg"])
    assert not report.disagreements
    assert not re.search(r"\bnan\b", report.summary + (tmp_path / "out/report.md").read_text(), re.IGNORECASE)


def test_a_figure_has_three_formats_and_fixed_bytes(load, tmp_path, monkeypatch, only_exhibits):
    monkeypatch.setattr("mintree.analysis.report.write.render", render)
    only_exhibits("heat_map")
    runs = load([record()])
    for out in ("one", "two"):
        analysis.write_report(runs, tmp_path / out)
    written = files(tmp_path / "one/figures")
    starts = {name: content[1:4] for name, content in written.items()}
    assert starts == {"heat_map.pdf": b"PDF", "heat_map.png": b"PNG", "heat_map.svg": b"?xm"}
    assert files(tmp_path / "two/figures") == written


def test_each_goal_has_its_own_files_until_a_later_report_outdates_them(load, tmp_path, only_exhibits):
    only_exhibits("bounds", "summary", "heat_map")
    out = tmp_path / "out"
    goal = {"objective": "regularized", "lambda": 0.01}
    runs = load([record(), record(goal=goal, objective=0.12345, lower_bound=0.12345)])
    analysis.write_report(runs, out, formats=["svg"])
    assert cells(out / "objective_regularized_lambda_0_01/bounds.md")[1:4] == ["0.12345", "0.12345", "yes"]
    assert cells(out / "bounds.md")[1:4] == ["3", "3", "yes"]
    (out / "figures/mine.svg").write_text("kept")
    analysis.write_report(runs[runs["goal"] == "objective size"], out, formats=["svg"])
    assert not (out / "objective_regularized_lambda_0_01").exists()
    assert (out / "figures/mine.svg").read_text() == "kept"


@pytest.mark.parametrize(
    ("flags", "complaint"),
    [
        (["--formats", "gif"], "figure formats"),
        (["--out", "runs.jsonl"], "cannot make"),
        (["--table-width", "0"], "--table-width must be"),
    ],
)
def test_bad_flags_get_one_message(tmp_path, monkeypatch, capsys, flags, complaint):
    monkeypatch.chdir(write_study(tmp_path, [record()]))
    assert main(["report", ".", *flags]) == 2
    assert complaint in capsys.readouterr().err


def test_labels_stay_text_in_tables(load):
    label = load([record("=a_b|*c* <i>\\50%\n")])["label"].item()
    table = Table.of(pd.DataFrame({"solver": [label], "time": 1.2345, "time_low": 1.0, "time_high": 1234.5}))
    assert list(csv.reader(table.to_csv().splitlines()))[1] == [f"'{label}", "1.2345", "1", "1234.5"]
    assert table.to_markdown().splitlines()[2] == r"| =a_b\|\*c\* \<i\>\\50%\\n | 1.23 \[1.00, 1234.50\] |"
    assert to_latex(table).splitlines()[6] == (
        r"=a\_b\textbar{}*c* \ensuremath{<}i\ensuremath{>}{\textbackslash}50\%{\textbackslash}n"
        r" & 1.23 [1.00, 1234.50] \\"
    )


def test_a_solver_that_does_not_take_the_goal_is_listed_but_not_raced(load, tmp_path, only_exhibits):
    only_exhibits("summary", "endings")
    runs = load([record(), treeless("b", ended="unsupported")])
    report = analysis.write_report(runs, tmp_path / "out", formats=["svg"])
    assert "does not support this goal, and is left out of comparisons: 1 of b." in report.summary
    assert pd.read_csv(tmp_path / "out/tables/summary.csv")["solver"].tolist() == ["a"]
    assert pd.read_csv(tmp_path / "out/tables/endings.csv")["unsupported"].tolist() == [0, 1]


def test_a_counter_beyond_floats_is_left_out(load):
    assert load([record(stats={"trees": 10**400, "flips": 7})])["counters"].item() == (("flips", 7),)
