"""mintree bench: run a study, record each run, and write the report."""

import shlex
from collections.abc import Callable
from dataclasses import asdict
from pathlib import Path
from typing import Annotated, Any

import typer

from mintree.cli.data_options import notify, read_options
from mintree.cli.flag_groups import flag, with_flags
from mintree.errors import Doubt, InputError
from mintree.problem.rules import rule_text
from mintree.reading.options import DEFAULTS, ReadOptions
from mintree.wording import Keyword

_EXPERIMENT = "A TOML file, or a study such as head-to-head, ablation or ensembles. Default: demo."
_CLASS_WEIGHT = "balanced, or pairs such as 1=5,0=1; repeatable."
_SUITE = "A suite such as demo, thesis, cp4im, continuous or hidden-tree. It replaces the study's data."
_DATA = "A table, a folder of tables or a glob; repeatable. It replaces the study's data."
_SOLVER = "Run only the study's solvers with this label or name, or else this new one; repeatable."
_OBJECTIVE = "As for solve. It replaces the study's goals."
_SLURM = "Keep N Slurm jobs. Each makes one run at a time, with its threads, its memory and 1 GB more."
_MINUTES = "The time of each Slurm job. Default: ten times the longest run, and at least an hour."
_RETRY = "Repeat the runs that crashed or ended in an error, and the unsupported ones that are now supported."


