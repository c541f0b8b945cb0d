"""The examples in the public docstrings give the output that they show. Those of trees are in tree/."""

import doctest
from importlib import import_module

import pytest

PROBLEM = ("budget", "goal", "limits", "loss", "objective", "options", "problem", "result")
MODULES = [
    *("api", "data.dataset", "estimator.optimal", "estimator.tuned", "selection.search"),
    *("tree.rank_tree", "solving.registry", "solving.run", "solving.solver", "testing.conformance"),
    *("encodings.cuts", "solvers.models.base", "solvers.models.sat_backend"),
    *(f"problem.{name}" for name in PROBLEM),
]


@pytest.mark.parametrize("module", MODULES)
def test_the_examples_in_docstrings(module):
    failed, attempted = doctest.testmod(import_module(f"mintree.{module}"))
    assert attempted and not failed
