"""The manual's own encoding conforms, and gets what the built-in ones get."""

import shutil
from pathlib import Path

import pytest

from mintree import ModelSolver, Problem, get_solver
from mintree.testing import check
from mintree.testing.problems import chequered


@pytest.fixture(autouse=True)
def example(monkeypatch):
    monkeypatch.syspath_prepend(Path(__file__).parents[2] / "examples")


def test_it_conforms():
    check("own_encoding.Complete", "exhaustive", "strategies", "refusals", "time_limit")


@pytest.mark.parametrize("switch", ["on", "off"])
def test_it_has_lazy_and_reduce(switch):
    result = get_solver(f"own_encoding.Complete:lazy={switch},reduce={switch}").solve(Problem(chequered(0)))
    assert (result.status, result.size) == ("optimal", 3)
    assert ("sampled_rows" in result.stats, "reduced_n" in result.stats) == (switch == "on",) * 2


@pytest.mark.skipif(not shutil.which("cadical"), reason="needs cadical")
def test_it_takes_an_outside_program():
    result = get_solver("own_encoding.Complete:backend=cadical,strategy=binary").solve(Problem(chequered(0)))
    assert (result.status, result.size) == ("optimal", 3)


@pytest.mark.parametrize("name", ["narodytska", "janota", "cpsat", "ilp"])
def test_the_built_in_encodings_have_the_same_base(name):
    assert isinstance(get_solver(name), ModelSolver)
