"""Defines the parts of a report, and renders them as a self-contained HTML page and as a Markdown page."""

from base64 import b64encode
from collections.abc import Callable
from typing import NamedTuple

import pandas as pd
from jinja2 import Environment, PackageLoader, StrictUndefined
from matplotlib.figure import Figure

from mintree.analysis.tables.table import Table, escape_markdown

PAGES = ("index.html", "report.md")


class Exhibit(NamedTuple):
    """The figure or table `make(runs)`. It is left out if that is empty, or raises NothingToShow."""

    name: str  # of its files
    title: str
    caption: str
    make: Callable[[pd.DataFrame], pd.DataFrame | Table | Figure]
    runs: pd.DataFrame


class Entry(NamedTuple):
    """An exhibit that has been made."""

    title: str
    caption: str
    link: str  # to the file of it that reads best
    content: Table | bytes  # a figure is an SVG file


class Chapter(NamedTuple):
    title: str
    headline: str
    caveats: list[str]
    entries: list[Entry]


def render_page(name: str, disagreements: list[str], chapters: list[Chapter]) -> str:
    environment = Environment(
        loader=PackageLoader("mintree.analysis.report"),
        autoescape=name.endswith(".html"),
        undefined=StrictUndefined,
        trim_blocks=True,
        keep_trailing_newline=True,
    )
    environment.filters |= {"escape_markdown": escape_markdown, "b64encode": b64encode}
    return environment.get_template(f"{name}.jinja").render(disagreements=disagreements, chapters=chapters)
