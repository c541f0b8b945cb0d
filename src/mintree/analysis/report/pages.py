"""Renders the report as one self-contained HTML page, and as a Markdown page that links to its files."""

from base64 import b64encode
from typing import NamedTuple

from jinja2 import Environment, PackageLoader, StrictUndefined

from mintree.analysis.tables.table import Table, escape_markdown

PAGES = ("index.html", "report.md")


class Entry(NamedTuple):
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
