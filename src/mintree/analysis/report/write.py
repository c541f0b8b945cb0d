"""Writes a report's files."""

from collections.abc import Iterable
from dataclasses import dataclass
from functools import partial
from itertools import chain
from pathlib import Path

import pandas as pd
from matplotlib.figure import Figure

from mintree.analysis.checks import disagreements
from mintree.analysis.fairness import caveats, origins, starvation
from mintree.analysis.figures.axes import wrap
from mintree.analysis.report.all_goals import exhibits_across_goals
from mintree.analysis.report.folder import ReportFolder
from mintree.analysis.report.one_goal import Exhibit, exhibits
from mintree.analysis.report.pages import PAGES, Chapter, Entry, render_page
from mintree.analysis.runs.load import Folders, load_runs
from mintree.analysis.runs.names import file_name, for_readers, natural
from mintree.analysis.runs.outcomes import NothingToShow
from mintree.analysis.runs.witty import GOAL, witty_results
from mintree.analysis.tables import diagnostics as inventory
from mintree.analysis.tables import speed as statistics
from mintree.analysis.tables.table import Table
from mintree.errors import InputError
from mintree.paper_style import FORMATS, paper_style, render

_TABLE_WRITERS = {"md": Table.to_markdown, "csv": Table.to_csv, "tex": Table.to_latex}
_AT_THE_TOP = ("solved_over_time", "bounds")
_FEW_GOALS = 3


@dataclass(frozen=True)
class Report:
    page: Path  # the HTML page
    disagreements: list[str]
    summary: str  # a few lines for the terminal


def write_report(
    source: Folders | pd.DataFrame,
    out: str | Path,
    *,
    formats: Iterable[str] = FORMATS,
    witty: bool = False,
) -> Report:
    """Write every figure and table for some folders of records, or for rows of `load_runs`, into `out`."""
    formats = list(dict.fromkeys(formats))
    if not formats or not set(formats) <= set(FORMATS):
        raise InputError(f"figure formats are some of {', '.join(FORMATS)}, not {','.join(formats)!r}")
    runs = source.reset_index(drop=True) if isinstance(source, pd.DataFrame) else load_runs(source)
    if runs.empty:
        raise InputError("there are no runs to report")
    folder, shown = ReportFolder(Path(out)), for_readers(runs)
    conflicts = disagreements(shown)
    goals = sorted(runs["goal"].unique(), key=lambda goal: (goal != GOAL, natural(goal)))
    chapters, summaries, taken = [], [], set[str]()
    write = partial(_write_exhibits, folder, formats)
    if len(goals) > 1:
        headline = f"Goals: {len(goals)}. Solvers are compared only on the same instance and goal."
        notes = [*starvation(shown), *origins(shown)]
        chapters.append(Chapter("All goals", headline, notes, write(exhibits_across_goals(shown))))
    for goal in goals:
        own = for_readers(runs[runs["goal"] == goal])  # a solver may be our variant for some goals only
        if len(goals) == 1:
            entries = write(chain(exhibits(own, witty), exhibits_across_goals(own)))
        else:
            prefix = "" if goal == goals[0] else f"{file_name(goal, taken)}/"
            # A suite may give each instance a goal of its own, and most figures would be one point.
            brief = len(goals) > _FEW_GOALS and own["instance"].nunique() == 1
            entries = write(exhibits(own, witty, brief=brief), prefix, title=goal)
        chapters.append(Chapter(f"Goal: {goal}", _headline(own), _notes(own, witty), entries))
        summaries.append(_summary(chapters[-1], own))
    for page in PAGES:
        folder.write(page, render_page(page, conflicts, chapters).encode())
    folder.remove_stale_files()
    return Report(Path(out, PAGES[0]), conflicts, "\n\n".join(summaries))


def _write_exhibits(
    folder: ReportFolder, formats: list[str], listed: Iterable[Exhibit], prefix: str = "", title: str = ""
) -> list[Entry]:
    entries = []
    for exhibit in listed:
        try:
            made, is_on_top = exhibit.make(exhibit.runs), exhibit.name in _AT_THE_TOP
        except NothingToShow:
            continue
        content: Table | bytes
        if isinstance(made, Figure):
            files = _figure_files(made, {*formats, "png", "pdf"} if is_on_top else set(formats), title)
            place, content = "figures/", files.get("svg") or render(made, "svg")
        else:
            place, content = "tables/", made if isinstance(made, Table) else Table.of(made)
            if content.data.empty:
                continue
            files = {extension: write(content).encode() for extension, write in _TABLE_WRITERS.items()}
        stem = prefix + place * (not is_on_top) + exhibit.name
        for extension, file in files.items():
            folder.write(f"{stem}.{extension}", file)
        entries.append(Entry(exhibit.title, exhibit.caption, f"{stem}.{next(iter(files))}", content))
    return entries


def _figure_files(figure: Figure, formats: set[str], title: str) -> dict[str, bytes]:
    if title:
        with paper_style():
            lines = figure.suptitle(wrap(title, 52)).get_text().count("\n") + 1
        figure.set_figheight(figure.get_figheight() + 0.15 * lines)
    return {
        extension: render(figure, extension) for extension in ("png", "svg", "pdf") if extension in formats
    }


def _headline(runs: pd.DataFrame) -> str:
    bounds = inventory.bounds(runs)
    return (
        f"Runs: {runs['run'].nunique()}. Solvers: {runs['label'].nunique()}. Instances: {len(bounds)}, of "
        f"which {bounds['proven'].sum()} proven and {bounds['verified'].sum()} verified by certificate"
        + (f"; {bounds['new'].sum()} are new against Witty's." if len(witty_results(runs)) else ".")
    )


def _notes(runs: pd.DataFrame, witty: bool) -> list[str]:
    note = "Witty's times are drawn only in figures whose goal and instances are all the thesis's."
    return caveats(runs) + [note] * (witty and len(witty_results(runs)) < runs["instance"].nunique())


def _summary(chapter: Chapter, runs: pd.DataFrame) -> str:
    endings = inventory.endings(runs)
    overview = statistics.summary(runs)[["solver", "time_limit", "instances", "solved", "PAR2"]]
    overview["failed"] = endings[["memory", "crash", "error"]].sum(axis=1)
    extras = endings[["unsupported"] * endings["unsupported"].any().item() + ["CPU/wall"]]
    table = Table.of(overview.join(extras)).to_text()
    return "\n- ".join([f"{chapter.title}\n{chapter.headline}\n{table}", *chapter.caveats])
