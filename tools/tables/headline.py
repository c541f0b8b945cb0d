"""The README's table of results."""

from collections.abc import Iterator

import losses
import perfect
from studies import Row, of, proven, proven_of_all, slowest, speed_up, study


def results() -> Iterator[Row]:
    for goal, tables, ours, rival in _results():
        yield {"Goal": goal, "Tables": tables, "`cores` proves": ours, "Best rival": rival}


def _results() -> Iterator[tuple[str, str, str, str]]:
    thesis = study("thesis")
    yield (
        "Smallest perfect tree",
        "Small samples",
        f"{proven(thesis, 10)} of {len(thesis)}, within 10 s each",
        f"Witty proves {proven(perfect.witty())} within an hour each (published)",
    )
    for name, depth, tables in (("continuous", 3, "Large, continuous"), ("cp4im", 5, "Binary")):
        runs = losses.at_depth(name, depth)
        ours, rivals = of(runs, "cores"), runs[runs["label"] != "cores"]
        best = rivals.groupby("label")["solved"].sum().idxmax()
        count, ratio = proven(of(runs, best)), speed_up(runs, best)
        yield (
            f"Fewest errors at depth {depth}",
            tables,
            f"{proven_of_all(ours)}, within {slowest(ours)} each",
            f"{losses.RIVALS[best]} proves {count}, and takes {ratio} as long for those",
        )
    sparse, (rival, count) = study("sparse"), max(losses.published_sparse().items(), key=lambda pair: pair[1])
    yield (
        "Errors plus a price for each cut",
        "Binary",
        f"{proven_of_all(sparse)}, within {slowest(sparse)} each",
        f"{rival} proves {count} within 300 s each (published)",
    )
    regression = losses.at_depth("regression", 3)
    yield (
        "Least squared error at depth 3",
        "Continuous",
        f"{proven_of_all(regression)}, within {slowest(regression)} each",
        "Not measured",
    )
