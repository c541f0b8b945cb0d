"""Runs an outside program as a solver of a study. See docs/programs.md."""

import math
import re
import shlex
import shutil
import subprocess
import tempfile
from collections.abc import Collection, Mapping, Sequence
from functools import cached_property
from pathlib import Path

from mintree.errors import InputError, SolverCrash
from mintree.problem.constraints import CONSTRAINTS
from mintree.problem.goal import Goal
from mintree.problem.limits import Limits
from mintree.problem.narrowing import narrowed
from mintree.problem.objectives import BUILT_IN
from mintree.problem.options import Setting
from mintree.problem.problem import Problem
from mintree.problem.spec import spell, with_settings
from mintree.process.child import cause_of_death
from mintree.solvers.one_call import SHARE_OF_TIME
from mintree.solvers.program.protocol import Answers, ProgramTable, number_text
from mintree.solving.run import OnProgress, Run
from mintree.solving.solver import Solver

USUAL_CLAIMS = ("size", "depth", "errors", "regularized", "max_size", "max_depth", "max_errors")
_CLAIMS = (*BUILT_IN, *(constraint.keyword for constraint in CONSTRAINTS), "weights")
PLACEHOLDERS = (
    *("data", "weights", "objective", "max_size", "max_depth", "max_errors", "min_leaf", "lambda"),
    *("min_leaf_share", "seconds", "memory_mb", "threads", "seed"),
)
_PLACEHOLDER = re.compile(r"\{(\{\w+\})\}|(?<!\$)\{([A-Za-z_]\w*)\}")  # {{name}} and ${name} stay text
_NO_LIMIT = -1
_LEAST_ROUNDED_LIMIT = 10  # seconds; from here on, rounding down leaves a program at least 90% of its limit
_VERSION_SECONDS = 30


class _ProgramRun(Run):
    files: Path
    rows: ProgramTable

    @property
    def is_settled(self) -> bool:
        """A program never learns of the fallback leaf, so only a tree of its own can settle its run."""
        return self._meets_bounds(self._best_offered and self._best_offered.measures)


