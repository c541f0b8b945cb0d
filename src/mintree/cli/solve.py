"""`mintree solve`: reads a table, finds its best tree, and prints and saves it."""

from collections.abc import Iterable
from dataclasses import replace
from pathlib import Path
from typing import Annotated

import typer

from mintree.benchmarks.sources import ReadOptions, load
from mintree.cli import INTERRUPTED, options, outcome
from mintree.cli.advice import advise
from mintree.cli.data_options import DataArgument, notify, with_read_options
from mintree.cli.outputs import (
    NEEDS_ONE_TREE,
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
    stdout_to_stderr,
)
from mintree.data.dataset import Dataset
from mintree.errors import InputError
from mintree.problem.goal import Goal, default_objective
from mintree.problem.limits import Limits
from mintree.problem.problem import Problem
from mintree.problem.result import Interrupted, Result
from mintree.problem.rules import rule_text
from mintree.solving import registry
from mintree.solving.solver import Solver, certificate_pieces
from mintree.tree import deep_json


@with_read_options()
def solve(
    source: DataArgument,
    *,
    reading: ReadOptions,
    spec: options.SolverSpec = registry.DEFAULT,
    time_limit: options.TimeLimit = options.DEFAULT_LIMITS.seconds,
    memory_limit: options.MemoryLimit = options.DEFAULT_LIMITS.memory_mb,
    threads: options.Threads = options.DEFAULT_LIMITS.threads,
    objective: options.ObjectiveName = None,
    loss: options.LossName = Goal.loss,
    max_size: options.MaxSize = None,
    max_depth: options.MaxDepth = None,
    max_errors: options.MaxErrors = None,
    lambda_: options.Lambda = None,
    min_leaf: options.MinLeaf = None,
    min_leaf_share: options.MinLeafShare = None,
    class_weight: options.ClassWeight = None,
    thresholds: options.Thresholds = None,
    max_columns: options.MaxColumns = None,
    monotone: options.Monotone = None,
    group_categories: options.GroupCategories = False,
    trees: options.Trees = 1,
    as_json: Annotated[bool, typer.Option("--json", help="Print one JSON object and nothing else.")] = False,
    rules: Rules = False,
    rules_for: RulesFor = None,
    out: Annotated[
        Path | None, typer.Option(metavar="TREE.json", help="Save the tree for `mintree predict`.")
    ] = None,
    plot: Plot = None,
    dot: Dot = None,
    sql: Sql = None,
    dialect: SqlDialect = None,
    proba: SqlProba = False,
    leaf: SqlLeaf = False,
    certificate: Annotated[
        Path | None, typer.Option(metavar="FILE", help="Save a proof for `mintree verify`.")
    ] = None,
) -> None:
    """Find the best decision tree for a table: by default, the smallest that gets every row right."""
    goal = Goal(
        objective=default_objective(loss) if objective is None else objective,
        loss=loss,
        max_size=max_size,
        max_depth=max_depth,
        max_errors=max_errors,
        lambda_=lambda_,
        min_leaf=min_leaf,
        min_leaf_share=min_leaf_share,
        class_weight=class_weight,
        thresholds=rule_text("thresholds", thresholds),
        max_columns=max_columns,
        monotone=rule_text("monotone", monotone),
        group_categories=group_categories,
        trees=trees,
        certify=certificate is not None,
    )
    limits = Limits(seconds=time_limit, memory_mb=memory_limit, threads=threads)
    check_printing(goal, as_json, rules, rules_for, proba)
    if (proba or leaf) and goal.trees > 1:
        raise InputError(NEEDS_ONE_TREE)
    outputs = Outputs(
        out=out, dot=dot, sql=sql, certificate=certificate, plot=plot, dialect=dialect, proba=proba, leaf=leaf
    )
    outputs.check(source)

    with stdout_to_stderr():
        solver = registry.get_solver(spec)
        solver.prepare(goal)
        reading = replace(reading, numeric_target=goal.loss_function.has_numeric_target)
        problem = Problem(load(source, reading, notify), goal)
        check_class(rules_for, problem.data)
        result, proof = search(solver, problem, limits)

    try:
        if as_json:
            typer.echo(deep_json.dumps(result.to_dict()))
        elif (model := result.model) is not None:
            typer.echo(printed(model, rules, rules_for, leaf))
            typer.echo()
        if not as_json or result.status != "optimal":
            typer.echo(outcome.describe(result, problem, limits), err=as_json)
        advise(result, goal, source, reading, out)
    finally:  # a reader that closes the pipe early must not cost the files
        outputs.save(result.model, proof)
    if result.ended == "interrupted":
        raise typer.Exit(INTERRUPTED)


def check_printing(goal: Goal, as_json: bool, rules: bool, rules_for: str | None, proba: bool) -> None:
    as_rules = rules or rules_for is not None
    if rules_for is not None and goal.loss_function.has_numeric_target:
        raise InputError(f"--rules-for needs classes, and the loss {goal.loss} has none; use --rules")
    if proba and goal.loss_function.has_numeric_target:
        raise InputError(f"--proba needs classes, and the loss {goal.loss} has none")
    if as_json and as_rules:
        raise InputError(
            "--json prints nothing but its object, so it does not go with --rules or --rules-for"
        )


def check_class(name: str | None, data: Dataset) -> None:
    known = [str(label) for label in data.classes]
    if name is not None and name not in known:
        raise InputError(
            f"--rules-for: the table has no class {name!r}; it has {', '.join(map(repr, known))}"
        )


def search(solver: Solver, problem: Problem, limits: Limits) -> tuple[Result, Iterable[bytes] | None]:
    """The result, and the pieces of its certificate."""
    with outcome.live_bounds(problem.goal, limits) as on_progress:
        try:
            if problem.goal.certify:
                run = solver.start_run(problem, limits, on_progress)
                return (result := solver.finish_run(run, pack=False)), certificate_pieces(run, result)
            result = solver.solve(problem, limits, on_progress)
        except Interrupted as stop:
            result = stop.result
    return result, None
