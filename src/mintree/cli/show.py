"""`mintree show`: a saved tree in any of its forms, without a new search."""

import typer

from mintree.cli.outputs import Dot, Outputs, Plot, Rules, RulesFor, Sql, SqlDialect
from mintree.cli.predict import TreeArgument
from mintree.tree.ensemble import load_model


def show(
    tree_file: TreeArgument,
    rules: Rules = False,
    rules_for: RulesFor = None,
    plot: Plot = None,
    dot: Dot = None,
    sql: Sql = None,
    dialect: SqlDialect = None,
) -> None:
    """Print, draw or export a saved tree."""
    outputs = Outputs(dot=dot, sql=sql, plot=plot, dialect=dialect)
    outputs.check(str(tree_file))
    tree = load_model(tree_file)
    outputs.save(tree)
    typer.echo("\n".join(tree.rules(rules_for)) if rules or rules_for is not None else tree.to_text())
