"""Expands a study and its flags into jobs. It reports every mistake before any run starts."""

import math
import sys
from collections import defaultdict
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, field, replace
from functools import cache
from itertools import product
from pathlib import Path
from typing import Any

from mintree.errors import InputError
from mintree.experiments.plan.goals import Goals
from mintree.experiments.plan.instance import Instance
from mintree.experiments.plan.job import Job
from mintree.experiments.plan.published import Published
from mintree.experiments.plan.samples import Sampling, instances
from mintree.experiments.plan.schema import DataEntry, LimitsEntry, Samples, SolverEntry, Study
from mintree.experiments.plan.solvers import LabelledSolver, labelled_solvers
from mintree.experiments.plan.source_hash import class_files, sha256_of
from mintree.experiments.plan.study_file import READY_MADE, errors_at, find_study, override, read_study
from mintree.experiments.plan.tables import require_known
from mintree.problem.class_weight import row_weights
from mintree.problem.goal import Goal
from mintree.problem.limits import Limits
from mintree.solving.solver import accepts
from mintree.wording import FrontEnd, Message, Notify

MOST_RUNS = 5_000_000

_Pair = tuple[LabelledSolver, Goal, str | None]  # with the hash of their source


@dataclass(frozen=True, kw_only=True)
class Overrides:
    """What the command line says. The dictionaries have the study's keys, and None for "not given"."""

    suite: str | None = None
    files: Sequence[str] = ()
    read: dict[str, Any] = field(default_factory=dict)
    samples: dict[str, Any] = field(default_factory=dict)
    solvers: Sequence[str] = ()
    goal: dict[str, Any] = field(default_factory=dict)
    limits: dict[str, Any] = field(default_factory=dict)
    repetitions: int | None = None


@dataclass(frozen=True)
class Plan:
    """The jobs of a study, and what is needed to save that study."""

    jobs: list[Job]
    study: Study  # with the flags applied: it gives the same jobs without any
    file: Path  # that the study was read from; the solvers' paths are relative to its folder
    data_folder: Path  # to which the tables' paths are relative
    classes: set[type]  # of the solvers, objectives and losses


def plan(experiment: str | None, flags: Overrides, notify: Notify, check_suites: bool = False) -> Plan:
    """Expand a study into one job for each run.

    Parameters
    ----------
    experiment : str or None
        A study file, or the name of a ready-made study. None is the demo.
    flags : Overrides
    notify : callable
        Is told how tables were read, and which solvers are left out.
    check_suites : bool, default False
        Whether to read the suites' tables now, to check them. The user's own tables always are.

    Returns
    -------
    Plan
    """
    origin = experiment or "demo"
    path = find_study(experiment) if experiment else READY_MADE["demo"]
    study = read_study(path)
    if str(path.parent.resolve()) not in sys.path:  # last, so that no file beside the study hides a library
        sys.path.append(str(path.parent.resolve()))
    own_data = [DataEntry(suite=flags.suite)] if flags.suite else []
    own_data += [DataEntry(file=file, read=flags.read) for file in flags.files]
    if own_data and not experiment and (flags.files or flags.suite != "demo"):
        study.limits = LimitsEntry()  # the demo's single second suits only its own sets
    limits, scale = override(study.limits, flags.limits), override(Samples(), flags.samples)
    repetitions = override(study, {"repetitions": flags.repetitions}).repetitions
    goals = Goals(study.goal, flags.goal, origin)
    is_numeric = goals.have_numeric_targets()
    folder, data = Path() if own_data else path.parent, []
    tell = notify if own_data else lambda remark: notify(Message(remark).worded(FrontEnd.STUDY))
    for place, entry in enumerate(own_data or study.data, start=1):
        key = "" if own_data else f"{origin}: data[{place}]"
        data.append(Sampling(key, entry, folder, scale, tell, is_numeric))
    require_known(scale.datasets or [], [name for one in data for name in one.known], "--datasets")

    runs_each = sum(one.count() for one in data) * goals.count() * len(limits.threads) * repetitions
    entries = [] if flags.solvers and not experiment else study.solvers
    chosen = list(dict.fromkeys(flags.solvers or study.select or ()))
    _refuse_huge(runs_each * (1 if chosen else sum(entry.count() for entry in entries)))
    solvers = labelled_solvers(entries, chosen, origin, path.parent, notify)
    _refuse_huge(runs_each * len(solvers))

    each = [Limits(seconds=limits.seconds, memory_mb=limits.memory_mb, threads=n) for n in limits.threads]
    jobs = []
    for instance, pairs in _paired(instances(data), goals, solvers, notify, check_suites):
        for (one, goal, source), per_run, turn in product(pairs, each, range(repetitions)):
            check = limits.check_seconds if goal.certify else None
            jobs.append(Job(instance, one.label, one.solver, goal, per_run, check, turn, one.seed, source))
    changes = {"data": [one.entry for one in data if one.count()], "goal": goals.entries}
    study = study.model_copy(update=changes | {"limits": limits, "repetitions": repetitions})
    classes: set[type] = {type(one.solver) for one in solvers}
    classes.update(*map(_classes_of, {job.goal for job in jobs}))
    if chosen:
        study = _with_only(study, chosen, solvers)
    return Plan(_without_unpublished(jobs, notify), study, path, folder, classes)


