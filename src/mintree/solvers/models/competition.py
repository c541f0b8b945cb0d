"""Runs an outside SAT or MaxSAT program that speaks the competitions' formats, and checks its solutions."""

import shlex
import shutil
import subprocess
import tempfile
import threading
from collections.abc import Callable, Iterable, Iterator
from contextlib import suppress
from dataclasses import dataclass
from pathlib import Path

import psutil

from mintree.encodings.dimacs import Clause, read_solution
from mintree.errors import InputError, SolverCrash

UNSATISFIABLE, OPTIMUM = "UNSATISFIABLE", "OPTIMUM FOUND"
_NORMAL_EXITS = (0, 10, 20, 30)  # the competitions' codes for unknown, satisfiable, unsatisfiable and optimal
_QUOTED_CHARACTERS = 300  # of a failed program's standard error


@dataclass
class FinalLines:
    """The text of a program's last `s` line and last `o` line."""

    verdict: str | None = None
    cost: str | None = None


def find_command(backend: str) -> list[str] | None:
    """The words of a command, or None if there is no such program."""
    try:
        words = shlex.split(backend)
    except ValueError as error:
        raise InputError(f"cannot read the back end {backend!r} as a command: {error}") from error
    program = words and shutil.which(Path(words[0]).expanduser() if words[0].startswith("~") else words[0])
    return [program, *words[1:]] if program else None


def run_program(
    backend: str,
    path: Path,
    hard: Iterable[Clause],
    variables: int,
    on_solution: Callable[[list[int]], object],
    seconds: float | None = None,
) -> FinalLines:
    """Run the command `backend` on a file.

    Each solution that satisfies `hard` goes to `on_solution`. After `seconds` the program gets SIGTERM, the
    competitions' request for its best solution. Its verdict is then ignored, and TimeoutError is raised.
    """
    report, was_stopped = FinalLines(), threading.Event()

    def stop() -> None:
        was_stopped.set()
        _signal_with_descendants(process, psutil.Process.terminate)

    with tempfile.TemporaryFile("w+", errors="replace") as stderr:
        process = _start(backend, path, stderr.fileno())
        timer = threading.Timer(threading.TIMEOUT_MAX if seconds is None else seconds, stop)
        try:
            timer.start()
            for words in _solutions(process.stdout or (), report):
                if solution := _checked(words, hard, variables):
                    on_solution(solution)
                elif not was_stopped.is_set():  # a stop may cut a solution short
                    raise SolverCrash(f"the back end {backend} printed a solution that breaks the clauses")
            status = process.wait()
        finally:
            timer.cancel()
            _signal_with_descendants(process, psutil.Process.kill)
            process.communicate()
        if was_stopped.is_set():
            raise TimeoutError
        claims_proof = report.verdict in (UNSATISFIABLE, OPTIMUM)
        if report.verdict is None or (claims_proof and status not in _NORMAL_EXITS):
            stderr.seek(0)
            fault = "printed no `s` line" if status in _NORMAL_EXITS else f"ended with the status {status}"
            complaint = " ".join(stderr.read().split())[-_QUOTED_CHARACTERS:]
            raise SolverCrash(f"the back end {backend} {fault}: {complaint}".removesuffix(": "))
    return report


def _start(backend: str, path: Path, stderr: int) -> "subprocess.Popen[str]":
    try:
        return subprocess.Popen(
            [*(find_command(backend) or [backend]), path],
            stdin=subprocess.DEVNULL,
            stdout=subprocess.PIPE,
            stderr=stderr,
            errors="replace",
        )
    except OSError as error:
        raise SolverCrash(f"cannot start the back end {backend}: {error.strerror}") from error


def _solutions(lines: Iterable[str], report: FinalLines) -> Iterator[list[str]]:
    """The words of each solution, which may span `v` lines up to the next `o` line. Fills in `report`."""
    words: list[str] = []
    for line in lines:
        match line.split():
            case ["s", *verdict]:
                report.verdict = " ".join(verdict)
            case ["v", *more]:
                words += more
            case ["o", cost, *_]:
                report.cost = cost
                if words:
                    yield words
                words = []
    if words:
        yield words


def _checked(words: list[str], hard: Iterable[Clause], variables: int) -> list[int] | None:
    try:
        solution = read_solution(words, variables)
    except ValueError:
        return None
    return None if any(map(set(solution).isdisjoint, hard)) else solution


def _signal_with_descendants(
    process: "subprocess.Popen[str]", send: Callable[[psutil.Process], None]
) -> None:
    """A wrapper script would not pass a signal on to the solver that it started."""
    if process.poll() is None:
        with suppress(psutil.NoSuchProcess):
            parent = psutil.Process(process.pid)
            # The parent goes first, or a wrapper could end with its child before it handles the signal.
            for member in [parent, *parent.children(recursive=True)]:
                with suppress(psutil.NoSuchProcess):
                    send(member)
