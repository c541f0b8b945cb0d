"""A frontier in words: its table, its choice, and what was left undone."""

import shlex
from collections.abc import Iterator

from mintree.frontier.study import FrontierStudy


def table(study: FrontierStudy) -> str:
    points, facts = study.points, study.to_dict()["points"]
    columns = {
        "size": [str(point.size) for point in points],
        "errors": [str(point.errors) for point in points],
        **({"weighted": [_amount(point.objective) for point in points]} if study.is_weighted else {}),
        "lower bound": [_amount(point.lower_bound) for point in points],
        "proven": ["yes" if point.proven else "no" for point in points],
    }
    if study.scores:
        keys = {f"CV {study.score_title}": "score", "std. error": "standard_error"}
        for heading, key in (keys | {"scikit-learn": "sklearn_score"}).items():
            columns[heading] = ["-" if fact[key] is None else f"{fact[key]:.1%}" for fact in facts]
        proven = [fact["proven_folds"] for fact in facts]
        columns["folds proven"] = [
            "-" if count is None else f"{count}/{len(study.folds)}" for count in proven
        ]
    padded = [_aligned([heading, *cells]) for heading, cells in columns.items()]
    lines = ["  ".join(cells) for cells in zip(*padded, strict=True)]
    if chosen := study.chosen:
        lines[1 + chosen.size] += "  <- chosen"
        lines += [
            "",
            f"Chose size {chosen.size}: {study.reason} (--rule {study.rule}).",
            "",
            str(chosen.tree),
        ]
    return "\n".join(lines)


def remarks(study: FrontierStudy, max_size: int) -> Iterator[str]:
    if study.interrupted:
        progress = f" after {len(study.folds)} of {study.folds_usable} folds"
        yield f"Interrupted{progress * bool(study.folds_usable)}."
    elif study.shortfall:
        yield f"warning: a limit came first, so {study.shortfall}; raise --time-limit."
    elif not (study.narrowed or all(point.proven for point in study.points)):
        yield "Where a size is not proven, a better tree may exist; a higher --time-limit may settle it."
    for column in study.narrowed:
        fault = f"the search left out the rare categories of {column!r}, too many for the memory limit"
        yield f"No proof: {fault}. Go on with --drop {shlex.quote(column)}."
    if left_out := study.folds_asked - study.folds_usable:
        yield f"warning: {left_out} of the {study.folds_asked} folds hold one class only, and were left out."
    if study.chosen and study.chosen.size == max_size > 0 and study.chosen.objective:
        yield "The largest size was chosen, so a higher --max-size may do better."
    if len(study.scores) > 1 and study.chosen and not study.chosen.tree.size and not study.is_weighted:
        yield "No tree clearly beats the commonest class. To find a rare one, try --class-weight balanced."


def _amount(value: float) -> str:
    return str(value) if isinstance(value, int) else f"{value:.6g}"


def _aligned(cells: list[str]) -> list[str]:
    width = max(map(len, cells))
    return [cell.rjust(width) for cell in cells]
