"""What the files that earlier releases stored need in order to open: pickles, studies and certificates.

Old pickles name classes and functions by modules that no longer exist. `pickle` imports each module that a
file names, so an old module needs a stand-in in `sys.modules`. Its parent package calls `keep_old_paths` to
put it there, which costs `import mintree` nothing.
"""

import sys
from importlib import import_module
from types import ModuleType
from typing import Any

OLD_READ_KEYS = ("old_kinds",)
# The switches that old records have and no solver has now, with their defaults.
REMOVED_SWITCHES: dict[str, Any] = {"pair_packing": False, "parts_bound": True}
# For each old format of certificate, the versions of the reading rules that its writer may have used.
CERTIFICATE_RULES = {1: (1,), 2: (2, 1)}
RELEASE_OF_RULES = {1: "0.1.0", 2: "0.2.0"}

# For each old module: the module that has its names now, and those names.
_MOVED = {
    # Release 0.1.0
    "mintree.solvers.base": ("mintree", "Library Solver"),
    "mintree.solvers.options": ("mintree", "Option"),
    "mintree.solvers.problem": ("mintree", "Goal Limits Problem"),
    "mintree.solvers.registry": ("mintree", "get_solver"),
    "mintree.solvers.result": ("mintree", "Interrupted Result"),
    "mintree.solvers.run": ("mintree", "Run"),
    "mintree.solvers.strategies": ("mintree", "Budget DecisionSolver"),
    # Release 0.2.0
    "mintree.benchmarks.exact_cover": ("mintree.data.exact_cover", "ExactCover cover_table exact_cover"),
    "mintree.benchmarks.generators": ("mintree.data.generators", "hidden_tree"),
}


class _OldModule(ModuleType):
    """Imports the new module only when one of its names is asked for."""

    def __init__(self, name: str) -> None:
        super().__init__(name)
        self._home, names = _MOVED[name]
        self._names = names.split()

    def __getattr__(self, name: str) -> object:
        if name not in self._names:
            raise AttributeError(f"module {self.__name__!r} has no attribute {name!r}")
        return getattr(import_module(self._home), name)


def read_keys(stored: dict[str, Any]) -> dict[str, Any]:
    """A study's `read` table as ReadOptions takes it. `old_kinds` asked for the first reading rules."""
    keys = {key: value for key, value in stored.items() if key not in OLD_READ_KEYS}
    return keys | {"rules": 1} if stored.get("old_kinds") is True else keys


def keep_old_paths(package: str) -> None:
    """Register the stand-ins for the old modules of `package`."""
    for path in _MOVED:
        if path.rpartition(".")[0] == package:
            sys.modules[path] = _OldModule(path)
