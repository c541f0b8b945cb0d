"""`mintree show`: a saved tree in any of its forms, without a new search."""

from pathlib import Path
from typing import Annotated

import typer

from mintree.cli.data_options import notify
from mintree.cli.outputs import check_paths
from mintree.cli.predict import TreeArgument
from mintree.files import write_text
from mintree.tree.tree import Tree


def show(
    tree_file: TreeArgument,
    rules: Annotated[bool, typer.Option("--rules", help="Print if-then rules.")] = False,
    rules_for: Annotated[str | None, typer.Option(metavar="CLASS", help="Print one class's rules.")] = None,
    plot: Annotated[Path | None, typer.Option(metavar="FILE", help="Draw it: .png, .pdf, .svg.")] = None,
    dot: Annotated[Path | None, typer.Option(metavar="FILE", help="Save it for Graphviz.")] = None,
) -> None:
    """Print or draw a saved tree."""
    check_paths({"--plot": plot, "--dot": dot}, str(tree_file))
    tree = Tree.load(tree_file)
    if dot is not None:
        write_text(dot, tree.to_dot() + "\n")
        notify(f"Wrote {dot}")
    if plot is not None:
        tree.plot(plot)
        notify(f"Wrote {plot}")
    typer.echo("\n".join(tree.rules(rules_for)) if rules or rules_for is not None else tree.to_text())
