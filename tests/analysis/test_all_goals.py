"""One report of a study as a paper has it: folds, depths, traces, a variant of ours and imported results."""

import base64
import re

import pandas as pd
import pytest
from made_up_records import in_fold, write_study

from mintree import analysis

SOLVERS = {
    "sat": {
        "our_variant": "forks",
        "anytime": True,
        "trace": [{"seconds": 0.1, "objective": 9, "lower_bound": 0}],
    },
    "paper": {"measured_elsewhere": "Table 2", "machine": {}},
}


@pytest.fixture(scope="module")
def out(tmp_path_factory, only_svg):
    records = [
        in_fold(label, dataset, fold, depth=depth, seconds=None if depth > 9 else len(label), **fields)
        for label, fields in SOLVERS.items()
        for dataset, fold, depth in (("set2", 1, 2), ("set2", 2, 2), ("set10", 1, 2), ("set2", 1, 10))
    ]
    records += [in_fold("z", *run) for run in (("set2", 1), ("set2", 2), ("set10", 1))]
    folder = write_study(tmp_path_factory.mktemp("paper"), records)
    analysis.write_report(folder, folder, formats=["svg"], full=True)
    return folder


def test_it_has_the_figures_and_tables_of_a_paper(out):
    figures = ["tree_over_time", "gap_over_time", "critical_difference_time", "critical_difference_accuracy"]
    assert {*figures, "scaling_depth"} <= {path.stem for path in out.glob("figures/*.svg")}
    tables = {"results_time", "results_objective", "results_accuracy", "significance_time", "primal_integral"}
    assert tables <= {path.stem for path in out.glob("tables/*.tex")}
    assert (out / "objective_errors_max_depth_10/tables/unfinished.tex").exists()
    rows = pd.read_csv(out / "tables/results_time.csv")[["dataset", "depth"]]
    assert rows.to_numpy().tolist() == [["set2", 2], ["set2", 10], ["set10", 2]]


def test_variants_and_imported_results_are_marked_wherever_they_show(out):
    for path in [*out.rglob("*.csv"), *out.rglob("*.svg")]:
        assert not re.search(r"\bsat\b(?! \(our variant\))|\bpaper\b(?! \(measured)", path.read_text()), path


def test_the_page_lists_its_contents_and_holds_its_figures(out):
    page = (out / "index.html").read_text()
    assert re.findall(r'href="#(.*?)"', page) == re.findall(r' id="(.*?)"', page)
    assert re.findall(r"<h2 id.*?>(.*?)<", page) == [
        "All goals",
        "Goal: objective errors, max-depth 2",
        "Goal: objective errors, max-depth 10",
        "How the runs went",
    ]
    shown = {base64.b64decode(figure) for figure in re.findall(r'base64,(.*?)"', page)}
    assert shown == {path.read_bytes() for path in out.rglob("*.svg")}


def test_rows_of_the_page_sort_by_value(out):
    table = (out / "index.html").read_text().partition("<h3>Time to a proof")[2]
    ranks = re.findall(r'data-ranks="(.*?)"', table)
    assert ranks[:3] == ["1 1 1 1 1 1 1 1", "2 1 1 1 1 1 0 0", "0 0 0 0 0 0 0 0"]  # the means stay last
