"""Sphinx's settings for the site of the manual, which tools/site builds.

The source folder is the repository's root, so a relative link means the same in both places. The pages
of the reference, in this folder, are Jinja templates that the code fills.
"""

import re
import shutil
from posixpath import normpath

import jinja2
import typer
from sphinx.application import Sphinx

import mintree
from mintree.cli.app import COMMANDS, command_line
from mintree.cli.solvers import departures, purpose, supported
from mintree.problem.spec import spell
from mintree.solving import catalogue, registry

project = "mintree"
release = mintree.__version__
extensions = ["myst_parser", "sphinx.ext.autodoc", "numpydoc"]
root_doc = "README"
include_patterns = ["*.md", "docs/**", "results/*.md", "src/mintree/benchmarks/facts/README.md"]
exclude_patterns = [".*", "build"]
myst_heading_anchors = 4
smartquotes = False  # or --flag would begin with a dash

default_role = "py:obj"
autodoc_typehints = "none"  # the docstrings give the types
autodoc_member_order = "bysource"
autosummary_generate = numpydoc_show_class_members = False  # the pages name the public members
toc_object_entries_show_parents = "hide"

html_theme = "furo"
html_title = f"mintree {release}"
html_static_path = ["static"]
html_css_files = ["manual.css"]
html_copy_source = html_show_copyright = html_use_index = html_domain_indices = False

# The pages of the reference, by the written page that they follow.
_REFERENCE = {
    "commands.md": ("flags", "solvers"),
    "python.md": ("solving", "estimators", "trees", "extending", "studies"),
}
_COMMAND_LINE = command_line(COMMANDS)
_TEMPLATES = jinja2.Environment(undefined=jinja2.StrictUndefined, trim_blocks=True)
_TEMPLATES.filters |= {function.__name__: function for function in (departures, purpose, spell, supported)}
_TEMPLATES.globals |= {
    "commands": _COMMAND_LINE.commands,
    "context": typer.Context(_COMMAND_LINE),
    "solvers": {name: registry.solver_class(name) for name in catalogue.BUILT_IN},
}


def _sidebar(contents: str) -> str:
    """Turn each paragraph of links in the manual's contents into a part of the sidebar."""
    lines = []
    for caption, links in re.findall(r"\*\*(.+?):\*\*(.+?)(?:\n\n|\Z)", contents, re.DOTALL):
        lines += ["", "```{toctree}", ":hidden:", f":caption: {caption}", ""]
        for title, link in re.findall(r"\[(.+?)\]\((.+?)\)", links):
            page = normpath(f"docs/{link}").removesuffix(".md")
            lines += [f"{title} <{'self' if page == root_doc else page}>"]
            lines += [f"docs/site/{name}" for name in _REFERENCE.get(link, ())]
        lines += ["```"]
    return "\n".join(lines)


def _complete_page(app: Sphinx, page: str, source: list[str]) -> None:
    if page == root_doc:
        source[0] += _sidebar((app.srcdir / "docs" / "README.md").read_text("utf-8"))
    elif page == "results/bounds":  # a bare table, as the report writes it
        source[0] = f"# Best known bounds\n\n{source[0]}"
    elif page.startswith("docs/site/"):
        source[0] = _TEMPLATES.from_string(source[0]).render()


def _link_to_pages(app: Sphinx, kind: str, name: str, obj: object, options: object, lines: list[str]) -> None:
    lines[:] = [re.sub(r"\bdocs/([\w-]+)\.md(#[\w-]+)?", r":doc:`/docs/\1`", line) for line in lines]


def _add_index(app: Sphinx, failure: Exception | None) -> None:
    if not failure:
        shutil.copy(app.outdir / "README.html", app.outdir / "index.html")


def setup(app: Sphinx) -> None:
    app.connect("source-read", _complete_page)
    app.connect("autodoc-process-docstring", _link_to_pages)
    app.connect("build-finished", _add_index)
