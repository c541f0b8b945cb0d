"""The whole report as one self-contained HTML page, and as a Markdown page that links to its files."""

from base64 import b64encode
from typing import NamedTuple

from jinja2 import Environment, PackageLoader, StrictUndefined

from mintree.analysis import markup
from mintree.analysis.contents import Chapter, Exhibit

PAGES = ("index.html", "report.md")


class Entry(NamedTuple):
    exhibit: Exhibit
    link: str  # to the file of it that reads best
    svg: bytes | None  # of a figure


def render_page(name: str, disagreements: list[str], chapters: list[tuple[Chapter, list[Entry]]]) -> str:
    environment = Environment(
        loader=PackageLoader("mintree.analysis"),
        autoescape=name.endswith(".html"),
        undefined=StrictUndefined,
        trim_blocks=True,
        keep_trailing_newline=True,
    )
    filters = (markup.escape_markdown, markup.to_markdown, markup.for_reading, markup.numeric_columns)
    environment.filters |= {function.__name__: function for function in filters}
    environment.filters["base64"] = lambda content: b64encode(content).decode()
    return environment.get_template(f"{name}.jinja").render(disagreements=disagreements, chapters=chapters)
