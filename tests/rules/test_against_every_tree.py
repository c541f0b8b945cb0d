"""Each rule's optimum equals that of a list of every tree, each judged on a grid of all possible rows."""

import math
import random
import warnings
from functools import cache
from itertools import pairwise, product

import numpy as np
import pandas as pd
import pytest

import mintree
from mintree.problem.recoding import PRIOR_ROWS

LEVELS = {"a": [0, 1, 2, 3], "b": [0, 1, 2], "c": ["p", "q", "r"], "d": [0, 1]}


def table(seed, loss, gaps):
    rng = random.Random(seed)
    names = rng.choice(["ab", "abc", "ac", "abd"])
    rows = rng.randint(7, 16)
    X = pd.DataFrame({name: rng.choices(LEVELS[name], k=rows) for name in names})
    for name in sorted(set(names) & set("ab")) if gaps else ():
        X[name] = X[name].mask([row > 0 and rng.random() < 0.2 for row in range(rows)])
    y = [0, 1, *(rng.randint(0, 9 if loss == "squared" else 1) for _ in range(rows - 2))]
    return X, np.array(y), np.array(rng.choices([1, 2, 5] if seed % 3 == 0 else [1], k=rows))


def possible_rows(X):
    def cells(column):
        if column.name == "c":
            return [*sorted(set(column)), "unseen"]
        return [-2, *np.arange(-0.25, 2.5, 0.5), 2.75, 8, *([math.nan] if column.isna().any() else [])]

    return pd.DataFrame(product(*(cells(X[name]) for name in X)), columns=X.columns)


def allowed_cuts(X, y, weights, both, thresholds=None, group_categories=False, **_):
    """Each cut's column, and which of `both` the training rows and the possible ones go left."""
    for name in X:
        seen, cells = sorted(set(X[name].dropna())), both[name]
        if name == "c" and group_categories and len(seen) > 2:
            unit = weights / weights.mean()
            excess = unit * (y - np.average(y, weights=unit))
            score = {x: round(excess[X.c == x].sum() / (unit[X.c == x].sum() + PRIOR_ROWS), 9) for x in seen}
            order = sorted(seen, key=score.get)
            cells = cells.replace("unseen", min(order, key=lambda x: abs(score[x])))
            yield from ((name, cells.isin(order[:end]).to_numpy()) for end in range(1, len(order)))
        elif name == "c":
            yield from ((name, (cells != x).to_numpy()) for x in seen)
        else:
            middles = [(low + high) / 2 + 0.01 for low, high in pairwise(seen)]
            for limit in (thresholds or {}).get(name, [-math.inf, *middles]):
                yield name, (cells <= limit).to_numpy()
                yield name, ~(cells > limit).to_numpy()


def steps_up(grid, monotone):
    """Pairs of possible rows, of which the first may be predicted no higher than the second."""
    pairs = []
    for name, sign in (monotone or {}).items():
        others = [other for other in grid if other != name]
        for _, line in grid[grid[name].notna()].groupby(others, dropna=False):
            at = list(line.sort_values(name).index)[:: 1 if sign == "+" else -1]
            pairs += pairwise(at)
    return np.array(pairs, int).reshape(-1, 2).T


def every_tree(X, y, weights, grid, loss, max_size, max_depth, min_leaf=1, **rules):
    """The size, depth and cost of each tree that keeps the rules."""
    both = pd.concat([X, grid], ignore_index=True)
    cuts = {(name, left.tobytes()): left for name, left in allowed_cuts(X, y, weights, both, **rules)}

    @cache
    def trees(key, size, depth):
        inside = np.frombuffer(key, bool)
        if (rows := inside[: len(X)]).sum() < min_leaf:
            return []
        values = (0, 1) if loss == "errors" else (np.average(y[rows], weights=weights[rows]),)
        found = [(0, 0, frozenset(), value * inside.astype(float)) for value in values]
        for (name, _), left in cuts.items() if size and depth else ():
            sides = [trees((inside & side).tobytes(), size - 1, depth - 1) for side in (left, ~left)]
            for one, other in product(*sides):
                if (total := one[0] + other[0] + 1) <= size:
                    used = one[2] | other[2] | {name}
                    found.append((total, max(one[1], other[1]) + 1, used, one[3] + other[3]))
        return found

    lower, upper = steps_up(grid, rules.get("monotone")) + len(X)
    for size, depth, used, values in trees(np.ones(len(both), bool).tobytes(), max_size, max_depth):
        if len(used) <= rules.get("max_columns", 9) and (values[lower] <= values[upper] + 1e-12).all():
            yield size, depth, (2 if loss == "brier" else 1) * weights @ (values[: len(X)] - y) ** 2


