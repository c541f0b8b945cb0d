"""Carries out the jobs of mintree bench, or forecasts them."""

from collections.abc import Sequence
from dataclasses import dataclass
from pathlib import Path

from mintree.cli.data_options import notify
from mintree.cli.tally import Tally, duration
from mintree.experiments.plan.job import Job
from mintree.experiments.plan.published import Published
from mintree.experiments.plan.resume import Retry, agenda
from mintree.experiments.run.cluster import run_on_cluster
from mintree.experiments.run.journal import Journal
from mintree.experiments.run.local import run_locally


@dataclass(frozen=True)
class Conductor:
    jobs: Sequence[Job]
    reuse: Sequence[Path]
    retry: Retry
    at_once: int
    scheduler: str | None

    def forecast(self, out: Path | None) -> None:
        plan = agenda(self.jobs, out, self.reuse, self.retry)
        labels = ", ".join(dict.fromkeys(job.label for job in self.jobs))
        worst = [job.worst_seconds for job in plan.pending if not isinstance(job.solver, Published)]
        seconds = max(max(worst, default=0), sum(worst) / self.at_once)
        print(f"{len(self.jobs)} runs on {len({job.instance for job in self.jobs})} instances: {labels}")
        print(f"{plan.done} done, {len(plan.copies)} to reuse, {len(plan.pending)} to run")
        print(f"At worst {duration(seconds)}, with {self.at_once} at once")

    def run(self, out: Path, with_report: bool) -> None:
        with Journal(out) as journal:
            plan = agenda(self.jobs, out, self.reuse, self.retry)
            journal.set_aside(plan.replaced)
            for record in plan.copies:
                journal.append(record)
            self._warn_of_crowding(max((job.limits.threads for job in plan.pending), default=0))
            with Tally(plan, journal) as tally:
                if self.scheduler is None:
                    run_locally(plan.pending, self.at_once, tally.record, tally.tick)
                elif plan.pending:
                    run_on_cluster(plan.pending, self.scheduler, tally.record, tally.tick)
            if with_report:
                from mintree.cli.report import report

                report([out])

    def _warn_of_crowding(self, threads: int) -> None:
        if self.scheduler is not None and threads > 1:
            notify(f"warning: a worker needs {threads} cores for each of its threads, or the times suffer")
        elif (wanted := self.at_once * threads) > 1:
            from joblib import cpu_count  # it knows of affinity, and of a container's quota

            if wanted > (cores := cpu_count()):
                crowd = f"--jobs {self.at_once} with --threads {threads} needs {wanted} cores"
                notify(f"warning: {crowd}, and there are {cores}; the times will suffer")
