"""mintree bench: run a study, record each run, and write the report."""

from collections.abc import Callable, Sequence
from dataclasses import asdict
from pathlib import Path
from typing import TYPE_CHECKING, Annotated, Any

import typer

from mintree.cli.data_options import notify, with_read_options
from mintree.errors import InputError
from mintree.reading.options import DEFAULTS, ReadOptions
from mintree.wording import Keyword

if TYPE_CHECKING:
    from mintree.experiments.job import Job

_EXPERIMENT = "A TOML file, or ablation, leave-one-out, strategies or head-to-head. Default: demo."
_SUITE = "demo, thesis, thesis-multiclass, hidden-tree or exact-cover."


def _flag(name: str, metavar: str | None, text: str) -> Any:
    return typer.Option(name, metavar=metavar, help=text, show_default=False)


@with_read_options()
def bench(
    experiment: Annotated[str | None, typer.Argument(metavar="[EXPERIMENT]", help=_EXPERIMENT)] = None,
    out: Annotated[Path | None, _flag("--out", "DIR", "The folder for runs.jsonl and the report.")] = None,
    suite: Annotated[str | None, _flag("--suite", "NAME", _SUITE)] = None,
    data: Annotated[list[str] | None, _flag("--data", "FILE", "Your own data; repeatable.")] = None,
    datasets: Annotated[str | None, _flag("--datasets", "A,B", "Only these sets.")] = None,
    percents: Annotated[str | None, _flag("--percents", "20,50", "Sample sizes; 100 is a whole set.")] = None,
    seeds: Annotated[str | None, _flag("--seeds", "0,1", "The samples' seeds.")] = None,
    solver: Annotated[list[str] | None, _flag("--solver", "SPEC", "A solver or label; repeatable.")] = None,
    objective: Annotated[str | None, _flag("--objective", "NAME", "As for solve.")] = None,
    max_size: Annotated[str | None, _flag("--max-size", "K,K", "The most cuts; one goal each.")] = None,
    max_depth: Annotated[str | None, _flag("--max-depth", "D,D", "The greatest depth.")] = None,
    max_errors: Annotated[str | None, _flag("--max-errors", "E,E", "The most wrong rows.")] = None,
    lambda_: Annotated[str | None, _flag("--lambda", "L,L", "The price of a level of depth.")] = None,
    certify: Annotated[bool | None, _flag("--certify/--no-certify", None, "Verify certificates.")] = None,
    time_limit: Annotated[float | None, _flag("--time-limit", "S", "Seconds for each run.")] = None,
    memory_limit: Annotated[float | None, _flag("--memory-limit", "MB", "Megabytes for each run.")] = None,
    check_limit: Annotated[float | None, _flag("--check-limit", "S", "Seconds for each check.")] = None,
    repetitions: Annotated[int | None, _flag("--repetitions", "N", "How often to make each run.")] = None,
    jobs: Annotated[int, _flag("--jobs", "N", "Runs at once on this machine. Default: 1.")] = 1,
    scheduler: Annotated[str | None, _flag("--scheduler", "ADDRESS", "Send the runs to Dask.")] = None,
    reuse: Annotated[list[Path] | None, _flag("--reuse", "DIR", "Copy its equal runs; repeatable.")] = None,
    dry_run: Annotated[bool, _flag("--dry-run", None, "Only count the runs and their worst time.")] = False,
    no_report: Annotated[bool, _flag("--no-report", None, "Only write runs.jsonl.")] = False,
    reading: ReadOptions = DEFAULTS,
) -> None:
    """Race solvers on many instances, and write a report. The same command again resumes."""
    from mintree.experiments.plan import Overrides, plan

    if out is None and not dry_run:
        raise InputError("give --out DIR, the folder for the records and the report")
    if jobs < 1:
        raise InputError(f"--jobs must be 1 or more, not {jobs}")
    if scheduler is not None and jobs > 1:
        raise InputError("--jobs does not go with --scheduler: the workers' threads decide that")
    if reading != DEFAULTS and not data:
        raise InputError("the flags for reading data go with --data; in a study, use the key read")
    flags = Overrides(
        suite=suite,
        files=data or (),
        read=asdict(reading),
        samples=_lists(str, datasets=datasets) | _lists(int, percents=percents, seeds=seeds),
        solvers=solver or (),
        goal=_lists(int, max_size=max_size, max_depth=max_depth, max_errors=max_errors)
        | _lists(float, **{"lambda": lambda_})
        | {"objective": objective, "certify": certify},
        limits={"seconds": time_limit, "memory_mb": memory_limit, "check_seconds": check_limit},
        repetitions=repetitions,
    )
    study = plan(experiment, flags, notify)
    if dry_run or out is None:
        _forecast(study, out, reuse or (), jobs)
    else:
        _run(study, out, reuse or (), jobs, scheduler, with_report=not no_report)


def _lists(kind: Callable[[str], Any], **flags: str | None) -> dict[str, Any]:
    lists = {}
    for name, text in flags.items():
        try:
            lists[name] = None if text is None else [kind(word.strip()) for word in text.split(",")]
        except ValueError:
            numbers = "whole numbers" if kind is int else "numbers"
            raise InputError(Keyword(name), f" takes {numbers} and commas, not {text!r}") from None
    return lists


def _forecast(study: Sequence["Job"], out: Path | None, reuse: Sequence[Path], at_once: int) -> None:
    from mintree.cli.tally import duration
    from mintree.experiments.resume import agenda

    plan = agenda(study, out, reuse)
    labels = list(dict.fromkeys(job.label for job in study))
    worst = sum(job.worst_seconds for job in plan.pending)
    longest = max((job.worst_seconds for job in plan.pending), default=0)
    print(f"{len(study)} runs on {len({job.instance for job in study})} instances: {', '.join(labels)}")
    print(f"{plan.done} done, {len(plan.copies)} to reuse, {len(plan.pending)} to run")
    print(f"At worst {duration(max(longest, worst / at_once))}, with {at_once} at once")


def _run(
    study: Sequence["Job"],
    out: Path,
    reuse: Sequence[Path],
    at_once: int,
    scheduler: str | None,
    with_report: bool,
) -> None:
    from mintree.cli.tally import Tally
    from mintree.experiments.cluster import run_on_cluster
    from mintree.experiments.journal import Journal
    from mintree.experiments.local import run_locally
    from mintree.experiments.resume import agenda

    for job in study:
        job.instance.load()  # a missing file must show now, not hours into the study
    with Journal(out) as journal:
        plan = agenda(study, out, reuse)
        for record in plan.copies:
            journal.append(record)
        with Tally(plan, journal) as tally:
            if scheduler is None:
                run_locally(plan.pending, at_once, tally.record, tally.tick)
            elif plan.pending:
                run_on_cluster(plan.pending, scheduler, tally.record, tally.tick)
        if with_report:
            from mintree.cli.report import report

            report([out])
