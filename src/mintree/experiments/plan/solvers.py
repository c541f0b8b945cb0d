"""Turns a study's solver entries into labelled solvers."""

import re
from collections.abc import Iterator, Sequence
from pathlib import Path
from typing import Any, NamedTuple

from mintree.errors import InputError
from mintree.experiments.plan.published import Published
from mintree.experiments.plan.schema import SolverEntry
from mintree.experiments.plan.source_hash import class_files, listed_files, program_files
from mintree.experiments.plan.study_file import at, combinations
from mintree.problem.options import Option
from mintree.problem.spec import parse_spec, spell, with_settings
from mintree.reading.options import Notify
from mintree.solvers.program import USUAL_CLAIMS, Program
from mintree.solving.registry import get_solver
from mintree.solving.solver import Solver, require_libraries


class Contender(NamedTuple):
    label: str
    solver: Solver
    key: str = ""  # of its entry in the study
    optional: bool = False
    lacks: Option | None = None  # the switch that is left out
    seed: int | None = None
    sources: tuple[Path, ...] = ()  # those that the study lists

    def files(self) -> list[Path]:
        """The user's own, whose edit outdates its records."""
        if isinstance(self.solver, Published):
            return [self.solver.path]
        if isinstance(self.solver, Program):
            return [*self.sources, *program_files(self.solver)]
        return [*self.sources, *class_files(type(self.solver))]


def lineup(
    entries: Sequence[SolverEntry], chosen: Sequence[str], origin: str, folder: Path, notify: Notify
) -> list[Contender]:
    """All of the study's solvers, or the `chosen` ones: each is a label, a solver's name or a new spec."""
    contenders: list[Contender] = []
    labels: set[str] = set()
    for place, entry in enumerate(entries, start=1):
        key = f"{origin}: solvers[{place}]"
        seeds: list[int | None] = [*entry.seeds] if entry.seeds else [None]
        for seed in seeds:
            for contender in _expand(entry, seed, key, folder):
                if seed == seeds[0] and contender.label in labels:
                    raise InputError(f"{key}.label: two solvers are labelled {contender.label!r}")
                labels.add(contender.label)
                contenders.append(contender)
    if chosen:
        picks = {(pick.label, pick.seed): pick for word in chosen for pick in _pick(word, contenders)}
        contenders = list(picks.values())
    installed = [contender for contender in contenders if _is_installed(contender, notify)]
    for contender in installed:
        with at(contender.key):
            contender.solver.load()  # only this shows an unknown or missing back end
    return installed


def _pick(word: str, contenders: list[Contender]) -> list[Contender]:
    matches = [one._replace(optional=False) for one in contenders if word in (one.label, one.solver.name)]
    return matches or [Contender(word, get_solver(word))]


def _is_installed(contender: Contender, notify: Notify) -> bool:
    try:
        require_libraries(contender.label, contender.solver.libraries)
        if contender.optional and isinstance(contender.solver, Program):
            contender.solver.load()
    except InputError as error:
        if not contender.optional:
            raise
        notify(f"{error}; it is left out")
        return False
    return True


def _expand(entry: SolverEntry, seed: int | None, key: str, folder: Path) -> Iterator[Contender]:
    if entry.results:
        with at(key):
            solver: Solver = Published(
                folder / Path(entry.results).expanduser(), entry.source or entry.results
            )
        yield Contender(entry.label or Path(entry.results).stem, solver, key)
        return
    with at(f"{key}.sources"):
        sources = tuple(listed_files(entry.sources or (), folder))
    with at(f"{key}.grid"):
        points = combinations(entry.grid)
    title = entry.label or with_settings(entry.solver or Path((entry.command or [""])[0]).name, entry.options)
    for point in points:
        solver = _solver(entry, point, {} if seed is None else {"seed": seed}, key, folder)
        whole = Contender(_label(title, point), solver, key, entry.optional, None, seed, sources)
        yield whole
        for switch in solver.options if entry.leave_one_out else ():
            if solver.settings.get(switch.name) is True:
                off = {switch.name: False}
                lesser = get_solver(
                    with_settings(parse_spec(entry.solver or "")[0], parse_spec(solver.spec)[1] | off)
                )
                label = with_settings(whole.label, off)
                yield whole._replace(label=label, solver=lesser, lacks=switch)


def _solver(
    entry: SolverEntry, point: dict[str, Any], seed: dict[str, int], key: str, folder: Path
) -> Solver:
    if entry.command:
        with at(f"{key}.command"):
            return Program(entry.command, folder, entry.handles or USUAL_CLAIMS, entry.options | point | seed)
    spec = entry.solver or ""
    with at(f"{key}.solver"):
        solver = get_solver(spec)
    for place, settings in (("options", entry.options), ("grid", point), ("seeds", seed)):
        if settings:
            with at(f"{key}.{place}"):
                solver = get_solver(spec := with_settings(spec, settings))
    return solver


def _label(template: str, point: dict[str, Any]) -> str:
    """Fill in each {option} of the grid, and append the options that the template does not mention."""
    label = re.sub(r"\{(\w+)\}", lambda name: spell(point.get(name[1], name[0])), template)
    return with_settings(label, {name: point[name] for name in point if f"{{{name}}}" not in template})