@with_flags(reading=read_options)
def bench(
    experiment: Annotated[str | None, typer.Argument(metavar="[EXPERIMENT]", help=_EXPERIMENT)] = None,
    out: Annotated[Path | None, flag("--out DIR", "The folder for runs.jsonl and the report.")] = None,
    suite: Annotated[str | None, flag("--suite NAME", _SUITE)] = None,
    data: Annotated[list[str] | None, flag("--data FILE", _DATA)] = None,
    datasets: Annotated[str | None, flag("--datasets A,B", "Only these sets.")] = None,
    percents: Annotated[str | None, flag("--percents 20,50", "Sample sizes; 100 is a whole set.")] = None,
    rows: Annotated[str | None, flag("--rows N,N", "Sample sizes in rows.")] = None,
    columns: Annotated[str | None, flag("--columns N,N", "Samples of that many columns.")] = None,
    folds: Annotated[int | None, flag("--folds K", "Hold out each of K folds in turn.")] = None,
    seeds: Annotated[str | None, flag("--seeds 0,1", "The samples' seeds.")] = None,
    solver: Annotated[list[str] | None, flag("--solver SPEC", _SOLVER)] = None,
    objective: Annotated[str | None, flag("--objective NAME", _OBJECTIVE)] = None,
    loss: Annotated[str | None, flag("--loss NAME", "As for solve.")] = None,
    max_size: Annotated[str | None, flag("--max-size K,K", "The most cuts; one goal each.")] = None,
    max_depth: Annotated[str | None, flag("--max-depth D,D", "The greatest depth.")] = None,
    max_errors: Annotated[str | None, flag("--max-errors E,E", "The most wrong rows.")] = None,
    lambda_: Annotated[str | None, flag("--lambda L,L", "The price of a level, or of a cut.")] = None,
    min_leaf: Annotated[str | None, flag("--min-leaf N,N", "The fewest rows in a leaf.")] = None,
    min_leaf_share: Annotated[str | None, flag("--min-leaf-share F,F", "A leaf's least weight.")] = None,
    class_weight: Annotated[list[str] | None, flag("--class-weight WEIGHTS", _CLASS_WEIGHT)] = None,
    trees: Annotated[str | None, flag("--trees L,L", "The trees that vote.")] = None,
    thresholds: Annotated[list[str] | None, flag("--thresholds COLUMN=10:20", "As for solve.")] = None,
    max_columns: Annotated[str | None, flag("--max-columns K,K", "The most columns to cut on.")] = None,
    monotone: Annotated[list[str] | None, flag("--monotone COLUMN=+|-", "As for solve.")] = None,
    group_categories: Annotated[bool | None, flag("--group-categories", "As for solve.")] = None,
    certify: Annotated[bool | None, flag("--certify/--no-certify", "Verify certificates.")] = None,
    time_limit: Annotated[float | None, flag("--time-limit S", "Seconds for each run.")] = None,
    memory_limit: Annotated[float | None, flag("--memory-limit MB", "Megabytes for each run.")] = None,
    threads: Annotated[str | None, flag("--threads N,N", "Threads for each run.")] = None,
    check_limit: Annotated[float | None, flag("--check-limit S", "Seconds for each check.")] = None,
    repetitions: Annotated[int | None, flag("--repetitions N", "How often to make each run.")] = None,
    jobs: Annotated[int, flag("--jobs N", "Runs at once on this machine.")] = 1,
    scheduler: Annotated[str | None, flag("--scheduler ADDRESS", "Send the runs to Dask.")] = None,
    slurm: Annotated[int | None, flag("--slurm N", _SLURM)] = None,
    slurm_minutes: Annotated[int | None, flag("--slurm-minutes M", _MINUTES)] = None,
    sbatch: Annotated[str | None, flag("--sbatch OPTIONS", "For sbatch, such as '-p long -A lab'.")] = None,
    shard: Annotated[str | None, flag("--shard I/N", "Make only part I of N, for a job array.")] = None,
    copy_data: Annotated[bool, flag("--copy-data", "Save your tables with the study.")] = False,
    reuse: Annotated[list[Path] | None, flag("--reuse DIR", "Copy its equal runs; repeatable.")] = None,
    retry: Annotated[bool, flag("--retry", _RETRY)] = False,
    retry_starved: Annotated[bool, flag("--retry-starved", "Repeat runs that lacked a core.")] = False,
    dry_run: Annotated[bool, flag("--dry-run", "Only count the runs and their worst time.")] = False,
    no_report: Annotated[bool, flag("--no-report", "Only write runs.jsonl.")] = False,
    *,
    reading: ReadOptions,
) -> None:
    """Race solvers on many instances, and write a report. The same command again resumes."""
    from mintree.cli.bench_runner import Runner
    from mintree.experiments.plan.expand import Overrides, plan
    from mintree.experiments.plan.resume import Retry
    from mintree.experiments.run.shards import Shard
    from mintree.experiments.run.slurm import SlurmOptions
    from mintree.records.file import record_files

    if out is None and not dry_run:
        raise InputError("give --out DIR, the folder for the records and the report")
    if jobs < 1:
        raise InputError(f"--jobs must be 1 or more, not {jobs}")
    if scheduler is not None and jobs > 1:
        raise InputError("--jobs does not go with --scheduler: the workers' threads decide that")
    if slurm is None and (slurm_minutes is not None or sbatch):
        raise InputError("--slurm-minutes and --sbatch go with --slurm")
    if slurm is not None and (slurm < 1 or jobs > 1 or scheduler is not None):
        raise InputError("--slurm takes 1 or more Slurm jobs, and goes with neither --jobs nor --scheduler")
    try:
        slurm_options = SlurmOptions(slurm, slurm_minutes, shlex.split(sbatch or "")) if slurm else None
    except ValueError as error:
        raise InputError(f"--sbatch: {str(error).lower()}") from None
    own_shard = None if shard is None else Shard.parse(shard)
    if reading != DEFAULTS and not data:
        raise InputError("the flags for reading data go with --data; in a study, use the key read")
    flags = Overrides(
        suite=suite,
        files=data or (),
        read={key: value for key, value in asdict(reading).items() if value != getattr(DEFAULTS, key)},
        samples=_lists(str, datasets=datasets)
        | _lists(int, percents=percents, rows=rows, columns=columns, seeds=seeds)
        | {"folds": folds},
        solvers=solver or (),
        goal=_lists(int, max_size=max_size, max_depth=max_depth, max_errors=max_errors, min_leaf=min_leaf)
        | _lists(int, trees=trees, max_columns=max_columns)
        | {"thresholds": rule_text("thresholds", thresholds), "monotone": rule_text("monotone", monotone)}
        | {"group_categories": group_categories}
        | _lists(float, min_leaf_share=min_leaf_share, **{"lambda": lambda_})
        | {"objective": objective, "loss": loss, "class_weight": class_weight or None, "certify": certify},
        limits={"seconds": time_limit, "memory_mb": memory_limit, "check_seconds": check_limit}
        | _lists(int, threads=threads),
        repetitions=repetitions,
    )
    try:
        planned = plan(experiment, flags, notify, check_suites=not dry_run)
    except Doubt:
        if out and record_files(out):
            notify(f"A table has changed, or now reads differently. The records in {out} stay as they are.")
        raise
    runner = Runner(
        plan=planned,
        reuse=reuse or (),
        retry=Retry(retry, retry_starved),
        shard=own_shard,
        at_once=jobs,
        scheduler=scheduler,
        slurm=slurm_options,
    )
    if dry_run or out is None:
        runner.forecast(out)
    else:
        runner.run(out, with_report=not no_report, copy_data=copy_data)


def _lists(kind: Callable[[str], Any], **flags: str | None) -> dict[str, Any]:
    """Split each flag at its commas, and convert the parts to `kind`."""
    lists = {}
    for name, text in flags.items():
        try:
            lists[name] = None if text is None else [kind(word.strip()) for word in text.split(",")]
        except ValueError:
            numbers = "whole numbers" if kind is int else "numbers"
            raise InputError(Keyword(name), f" takes {numbers} and commas, not {text!r}") from None
    return lists
