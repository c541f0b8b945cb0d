"""Provably smallest decision trees. Each public name is imported on first use, to keep start-up short."""

from importlib import import_module as _import_module
from typing import TYPE_CHECKING as _TYPE_CHECKING

if _TYPE_CHECKING:
    from mintree.api import solve
    from mintree.data.dataset import Dataset
    from mintree.errors import CheckError, InputError, SolverCrash
    from mintree.estimator import MinTreeClassifier
    from mintree.problem.budget import Budget
    from mintree.problem.goal import Goal, Problem
    from mintree.problem.limits import Limits
    from mintree.problem.objective import Objective
    from mintree.problem.options import Option
    from mintree.problem.result import Interrupted, Result
    from mintree.solving.decision import DecisionSolver
    from mintree.solving.registry import get_solver
    from mintree.solving.run import Run
    from mintree.solving.solver import Library, Solver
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
    "Objective",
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
    "problem.budget": ["Budget"],
    "problem.goal": ["Goal", "Problem"],
    "problem.limits": ["Limits"],
    "problem.objective": ["Objective"],
    "problem.options": ["Option"],
    "problem.result": ["Interrupted", "Result"],
    "solving.decision": ["DecisionSolver"],
    "solving.registry": ["get_solver"],
    "solving.run": ["Run"],
    "solving.solver": ["Library", "Solver"],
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
