"""Runs a function in a forked child, under hard limits on time and memory.

The child joins the process group of a guard: a shell that waits for the end of a pipe which only the parent
holds, and then kills its group. So however the parent dies, the child and what it started die too, and the
child need not cooperate. A child's own children have guards of their own, which fire in turn.

This uses os.fork, as multiprocessing refuses to work inside daemonic processes, such as Dask's workers.
"""

import gc
import math
import os
import signal
import socket
import struct
import subprocess
import threading
import time
import warnings
from collections.abc import Callable, Collection
from contextlib import ExitStack, suppress
from multiprocessing import connection
from typing import Any, NamedTuple, NoReturn, Self

from mintree.errors import SolverCrash
from mintree.process.child_side import MAXRSS_UNIT, Send, Work, redirect_streams, serve
from mintree.process.output import Output
from mintree.process.process_tree import ProcessTree
from mintree.process.signals import signals_held
from mintree.search.exits import check_exit

_TICK_SECONDS = 0.02
_RECEIVE_TIMEOUT = struct.pack("ll", 1, 0)  # a second, so that a child frozen in mid-message blocks nobody
_UNKNOWN_EXIT = (0, 0, 0.0)
_GUARD = ["/bin/sh", "-c", "read line; kill -s KILL 0"]

_running: set["Child"] = set()
_forking = threading.Lock()  # no thread may fork while another holds pipes that are not yet in `_running`


class Usage(NamedTuple):
    """What a child and its descendants have cost."""

    wall_seconds: float
    cpu_seconds: float
    peak_memory_mb: float
    waited_seconds: float | None = None


