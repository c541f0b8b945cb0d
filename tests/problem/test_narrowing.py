import pickle
import tracemalloc

import numpy as np
import pandas as pd
import pytest

import mintree
from mintree.cli import main
from mintree.data import coded
from mintree.experiments.plan.instance import Rows
from mintree.problem import narrowing
from mintree.problem.goal import Goal
from mintree.problem.problem import Problem
from mintree.reading.frames import to_dataset
from mintree.reading.options import ReadOptions
from mintree.solving import registry
from mintree.testing.exhaustive import optimum
from mintree.tree.check import measure

GOALS = [
    {},
    {"objective": "depth"},
    {"max_errors": 1, "max_size": 2},
    {"max_errors": 2, "min_leaf": 2},
    {"objective": "errors", "max_size": 1},
    {"objective": "errors", "max_depth": 2, "class_weight": "balanced"},
    {"objective": "errors", "max_size": 2, "min_leaf": 3},
    {"objective": "sparse", "lambda_": 0.05},
    {"objective": "sparse", "lambda_": 0.23},
    {"objective": "regularized", "lambda_": 0.1},
]


def both_forms(seed, monkeypatch):
    random = np.random.default_rng(seed)
    X = pd.DataFrame({"x": random.integers(3, size=9), "name": random.choice([*"aabbcdefg", None], 9)})
    y, options = random.integers(2, size=9), ReadOptions(missing="value")
    weights = [1, *random.integers(3, size=8)] if seed % 2 else None
    plain = to_dataset(X, y, options, str, sample_weight=weights)
    monkeypatch.setattr(coded, "FEW_CATEGORIES", 1)
    monkeypatch.setattr(narrowing, "TALL_FACTOR", 1)
    monkeypatch.setattr(coded, "FEW_CELLS", 0)
    return X, plain, to_dataset(X, y, options, str, sample_weight=weights)


@pytest.mark.parametrize("seed", range(16))
def test_what_is_claimed_holds_for_the_whole_table(seed, monkeypatch):
    X, plain, data = both_forms(seed, monkeypatch)
    monkeypatch.setattr(narrowing, "BYTES_A_CELL", 2**32 // 9 // (1, 2, 3, 20)[seed // 2 % 4])
    for settings in GOALS:
        goal = Problem(plain, Goal(**settings)).goal
        result, best = registry.get_solver("cores").solve(Problem(data, goal)), optimum(plain, goal)
        best = best and best[0]
        assert bool(result.narrowed) == (result.status in ("feasible", "unknown"))
        assert result.status != "infeasible" or best is None
        if best is not None:
            assert result.lower_bound <= float(best) + 1e-9
        if result.tree:
            assert result.objective >= float(best) - 1e-9
            assert measure(result.tree, plain).errors == result.errors
            assert (result.tree.predict(X) != np.array(plain.classes)[plain.labels]).sum() == result.errors


def test_codes_read_like_the_array(monkeypatch):
    _, plain, data = both_forms(1, monkeypatch)
    assert isinstance(data.values, coded.CodedValues)
    for key in (2, -1, [1, 3], np.s_[2:5], np.s_[:, 2], np.s_[3, 1], np.s_[:, [0, 2]], ([1, 2], [0, 3])):
        assert np.array_equal(data.values[key], plain.values[key])
    assert (data.values + 1).tolist() == (plain.values + 1).tolist()
    assert pickle.loads(pickle.dumps(data)).values.T.tolist() == plain.values.T.tolist()
    assert np.array_equal(data.table.ranks, plain.table.ranks)
    assert Rows(data).sha256 == Rows(plain).sha256


@pytest.fixture
def customers():
    random = np.random.default_rng(0)
    X = pd.DataFrame({"name": [f"n{row}" for row in range(7000)], "x": random.integers(9, size=7000)})
    return X, (X.x > 3) ^ (random.random(7000) < 0.1)


@pytest.mark.parametrize(
    "words", [["solve"], ["solve", "--objective=errors", "--max-depth=2"], ["frontier", "--max-size=2"]]
)
def test_a_column_of_identifiers_is_named_and_takes_no_memory(words, customers, tmp_path, capsys):
    customers[0].assign(churn=customers[1]).to_csv(path := tmp_path / "churn.csv", index=False)
    main([words[0], "iris", *words[1:]])  # imports are slow to trace
    tracemalloc.start()
    status, peak = main([*words, str(path), "--categorical=name"]), tracemalloc.get_traced_memory()[1]
    tracemalloc.stop()
    printed = "".join(capsys.readouterr())
    assert status == 0
    assert peak < 2**27
    assert "--drop name" in printed
    assert "--memory-limit" not in printed


@pytest.mark.filterwarnings("ignore:.*identifier")
@pytest.mark.parametrize("settings", [{}, {"objective": "errors", "max_size": 1}])
def test_the_estimator_fits_a_real_tree_beside_identifiers(settings, customers):
    with pytest.warns(UserWarning, match="7,000 rare categories of 'name'"):
        model = mintree.MinTreeClassifier(categorical="name", **settings).fit(*customers)
    assert (model.status_, model.tree_.size) == ("feasible", 1)
    assert model.score(*customers) > 0.85


@pytest.mark.filterwarnings("ignore:.*identifier")
def test_a_certificate_needs_every_category(customers):
    with pytest.raises(mintree.InputError, match="all categories of 'name'"):
        mintree.solve(*customers, categorical="name", certify=True)
