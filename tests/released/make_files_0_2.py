"""How files/0.2.0 was made, from its tables and studies: by this script, under commit 6fdd8fd.

The files stand for what users have stored, so never make them again with later code.
"""

import json
import os
import pickle
from pathlib import Path

import make_files_0_1
import pandas as pd
from make_files_0_1 import run

import mintree
from mintree.data.exact_cover import exact_cover
from mintree.data.generators import hidden_tree
from mintree.solving import registry

MODELS = {
    "spellings": "spellings.csv --certificate spellings.proof",
    "colours": "spellings.csv --drop id --certificate colours.proof",
    "years": "years.csv --certificate years.proof",
    "times": "times.csv --old-kinds --certificate times.proof",
    "members": "members.csv --missing value --objective depth --certificate members.proof",
    "many": "many.csv --target target",
    "stamps": "stamps.csv",
    "ensemble": "members.csv --missing value --trees 3",
}


def pickles():
    X = pd.read_csv("members.csv", parse_dates=["joined"])
    y = X.pop("outcome")
    words = pd.read_csv("spellings.csv", index_col="id")
    pruned = {"missing": "value", "min_weight_fraction_leaf": 0.3, "objective": "errors", "max_depth": 2}
    goal = mintree.Goal(objective="sparse", lambda_=0.05, max_depth=2, min_leaf=2)
    data = mintree.Dataset.from_arrays([[0, 0], [0, 1], [1, 0], [1, 1]], list("abbb"), ["p", "q"])
    assert len(data.table) == 4  # the ranks are cached, and so pickled too
    return {
        "estimator": mintree.MinTreeClassifier(missing="value", class_weight="balanced").fit(X, y),
        "pruned": mintree.MinTreeClassifier(**pruned).fit(X, y, sample_weight=range(1, len(y) + 1)),
        "tuned": mintree.MinTreeClassifierCV(missing="value", max_size=3, cv=2).fit(X, y),
        "spellings": mintree.MinTreeClassifier().fit(words[["age", "colour"]], words["buys"]),
        "result": mintree.solve(X, y, missing="value", certify=True),
        "ensemble": mintree.solve(X, y, missing="value", trees=3),
        "problem": (mintree.Problem(data, goal), mintree.Limits(seconds=20, memory_mb=500, threads=2)),
        "solvers": {name: registry.solver_class(name)() for name in registry.names() if name != "program"},
        "generated": (exact_cover(size=2, triples=4, seed=0), hidden_tree(12, 2, 3, 0)),
        "names": {name: getattr(mintree, name) for name in mintree.__all__},
    }


def answers(stored):
    """What the release itself makes of its files."""
    X = pd.read_csv("members.csv", parse_dates=["joined"]).drop(columns="outcome")
    found = {}
    for name in ("estimator", "pruned", "tuned"):
        model = stored[name]
        found[f"{name}.pickle"] = [model.tree_.to_text(), model.predict_proba(X).tolist()]
    for name, flags in MODELS.items():
        applied = f"{flags.split()[0]} --missing value"
        found[f"{name}.json"] = [
            run(f"{x} {name}.json {y}").decode() for x, y in [("show", ""), ("predict", applied)]
        ]
    return found


if __name__ == "__main__":
    os.chdir(Path(__file__).parent / "files" / "0.2.0")
    for name, flags in MODELS.items():
        Path(f"{name}.nested.json").write_bytes(run(f"solve {flags} --json --out {name}.json"))
    for name in ("study", "spellings", "years"):
        run(f"bench {name}.toml --no-report --out {name}")
    for name, thing in (stored := pickles()).items():
        Path(f"{name}.pickle").write_bytes(pickle.dumps(thing))
    Path("answers.json").write_text(json.dumps(answers(stored), indent=1) + "\n")
    make_files_0_1.registry = registry  # which had moved
    Path("surface.json").write_text(json.dumps(make_files_0_1.surface(), indent=1) + "\n")
