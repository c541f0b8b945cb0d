"""`mintree alternatives`: counts the trees near the optimum, shows a few that differ, and saves one."""

import inspect
from contextlib import suppress
from dataclasses import fields, replace
from typing import Annotated, Any

import typer
from tabulate import tabulate

from mintree.benchmarks.sources import ReadOptions, load
from mintree.cli import INTERRUPTED, outcome
from mintree.cli.data_options import Command, DataArgument, notify, with_read_options
from mintree.cli.outputs import Outputs, printed, stdout_to_stderr
from mintree.cli.solve import check_class, check_printing, search, solve
from mintree.errors import InputError
from mintree.problem.goal import Goal, default_objective
from mintree.problem.limits import Limits
from mintree.problem.problem import Problem
from mintree.problem.result import Result
from mintree.solving import registry
from mintree.solving.alternatives import DEFAULT_TOP, Alternatives, Request, Summary
from mintree.tree import deep_json
from mintree.wording import count_of

_MOST_COLUMNS = 20  # in the printed summary
_ADVICE = {
    "timeout": "The time ran out; raise --time-limit, or lower --within, --top or --max-depth.",
    "memory": "The memory ran out; raise --memory-limit, or lower --within, --top or --max-depth.",
    "interrupted": "The search was interrupted.",
    "finished": "The search left out rare categories, or the count passed 2^128.",
}


def _with_flags_of_solve(command: Command) -> Command:
    """Show typer the flags of `solve` in place of `**flags`, so that the two commands never drift apart."""
    own = dict(inspect.signature(command).parameters)
    del own["flags"]
    theirs = inspect.signature(inspect.unwrap(solve)).parameters
    shared = [one for name, one in theirs.items() if name not in {*own, "trees", "certificate"}]
    command.__signature__ = inspect.Signature([*own.values(), *shared])  # type: ignore[attr-defined]
    return command


@with_read_options()
@_with_flags_of_solve
def alternatives(
    source: DataArgument,
    *,
    reading: ReadOptions,
    within: Annotated[
        float | None,
        typer.Option(metavar="D", help="The margin above the optimum. Default: what --top trees need."),
    ] = None,
    top: Annotated[int, typer.Option(metavar="N", help="Show N trees, the best first.")] = DEFAULT_TOP,
    every: Annotated[bool, typer.Option("--all", help="Also show trees on the same set of columns.")] = False,
    pick: Annotated[
        int, typer.Option(metavar="K", help="The tree that --out, --sql, --dot and --plot save.")
    ] = 1,
    **flags: Any,
) -> None:
    """Count the trees that are almost as good as the best, and show a few that differ."""
    if flags["objective"] is None:
        flags["objective"] = default_objective(flags["loss"])
    goal, outputs = _from_flags(Goal, flags), _from_flags(Outputs, flags)
    limits = Limits(seconds=flags["time_limit"], memory_mb=flags["memory_limit"], threads=flags["threads"])
    (request := Request(within, top, every)).check(goal)
    if not 1 <= pick <= top:
        raise InputError(f"--pick must be from 1 to --top, which is {top}, not {pick}")
    check_printing(goal, flags["as_json"], flags["rules"], flags["rules_for"], flags["proba"])
    outputs.check(source)

    with stdout_to_stderr():
        solver = registry.get_solver(flags["spec"])
        solver.prepare(goal)
        reading = replace(reading, numeric_target=goal.loss_function.has_numeric_target)
        problem = Problem(load(source, reading, notify), goal)
        check_class(flags["rules_for"], problem.data)
        near = Alternatives(solver, problem, search(solver, problem, limits)[0], limits, request)
        with suppress(KeyboardInterrupt):  # `near` keeps what it has found
            list(near)
            near.summary  # noqa: B018
        shown = list(near)

    try:
        if flags["as_json"]:
            typer.echo(deep_json.dumps(near.to_dict()))
        for number, result in enumerate([] if flags["as_json"] else shown, 1):
            assert result.tree
            typer.echo(_heading(number, result, near, goal))
            typer.echo(printed(result.tree, flags["rules"], flags["rules_for"], flags["leaf"]) + "\n")
        if near.best.status != "optimal":
            typer.echo(outcome.describe(near.best, problem, limits), err=flags["as_json"])
        elif not (flags["as_json"] and near.complete):
            typer.echo(_described(near, goal), err=flags["as_json"])
    finally:  # a reader that closes the pipe early must not cost the files
        if pick <= max(len(shown), 1):
            outputs.save(shown[pick - 1].tree if shown else None)
    if near.ended == "interrupted":
        raise typer.Exit(INTERRUPTED)
    if pick > max(len(shown), 1):
        raise InputError(f"--pick {pick}: found only {count_of(len(shown), 'tree')}, and saved none")


def _from_flags(kind: Any, flags: dict[str, Any]) -> Any:
    return kind(**{one.name: flags[one.name] for one in fields(kind) if one.name in flags})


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
