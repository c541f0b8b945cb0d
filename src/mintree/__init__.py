"""Provably smallest decision trees. Each public name is imported on first use, to keep start-up short."""

from importlib import import_module as _import_module
from typing import TYPE_CHECKING as _TYPE_CHECKING

if _TYPE_CHECKING:
    from mintree.api import solve
    from mintree.data.dataset import Dataset
    from mintree.errors import CheckError, InputError, SolverCrash
    from mintree.estimator import MinTreeClassifier
    from mintree.solvers.base import Library, Solver
    from mintree.solvers.options import Option
    from mintree.solvers.problem import Goal, Limits, Problem
    from mintree.solvers.registry import get_solver
    from mintree.solvers.result import Interrupted, Result
    from mintree.solvers.run import Run
    from mintree.solvers.strategies import Budget, DecisionSolver
    from mintree.tree.rank_tree import RankTree
    from mintree.tree.tree import Tree

__all__ = [
    "Budget",
    "CheckError",
    "Dataset",
    "DecisionSolver",
    "Goal",
    "InputError",
    "Interrupted",
    "Library",
    "Limits",
    "MinTreeClassifier",
    "Option",
    "Problem",
    "RankTree",
    "Result",
    "Run",
    "Solver",
    "SolverCrash",
    "Tree",
    "get_solver",
    "solve",
]

_MODULES = {
    "api": ["solve"],
    "data.dataset": ["Dataset"],
    "errors": ["CheckError", "InputError", "SolverCrash"],
    "estimator": ["MinTreeClassifier"],
    "solvers.base": ["Library", "Solver"],
    "solvers.options": ["Option"],
    "solvers.problem": ["Goal", "Limits", "Problem"],
    "solvers.registry": ["get_solver"],
    "solvers.result": ["Interrupted", "Result"],
    "solvers.run": ["Run"],
    "solvers.strategies": ["Budget", "DecisionSolver"],
    "tree.rank_tree": ["RankTree"],
    "tree.tree": ["Tree"],
}


def __getattr__(name: str) -> object:
    if name == "__version__":
        return _import_module("importlib.metadata").version(__name__)
    for module, names in _MODULES.items():
        if name in names:
            return getattr(_import_module(f"{__name__}.{module}"), name)
    raise AttributeError(f"module {__name__!r} has no attribute {name!r}")


def __dir__() -> list[str]:
    return [*__all__, "__version__"]