class Child:
    """Starts `work(send)` at once. What it sends reaches `on_message` during `poll`, `join` or `close`."""

    usage: Usage  # once it is closed

    def __init__(
        self, work: Work, on_message: Send, *, seconds: float, memory_bytes: int, output: Output | None = None
    ) -> None:
        self._on_message, self._output = on_message, output
        self._memory_bytes = memory_bytes
        self._start = self._sampled = time.monotonic()
        self._deadline = self._start + seconds
        self._inherited_bytes: int | None = None
        self._ending: tuple[str, Any] | None = None  # ("return", value) or ("raise", error)
        self._exit: tuple[int, int, float] | None = None  # its status, peak bytes and CPU seconds
        # Ctrl-C must not unwind the child into the parent's code, nor leave it half started.
        try:
            with signals_held() as release, _forking:
                self._fork(work, release)
        except OSError as error:
            raise SolverCrash(f"cannot start a process: {error.strerror}") from error
        except KeyboardInterrupt:
            self.close()
            raise

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *error: object) -> None:
        self.close()

    def set_deadline(self, seconds: float) -> None:
        """Let the child run for that many seconds from now."""
        self._deadline = time.monotonic() + seconds

    def poll(self) -> bool:
        """Deliver messages and enforce the limits, without waiting. True once the child is closed."""
        if self not in _running:
            return True
        if self._output:
            self._output.read()
        if not self._receive(until=time.monotonic() + _TICK_SECONDS) or self._ending or self._has_exited():
            self.close()
        elif error := self._limit_error():
            self.close()
            self._ending = self._ending or ("raise", error)
        return self not in _running

    def join(self) -> Any:
        """Wait for the work's value. Raises its error, TimeoutError, MemoryError or SolverCrash."""
        with self:
            while not self.poll():
                check_exit()
                wait([self])
        death = SolverCrash(f"the solver's process {cause_of_death((self._exit or _UNKNOWN_EXIT)[0])}")
        kind, value = self._ending or ("raise", death)
        if kind == "raise":
            raise value
        return value

    def close(self) -> None:
        """Kill whatever still runs, and deliver the last messages."""
        if self not in _running:
            return
        wall_seconds = time.monotonic() - self._start
        if not self._ending and not self._exit:
            self._processes.scan()
            self._processes.sample()
        self._processes.note_waiting()
        self._processes.kill_descendants()
        with suppress(OSError):
            os.killpg(self._guard.pid, signal.SIGKILL)
        if not self._exit:
            with suppress(ProcessLookupError):
                os.kill(self._pid, signal.SIGKILL)  # it may not have joined the group yet
            self._has_exited(flags=0)
        _, peak, own_seconds = self._exit or _UNKNOWN_EXIT
        try:
            self._receive(until=math.inf)
        finally:
            with _forking:
                self._close_pipes()
            self._guard.wait()
            added = max(self._processes.peak_bytes, peak - (self._inherited_bytes or peak))
            cpu_seconds = max(self._processes.cpu_seconds, own_seconds)
            self.usage = Usage(wall_seconds, cpu_seconds, added / 2**20, self._processes.waited_seconds)

    def _fork(self, work: Work, release: Callable[[], None]) -> None:
        quiet = subprocess.DEVNULL
        with ExitStack() as undo:
            self._guard = undo.enter_context(
                subprocess.Popen(_GUARD, stdin=subprocess.PIPE, stdout=quiet, stderr=quiet, process_group=0)
            )
            self._pipe, childs_end = map(_connection, socket.socketpair())
            undo.callback(self._pipe.close)
            try:
                with warnings.catch_warnings(action="ignore", category=DeprecationWarning):  # about threads
                    self._pid = os.fork()
                _running.add(self)
                if not self._pid:
                    _run_as_child(work, childs_end, self._guard.pid, release, self._output)
            finally:
                childs_end.close()
            self._processes = ProcessTree(self._pid)
            undo.pop_all()

    def _close_pipes(self) -> None:
        _running.discard(self)
        self._pipe.close()
        if self._guard.stdin:
            self._guard.stdin.close()

    def _receive(self, until: float) -> bool:
        """Deliver the messages that have arrived. Return False if the pipe has closed."""
        while time.monotonic() < until and self._pipe.poll():
            try:
                kind, value = self._pipe.recv()
            except (EOFError, OSError):
                return False
            if kind == "start":
                self._inherited_bytes = value
                self._processes.start_from(value)
            elif kind == "message":
                self._on_message(value)
            else:
                self._ending = kind, value
        return True

    def _limit_error(self) -> Exception | None:
        now = time.monotonic()
        if now - self._sampled >= _TICK_SECONDS:
            self._sampled = now
            self._processes.sample()
        if self._processes.peak_bytes > self._memory_bytes:
            return MemoryError(f"over the memory limit of {self._memory_bytes / 2**20:g} MB")
        return TimeoutError() if now >= self._deadline else None

    def _has_exited(self, flags: int = os.WNOHANG) -> bool:
        """Ask the system. The pipe does not show an exit, as a grandchild may hold it open."""
        try:
            pid, status, spent = os.wait4(self._pid, flags)
        except ChildProcessError:  # SIGCHLD is ignored, so the system kept nothing
            self._exit = _UNKNOWN_EXIT
            return True
        if pid:
            code = os.waitstatus_to_exitcode(status)
            self._exit = code, spent.ru_maxrss * MAXRSS_UNIT, spent.ru_utime + spent.ru_stime
        return bool(pid)


def cause_of_death(code: int) -> str:
    """Put an exit status into words. A negative one is a signal."""
    if code < 0:
        return f"was killed by signal {-code} ({signal.strsignal(-code)})"
    return f"exited with status {code}" if code else "ended without an answer"


def wait(children: Collection[Child]) -> None:
    """Sleep until one of these children is worth a `poll`."""
    if all(child in _running for child in children):
        ends = [end for child in children for end in (child._pipe, child._output) if end]
        connection.wait(ends, _TICK_SECONDS if ends else 0)  # type: ignore[arg-type]


def _connection(end: socket.socket) -> connection.Connection:
    end.setblocking(True)
    end.setsockopt(socket.SOL_SOCKET, socket.SO_RCVTIMEO, _RECEIVE_TIMEOUT)
    return connection.Connection(end.detach())


def _run_as_child(
    work: Work, pipe: connection.Connection, group: int, release: Callable[[], None], output: Output | None
) -> NoReturn:
    status = 1
    try:
        os.setpgid(0, group)  # before letting go of the guard's pipe, so that the guard cannot miss us
        for child in list(_running):
            child._close_pipes()
        _forking.release()
        gc.freeze()  # collecting inherited objects would copy their pages, and run their finalizers
        release()
        for number in (signal.SIGTERM, signal.SIGCHLD):
            signal.signal(number, signal.SIG_DFL)
        redirect_streams()
        if output:
            output.capture()
        serve(work, pipe)
        status = 0
    except SystemExit as request:
        status = request.code if isinstance(request.code, int) else 1
    finally:
        os._exit(status)