class Program(Solver):
    """A solver that starts `command` in `folder`, and takes its trees and bounds from its output.

    It runs only in a study, whose runner holds it to the limits and removes its files.
    """

    skips_impossible_goals = False  # the program must prove for itself that no tree fits

    def __init__(
        self,
        command: Sequence[str],
        folder: Path,
        claims: Collection[str],
        options: Mapping[str, Setting],
        version: str | Sequence[str] | None = None,
    ) -> None:
        self.command, self.folder = tuple(command), folder.resolve()
        self._version = version  # the text, or a command that prints it
        self.handles = claims  # type: ignore[misc]
        self.name, self.given = "program", dict(options)
        self.spec = with_settings(shlex.join(command), options)
        self.settings = self.given | {"command": shlex.join(command)}
        self._used = {match[2] for word in command for match in _PLACEHOLDER.finditer(word) if match[2]}
        for name in (name for name, value in options.items() if not isinstance(value, Setting)):
            raise InputError(f"the option {name} must be a word, a number, true or false; lists go in grid")
        for claim in sorted(claim for claim in claims if claim not in _CLAIMS and "." not in claim):
            raise InputError(f"handles has the unknown claim {claim!r}; use {', '.join(_CLAIMS)}")
        for name in sorted(self._used - {*PLACEHOLDERS, *options}):
            known = ", ".join([*PLACEHOLDERS, *options])
            raise InputError(
                f"unknown placeholder {{{name}}}; use {known}, or {{{{{name}}}}} for plain braces"
            )
        for name in sorted(options.keys() - self._used):
            raise InputError(f"the command has no {{{name}}}, so that setting would not reach the program")
        for name in sorted(options.keys() & {*PLACEHOLDERS, "command"} - {"seed"}):
            raise InputError(f"{name} cannot be an option, as mintree fills it in")

    def __reduce__(self) -> tuple[object, ...]:
        return Program, (self.command, self.folder, self.handles, self.given, self._version)

    def supports(self, goal: Goal) -> bool:  # type: ignore[override]
        return not goal.certify and goal.is_within(self.handles)

    @property
    def executable(self) -> Path:
        name = self.command[0]
        if found := shutil.which(self.folder / Path(name).expanduser() if "/" in name else name):
            return Path(found)
        if not (self.folder / name).is_file():
            raise InputError(f"there is no program {name!r}; each word of a command is an item of its list")
        advice = f"allow it with chmod +x {shlex.quote(name)}" if "/" in name else f"write ./{name}"
        raise InputError(f"cannot run {name!r}; {advice}")

    @cached_property
    def version(self) -> str | None:
        """As the study gives it, or the first line that its command prints."""
        if self._version is None or isinstance(self._version, str):
            return self._version
        try:
            printed = subprocess.check_output(
                self._version,
                cwd=self.folder,
                stdin=subprocess.DEVNULL,
                stderr=subprocess.STDOUT,
                errors="backslashreplace",
                timeout=_VERSION_SECONDS,
            )
        except (OSError, subprocess.SubprocessError) as error:
            raise InputError(f"the command for its version failed: {error}") from error
        return printed.strip().partition("\n")[0].strip()

    def load(self) -> None:
        super().load()
        _ = self.executable, self.version  # either raises if the study is wrong about it

    def start_run(self, problem: Problem, limits: Limits, on_progress: OnProgress | None = None) -> Run:
        """The files are written before the clock starts."""
        self.prepare(problem.goal)
        files, rows = (
            Path(tempfile.mkdtemp()),
            ProgramTable(narrowed(problem, limits.memory_bytes).problem.searched),
        )
        rows.write(files / "data.csv")
        if "weights" in self._used:
            rows.write_weights(files / "weights.txt")
        run = _ProgramRun(self.spec, problem, limits, on_progress)
        run.files, run.rows = files, rows
        return run

    def search(self, run: Run) -> None:
        assert isinstance(run, _ProgramRun)
        answers, process = Answers(run, run.rows), self._start(run)
        for line in process.stdout or ():
            try:
                if not answers.take(line):
                    print(line.removesuffix("\n"))
            except Exception:
                print(line.removesuffix("\n"))  # so that the log shows the answer that failed
                raise
        if status := process.wait():
            raise SolverCrash(f"the program {cause_of_death(status)}")
        if not answers.count:
            raise SolverCrash("the program printed no line of JSON with a tree or a lower_bound")

    def _start(self, run: _ProgramRun) -> "subprocess.Popen[str]":
        values = _placeholders(run) | {name: spell(value) for name, value in self.given.items()}
        words = [_PLACEHOLDER.sub(lambda match: match[1] or values[match[2]], word) for word in self.command]
        try:
            return subprocess.Popen(
                [self.executable, *words[1:]],
                cwd=self.folder,
                stdout=subprocess.PIPE,
                encoding="utf-8-sig",
                errors="backslashreplace",
            )
        except OSError as error:
            advice = "a script needs a first line such as #!/bin/sh, and Unix line ends"
            raise SolverCrash(f"cannot start {words[0]}: {error.strerror}; {advice}") from error


def _seconds_for_program(limit: float) -> float:
    """Leave the program time to stop and print its tree. Some programs take only whole seconds."""
    seconds = limit * SHARE_OF_TIME
    return math.floor(seconds) if limit >= _LEAST_ROUNDED_LIMIT else float(f"{seconds:.4g}")


def _placeholders(run: _ProgramRun) -> dict[str, str]:
    goal, limits = run.goal, run.limits
    numbers = {
        "max_size": goal.max_size,
        "max_depth": goal.max_depth,
        "max_errors": None if goal.counts_errors else goal.max_errors or 0,
        "min_leaf": goal.least_leaf,
        "min_leaf_share": goal.min_leaf_share or 0,
        "lambda": goal.lambda_ or 0,
        "seconds": _seconds_for_program(limits.seconds),
        "memory_mb": limits.memory_mb,
        "threads": limits.threads,
        "seed": 0,
    }
    return {
        "data": str(run.files / "data.csv"),
        "weights": str(run.files / "weights.txt"),
        "objective": goal.objective,
        **{name: number_text(_NO_LIMIT if value is None else value) for name, value in numbers.items()},
    }
