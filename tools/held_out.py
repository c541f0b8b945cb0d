"""Compares the tuned estimators with CART, tuned by cross-validation on as many leaves, on held-out rows.

    python tools/held_out.py OUT.jsonl [--metric accuracy|auc|r2] [--time-limit S] [--sets DATA ...]

Each set is split into five folds. Both learners choose their tree on the same five inner folds of the
training rows, and are scored on the rest. Each split adds a line to OUT.jsonl, so a stopped run goes on.
"""

import argparse
import json
import time
import warnings
from itertools import product
from pathlib import Path
from typing import Any

import pandas as pd
from sklearn.metrics import get_scorer
from sklearn.model_selection import GridSearchCV, KFold, StratifiedKFold
from sklearn.tree import DecisionTreeClassifier, DecisionTreeRegressor

from mintree import MinTreeClassifierCV, MinTreeRegressorCV
from mintree.benchmarks.sources import ReadOptions, load
from mintree.benchmarks.thesis import whole_set

FOLDS = 5
# Noisy sets of the suite thesis, one from each source. The defaults were chosen on the first group alone.
GROUPS = {
    "tuning": "australian breast-cancer bupa cleve colic diabetes glass2 haberman hepatitis spect",
    "fresh": "appendicitis auto backache biomed cloud contraceptive hungarian lupus lymphography schizo tae",
}
GROUP_OF = {name: group for group, names in GROUPS.items() for name in names.split()}
REGRESSION = "airfoil auction auto_mpg energe_h optical_net real_estate seoul_bike servo synch yacht"
SETS = {
    "accuracy": list(GROUP_OF),
    # Small and large tables with two classes, among them two with a rare class.
    "auc": [
        *("australian", "bupa", "diabetes", "haberman", "openml:dataset_credit-g", "openml:ilpd-numeric"),
        *("openml:pc1", "continuous:raisin", "continuous:rice", "continuous:wilt"),
    ],
    "r2": [f"regression:{name}" for name in REGRESSION.split()],
}


def compare(name: str, seed: int, fold: int, settings: dict[str, Any]) -> dict[str, float]:
    scoring = settings["scoring"]
    is_numeric = scoring == "r2"
    data = load(name, ReadOptions(numeric_target=is_numeric)) if ":" in name else whole_set(name)
    X, y = data.values, data.numeric_targets if is_numeric else data.labels
    splitter = (KFold if is_numeric else StratifiedKFold)(FOLDS, shuffle=True, random_state=seed)
    train, test = list(splitter.split(X, y))[fold]
    ours = (MinTreeRegressorCV if is_numeric else MinTreeClassifierCV)(cv=splitter, **settings)
    start = time.process_time()
    ours.fit(X[train], y[train])
    cpu_seconds = time.process_time() - start
    leaf = {"min_samples_split": [len(y) + 1]}
    grid = [leaf, {"max_leaf_nodes": range(2, ours.max_size + 2)}]
    greedy = (DecisionTreeRegressor if is_numeric else DecisionTreeClassifier)(random_state=0)
    cart = GridSearchCV(greedy, grid, cv=splitter, scoring=scoring).fit(X[train], y[train])
    folds_scored = sum(key.startswith("split") for key in ours.cv_results_)
    return {
        "mintree": 100 * get_scorer(scoring)(ours, X[test], y[test]),
        "cart": 100 * cart.score(X[test], y[test]),
        "mintree_cuts": ours.tree_.size,
        "cart_cuts": int(cart.best_estimator_.get_n_leaves()) - 1,
        "proven": ours.status_ == "optimal",
        "cpu_seconds": cpu_seconds,
        "inner_folds": folds_scored,
        "greedy": ours.greedy_,
        "inner_proven": ours.cv_results_["proven_folds"][1:].mean() / folds_scored,
    }


def report(lines: list[dict[str, Any]]) -> None:
    table = pd.DataFrame([line["measured"] | {"set": line["set"]} for line in lines]).groupby("set").mean()
    table["gain"] = table["mintree"] - table["cart"]
    print(table.round(2).to_string(), end="\n\n")
    groups = list(table.groupby(GROUP_OF)) if set(table.index) <= set(GROUP_OF) else []
    for title, sets in [*groups, ("all", table)]:
        mean, gain = sets.mean(), sets["gain"]
        print(
            f"{title}: {mean.mintree:.2f}% with {mean.mintree_cuts:.1f} cuts, CART {mean.cart:.2f}% with "
            f"{mean.cart_cuts:.1f}; gain {mean.gain:+.2f} points, standard error over sets {gain.sem():.2f}; "
            f"ahead on {sum(gain > 1e-9)} and behind on {sum(gain < -1e-9)} of {len(sets)}"
        )
    print(
        f"Of the chosen trees, {mean.proven:.0%} were proven optimal and {mean.greedy:.0%} greedy. Of the "
        f"inner folds' trees with a cut, at the chosen least leaf, {mean.inner_proven:.0%} were proven."
    )


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawTextHelpFormatter)
    parser.add_argument("out", type=Path)
    parser.add_argument("--sets", nargs="+")
    parser.add_argument("--metric", choices=SETS, default="accuracy")
    parser.add_argument("--repeats", type=int, default=1, help="of the five folds, each with its own seed")
    parser.add_argument("--time-limit", type=float, default=3.0, help="seconds for one tuned estimator")
    parser.add_argument("--rule")
    parser.add_argument("--min-samples-leaf", type=int, help="for mintree alone")
    given = parser.parse_args()
    settings = {name: getattr(given, name) for name in ("time_limit", "rule", "min_samples_leaf")}
    settings["scoring"] = given.metric.replace("auc", "roc_auc")
    warnings.filterwarnings(
        "ignore", ".*identifier|The tree is not proven|The cross-validation is incomplete"
    )
    lines = []
    with given.out.open("a+") as file:
        file.seek(0)
        known = list(map(json.loads, file))
        for seed, name, fold in product(range(given.repeats), given.sets or SETS[given.metric], range(FOLDS)):
            key = {"set": name, "seed": seed, "fold": fold, "settings": settings}
            if not (line := next((line for line in known if key.items() <= line.items()), None)):
                line = key | {"measured": compare(name, seed, fold, settings)}
                print(json.dumps(line), file=file, flush=True)
            lines.append(line)
    report(lines)


if __name__ == "__main__":
    main()
