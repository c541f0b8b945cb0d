from itertools import combinations

import numpy as np
import pytest

from mintree.data.exact_cover import exact_cover
from mintree.data.generators import hidden_tree
from mintree.errors import InputError
from mintree.problem.goal import Goal
from mintree.problem.problem import Problem
from mintree.solvers.cores import CoresSolver
from mintree.solving.registry import get_solver


def is_cover(triples, size):
    return sorted(element for triple in triples for element in triple) == list(range(3 * size))


@pytest.mark.parametrize("seed", range(4))
@pytest.mark.parametrize("size", [2, 3, 4])
def test_a_planted_cover_is_read_back_from_the_shallowest_tree(size, seed):
    instance = exact_cover(size, 3 * size, seed)
    assert len(set(instance.triples)) == 3 * size
    assert is_cover(instance.planted, size)
    assert set(instance.planted) <= set(instance.triples)
    result = get_solver("witness").solve(Problem(instance.data, Goal(objective="depth")))
    assert (result.status, result.depth) == ("optimal", size)
    assert is_cover(instance.cover(result.tree), size)


@pytest.mark.parametrize("seed", range(4))
@pytest.mark.parametrize("size", [2, 3, 4])
def test_a_no_instance_has_an_obstacle_and_needs_a_deeper_tree(size, seed):
    instance = exact_cover(size, 3 * size, seed, solvable=False)
    assert len(instance.obstacle) % 2 == 1
    assert all(len(instance.obstacle & set(triple)) % 2 == 0 for triple in instance.triples)
    assert not any(is_cover(chosen, size) for chosen in combinations(instance.triples, size))
    result = get_solver("witness").solve(Problem(instance.data, Goal(objective="depth")))
    assert result.status == "optimal"
    assert result.depth > size
    assert instance.cover(result.tree) is None


def test_every_possible_triple_can_be_asked_for():
    assert len(exact_cover(2, 20, 0).triples) == 20
    assert len(exact_cover(2, 10, 0, solvable=False).triples) == 10


@pytest.mark.parametrize("seed", range(5))
def test_the_hidden_tree_bounds_the_errors_by_the_noise(seed):
    clean, noisy = (hidden_tree(80, 3, 4, seed, classes=3, noise=noise) for noise in (0, 0.1))
    assert np.array_equal(clean.values, noisy.values)
    assert np.count_nonzero(clean.labels != noisy.labels) == 8
    assert clean.classes == (0, 1, 2)
    goal = Goal(objective="errors", max_size=4)
    assert CoresSolver().solve(Problem(clean, goal)).errors == 0
    assert 0 < CoresSolver().solve(Problem(noisy, goal)).errors <= 8


@pytest.mark.parametrize(
    "make",
    [
        lambda: hidden_tree(5, 2, 5, 0),
        lambda: hidden_tree(5, 0, 1, 0),
        lambda: hidden_tree(5, 2, 1, 0, noise=1.5),
        lambda: hidden_tree(5, 2, 1, 0, classes=1),
        lambda: exact_cover(1, 1, 0),
        lambda: exact_cover(2, 21, 0),
        lambda: exact_cover(2, 11, 0, solvable=False),
        lambda: exact_cover(3, 3, 0, solvable=False),
    ],
)
def test_impossible_tables_are_refused(make):
    with pytest.raises(InputError):
        make()
