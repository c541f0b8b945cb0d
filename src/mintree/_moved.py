"""Opens pickles of earlier releases, which name classes and functions by modules that no longer exist.

`pickle` imports each module that a file names, so an old module needs a stand-in in `sys.modules`. Its
parent package calls `keep_old_paths` to put it there, which costs `import mintree` nothing.
"""

import sys
from importlib import import_module
from types import ModuleType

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


def keep_old_paths(package: str) -> None:
    """Register the stand-ins for the old modules of `package`."""
    for path in _MOVED:
        if path.rpartition(".")[0] == package:
            sys.modules[path] = _OldModule(path)
