"""Writes a report's files."""

import json
from collections.abc import Iterable
from contextlib import suppress
from dataclasses import dataclass
from pathlib import Path

import pandas as pd
from matplotlib.figure import Figure

from mintree.analysis import inventory, markup, statistics
from mintree.analysis.checks import caveats, disagreements
from mintree.analysis.contents import Exhibit, exhibits, file_name
from mintree.analysis.drawing import wrap
from mintree.analysis.outcomes import NothingToShow
from mintree.analysis.pages import PAGES, Chapter, Entry, render_page
from mintree.analysis.published import GOAL, witty_results
from mintree.analysis.runs import Folders, load_runs
from mintree.errors import InputError
from mintree.files import atomic_path
from mintree.paper_style import FORMATS, paper_style, render

MANIFEST = ".report.json"
_MANIFEST_FORMAT = 1
_TABLE_WRITERS = {"md": markup.to_markdown, "csv": markup.to_csv, "tex": markup.to_latex}
_AT_THE_TOP = ("solved_over_time", "bounds")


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
    folder = _ReportFolder(Path(out))
    conflicts = disagreements(runs)
    goals = sorted(runs["goal"].unique(), key=lambda goal: (goal != GOAL, goal))
    chapters, summaries, taken = [], [], set[str]()
    for goal in goals:
        own, entries = runs[runs["goal"] == goal], []
        prefix = "" if goal == goals[0] else f"{file_name(goal, taken)}/"
        for exhibit in exhibits(own, witty):
            with suppress(NothingToShow):
                entries.append(_write_exhibit(folder, prefix, exhibit, formats, goal * (len(goals) > 1)))
        chapters.append(Chapter(goal, _headline(own), _notes(own, witty), entries))
        summaries.append(_summary(chapters[-1], own))
    for page in PAGES:
        folder.write(page, render_page(page, conflicts, chapters).encode())
    folder.remove_stale_files()
    return Report(Path(out, PAGES[0]), conflicts, "\n\n".join(summaries))


class _ReportFolder:
    """Remembers which files are the report's, so that a later report can remove just those it outdates."""

    def __init__(self, path: Path) -> None:
        self._path = path
        self._written: list[str] = []

    def write(self, name: str, content: bytes) -> None:
        try:
            (folder := (self._path / name).parent).mkdir(parents=True, exist_ok=True)
        except OSError as error:
            raise InputError(f"cannot make the folder {folder}: {error.strerror}") from error
        with atomic_path(self._path / name) as scratch:
            scratch.write_bytes(content)
        self._written.append(name)

    def remove_stale_files(self) -> None:
        for name in self._earlier_files() - set(self._written):
            stale = self._path / name
            if stale.resolve().is_relative_to(self._path.resolve()):
                with suppress(OSError):  # `rmdir` refuses a folder that still holds something
                    stale.unlink()
                    for parent in Path(name).parents[:-1]:
                        (self._path / parent).rmdir()
        manifest = {"format": _MANIFEST_FORMAT, "files": sorted(self._written)}
        self.write(MANIFEST, f"{json.dumps(manifest, indent=0)}\n".encode())

    def _earlier_files(self) -> set[str]:
        with suppress(OSError, ValueError, LookupError, TypeError):
            manifest = json.loads((self._path / MANIFEST).read_bytes())
            if manifest["format"] == _MANIFEST_FORMAT:
                return set(map(str, manifest["files"]))
        return set()


def _write_exhibit(
    folder: _ReportFolder, prefix: str, exhibit: Exhibit, formats: list[str], title: str
) -> Entry:
    content, is_on_top = exhibit.make(exhibit.runs), exhibit.name in _AT_THE_TOP
    if isinstance(content, Figure):
        if title:
            with paper_style():
                content.suptitle(wrap(title))
        wanted = [kind for kind in ("png", "svg", "pdf") if kind in formats or (is_on_top and kind != "svg")]
        files = {extension: render(content, extension) for extension in wanted}
        place, content = "figures/", files.get("svg") or render(content, "svg")
    elif content.empty:
        raise NothingToShow("the table is empty")
    else:
        place, files = "tables/", {kind: write(content).encode() for kind, write in _TABLE_WRITERS.items()}
    stem = prefix + place * (not is_on_top) + exhibit.name
    for extension, file in files.items():
        folder.write(f"{stem}.{extension}", file)
    return Entry(exhibit.title, exhibit.caption, f"{stem}.{next(iter(files))}", content)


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
    overview["failed"] = endings[["memory", "crash", "error", "unsupported"]].sum(axis=1)
    table = markup.for_reading(overview.join(endings["CPU/wall"])).to_string(index=False)
    return "\n- ".join([f"Goal: {chapter.goal}\n{chapter.headline}\n{table}", *chapter.caveats])
