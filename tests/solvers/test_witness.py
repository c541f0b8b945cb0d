import random

import numpy as np
import pytest

from mintree.benchmarks import thesis
from mintree.data.dataset import Dataset
from mintree.problem.goal import Goal
from mintree.problem.limits import Limits
from mintree.problem.problem import Problem
from mintree.solvers.witness import SWITCHES, WitnessSolver
from mintree.solving.registry import get_solver
from mintree.solving.strategies import STRATEGIES
from mintree.testing.cases import CASES
from mintree.testing.exhaustive import optimum, random_table

COUNTERS = {
    "dirty_priority": "priority_choices",
    "starting_pair": "starting_pair_cuts",
    "dimension_reduction": "removed_extreme_cuts",
    "equivalent_cuts": "removed_equivalent_cuts",
    "dimension_merge": "merged_dimensions",
    "remove_duplicates": "removed_duplicates",
    "remove_dimensions": "removed_dimensions",
    "improvement_bound": "improvement_prunes",
    "pair_bound": "pair_bound",
    "threshold_constraints": "threshold_prunes",
    "dirty_constraints": "dirty_prunes",
    "subset_cache": "cache_prunes",
}


def solve(data, goal=Goal(), limits=Limits(), **options):
    return WitnessSolver(**options).solve(Problem(data, goal), limits)


def answer(result):
    assert result.status in ("optimal", "infeasible")
    return result.tree and (result.objective, result.tree.size)


def noise(rows, columns):
    chance = np.random.default_rng(0)
    return Dataset.from_arrays(chance.random((rows, columns)), chance.integers(2, size=rows))


def switched_on(**options):
    return {name for name, value in WitnessSolver(**options).settings.items() if value is True}


@pytest.mark.parametrize("classes", [2, 3, 4])
def test_random_switches_agree_with_exhaustive_search(classes):
    for seed in range(classes * 1000, classes * 1000 + 300):
        data, chance = random_table(seed, rows=11, columns=4, classes=classes), random.Random(seed)
        goal = Goal(
            objective=chance.choice(["size", "size", "depth"]),
            max_depth=chance.choice([None, None, 2, 3, 4]),
            max_size=chance.choice([None, None, None, 4]),
        )
        switches = {switch.name: chance.random() < 0.6 for switch in SWITCHES}
        result = solve(data, goal, strategy=chance.choice(list(STRATEGIES)), **switches)
        assert answer(result) == optimum(data, goal), seed


def test_each_preset_adds_its_section_of_the_thesis():
    presets = [switched_on(preset=name) for name in ("basic", "imp1", "imp2", "imp3", "imp4", "final")]
    assert [len(switches) for switches in presets] == [0, 2, 7, 9, 11, 12]
    assert presets == sorted(presets)
    assert presets[3] - presets[2] == {"improvement_bound", "pair_bound"}
    assert switched_on() == presets[-1] == set(COUNTERS)
    assert switched_on(preset="basic", subset_cache="on") == {"subset_cache"}


@pytest.mark.parametrize("switch", [switch.name for switch in SWITCHES])
def test_each_switch_alone_moves_its_own_counter(switch):
    base = noise(24, 3)
    values = np.c_[base.values, base.values[:, 0], np.zeros(len(base))]
    data = Dataset.from_arrays(np.r_[values, values[:1]], np.r_[base.labels, base.labels[:1]])
    plain, result = solve(data, preset="basic"), solve(data, preset="basic", **{switch: True})
    assert answer(result) == answer(plain)
    assert result.stats.keys() & COUNTERS.values() == {COUNTERS[switch]}
    assert result.stats[COUNTERS[switch]] > 0


def test_the_reduced_shape_is_recorded():
    data = Dataset.from_arrays(np.array([[0, 1, 0], [1, 0, 0], [2, 2, 2], [3, 2, 1]]), np.array([0, 1, 1, 0]))
    stats = solve(data).stats
    assert [stats[f"reduced_{name}"] for name in ("n", "d", "c", "delta", "D")] == [4, 2, 5, 2, 4]


def test_the_pair_bound_counts_cuts_and_not_levels():
    data = Dataset.from_arrays(np.arange(8)[:, None], np.arange(8) % 2)
    result = solve(data, Goal(objective="depth"))
    assert (result.stats["pair_bound"], *answer(result)) == (7, 3, 7)


@pytest.mark.parametrize(
    "goal", [Goal(max_errors=1), Goal(objective="errors", max_size=2), Goal(certify=True)], ids=str
)
def test_refuses_what_its_rules_do_not_cover(goal):
    assert not WitnessSolver.supports(goal)


def test_a_timeout_keeps_the_tree_the_bound_and_the_counters():
    result = solve(noise(120, 5), limits=Limits(seconds=1), pair_bound=False)
    assert (result.status, result.ended) == ("feasible", "timeout")
    assert 1 < result.lower_bound < result.objective
    assert result.stats["nodes"] > result.stats["improvement_prunes"] > 0
    assert result.seconds < 5


def test_a_tall_table_needs_no_mask_per_cut():
    values = np.random.default_rng(0).random((60_000, 3))
    data = Dataset.from_arrays(values, (values[:, 0] > 0.5) & (values[:, 1] > 0.3))
    result = solve(data, limits=Limits(memory_mb=100), preset="imp1")
    assert answer(result) == (2, 2)


@pytest.mark.parametrize("preset", ["imp3", "imp4", "final"])
def test_an_empty_threshold_constraint_does_not_end_the_threshold_loop(preset):
    """Ending it there gives 4 cuts."""
    assert answer(solve(CASES["past an idle threshold"].data, preset=preset)) == (3, 3)


@pytest.mark.parametrize(("rows", "columns"), [(30, 2), (30, 4), (34, 6)])
def test_agrees_with_cores_beyond_exhaustive_search(rows, columns):
    data = noise(rows, columns)
    proven = get_solver("cores").solve(Problem(data))
    assert proven.size >= 6
    assert answer(solve(data)) == answer(proven)


@pytest.mark.parametrize(
    ("name", "size"),
    [("auto/20/0", 4), ("cars/20/0", 6), ("ecoli/50/0", 6), ("hayes-roth/50/0", 9), ("lupus/50/0", 12)],
)
def test_published_optima(pmlb_folder, name, size):
    assert answer(solve(thesis.instance(name))) == (size, size)
