"""`mintree show`: a saved tree in any of its forms, without a new search."""

import typer

from mintree.cli.flag_groups import with_flags
from mintree.cli.outputs import Outputs
from mintree.cli.predict import TreeArgument
from mintree.tree.ensemble import load_model


@with_flags(outputs=Outputs, without=("as_json", "out", "certificate"))
def show(tree_file: TreeArgument, outputs: Outputs) -> None:
    """Print, draw or export a saved tree."""
    outputs.check_files(str(tree_file))
    tree = load_model(tree_file)
    outputs.save(tree)
    typer.echo(outputs.printed(tree))
