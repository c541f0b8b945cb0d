"""The examples in the docstrings of `mintree.analysis` give the output that they show."""

import doctest
from functools import cache
from pathlib import Path

import pytest

from mintree import analysis

load_once = cache(analysis.load_runs)


@pytest.mark.parametrize("name", [name for name in analysis.__all__ if name != "Report"])
def test_each_function_has_an_example_that_runs(name, tmp_path, monkeypatch):
    example = doctest.DocTestParser().get_doctest(getattr(analysis, name).__doc__, {}, name, None, None)
    (tmp_path / "results").symlink_to(Path(__file__).parents[2] / "results")
    monkeypatch.chdir(tmp_path)
    monkeypatch.setattr(analysis, "load_runs", load_once)
    failed, attempted = doctest.DocTestRunner().run(example)
    assert attempted and not failed
