"""Makes the missing runs of a study for `mintree bench`, or only counts them."""

from collections.abc import Sequence
from contextlib import ExitStack
from dataclasses import dataclass
from pathlib import Path

from mintree.cli.bench_progress import StudyProgress, duration
from mintree.cli.data_options import notify
from mintree.experiments.plan.expand import Plan
from mintree.experiments.plan.job import Job
from mintree.experiments.plan.published import Published
from mintree.experiments.plan.resume import Agenda, Retry, agenda
from mintree.experiments.plan.save import save_study
from mintree.experiments.run.cluster import run_on_cluster
from mintree.experiments.run.journal import Journal
from mintree.experiments.run.local import run_locally
from mintree.experiments.run.shards import Shard, merge_shards
from mintree.experiments.run.slurm import SlurmOptions, slurm_jobs

_SHARD_WAIT_SECONDS = 3600  # for the folder's lock, which all shards of an array may want at once


@dataclass(frozen=True, kw_only=True)
class Runner:
    """A study, and the flags that say which of its runs to make, and where."""

    plan: Plan
    reuse: Sequence[Path]
    retry: Retry
    shard: Shard | None
    at_once: int
    scheduler: str | None
    slurm: SlurmOptions | None

    @property
    def jobs(self) -> list[Job]:
        return self.shard.select(self.plan.jobs) if self.shard else self.plan.jobs

    def forecast(self, out: Path | None) -> None:
        """Print the number of runs, and their worst-case time."""
        jobs, at_once = self.jobs, self.slurm.jobs if self.slurm else self.at_once
        todo = agenda(jobs, out, self.reuse, self.retry)
        labels = ", ".join(dict.fromkeys(job.label for job in jobs))
        worst = [job.worst_seconds for job in todo.pending if not isinstance(job.solver, Published)]
        seconds = max(max(worst, default=0), sum(worst) / at_once)
        print(f"{len(jobs)} runs on {len({job.instance for job in jobs})} instances: {labels}")
        print(f"{todo.done} done, {len(todo.copies)} to reuse, {len(todo.pending)} to run")
        print(f"At worst {duration(seconds)}, with {at_once} at once")

    def run(self, out: Path, with_report: bool, copy_data: bool) -> None:
        """Save the study in `out`, and make the runs that have no record there."""
        if self.shard:
            self._run_shard(self.shard, out, copy_data)
            return
        with Journal(out) as journal:
            merge_shards(journal, None)
            self._execute(self._prepare(journal, copy_data), journal)
            if with_report:
                from mintree.cli.report import report

                report([out])

    def _run_shard(self, shard: Shard, out: Path, copy_data: bool) -> None:
        """A shard holds the lock of `out` only at its start and its end."""
        with ExitStack() as stack:
            with Journal(out, _SHARD_WAIT_SECONDS) as journal:
                merge_shards(journal, shard)
                own = stack.enter_context(Journal(out / shard.folder_name))
                todo = self._prepare(journal, copy_data)
            todo.foreign = 0  # the other shards' records are no news
            self._execute(todo, own)
        with Journal(out, _SHARD_WAIT_SECONDS) as journal:
            merge_shards(journal, shard)
        notify(f"Shard {shard.number} of {shard.total} is done. Once all are, run: mintree report {out}")

    def _prepare(self, journal: Journal, copy_data: bool) -> Agenda:
        todo = agenda(self.jobs, journal.folder, self.reuse, self.retry)
        save_study(self.plan, journal.folder, copy_data, notify)
        journal.set_aside(todo.replaced)
        for record in todo.copies:
            journal.append(record)
        return todo

    def _execute(self, todo: Agenda, journal: Journal) -> None:
        self._warn_of_too_few_cores(max((job.limits.threads for job in todo.pending), default=0))
        with StudyProgress(todo, journal) as progress:
            callbacks = progress.record, progress.tick
            if not todo.pending:
                return
            if self.slurm:
                with slurm_jobs(todo.pending, self.slurm, journal.folder, notify) as slurm:
                    run_on_cluster(todo.pending, slurm.cluster, *callbacks, notify, slurm.renew)
            elif self.scheduler is not None:
                run_on_cluster(todo.pending, self.scheduler, *callbacks, notify)
            else:
                run_locally(todo.pending, self.at_once, *callbacks)

    def _warn_of_too_few_cores(self, threads: int) -> None:
        if self.scheduler is not None and threads > 1:
            notify(f"warning: a worker needs {threads} cores for each of its threads, or the times suffer")
        elif not self.slurm and (wanted := self.at_once * threads) > 1:
            from joblib import cpu_count  # it respects the affinity, and a container's quota

            if wanted > (cores := cpu_count()):
                need = f"--jobs {self.at_once} with --threads {threads} needs {wanted} cores"
                notify(f"warning: {need}, and there are {cores}; the times will suffer")
