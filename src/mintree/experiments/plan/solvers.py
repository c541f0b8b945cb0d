"""Expands a study's solver entries into labelled solvers."""

import re
from collections.abc import Iterator, Sequence
from pathlib import Path
from typing import Any, NamedTuple

from mintree.errors import InputError
from mintree.experiments.plan.published import Published
from mintree.experiments.plan.schema import SolverEntry
from mintree.experiments.plan.source_hash import class_files, listed_files, program_files
from mintree.experiments.plan.study_file import combinations, errors_at
from mintree.problem.options import Option
from mintree.problem.spec import parse_spec, spell, with_settings
from mintree.solvers.program import USUAL_CLAIMS, Program
from mintree.solving.registry import get_solver
from mintree.solving.solver import Solver, require_libraries
from mintree.wording import Notify


class LabelledSolver(NamedTuple):
    """A solver with its options set, under its name in reports."""

    label: str
    solver: Solver
    key: str = ""  # of its entry in the study
    optional: bool = False
    switch_off: Option | None = None  # the switch that `leave_one_out` has turned off
    seed: int | None = None
    sources: tuple[Path, ...] = ()  # the files that its entry lists
    entry: SolverEntry | None = None  # None if only a flag names it

    def files(self) -> list[Path]:
        """Return the user's files whose edit outdates this solver's records."""
        if isinstance(self.solver, Published):
            return [self.solver.path]
        if isinstance(self.solver, Program):
            return [*self.sources, *program_files(self.solver)]
        return [*self.sources, *class_files(type(self.solver))]


def labelled_solvers(
    entries: Sequence[SolverEntry], chosen: Sequence[str], origin: str, folder: Path, notify: Notify
) -> list[LabelledSolver]:
    """Expand the entries, and load the solvers' libraries.

    Parameters
    ----------
    entries : sequence of SolverEntry
    chosen : sequence of str
        If any are given, only these are kept. Each is a label, a solver's name or a new spec.
    origin : str
        The study's name, for messages.
    folder : Path
        The study's folder, to which its paths are relative.
    notify : callable
        Is told of optional solvers that are not installed.

    Returns
    -------
    list of LabelledSolver
    """
    solvers: list[LabelledSolver] = []
    labels: set[str] = set()
    for place, entry in enumerate(entries, start=1):
        key = f"{origin}: solvers[{place}]"
        seeds: list[int | None] = [*entry.seeds] if entry.seeds else [None]
        for seed in seeds:
            for labelled in _expand(entry, seed, key, folder):
                if seed == seeds[0] and labelled.label in labels:
                    raise InputError(f"{key}.label: two solvers are labelled {labelled.label!r}")
                labels.add(labelled.label)
                solvers.append(labelled._replace(entry=entry))
    if chosen:
        picks = {(pick.label, pick.seed): pick for word in chosen for pick in _pick(word, solvers)}
        solvers = list(picks.values())
    installed = [labelled for labelled in solvers if _is_installed(labelled, notify)]
    for labelled in installed:
        with errors_at(labelled.key):
            labelled.solver.load()  # only this shows an unknown or missing back end
    return installed


def _pick(word: str, solvers: list[LabelledSolver]) -> list[LabelledSolver]:
    matches = [one._replace(optional=False) for one in solvers if word in (one.label, one.solver.name)]
    return matches or [LabelledSolver(word, get_solver(word))]


def _is_installed(labelled: LabelledSolver, notify: Notify) -> bool:
    try:
        require_libraries(labelled.label, labelled.solver.libraries)
        if labelled.optional and isinstance(labelled.solver, Program):
            labelled.solver.load()
    except InputError as error:
        if not labelled.optional:
            raise
        notify(f"{error}; it is left out")
        return False
    return True


def _expand(entry: SolverEntry, seed: int | None, key: str, folder: Path) -> Iterator[LabelledSolver]:
    if entry.results:
        with errors_at(key):
            solver: Solver = Published(
                folder / Path(entry.results).expanduser(), entry.source or entry.results
            )
        yield LabelledSolver(entry.label or Path(entry.results).stem, solver, key)
        return
    with errors_at(f"{key}.sources"):
        sources = tuple(listed_files(entry.sources or (), folder))
    with errors_at(f"{key}.grid"):
        points = combinations(entry.grid)
    title = entry.label or with_settings(entry.solver or Path((entry.command or [""])[0]).name, entry.options)
    for point in points:
        solver = _solver(entry, point, {} if seed is None else {"seed": seed}, key, folder)
        base = LabelledSolver(_label(title, point), solver, key, entry.optional, None, seed, sources)
        yield base
        for switch in solver.options if entry.leave_one_out else ():
            if solver.settings.get(switch.name) is True:
                off = {switch.name: False}
                variant = get_solver(
                    with_settings(parse_spec(entry.solver or "")[0], parse_spec(solver.spec)[1] | off)
                )
                label = with_settings(base.label, off)
                yield base._replace(label=label, solver=variant, switch_off=switch)


def _solver(
    entry: SolverEntry, point: dict[str, Any], seed: dict[str, int], key: str, folder: Path
) -> Solver:
    if entry.command:
        with errors_at(f"{key}.command"):
            options = entry.options | point | seed
            return Program(entry.command, folder, entry.handles or USUAL_CLAIMS, options, entry.version)
    spec = entry.solver or ""
    with errors_at(f"{key}.solver"):
        solver = get_solver(spec)
    for place, settings in (("options", entry.options), ("grid", point), ("seeds", seed)):
        if settings:
            with errors_at(f"{key}.{place}"):
                solver = get_solver(spec := with_settings(spec, settings))
    return solver


def _label(template: str, point: dict[str, Any]) -> str:
    """Fill in each {option} of the grid, and append the options that the template does not mention."""
    label = re.sub(r"\{(\w+)\}", lambda name: spell(point.get(name[1], name[0])), template)
    return with_settings(label, {name: point[name] for name in point if f"{{{name}}}" not in template})
