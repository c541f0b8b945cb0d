"""Compares MinTreeClassifierCV with CART, tuned by cross-validation on as many leaves, on held-out rows.

    python tools/held_out.py OUT.jsonl [--time-limit S] [--repeats N] [--sets A B ...]

Each set is split into five folds. Both learners choose their size on the same five inner folds of the
training rows, and are scored on the rest. Each split adds a line to OUT.jsonl, so a stopped run goes on.
"""

import argparse
import json
import warnings
from itertools import product
from pathlib import Path
from typing import Any

import pandas as pd
from sklearn.model_selection import GridSearchCV, StratifiedKFold
from sklearn.tree import DecisionTreeClassifier

from mintree import MinTreeClassifierCV
from mintree.benchmarks.thesis import whole_set

FOLDS = 5
# Noisy sets of the suite thesis, one from each source. The defaults were chosen on the first group alone.
GROUPS = {
    "tuning": "australian breast-cancer bupa cleve colic diabetes glass2 haberman hepatitis spect",
    "fresh": "appendicitis auto backache biomed cloud contraceptive hungarian lupus lymphography schizo tae",
}
GROUP_OF = {name: group for group, names in GROUPS.items() for name in names.split()}


def compare(name: str, seed: int, fold: int, settings: dict[str, Any]) -> dict[str, float]:
    data = whole_set(name)
    X, y = data.values, data.labels
    splitter = StratifiedKFold(FOLDS, shuffle=True, random_state=seed)
    train, test = list(splitter.split(X, y))[fold]
    ours = MinTreeClassifierCV(cv=splitter, **settings).fit(X[train], y[train])
    leaf = {"min_samples_split": [len(y) + 1]}
    grid = [leaf, {"max_leaf_nodes": range(2, ours.max_size + 2)}]
    cart = GridSearchCV(DecisionTreeClassifier(random_state=0), grid, cv=splitter).fit(X[train], y[train])
    return {
        "mintree": 100 * ours.score(X[test], y[test]),
        "cart": 100 * cart.score(X[test], y[test]),
        "mintree_cuts": ours.tree_.size,
        "cart_cuts": int(cart.best_estimator_.get_n_leaves()) - 1,
    }


def report(lines: list[dict[str, Any]]) -> None:
    table = pd.DataFrame([line["measured"] | {"set": line["set"]} for line in lines]).groupby("set").mean()
    table["gain"] = table["mintree"] - table["cart"]
    print(table.round(2).to_string(), end="\n\n")
    for title, sets in [*table.groupby(lambda name: GROUP_OF.get(name, "other")), ("all", table)]:
        mean, gain = sets.mean(), sets["gain"]
        print(
            f"{title}: {mean.mintree:.2f}% with {mean.mintree_cuts:.1f} cuts, CART {mean.cart:.2f}% with "
            f"{mean.cart_cuts:.1f}; gain {mean.gain:+.2f} points, standard error over sets {gain.sem():.2f}; "
            f"ahead on {sum(gain > 1e-9)} and behind on {sum(gain < -1e-9)} of {len(sets)}"
        )


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawTextHelpFormatter)
    parser.add_argument("out", type=Path)
    parser.add_argument("--sets", nargs="+", default=list(GROUP_OF))
    parser.add_argument("--repeats", type=int, default=1, help="of the five folds, each with its own seed")
    parser.add_argument("--time-limit", type=float, default=2.0, help="seconds for one MinTreeClassifierCV")
    parser.add_argument("--rule", default=MinTreeClassifierCV().rule)
    parser.add_argument("--min-samples-leaf", type=int, default=1, help="for mintree alone")
    given = parser.parse_args()
    settings = {name: getattr(given, name) for name in ("time_limit", "rule", "min_samples_leaf")}
    warnings.filterwarnings("ignore", ".*identifier")
    lines = []
    with given.out.open("a+") as file:
        file.seek(0)
        known = list(map(json.loads, file))
        for seed, name, fold in product(range(given.repeats), given.sets, range(FOLDS)):
            key = {"set": name, "seed": seed, "fold": fold, "settings": settings}
            if not (line := next((line for line in known if key.items() <= line.items()), None)):
                line = key | {"measured": compare(name, seed, fold, settings)}
                print(json.dumps(line), file=file, flush=True)
            lines.append(line)
    report(lines)


if __name__ == "__main__":
    main()
