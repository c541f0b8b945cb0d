"""`mintree alternatives`: counts the trees near the optimum, shows a few that differ, and saves one."""

from contextlib import suppress
from typing import Annotated

import typer
from tabulate import tabulate

from mintree.benchmarks.sources import ReadOptions
from mintree.cli import INTERRUPTED, options, outcome
from mintree.cli.data_options import DataArgument, read_options
from mintree.cli.flag_groups import flag, with_flags
from mintree.cli.outputs import Outputs, stdout_to_stderr
from mintree.cli.search import search, set_up
from mintree.errors import InputError
from mintree.problem.goal import Goal
from mintree.problem.limits import Limits
from mintree.problem.result import Result
from mintree.solving import registry
from mintree.solving.alternatives import Alternatives
from mintree.solving.alternatives.request import DEFAULT_TOP, Request
from mintree.solving.alternatives.summary import Summary
from mintree.tree import deep_json
from mintree.wording import count_of

_MOST_COLUMNS = 20  # in the printed summary
_ADVICE = {
    "timeout": "The time ran out; raise --time-limit, or lower --within, --top or --max-depth.",
    "memory": "The memory ran out; raise --memory-limit, or lower --within, --top or --max-depth.",
    "interrupted": "The search was interrupted.",
    "finished": "The search left out rare categories, or the count passed 2^128.",
}


@with_flags(
    limits=options.limits,
    goal=options.goal,
    outputs=Outputs,
    reading=read_options,
    without=("trees", "certificate"),
)
def alternatives(
    source: DataArgument,
    *,
    within: Annotated[
        float | None, flag("--within D", "The margin above the optimum. Default: what --top trees need.")
    ] = None,
    top: Annotated[int, flag("--top N", "Show N trees, the best first.")] = DEFAULT_TOP,
    every: Annotated[bool, flag("--all", "Also show trees on the same set of columns.")] = False,
    pick: Annotated[int, flag("--pick K", "The tree that --out, --sql, --dot and --plot save.")] = 1,
    spec: options.SolverSpec = registry.DEFAULT,
    limits: Limits,
    goal: Goal,
    outputs: Outputs,
    reading: ReadOptions,
) -> None:
    """Count the trees that are almost as good as the best, and show a few that differ."""
    (request := Request(within, top, every)).check(goal)
    if not 1 <= pick <= top:
        raise InputError(f"--pick must be from 1 to --top, which is {top}, not {pick}")
    outputs.check_goal(goal)
    outputs.check_files(source)

    with stdout_to_stderr():
        solver, problem = set_up(spec, goal, source, reading)
        outputs.check_class(problem.data)
        near = Alternatives(solver, problem, search(solver, problem, limits)[0], limits, request)
        with suppress(KeyboardInterrupt):  # `near` keeps what it has found
            list(near)
            near.summary  # noqa: B018
        shown = list(near)

    try:
        if outputs.as_json:
            typer.echo(deep_json.dumps(near.to_dict()))
        for number, result in enumerate([] if outputs.as_json else shown, 1):
            assert result.tree
            typer.echo(_heading(number, result, near, goal))
            typer.echo(outputs.printed(result.tree) + "\n")
        if near.best.status != "optimal":
            typer.echo(outcome.describe(near.best, problem, limits), err=outputs.as_json)
        elif not (outputs.as_json and near.complete):
            typer.echo(_described(near, goal), err=outputs.as_json)
    finally:  # a reader that closes the pipe early must not cost the files
        if pick <= max(len(shown), 1):
            outputs.save(shown[pick - 1].tree if shown else None)
    if near.ended == "interrupted":
        raise typer.Exit(INTERRUPTED)
    if pick > max(len(shown), 1):
        raise InputError(f"--pick {pick}: found only {count_of(len(shown), 'tree')}, and saved none")


def _heading(number: int, result: Result, near: Alternatives, goal: Goal) -> str:
    assert result.objective is not None and near.objective is not None
    best = "the best" if near.best.status == "optimal" else "the best found"
    excess = best if number == 1 else "as good"
    if number > 1 and result.status != "optimal":
        excess = f"+{outcome.number(result.objective - near.objective)}"
    return f"Tree {number} ({excess}): {outcome.finding(result, goal)}"


def _described(near: Alternatives, goal: Goal) -> str:
    trees = ("" if near.complete else "At least ") + count_of(near.count, "tree")
    optimum = f"the optimum ({goal.quantity} {outcome.number(near.objective)})"
    count = f"{trees} {'is' if near.count == 1 else 'are'} within {near.within:.6g} of {optimum}."
    if not near.complete:
        return f"{count} {_ADVICE[near.ended]}"
    if near.summary is None:
        return f"{count} A limit came before their summary."
    return f"{count}\n{_summarised(near.summary, near.count)}" if near.count > 1 else count


def _summarised(summary: Summary, count: int) -> str:
    trees = "They" if summary.trees == count else f"A random {summary.trees:,} of them"
    if summary.disagreement is None:
        line = f"{trees} give a row predictions that lie {summary.spread:.4g} apart, on average."
    else:
        line = f"{trees} disagree on {summary.disagreement:.1%} of the rows."
    rows = [(name, f"{x:.1%}", f"{summary.at_root.get(name, 0):.1%}") for name, x in summary.used.items()]
    headers, sides = ("column", "used", "at the root"), ("left", "right", "right")
    table = tabulate(rows[:_MOST_COLUMNS], headers, "plain", colalign=sides, disable_numparse=True)
    more = f"\nand {len(rows) - _MOST_COLUMNS:,} more, which --json lists" if rows[_MOST_COLUMNS:] else ""
    return f"{line}\n\n{table}{more}"
