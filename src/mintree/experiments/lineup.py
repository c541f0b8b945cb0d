"""Turns a study's solver entries into labelled solvers."""

import itertools
import re
from collections.abc import Callable, Iterator, Sequence
from typing import Any, NamedTuple

from mintree.errors import InputError
from mintree.experiments.study import SolverEntry, at
from mintree.problem.spec import parse_spec, spell, with_settings
from mintree.solving.registry import get_solver
from mintree.solving.solver import Solver, require_libraries


class Contender(NamedTuple):
    label: str
    solver: Solver
    key: str = ""  # of its entry in the study
    optional: bool = False
    for_perfect: bool | None = None  # as in the Option of the switch that it lacks


def lineup(
    entries: Sequence[SolverEntry], chosen: Sequence[str], origin: str, notify: Callable[[str], None]
) -> list[Contender]:
    """All of the study's solvers, or the `chosen` ones: each is a label, a solver's name or a new spec."""
    contenders: dict[str, Contender] = {}
    for place, entry in enumerate(entries, start=1):
        key = f"{origin}: solvers[{place}]"
        for contender in _expand(entry, key):
            if contender.label in contenders:
                raise InputError(f"{key}.label: two solvers are labelled {contender.label!r}")
            contenders[contender.label] = contender
    if chosen:
        contenders = {pick.label: pick for word in chosen for pick in _pick(word, list(contenders.values()))}
    installed = [contender for contender in contenders.values() if _is_installed(contender, notify)]
    for contender in installed:
        with at(contender.key):
            contender.solver.load()  # only this shows an unknown or missing back end
    return installed


def _pick(word: str, contenders: list[Contender]) -> list[Contender]:
    matches = [one._replace(optional=False) for one in contenders if word in (one.label, one.solver.name)]
    return matches or [Contender(word, get_solver(word))]


def _is_installed(contender: Contender, notify: Callable[[str], None]) -> bool:
    try:
        require_libraries(contender.label, contender.solver.libraries)
    except InputError as error:
        if not contender.optional:
            raise
        notify(f"{error}; it is left out")
        return False
    return True


def _expand(entry: SolverEntry, key: str) -> Iterator[Contender]:
    with at(f"{key}.solver"):
        get_solver(entry.solver)
    with at(f"{key}.options"):
        spec = with_settings(entry.solver, entry.options)
        get_solver(spec)
    for values in itertools.product(*entry.grid.values()):
        point = dict(zip(entry.grid, values, strict=True))
        with at(f"{key}.grid"):
            solver = get_solver(with_settings(spec, point))
        label = _label(entry.label or spec, point)
        yield Contender(label, solver, key, entry.optional)
        if entry.leave_one_out:
            for switch in [option for option in solver.options if solver.settings.get(option.name) is True]:
                off = {switch.name: False}
                lesser = get_solver(with_settings(parse_spec(spec)[0], solver.given | off))
                yield Contender(with_settings(label, off), lesser, key, entry.optional, switch.for_perfect)


def _label(template: str, point: dict[str, Any]) -> str:
    """Fill in each {option} of the grid, and append the options that the template does not mention."""
    label = re.sub(r"\{(\w+)\}", lambda name: spell(point.get(name[1], name[0])), template)
    return with_settings(label, {name: point[name] for name in point if f"{{{name}}}" not in template})
