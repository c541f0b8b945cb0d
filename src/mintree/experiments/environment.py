"""Describes the software and hardware behind a record, without naming a user or a path."""

import os
import platform
import re
import subprocess
from contextlib import suppress
from functools import cache
from importlib import metadata
from pathlib import Path
from typing import Any

import psutil

from mintree.solving.solver import Solver


@cache
def versions(solver: type[Solver]) -> dict[str, str]:
    """Return the versions of Python, mintree, numpy and the solver's libraries."""
    found = {"python": platform.python_version()}
    for distribution in ("mintree", "numpy", *(library.distribution for library in solver.libraries)):
        with suppress(metadata.PackageNotFoundError):
            found[distribution] = metadata.version(distribution)
    return found


@cache
def commit() -> str | None:
    """Return mintree's commit: the one stamped into its wheel, or else that of its checkout."""
    package = Path(__file__).parents[1]
    with suppress(OSError):
        return (package / "commit.txt").read_text().strip()
    describe = ["describe", "--always", "--dirty", "--abbrev=40", "--exclude=*"]
    return _output("git", "-C", package.parents[1], "--git-dir=.git", *describe)


@cache
def machine() -> dict[str, Any]:
    """Describe this machine's processor, memory and system."""
    return {
        "cpu": _processor() or platform.machine(),
        "cores": os.cpu_count(),
        "memory_mb": psutil.virtual_memory().total // 2**20,
        "system": f"{platform.system()} {platform.machine()}",
    }


class LoadMeter:
    """Measures how busy other processes keep the machine, from the moment it is made."""

    def __init__(self) -> None:
        self._start = self._busy_and_total()

    def load(self, own_seconds: float) -> float:
        """Return the other processes' share of all cores' time, given the run's own CPU time.

        The system counts in steps of 10 ms, so the figure is coarse for a short run.
        """
        busy, total = (now - then for now, then in zip(self._busy_and_total(), self._start, strict=True))
        return round(min(1.0, max(0.0, busy - own_seconds) / total), 3) if total > 0 else 0.0

    @staticmethod
    def _busy_and_total() -> tuple[float, float]:
        times = psutil.cpu_times()._asdict()
        total = sum(seconds for kind, seconds in times.items() if "guest" not in kind)  # it is in "user"
        return total - times["idle"] - times.get("iowait", 0.0), total


def _output(*command: str | Path) -> str | None:
    with suppress(OSError, subprocess.CalledProcessError):
        return subprocess.check_output(command, text=True, stderr=subprocess.DEVNULL).strip()
    return None


def _processor() -> str | None:
    if platform.system() == "Darwin":
        return _output("/usr/sbin/sysctl", "-n", "machdep.cpu.brand_string")
    with suppress(OSError):
        if match := re.search(r"^model name\s*: (.+)$", Path("/proc/cpuinfo").read_text(), re.MULTILINE):
            return match[1]
    return None
