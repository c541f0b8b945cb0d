"""Writes a report's files."""

import json
from collections.abc import Iterable
from contextlib import suppress
from dataclasses import dataclass
from pathlib import Path

import pandas as pd
from matplotlib.figure import Figure

from mintree.analysis import markup, style
from mintree.analysis.checks import disagreements
from mintree.analysis.contents import Chapter, Exhibit, chapter, file_name
from mintree.analysis.pages import PAGES, Entry, render_page
from mintree.analysis.published import GOAL
from mintree.analysis.runs import Folders, load_runs
from mintree.errors import InputError
from mintree.files import atomic_path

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
    formats: Iterable[str] = style.FORMATS,
    witty: bool = False,
) -> Report:
    """Write every figure and table for some folders of records, or for rows of `load_runs`, into `out`."""
    formats = list(dict.fromkeys(formats))
    if not formats or not set(formats) <= set(style.FORMATS):
        raise InputError(f"figure formats are some of {', '.join(style.FORMATS)}, not {','.join(formats)!r}")
    runs = source.reset_index(drop=True) if isinstance(source, pd.DataFrame) else load_runs(source)
    if runs.empty:
        raise InputError("there are no runs to report")
    folder = _ReportFolder(Path(out))
    conflicts = disagreements(runs)
    goals = sorted(runs["goal"].unique(), key=lambda goal: (goal != GOAL, goal))
    chapters, taken = [], set[str]()
    for goal in goals:
        contents = chapter(runs[runs["goal"] == goal], witty)
        prefix = "" if goal == goals[0] else f"{file_name(goal, taken)}/"
        entries = []
        for exhibit in contents.exhibits:
            if isinstance(exhibit.content, Figure) and len(goals) > 1:
                _add_title(exhibit.content, goal)
            entries.append(_write_exhibit(folder, prefix, exhibit, formats))
        chapters.append((contents, entries))
    for page in PAGES:
        folder.write(page, render_page(page, conflicts, chapters).encode())
    folder.remove_stale_files()
    return Report(Path(out, PAGES[0]), conflicts, "\n\n".join(_summary(part) for part, _ in chapters))


class _ReportFolder:
    """Remembers which files are the report's, so that a later report can remove just those it outdates."""

    def __init__(self, path: Path) -> None:
        self._path = path
        self._written: list[str] = []
        _make_folder(path)

    def write(self, name: str, content: bytes) -> None:
        _make_folder((self._path / name).parent)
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


def _make_folder(path: Path) -> None:
    try:
        path.mkdir(parents=True, exist_ok=True)
    except OSError as error:
        raise InputError(f"cannot make the folder {path}: {error.strerror}") from error


@style.paper_style()
def _add_title(figure: Figure, goal: str) -> None:
    figure.suptitle(style.wrap(goal))


def _write_exhibit(folder: _ReportFolder, prefix: str, exhibit: Exhibit, formats: list[str]) -> Entry:
    content, svg = exhibit.content, None
    if isinstance(content, Figure):
        kind = "figures"
        wanted = {*formats, "png", "pdf"} if exhibit.name in _AT_THE_TOP else formats
        svg = style.render(content, "svg")
        files = {
            extension: svg if extension == "svg" else style.render(content, extension)
            for extension in ("png", "svg", "pdf")
            if extension in wanted
        }
    else:
        kind = "tables"
        files = {extension: write(content).encode() for extension, write in _TABLE_WRITERS.items()}
    stem = prefix + (exhibit.name if exhibit.name in _AT_THE_TOP else f"{kind}/{exhibit.name}")
    for extension, file in files.items():
        folder.write(f"{stem}.{extension}", file)
    return Entry(exhibit, f"{stem}.{next(iter(files))}", svg)


def _summary(part: Chapter) -> str:
    table = markup.for_reading(part.overview).to_string(index=False)
    return "\n".join([f"Goal: {part.goal}", part.headline, table, *(f"- {line}" for line in part.caveats)])
