"""Makes the figures and tables of a report, and writes them and its pages."""

from collections.abc import Iterable, Iterator
from dataclasses import dataclass
from functools import partial
from itertools import chain
from pathlib import Path

import pandas as pd
from matplotlib.figure import Figure

from mintree.analysis.checks import disagreements
from mintree.analysis.fairness import caveats, origins, starvation
from mintree.analysis.figures.plotting import wrap
from mintree.analysis.report.all_goals import comparisons, diagnostic_exhibits, notes_on_comparisons
from mintree.analysis.report.folder import ReportFolder
from mintree.analysis.report.one_goal import bounds_exhibit, further_exhibits, main_exhibits
from mintree.analysis.report.pages import PAGES, Chapter, Entry, Exhibit, render_page
from mintree.analysis.runs.goals import sweeps
from mintree.analysis.runs.load import Folders, load_runs
from mintree.analysis.runs.names import file_name, natural_key, with_shown_labels
from mintree.analysis.runs.outcomes import NothingToShow
from mintree.analysis.runs.select import Solvers, select_solvers
from mintree.analysis.runs.witty import THESIS_GOAL, witty_results
from mintree.analysis.tables.bounds import bounds
from mintree.analysis.tables.diagnostics import endings
from mintree.analysis.tables.latex import COLUMN_WIDTH, to_latex
from mintree.analysis.tables.speed import summary
from mintree.analysis.tables.table import Table
from mintree.errors import InputError
from mintree.paper_style import FORMATS, paper_style, render
from mintree.wording import Keyword

_AT_THE_TOP = ("solved_over_time", "bounds")  # their files lie outside figures/ and tables/
_FEW_GOALS = 3  # with more, each goal gets only its main figures and tables


@dataclass(frozen=True)
class Report:
    """What `write_report` wrote.

    Attributes
    ----------
    page : Path
        The HTML page.
    disagreements : list of str
        The results that cannot all be true.
    summary : str
        A few lines for the terminal.
    """

    page: Path
    disagreements: list[str]
    summary: str


def write_report(
    source: Folders | pd.DataFrame,
    out: str | Path,
    *,
    formats: Iterable[str] = FORMATS,
    witty: bool = False,
    solvers: Solvers | None = None,
    full: bool = False,
    table_width: float = COLUMN_WIDTH,
) -> Report:
    """Write the figures and tables that the runs call for, and a page that shows them.

    Parameters
    ----------
    source : path, list of paths, or DataFrame
        Folders of records, or rows of `load_runs`.
    out : path
        The folder to write to.
    formats : list of str, default ("pdf", "svg", "png")
        The formats of the figures.
    witty : bool, default False
        Whether to add Witty's published times to the figures of instances solved over time.
    solvers : list of str or dict, optional
        The solvers to show, their order and their names, as for `select_solvers`. The default is all.
    full : bool, default False
        Whether each goal of a sweep gets every figure and table, and not just the main ones.
    table_width : float, default 239
        The width in points that LaTeX tables must fit.

    Returns
    -------
    Report
        Results that disagree are listed in it, and raise nothing.

    Examples
    --------
    >>> from mintree import analysis
    >>> report = analysis.write_report("results/tall", "paper", formats=["svg"])
    >>> report.page.as_posix(), report.disagreements
    ('paper/index.html', [])
    """
    formats = list(dict.fromkeys(formats))
    if not formats or not set(formats) <= set(FORMATS):
        raise InputError(f"figure formats are some of {', '.join(FORMATS)}, not {','.join(formats)!r}")
    if not table_width > 0:
        raise InputError(Keyword("table_width"), f" must be a positive number of points, not {table_width}")
    runs = source.reset_index(drop=True) if isinstance(source, pd.DataFrame) else load_runs(source)
    if runs.empty:
        raise InputError("there are no runs to report")
    if solvers is not None:
        runs = select_solvers(runs, solvers)
    folder, shown = ReportFolder(Path(out)), with_shown_labels(runs)
    write = partial(_write_exhibits, folder, formats, table_width=table_width)
    conflicts, test_notes = disagreements(shown), notes_on_comparisons(shown)
    if runs["goal"].nunique() == 1:
        exhibits: Iterable[Exhibit] = chain(
            main_exhibits(shown, witty, brief=False, is_first=True),
            comparisons(shown),
            further_exhibits(shown, witty),
            diagnostic_exhibits(shown),
            [bounds_exhibit(shown)],
        )
        chapters = [_goal_chapter(shown, witty, write(exhibits), test_notes)]
        summaries = [_summary(chapters[0], shown)]
    else:
        headline = (
            f"Goals: {runs['goal'].nunique()}. Solvers are compared only on the same instance and goal."
        )
        notes = [*starvation(shown), *origins(shown), *test_notes]
        chapters, summaries = [Chapter("All goals", headline, notes, write(comparisons(shown)))], []
        for own, exhibits, prefix in _goals(runs, witty, full):
            entries = write(exhibits, prefix=prefix, title=own["goal"].iloc[0])
            chapters.append(_goal_chapter(own, witty, entries, []))
            summaries.append(_summary(chapters[-1], own))
        entries = write(diagnostic_exhibits(shown))
        chapters.append(Chapter("How the runs went", "Over all goals.", [], entries))
        if test_notes:
            summaries.append("\n- ".join(["All goals", *test_notes]))
    for page in PAGES:
        folder.write(page, render_page(page, conflicts, chapters).encode())
    folder.remove_stale_files()
    return Report(Path(out, PAGES[0]), conflicts, "\n\n".join(summaries))


