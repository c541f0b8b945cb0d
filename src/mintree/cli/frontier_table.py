"""Prints a frontier as a table, with remarks on what the limits left undone."""

from collections.abc import Iterator

from tabulate import tabulate

from mintree.cli.outcome import number
from mintree.selection.choice import RULES
from mintree.selection.frontier import Frontier
from mintree.selection.sweep import Point
from mintree.solving.advice import explain
from mintree.wording import FrontEnd, listing


def table(found: Frontier) -> str:
    points, facts = found.curve, [found.facts_of(point) for point in found.curve]
    columns = {"size": [str(point.size) for point in points]}
    if found.goal.has_default_loss:
        columns["errors"] = [str(point.errors) for point in points]
    if found.goal.has_weights or not found.goal.has_default_loss:
        heading = "weighted" if found.goal.has_default_loss else found.goal.quantity
        columns[heading] = [number(point.objective) for point in points]
    columns["lower bound"] = [number(point.lower_bound) for point in points]
    columns["proven"] = ["yes" if point.proven else "no" for point in points]
    if found.scores:
        keys = {f"CV {found.score_title}": "score", "std. error": "standard_error"}
        style = "z.1%" if found.metric.is_share else "z.4f"
        for heading, key in (keys | {"scikit-learn": "sklearn_score"}).items():
            columns[heading] = ["-" if fact[key] is None else format(fact[key], style) for fact in facts]
        proven = [fact["proven_folds"] for fact in facts]
        columns["folds proven"] = [
            "-" if count is None else f"{count}/{len(found.folds)}" for count in proven
        ]
    rows = [list(columns), *zip(*columns.values(), strict=True)]  # as headers, the first would be padded
    lines = tabulate(rows, tablefmt="plain", stralign="right", disable_numparse=True).splitlines()
    if chosen := found.chosen:
        lines[1 + chosen.size] += "  <- chosen"
        reason = RULES[found.rule].format(metric=found.score_title)
        lines += ["", f"Chose size {chosen.size}: {reason} (--rule {found.rule})."]
        lines += [*_other_choices(found, chosen), "", str(chosen.tree)]
    return "\n".join(lines)


def _other_choices(found: Frontier, chosen: Point) -> Iterator[str]:
    if len(shares := dict.fromkeys(point.goal.min_leaf_share for point in found.points)) > 1:
        names = {share: f"{share:.0%}" if share else "none" for share in shares}
        whole, tried = "weight" if found.goal.has_weights else "rows", listing(names.values())
        if share := chosen.goal.min_leaf_share:
            yield f"Chose, and listed above, a least leaf of {names[share]} of the {whole} (tried: {tried})."
        else:
            yield f"Chose no least leaf (tried: {tried})."
    if chosen.is_greedy:
        yield "Chose scikit-learn's greedy tree, which scores better there than the tree of the search."
    elif any(is_greedy for _, is_greedy in found.candidates):
        yield "Chose the tree of the search, as scikit-learn's greedy tree scores no better."


def remarks(found: Frontier, max_size: int) -> Iterator[str]:
    if found.interrupted:
        progress = f" after {len(found.folds)} of {found.folds_usable} folds" if found.folds_usable else ""
        yield f"Interrupted{progress}."
    elif shortfall := found.shortfall:
        yield f"warning: {shortfall.worded(FrontEnd.SHELL)}"
    stops = [point.stop for point in found.curve if not point.proven]
    if stops and not found.interrupted:
        advice = explain(stops, found.limits).worded(FrontEnd.SHELL)
        yield f"Where a size is not proven, a better tree may exist. {advice}"
    if left_out := found.folds_asked - found.folds_usable:
        yield f"warning: {left_out} of the {found.folds_asked} folds hold one class only, and were left out."
    if found.chosen and found.chosen.size == max_size > 0 and found.chosen.objective:
        yield "The largest size was chosen, so a higher --max-size may do better."
    is_leaf = len(found.scores) > 1 and found.chosen and not found.chosen.tree.size
    if is_leaf and found.metric.is_share and not found.goal.has_weights:
        yield "No tree clearly beats the commonest class. To score the risk of a rare one, try --metric auc."
