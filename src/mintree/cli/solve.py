"""`mintree solve`: reads a table, finds its best tree, and prints and saves it."""

from dataclasses import replace

import typer

from mintree.benchmarks.sources import ReadOptions
from mintree.cli import INTERRUPTED, options, outcome
from mintree.cli.advice import advise
from mintree.cli.data_options import DataArgument, read_options
from mintree.cli.flag_groups import with_flags
from mintree.cli.outputs import Outputs, stdout_to_stderr
from mintree.cli.search import search, set_up
from mintree.problem.goal import Goal
from mintree.problem.limits import Limits
from mintree.solving import registry
from mintree.tree import deep_json


@with_flags(limits=options.limits, goal=options.goal, outputs=Outputs, reading=read_options)
def solve(
    source: DataArgument,
    *,
    spec: options.SolverSpec = registry.DEFAULT,
    limits: Limits,
    goal: Goal,
    outputs: Outputs,
    reading: ReadOptions,
) -> None:
    """Find the best decision tree for a table: by default, the smallest that gets every row right."""
    goal = replace(goal, certify=outputs.certificate is not None)
    outputs.check_goal(goal)
    outputs.check_files(source)
    with stdout_to_stderr():
        solver, problem = set_up(spec, goal, source, reading)
        outputs.check_class(problem.data)
        result, certificate = search(solver, problem, limits)

    try:
        if outputs.as_json:
            typer.echo(deep_json.dumps(result.to_dict()))
        elif result.model is not None:
            typer.echo(outputs.printed(result.model) + "\n")
        if not outputs.as_json or result.status != "optimal":
            typer.echo(outcome.describe(result, problem, limits), err=outputs.as_json)
        advise(result, goal, source, reading, outputs.out)
    finally:  # a reader that closes the pipe early must not cost the files
        outputs.save(result.model, certificate)
    if result.ended == "interrupted":
        raise typer.Exit(INTERRUPTED)
