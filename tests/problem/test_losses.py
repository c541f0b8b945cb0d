"""The built-in losses `squared` and `brier`, against every tree in exact fractions."""

import json
import pickle
import re
import shlex
from fractions import Fraction

import numpy as np
import pytest

import mintree
from mintree import InputError, Tree
from mintree.cli import main
from mintree.testing.exhaustive import random_table

from .test_own_loss import every_tree, squared_error


def brier_sum(rows):
    classes = {y for _, y, _ in rows}
    return sum(squared_error([(x, int(y == one), w) for x, y, w in rows]) for one in classes)


def solve(X, y, loss, **settings):
    return mintree.solve(X, y, loss=loss, **{"solver": "exhaustive", "max_depth": 2} | settings)


TARGETS = {
    "classes": lambda random, rows: random.integers(0, 3, rows),
    "offset": lambda random, rows: 1e9 + random.normal(size=rows) * 1e-5,
    "tiny": lambda random, rows: random.normal(size=rows) * 1e-12,
    "outlier": lambda random, rows: np.append(1e12, random.normal(size=rows - 1)),
    "constant": lambda random, rows: np.full(rows, 0.1),
}


@pytest.mark.parametrize("seed", range(6))
@pytest.mark.parametrize("kind", TARGETS)
def test_the_optimum_and_the_bound_are_those_of_exact_fractions(kind, seed):
    values, random = random_table(seed).values, np.random.default_rng(seed)
    loss, cost = ("brier", brier_sum) if kind == "classes" else ("squared", squared_error)
    y = TARGETS[kind](random, len(values))
    weights = np.append(random.choice([0, 0.25, 1, 3], len(y) - 1), 1) if seed % 2 else np.ones(len(y))
    rows = list(zip(values.tolist(), map(Fraction, y.tolist()), map(Fraction, weights), strict=True))
    trees, whole = every_tree(rows, 2, cost, 1), cost(rows) or 1

    result, best = solve(values, y, loss, sample_weight=weights), min(total for _, total in trees)
    assert result.status == "optimal" and result.lower_bound <= best
    assert result.objective == pytest.approx(float(best), abs=1e-9 * whole)

    sparse = solve(values, y, loss, sample_weight=weights, objective="sparse", lambda_=0.1)
    best = min(total / whole + Fraction(size, 10) for size, total in trees)
    assert (sparse.status, sparse.objective) == ("optimal", pytest.approx(float(best), abs=1e-9))


@pytest.mark.parametrize(
    ("no", "yes", "keys"), [("n", "y", "n y"), (0, 1, "0 1"), (False, True, "false true")]
)
def test_a_probability_tree_keeps_its_leaves_in_every_form(no, yes, keys, tmp_path):
    result = solve([[0]] * 4 + [[1]] * 4, [no] * 7 + [yes], "brier")
    assert (result.objective, result.errors) == (1.5, 1)
    leaf = {"class": no, "probabilities": dict(zip(keys.split(), (0.75, 0.25), strict=True))}
    assert result.to_dict()["tree"]["right"] == leaf
    result.tree.save(path := tmp_path / "tree.json")
    assert Tree.load(path) == pickle.loads(pickle.dumps(result.tree)) == result.tree
    path.write_text(json.dumps(result.to_dict()))
    assert (Tree.load(path).classes, Tree.load(path).to_nested()) == ((no, yes), result.tree.to_nested())


@pytest.mark.parametrize("unit", [1e-200, 1e200])
def test_a_target_whose_squares_are_no_floats_is_refused(unit):
    with pytest.raises(InputError, match="another unit"):
        solve([[0], [1]], [unit, 2 * unit], "squared")


def prices(tmp_path, seventh="7.5"):
    cells = [seventh if row == 7 else f"{row}.5" for row in range(30)]
    (tmp_path / "p.csv").write_text("area,price\n" + "".join(f"{n % 25},{x}\n" for n, x in enumerate(cells)))
    return shlex.quote(str(tmp_path / "p.csv"))


@pytest.mark.parametrize("command", ["solve", "solve --target price --max-size=1", "frontier --max-size 1"])
def test_the_refusal_of_numeric_classes_prints_a_command_that_works(command, tmp_path, capsys):
    assert main(shlex.split(f"{command} {prices(tmp_path)}")) == 2
    advised = capsys.readouterr().err.splitlines()[-1]
    assert "--loss squared" in advised and main(shlex.split(advised)[1:]) == 0
    assert "squared error" in capsys.readouterr().out


@pytest.mark.parametrize(("cell", "cause"), [("", "missing"), ("inf", "infinite"), ("dear", "not a number")])
def test_the_command_refuses_a_bad_target_with_its_line(cell, cause, tmp_path, capsys):
    flags = "--target price --loss squared --max-size 1 --missing value"
    assert main(shlex.split(f"solve {prices(tmp_path, cell)} {flags}")) == 2
    said = capsys.readouterr().err
    assert re.search(f"line 9.*{cause}", said) and "--categorical" not in said
