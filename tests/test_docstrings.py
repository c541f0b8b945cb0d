"""The examples in the public docstrings give the output that they show."""

import doctest
from importlib import import_module

import pytest


@pytest.mark.parametrize(
    "module", ["api", "estimator.optimal", "estimator.tuned", "problem.loss", "selection.search"]
)
def test_the_examples_in_docstrings(module):
    failed, attempted = doctest.testmod(import_module(f"mintree.{module}"))
    assert attempted and not failed
