"""`mintree frontier`: the best tree of each size, and the size to use."""

from dataclasses import replace
from pathlib import Path
from typing import Annotated

import typer
from rich.console import Console

from mintree.benchmarks.sources import ReadOptions
from mintree.cli import INTERRUPTED, frontier_table, options
from mintree.cli.data_options import DataArgument, notify, read_options
from mintree.cli.flag_groups import flag, with_flags
from mintree.cli.outputs import Outputs, check_paths, stdout_to_stderr
from mintree.cli.search import set_up
from mintree.problem.goal import Goal
from mintree.problem.limits import Limits
from mintree.problem.recoding import FOR_THAT_ORDER
from mintree.selection import search
from mintree.selection.choice import Rule, with_least_leaves
from mintree.selection.metrics import metric_for, metric_named
from mintree.solving import registry
from mintree.tree import deep_json

_DEFAULT_FOLDS = 5
_UNUSED_FLAGS = ("objective", "max_errors", "lambda_", "trees")


@with_flags(goal=options.goal, limits=options.limits, reading=read_options, without=_UNUSED_FLAGS)
def frontier(
    source: DataArgument,
    *,
    max_size: Annotated[int, flag("--max-size K", "The largest size to try.")] = 8,
    loss: Annotated[
        str | None, flag("--loss NAME", "errors, squared or brier. Default: the one that suits --metric.")
    ] = None,
    goal: Goal,
    folds: Annotated[
        int | None, flag("--folds N", "Cross-validate and choose a size. --out, --metric and --rule imply 5.")
    ] = None,
    metric: Annotated[
        str | None, flag("--metric NAME", "accuracy, balanced-accuracy, auc, brier, log-loss or r2.")
    ] = None,
    rule: Annotated[
        Rule | None, flag("--rule", "The best score, or the least size within a standard error of it.")
    ] = None,
    out: Annotated[
        Path | None, flag("--out TREE.json", "Save the chosen tree for `mintree predict`.")
    ] = None,
    seed: Annotated[int, flag("--seed N", "For dealing the rows into folds.")] = 0,
    spec: options.SolverSpec = registry.DEFAULT,
    time_limit: Annotated[
        float, flag("--time-limit S", "Seconds for all sizes and folds together; inf for no limit.")
    ] = Limits.seconds,
    limits: Limits,
    as_json: Annotated[bool, flag("--json", "Print one JSON object, with the trees.")] = False,
    plot: Annotated[Path | None, flag("--plot FILE", "Draw the frontier: .png, .pdf, .svg.")] = None,
    reading: ReadOptions,
) -> None:
    """Find the best tree of each size, and with --folds the size that predicts best."""
    loss = metric_named(metric or "accuracy").loss if loss is None else loss
    goal = replace(goal, objective="errors", loss=loss, max_size=max_size)
    if folds is None and (out or metric or rule):
        folds = _DEFAULT_FOLDS
    metric = metric_for(metric or None, goal.loss).name
    limits = replace(limits, seconds=time_limit)
    check_paths({"--out": out, "--plot": plot}, source)
    if plot:
        from mintree.selection.plot import check_suffix, save_plot

        check_suffix(plot)
    with stdout_to_stderr():
        solver, problem = set_up(spec, goal, source, reading)
        with Console(stderr=True).status("Searching") as status:
            found = search.frontier(
                problem.data,
                [goal] if folds is None else with_least_leaves(problem, solver),
                solver,
                limits,
                folds=folds,
                seed=seed,
                metric=metric,
                rule=rule,
                on_step=lambda step: status.update(f"Searching {step}"),
            )
    try:
        typer.echo(deep_json.dumps(found.to_dict()) if as_json else frontier_table.table(found))
        for remark in frontier_table.remarks(found, max_size):
            notify(remark)
        if goal.group_categories:
            notify(f"A proven tree is {FOR_THAT_ORDER}.")
    finally:  # a reader that closes the pipe early must not cost the files
        Outputs(out=out).save(found.chosen.tree if found.chosen else None)
        if plot:
            save_plot(found, plot)
            notify(f"Wrote {plot}")
    if found.interrupted:
        raise typer.Exit(INTERRUPTED)
