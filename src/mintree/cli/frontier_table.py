"""Prints a frontier as a table, with remarks on what the limits left undone."""

from collections.abc import Iterator

from mintree.cli.outcome import number
from mintree.selection.frontier import Frontier
from mintree.solving.advice import explain
from mintree.wording import FrontEnd


def table(found: Frontier) -> str:
    points, facts = found.points, [found.facts_of(point) for point in found.points]
    columns = {
        "size": [str(point.size) for point in points],
        "errors": [str(point.errors) for point in points],
        **({"weighted": [number(point.objective) for point in points]} if found.is_weighted else {}),
        "lower bound": [number(point.lower_bound) for point in points],
        "proven": ["yes" if point.proven else "no" for point in points],
    }
    if found.scores:
        keys = {f"CV {found.score_title}": "score", "std. error": "standard_error"}
        for heading, key in (keys | {"scikit-learn": "sklearn_score"}).items():
            columns[heading] = ["-" if fact[key] is None else f"{fact[key]:.1%}" for fact in facts]
        proven = [fact["proven_folds"] for fact in facts]
        columns["folds proven"] = [
            "-" if count is None else f"{count}/{len(found.folds)}" for count in proven
        ]
    padded = [_aligned([heading, *cells]) for heading, cells in columns.items()]
    lines = ["  ".join(cells) for cells in zip(*padded, strict=True)]
    if chosen := found.chosen:
        lines[1 + chosen.size] += "  <- chosen"
        lines += [
            "",
            f"Chose size {chosen.size}: {found.reason} (--rule {found.rule}).",
            "",
            str(chosen.tree),
        ]
    return "\n".join(lines)


def remarks(found: Frontier, max_size: int) -> Iterator[str]:
    if found.interrupted:
        progress = f" after {len(found.folds)} of {found.folds_usable} folds" if found.folds_usable else ""
        yield f"Interrupted{progress}."
    elif shortfall := found.shortfall:
        yield f"warning: {shortfall.worded(FrontEnd.SHELL)}"
    stops = [point.stop for point in found.points if not point.proven]
    if stops and not found.interrupted:
        advice = explain(stops, found.limits).worded(FrontEnd.SHELL)
        yield f"Where a size is not proven, a better tree may exist. {advice}"
    if left_out := found.folds_asked - found.folds_usable:
        yield f"warning: {left_out} of the {found.folds_asked} folds hold one class only, and were left out."
    if found.chosen and found.chosen.size == max_size > 0 and found.chosen.objective:
        yield "The largest size was chosen, so a higher --max-size may do better."
    if len(found.scores) > 1 and found.chosen and not found.chosen.tree.size and not found.is_weighted:
        yield "No tree clearly beats the commonest class. To find a rare one, try --class-weight balanced."


def _aligned(cells: list[str]) -> list[str]:
    width = max(map(len, cells))
    return [cell.rjust(width) for cell in cells]
