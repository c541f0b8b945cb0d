"""`mintree show`: a saved tree in any of its forms, without a new search."""

import typer

from mintree.cli.outputs import (
    Dot,
    Outputs,
    Plot,
    Rules,
    RulesFor,
    Sql,
    SqlDialect,
    SqlLeaf,
    SqlProba,
    printed,
)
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
    proba: SqlProba = False,
    leaf: SqlLeaf = False,
) -> None:
    """Print, draw or export a saved tree."""
    outputs = Outputs(dot=dot, sql=sql, plot=plot, dialect=dialect, proba=proba, leaf=leaf)
    outputs.check(str(tree_file))
    tree = load_model(tree_file)
    outputs.save(tree)
    typer.echo(printed(tree, rules, rules_for, leaf))