def _classes_of(goal: Goal) -> tuple[type, type]:
    return type(goal.objective_function), type(goal.loss_function)


def _with_only(study: Study, chosen: list[str], solvers: list[LabelledSolver]) -> Study:
    """Drop the solver entries from which nothing is chosen, so that their files are not saved."""
    if used := [entry for entry in study.solvers if any(one.entry is entry for one in solvers)]:
        return study.model_copy(update={"solvers": used, "select": chosen})
    entries = [SolverEntry(solver=spec, label=spec) for spec in chosen]
    return study.model_copy(update={"solvers": entries, "select": None})


def _refuse_huge(runs: int) -> None:
    if runs > MOST_RUNS:
        count = f"{runs:,}" if runs < 10**18 else f"about 10^{math.log10(runs):.0f}"
        raise InputError(f"the study has {count} runs; split it into parts of at most {MOST_RUNS:,}")


def _paired(
    instances: list[Instance], goals: Goals, solvers: list[LabelledSolver], notify: Notify, check_suites: bool
) -> Iterator[tuple[Instance, list[_Pair]]]:
    """Yield each instance with the solvers and goals to run on it."""
    notify_once, hash_once = cache(notify), cache(sha256_of)

    @cache
    def pairs(suggested: tuple[tuple[str, Any], ...], weighted: bool) -> list[_Pair]:
        return [
            (one, goal, hash_once(frozenset(one.files()).union(*map(class_files, _classes_of(goal)))))
            for asked in dict.fromkeys(goals.expand(dict(suggested), weighted))
            for one, goal in _solvers_for(solvers, asked, notify_once)
        ]

    for instance in instances:
        found = pairs(tuple(instance.goal.items()), instance.has_weights)
        if check_suites or instance.is_custom:  # a missing file must show now, not hours into the study
            instance.sha256  # noqa: B018 (it is kept, so that resuming need not read the table again)
            for goal in {(goal.class_weight, goal.loss): goal for _, goal, _ in found}.values():
                with errors_at(instance.name):
                    row_weights(instance.load(), goal.class_weight)
                    goal.loss_function.targets(instance.load())
            for _, goal, _ in found:
                if not goal.takes_classes(len(instance.load().classes)):
                    cause = f"{'monotone trees' if goal.monotone else 'ensembles'} need two classes"
                    notify_once(f"recorded as unsupported ({cause}): {instance.sample.dataset}")
        yield instance, found


def _solvers_for(
    solvers: list[LabelledSolver], goal: Goal, notify: Notify
) -> list[tuple[LabelledSolver, Goal]]:
    """Pair the goal with each solver, but skip one whose only change is a switch that has no effect on it.

    A solver that cannot write a certificate gets the goal without one.
    """
    plain = replace(goal, certify=False)
    relevant = [one for one in solvers if not one.switch_off or one.switch_off.matters_for(goal)]
    if not relevant:
        raise InputError(f"the study has no solver left for {plain}")
    unable = [one for one in relevant if not accepts(one.solver, plain)]
    if len(unable) == len(relevant):
        unable[0].solver.prepare(plain)  # raises, and names the solvers that can
    if unable:
        notify(f"recorded as unsupported ({plain}): {', '.join(dict.fromkeys(one.label for one in unable))}")
    if goal.certify and not any(accepts(one.solver, goal) for one in relevant):
        notify(f"no solver of this study can certify its answer ({plain})")
    return [(one, goal if accepts(one.solver, goal) else plain) for one in relevant]


def _without_unpublished(jobs: list[Job], notify: Notify) -> list[Job]:
    """Drop the jobs of published results whose file has no row for them."""
    ours: list[Job] = []
    theirs: dict[Published, list[Job]] = defaultdict(list)
    for job in jobs:
        (theirs[job.solver] if isinstance(job.solver, Published) else ours).append(job)
    return ours + [job for results, asked in theirs.items() for job in results.matching(asked, notify)]