def check(seed, loss, names):
    rng = random.Random(seed)
    X, y, weights = table(seed, loss, gaps=seed % 4 == 1)
    choices = {
        "thresholds": {"a": rng.sample([-1, 0, 0.5, 1, 1.5, 2, 7], 3)},
        "max_columns": rng.choice([0, 1, 1, 2, 2]),
        "monotone": {name: rng.choice("+-") for name in X if name == "a" or (name != "c" and seed % 2)},
        "group_categories": True,
    }
    goal = {name: choices[name] for name in names} | {"loss": loss, "min_leaf": rng.choice([1, 1, 2])}
    goal |= {"max_size": 3, "max_depth": 2 if seed % 4 == 1 else rng.choice([2, 3])}
    grid = possible_rows(X)
    trees = list(every_tree(X, y, weights, grid, **goal))
    scale = weights.sum() if loss == "errors" else min(cost for size, _, cost in trees if not size)
    allowed = int(min(cost for *_, cost in trees)) + rng.randint(-1, 2)
    objective = rng.choice(["errors", "sparse", "regularized", *["size", "depth"] * (loss == "errors")])
    if objective in ("size", "depth"):
        goal["max_errors"] = max(allowed, 0)
        values = [
            (size, depth)[objective == "depth"] for size, depth, cost in trees if cost <= max(allowed, 0)
        ]
    elif objective == "errors":
        values = [cost for *_, cost in trees]
    else:
        goal["lambda_"] = 0.02
        values = [
            cost / scale + 0.02 * (size if objective == "sparse" else depth) for size, depth, cost in trees
        ]
    solver = "exhaustive" if seed % 5 == 4 and objective not in ("size", "depth") else "cores"
    result = mintree.solve(
        X, y, sample_weight=weights, objective=objective, solver=solver, missing="value", **goal
    )
    assert result.status == ("optimal" if values else "infeasible")
    if not values:
        return
    assert result.objective == pytest.approx(min(values), abs=1e-9)
    assert result.lower_bound <= min(values) + 1e-12
    with warnings.catch_warnings(action="ignore"):  # of the unseen category
        tree = result.tree
        predicted = (tree.predict_proba(grid)[:, 1] if loss == "brier" else tree.predict(grid)).astype(float)
    lower, upper = steps_up(grid, goal.get("monotone"))
    assert (predicted[lower] <= predicted[upper] + 1e-12).all()
    cuts = [(tree.features[n.feature].column, n.threshold) for n in tree.nodes if hasattr(n, "threshold")]
    assert len({name for name, _ in cuts}) <= goal.get("max_columns", 9)
    assert all(at in goal.get("thresholds", {}).get(name, [at]) for name, at in cuts)


@pytest.mark.parametrize("loss", ["errors", "squared"])
def test_monotone_trees_of_four_cuts(loss):
    for seed in range(0, 12, 2):
        rng = np.random.default_rng(seed)
        X = pd.DataFrame({"a": rng.integers(0, 3, 30), "b": rng.integers(0, 3, 30)})
        y = (X.a + X.b + rng.integers(0, 4, 30)).to_numpy() // (4 if loss == "errors" else 1)
        goal = {"loss": loss, "max_size": 4, "max_depth": 3, "monotone": {"a": "+", "b": "+"}}
        least = min(cost for *_, cost in every_tree(X, y, np.ones(30), possible_rows(X), **goal))
        result = mintree.solve(X, y, objective="errors", **goal)
        assert (result.status, result.objective) == ("optimal", pytest.approx(least))


@pytest.mark.parametrize("loss", ["errors", "squared", "brier"])
@pytest.mark.parametrize(
    ("names", "tables"),
    [
        ("thresholds", 8),
        ("max_columns", 8),
        ("group_categories", 8),
        ("monotone", 24),
        ("thresholds monotone group_categories max_columns", 16),
    ],
)
def test_the_optimum_is_that_of_every_tree(loss, names, tables):
    for seed in range(tables):
        check(seed, loss, names.split())
