"""Measures and kills a process together with everything that it has started."""

import os
import signal
import time
from contextlib import suppress
from pathlib import Path

import psutil

_SCAN_SECONDS = 0.1  # at least, between two scans for new descendants
_SCAN_SHARE = 0.01  # the most of our time that scans may take, as each reads every process of the machine


class ProcessTree:
    """A process and its descendants. Memory that they inherit, such as libraries, does not count."""

    def __init__(self, root: int) -> None:
        self._root: psutil.Process | None = None
        with suppress(psutil.NoSuchProcess):  # if SIGCHLD is ignored, an ended child is gone at once
            self._root = psutil.Process(root)
        self._inherited: dict[psutil.Process, int] = {}
        self._next_scan = time.monotonic() + _SCAN_SECONDS
        self.peak_bytes = 0
        self.cpu_seconds = 0.0
        self.waited_seconds: float | None = None  # the most that one thread waited for a core; Linux only

    def start_from(self, inherited_bytes: int) -> None:
        if self._root:
            self._inherited[self._root] = inherited_bytes

    def sample(self) -> None:
        if time.monotonic() >= self._next_scan:
            self.scan()
        self.note_waiting()
        memory, cpu = 0, 0.0
        for process, inherited in list(self._inherited.items()):
            try:
                memory += max(0, process.memory_info().rss - inherited)
                if len(self._inherited) > 1:  # a lone process reports its time when it is reaped
                    cpu += sum(process.cpu_times()[:4])  # its own, and that of children it has waited for
            except psutil.Error:
                del self._inherited[process]
        self.peak_bytes = max(self.peak_bytes, memory)
        self.cpu_seconds = max(self.cpu_seconds, cpu)

    def note_waiting(self) -> None:
        for process in self._inherited:
            with suppress(OSError):
                for thread in Path(f"/proc/{process.pid}/task").iterdir():
                    nanoseconds = int((thread / "schedstat").read_bytes().split()[1])
                    self.waited_seconds = max(self.waited_seconds or 0.0, nanoseconds / 1e9)

    def scan(self) -> None:
        """Look for new descendants."""
        start = time.thread_time()
        with suppress(psutil.Error):
            for process in self._root.children(recursive=True) if self._root else ():
                if process not in self._inherited:
                    self._inherited[process] = _shared_bytes(process)
        self._next_scan = time.monotonic() + max(_SCAN_SECONDS, (time.thread_time() - start) / _SCAN_SHARE)

    def kill_descendants(self) -> None:
        """Kill the known descendants with their process groups, which they may have founded themselves."""
        for process in self._inherited.keys() - {self._root}:
            with suppress(OSError):
                if process.is_running() and (group := os.getpgid(process.pid)) != os.getpgrp():
                    os.killpg(group, signal.SIGKILL)


def _shared_bytes(process: psutil.Process) -> int:
    try:
        memory = process.memory_full_info()
    except psutil.Error:
        return 0
    return max(0, memory.rss - memory.uss)
