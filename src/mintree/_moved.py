"""Import paths of release 0.1.0 that have moved. Programs import the first two, and pickles name the rest.

The packages that held them call `keep_old_paths`, so `import mintree` pays nothing.
"""

import sys
from importlib import import_module
from types import ModuleType

# Old module: where to find its names, and those names. Going through `mintree` lets them move again.
_MOVED = {
    "mintree.data.exact_cover": ("mintree.benchmarks.exact_cover", "ExactCover cover_table exact_cover"),
    "mintree.data.generators": ("mintree.benchmarks.generators", "hidden_tree"),
    "mintree.solvers.base": ("mintree", "Library Solver"),
    "mintree.solvers.options": ("mintree", "Option"),
    "mintree.solvers.problem": ("mintree", "Goal Limits Problem"),
    "mintree.solvers.registry": ("mintree", "get_solver"),
    "mintree.solvers.result": ("mintree", "Interrupted Result"),
    "mintree.solvers.run": ("mintree", "Run"),
    "mintree.solvers.strategies": ("mintree", "Budget DecisionSolver"),
}


class _OldModule(ModuleType):
    """Imports the new home only when a name is asked for."""

    def __init__(self, name: str) -> None:
        super().__init__(name)
        self._home, names = _MOVED[name]
        self.__all__ = names.split()

    def __getattr__(self, name: str) -> object:
        if name not in self.__all__:
            raise AttributeError(f"module {self.__name__!r} has no attribute {name!r}")
        return getattr(import_module(self._home), name)


def keep_old_paths(package: str) -> None:
    for path in _MOVED:
        parent, _, child = path.rpartition(".")
        if parent == package:
            sys.modules[path] = _OldModule(path)
            setattr(sys.modules[package], child, sys.modules[path])