def _goals(
    runs: pd.DataFrame, witty: bool, full: bool
) -> Iterator[tuple[pd.DataFrame, Iterator[Exhibit], str]]:
    """For each goal its runs, its exhibits and its folder. The first goal's files lie at the top."""
    goals = sorted(runs["goal"].unique(), key=lambda goal: (goal != THESIS_GOAL, natural_key(goal)))
    swept, taken = {goal for sweep in sweeps(runs) for goal in sweep.runs["goal"]}, set[str]()
    for goal in goals:
        own = with_shown_labels(runs[runs["goal"] == goal])  # a solver may be our variant for some goals only
        is_first, brief = goal == goals[0], not full and (goal in swept or len(goals) > _FEW_GOALS)
        exhibits = chain(
            main_exhibits(own, witty, brief=brief, is_first=is_first),
            [] if brief else further_exhibits(own, witty),
            [bounds_exhibit(own)],
        )
        yield own, exhibits, "" if is_first else f"{file_name(goal, taken)}/"


def _write_exhibits(
    folder: ReportFolder,
    formats: list[str],
    listed: Iterable[Exhibit],
    table_width: float,
    prefix: str = "",
    title: str = "",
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
            latex = to_latex(content, table_width)
            texts = {"md": content.to_markdown(), "csv": content.to_csv(), "tex": latex}
            files = {extension: text.encode() for extension, text in texts.items()}
        stem = prefix + ("" if is_on_top else place) + exhibit.name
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


def _goal_chapter(runs: pd.DataFrame, witty: bool, entries: list[Entry], more_notes: list[str]) -> Chapter:
    best, witty_count = bounds(runs), len(witty_results(runs))
    headline = (
        f"Runs: {runs['run'].nunique()}. Solvers: {runs['label'].nunique()}. Instances: {len(best)}, of "
        f"which {best['proven'].sum()} proven and {best['verified'].sum()} verified by certificate"
        + (f"; {best['new'].sum()} are new against Witty's." if witty_count else ".")
    )
    notes = caveats(runs) + more_notes
    if witty and witty_count < len(best):
        notes.append("Witty's times are drawn only in figures whose goal and instances are all the thesis's.")
    return Chapter(f"Goal: {runs['goal'].iloc[0]}", headline, notes, entries)


def _summary(chapter: Chapter, runs: pd.DataFrame) -> str:
    ended = endings(runs)
    overview = summary(runs)[["solver", "time_limit", "instances", "solved", "PAR2"]]
    overview["failed"] = ended[["memory", "crash", "error"]].sum(axis=1)
    if ended["unsupported"].any():
        overview["unsupported"] = ended["unsupported"]
    table = Table.of(overview.join(ended["CPU/wall"])).to_text()
    return "\n- ".join([f"{chapter.title}\n{chapter.headline}\n{table}", *chapter.caveats])
