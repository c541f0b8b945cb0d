"""The whole report as one self-contained HTML page, and as a Markdown page that links to its files."""

from base64 import b64encode
from typing import NamedTuple

import pandas as pd
from jinja2 import Environment, PackageLoader, StrictUndefined

from mintree.analysis import markup

PAGES = ("index.html", "report.md")


class Entry(NamedTuple):
    title: str
    caption: str
    link: str  # to the file of it that reads best
    content: pd.DataFrame | bytes  # a table, or a figure as SVG


class Chapter(NamedTuple):
    goal: str
    headline: str
    caveats: list[str]
    entries: list[Entry]


def render_page(name: str, disagreements: list[str], chapters: list[Chapter]) -> str:
    environment = Environment(
        loader=PackageLoader("mintree.analysis"),
        autoescape=name.endswith(".html"),
        undefined=StrictUndefined,
        trim_blocks=True,
        keep_trailing_newline=True,
    )
    filters = (markup.escape_markdown, markup.to_markdown, markup.for_reading, markup.alignments, b64encode)
    environment.filters |= {function.__name__: function for function in filters}
    return environment.get_template(f"{name}.jinja").render(disagreements=disagreements, chapters=chapters)
