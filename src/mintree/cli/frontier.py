"""`mintree frontier`: the best tree of each size, and the size to use."""

from dataclasses import replace
from pathlib import Path
from typing import Annotated

import typer
from rich.console import Console

from mintree.benchmarks.sources import ReadOptions, load
from mintree.cli import INTERRUPTED, frontier_table, options
from mintree.cli.data_options import DataArgument, notify, with_read_options
from mintree.cli.outputs import Outputs, check_paths, stdout_to_stderr
from mintree.problem.goal import Goal
from mintree.problem.limits import Limits
from mintree.problem.problem import Problem
from mintree.problem.recoding import FOR_THAT_ORDER
from mintree.problem.rules import rule_text
from mintree.selection import search
from mintree.selection.choice import Rule, with_least_leaves
from mintree.selection.metrics import metric_for, metric_named
from mintree.solving import registry
from mintree.tree import deep_json

_DEFAULT_FOLDS = 5


@with_read_options()
def frontier(
    source: DataArgument,
    *,
    reading: ReadOptions,
    max_size: Annotated[int, typer.Option(metavar="K", help="The largest size to try.")] = 8,
    loss: Annotated[
        str | None,
        typer.Option(metavar="NAME", help="errors, squared or brier. Default: the one that suits --metric."),
    ] = None,
    max_depth: options.MaxDepth = None,
    min_leaf: options.MinLeaf = None,
    min_leaf_share: options.MinLeafShare = None,
    class_weight: options.ClassWeight = None,
    thresholds: options.Thresholds = None,
    max_columns: options.MaxColumns = None,
    monotone: options.Monotone = None,
    group_categories: options.GroupCategories = False,
    folds: Annotated[
        int | None,
        typer.Option(
            metavar="N", help="Cross-validate and choose a size. --out, --metric and --rule imply 5."
        ),
    ] = None,
    metric: Annotated[
        str | None,
        typer.Option(metavar="NAME", help="accuracy, balanced-accuracy, auc, brier, log-loss or r2."),
    ] = None,
    rule: Annotated[
        Rule | None,
        typer.Option(help="The best score, or the least size within a standard error of it."),
    ] = None,
    out: Annotated[
        Path | None, typer.Option(metavar="TREE.json", help="Save the chosen tree for `mintree predict`.")
    ] = None,
    seed: Annotated[int, typer.Option(metavar="N", help="For dealing the rows into folds.")] = 0,
    spec: options.SolverSpec = registry.DEFAULT,
    time_limit: Annotated[
        float, typer.Option(metavar="S", help="Seconds for all sizes and folds together; inf for no limit.")
    ] = options.DEFAULT_LIMITS.seconds,
    memory_limit: options.MemoryLimit = options.DEFAULT_LIMITS.memory_mb,
    threads: options.Threads = options.DEFAULT_LIMITS.threads,
    as_json: Annotated[bool, typer.Option("--json", help="Print one JSON object, with the trees.")] = False,
    plot: Annotated[
        Path | None, typer.Option(metavar="FILE", help="Draw the frontier: .png, .pdf, .svg.")
    ] = None,
) -> None:
    """Find the best tree of each size, and with --folds the size that predicts best."""
    goal = Goal(
        objective="errors",
        loss=metric_named(metric or "accuracy").loss if loss is None else loss,
        max_size=max_size,
        max_depth=max_depth,
        min_leaf=min_leaf,
        min_leaf_share=min_leaf_share,
        class_weight=class_weight,
        thresholds=rule_text("thresholds", thresholds),
        max_columns=max_columns,
        monotone=rule_text("monotone", monotone),
        group_categories=group_categories,
    )
    if folds is None and (out or metric or rule):
        folds = _DEFAULT_FOLDS
    metric = metric_for(metric or None, goal.loss).name
    limits = Limits(seconds=time_limit, memory_mb=memory_limit, threads=threads)
    check_paths({"--out": out, "--plot": plot}, source)
    if plot:
        from mintree.selection.plot import check_suffix

        check_suffix(plot)
    with stdout_to_stderr():
        solver = registry.get_solver(spec)
        solver.prepare(goal)
        data = load(source, replace(reading, numeric_target=goal.loss_function.has_numeric_target), notify)
        with Console(stderr=True).status("Searching") as status:
            found = search.frontier(
                data,
                [goal] if folds is None else with_least_leaves(Problem(data, goal), solver),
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
            from mintree.selection.plot import save_plot

            save_plot(found, plot)
            notify(f"Wrote {plot}")
    if found.interrupted:
        raise typer.Exit(INTERRUPTED)
