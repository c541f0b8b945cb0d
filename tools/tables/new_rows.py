"""The table that compares the tuned estimators with CART, from the output of tools/held_out.py."""

from collections.abc import Iterator

import pandas as pd
from studies import RESULTS, Row

_SCORES = {"Accuracy": "splits", "AUC": "auc", "R²": "r2"}
_TIE = 1e-9


def scores() -> Iterator[Row]:
    for score, name in _SCORES.items():
        splits = pd.read_json(RESULTS / "held-out" / f"{name}.jsonl.gz", lines=True)
        tables = pd.DataFrame(list(splits["measured"])).groupby(splits["set"]).mean()
        mean, gains = tables.mean(), (tables["mintree"] - tables["cart"]) / 100
        yield {
            "Score": score,
            "mintree": f"{mean['mintree'] / 100:.3f}, {mean['mintree_cuts']:.1f} cuts",
            "Tuned CART": f"{mean['cart'] / 100:.3f}, {mean['cart_cuts']:.1f} cuts",
            "Gain (standard error)": f"{gains.mean():+.3f} ({gains.sem():.3f})",
            "Tables won, lost": f"{sum(gains > _TIE)}, {sum(gains < -_TIE)}",
        }
