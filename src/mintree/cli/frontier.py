"""`mintree frontier`: the fewest errors for each size of tree."""

from itertools import zip_longest
from pathlib import Path
from typing import Annotated

import typer
from rich.console import Console

from mintree.benchmarks.sources import ReadOptions, load
from mintree.cli import INTERRUPTED, options
from mintree.cli.data_options import DataArgument, notify, with_read_options
from mintree.cli.outputs import check_paths, stdout_to_stderr
from mintree.frontier.points import goal_for
from mintree.frontier.study import FrontierStudy, study_frontier
from mintree.problem.limits import Limits
from mintree.solving import registry
from mintree.tree import deep_json


@with_read_options()
def frontier(
    source: DataArgument,
    *,
    reading: ReadOptions,
    max_size: Annotated[int, typer.Option(metavar="K", help="The largest size to try.")] = 8,
    folds: Annotated[
        int | None, typer.Option(metavar="N", help="Cross-validate, beside scikit-learn's trees.")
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
    """Find the fewest errors for each size of tree, from 0 cuts up."""
    goal = goal_for(max_size)
    limits = Limits(seconds=time_limit, memory_mb=memory_limit, threads=threads)
    check_paths({"--plot": plot}, source)
    if plot:
        from mintree.frontier.plot import check_suffix

        check_suffix(plot)
    with stdout_to_stderr():
        solver = registry.get_solver(spec)
        solver.prepare(goal)
        data = load(source, reading, notify)
        with Console(stderr=True).status("Searching") as status:
            study = study_frontier(
                data, solver, limits, max_size, folds, seed, lambda step: status.update(f"Searching {step}")
            )
    try:
        typer.echo(deep_json.dumps(study.to_dict()) if as_json else _table(study))
        _explain(study, folds)
    finally:  # a reader that closes the pipe early must not cost the plot
        if plot and study.points:
            from mintree.frontier.plot import save_plot

            save_plot(study, plot)
            notify(f"Wrote {plot}")
    if study.interrupted:
        raise typer.Exit(INTERRUPTED)


def _table(study: FrontierStudy) -> str:
    lines = [["size", "errors", "lower bound", "proven"]]
    if study.scores:
        lines[0] += ["CV accuracy", "scikit-learn", "folds proven"]
    for point, score in zip_longest(study.points, study.scores):
        cells = [str(point.size), str(point.errors), str(point.lower_bound), "yes" if point.proven else "no"]
        if score:
            cells += [f"{score.accuracy:.1%}", f"{score.sklearn_accuracy:.1%}"]
            cells += [f"{score.proven_folds}/{study.folds}"]
        lines.append(cells)
    widths = [max(map(len, column)) for column in zip(*lines, strict=True)]
    return "\n".join("  ".join(map(str.rjust, cells, widths)) for cells in lines)


def _explain(study: FrontierStudy, folds: int | None) -> None:
    if study.interrupted:
        notify(f"Interrupted after {study.folds} of {folds} folds." if folds else "Interrupted.")
    elif not all(point.proven for point in study.points):
        notify("Where a size is not proven, a better tree may exist; a higher --time-limit may settle it.")
