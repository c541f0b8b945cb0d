"""The whole report as one self-contained HTML page, and as a Markdown page that links to its files."""

import re
from typing import NamedTuple

from jinja2 import Environment, PackageLoader, StrictUndefined

from mintree.analysis import markup
from mintree.analysis.contents import Chapter, Exhibit

PAGES = ("index.html", "report.md")


class Entry(NamedTuple):
    exhibit: Exhibit
    link: str  # to the file of it that reads best
    svg: bytes | None  # of a figure


def inline_svg(svg: bytes, prefix: str) -> str:
    """An SVG file as an element of a page. Figures repeat their ids, so those in use get the prefix."""

    def inlined(tag: re.Match[str]) -> str:
        rounded = re.sub(r"(\.\d\d)\d+", r"\1", tag[1])
        return re.sub(r' id="|href="#|url\(#', rf"\g<0>{prefix}", rounded)

    element = "<svg" + svg.decode().partition("<svg")[2]
    element = re.sub(r'(?s)<metadata>.*?</metadata>|(?<=<g) id="[^"]*"', "", element)
    # Only tags are changed. Labels stand between them, with their own angle brackets escaped.
    return re.sub(r"\s*(<[^>]*>)", inlined, element)


def render_page(name: str, disagreements: list[str], chapters: list[tuple[Chapter, list[Entry]]]) -> str:
    environment = Environment(
        loader=PackageLoader("mintree.analysis"),
        autoescape=name.endswith(".html"),
        undefined=StrictUndefined,
        trim_blocks=True,
        keep_trailing_newline=True,
    )
    filters = (markup.escape_markdown, markup.to_markdown, markup.for_reading, markup.numeric_columns)
    environment.filters |= {function.__name__: function for function in (*filters, inline_svg)}
    return environment.get_template(f"{name}.jinja").render(disagreements=disagreements, chapters=chapters)
