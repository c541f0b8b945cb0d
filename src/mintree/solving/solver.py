"""The interface that every solver has."""

from abc import ABC, abstractmethod
from collections.abc import Iterable
from dataclasses import replace
from importlib import import_module
from importlib.util import find_spec
from typing import ClassVar, NamedTuple

from mintree.errors import InputError
from mintree.problem.goal import Goal, Limits, Problem
from mintree.problem.result import Ending, Interrupted, Result
from mintree.solving import registry
from mintree.solving.isolation import search_in_child
from mintree.solving.options import Option, Setting, spell
from mintree.solving.run import OnProgress, Run
from mintree.tree.rank_tree import RankTree


class Library(NamedTuple):
    """An outside library that a solver needs."""

    module: str
    distribution: str  # its name for pip

    @property
    def is_installed(self) -> bool:
        return find_spec(self.module.partition(".")[0]) is not None


def install_command(libraries: Iterable[Library]) -> str:
    """What installs those that are missing; empty if none is."""
    missing = [library.distribution for library in libraries if not library.is_installed]
    return f"pip install {' '.join(missing)}" if missing else ""


def require_libraries(name: str, libraries: Iterable[Library]) -> None:
    if command := install_command(libraries):
        raise InputError(f"{name} needs a missing library: {command}")


class Solver(ABC):
    """Subclasses write `search`. A solver keeps no state between calls of `solve`."""

    options: ClassVar[tuple[Option, ...]] = ()
    presets: ClassVar[dict[str, dict[str, Setting]]] = {}  # the settings that the option `preset` stands for
    libraries: ClassVar[tuple[Library, ...]] = ()
    exact: ClassVar[bool] = True  # given the time, it proves its answer
    isolated: ClassVar[bool] = False  # search in a child process, for code that cannot be interrupted

    def __init__(self, /, **options: object) -> None:
        self.name = registry.name_of(type(self))
        known = {option.name: option for option in self.options}
        if unknown := options.keys() - known.keys():
            raise InputError(
                f"{self.name} has no option {min(unknown)!r}; it has {', '.join(known) or 'none'}"
            )
        given = {name: known[name].parse(value) for name, value in options.items()}
        self.spec = f"{self.name}:{','.join(f'{key}={spell(given[key])}' for key in given)}".rstrip(":")
        # Without the preset's name, two spellings of one configuration have equal settings.
        settings = {option.name: option.default for option in self.options} | given
        if self.presets:
            settings |= self.presets[str(settings["preset"])] | given
            del settings["preset"]
        self.settings: dict[str, Setting] = settings

    @classmethod
    def supports(cls, goal: Goal) -> bool:
        """By default, only the smallest perfect tree."""
        return goal.is_perfect and not goal.involves_depth and not goal.certify

    def load(self) -> None:
        """Import what `search` needs, so that imports are not timed."""
        import_module("numpy.ma")  # which numpy.unique loads on first use
        require_libraries(self.name, self.libraries)
        for library in self.libraries:
            with registry.loading(self.name, library.module):
                import_module(library.module)

    def prepare(self, goal: Goal) -> None:
        """Raise InputError unless this solver can run here, and on this goal."""
        if not self.supports(goal):
            able = ", ".join(registry.supporting(goal)) or "none"
            raise InputError(f"{self.name} does not support this problem ({goal}); solvers that do: {able}")
        self.load()

    @abstractmethod
    def search(self, run: Run) -> None:
        """Report trees and bounds to `run`. Raise TimeoutError or MemoryError at a limit."""

    def solve(
        self, problem: Problem, limits: Limits = Limits(), on_progress: OnProgress | None = None
    ) -> Result:
        self.prepare(problem.goal)
        run = Run(self.spec, problem, limits, on_progress)
        try:
            result = run.result(self._search_to_the_end(problem, run))
            return _certified(result, problem, run) if problem.goal.certify else result
        except KeyboardInterrupt:
            raise Interrupted(run.result("interrupted")) from None

    def _search_to_the_end(self, problem: Problem, run: Run) -> Ending:
        try:
            _settle_the_obvious(problem, run)
            if not run.is_settled:
                search_in_child(self.search, run) if self.isolated else self.search(run)
        except TimeoutError:
            return "timeout"
        except MemoryError as error:
            run.message = str(error) or "out of memory"
            return "memory"
        return "finished"


def _certified(result: Result, problem: Problem, run: Run) -> Result:
    from mintree.certificate.write import certificate

    claim = {name: getattr(run.goal, name) for name in ("objective", "max_size", "max_depth")}
    claim |= {"lower_bound": result.lower_bound, "tie_bound": run.tie_bound}
    proofs = [lemmas() for lemmas in run.proofs.values()]
    return replace(result, certificate=certificate(problem.data, claim, result.tree, proofs))


def _settle_the_obvious(problem: Problem, run: Run) -> None:
    """Spare every solver the single leaf, and rows that contradict each other."""
    table, goal = run.table, run.goal
    run.offer(RankTree.leaf(table.commonest_label))
    if not goal.counts_errors and table.unavoidable_errors > (goal.max_errors or 0):
        run.refute(
            f"{problem.data.name_rows(table.first_conflict())} have equal features but different classes; "
            f"every tree gets at least {table.unavoidable_errors} of the {len(table)} rows wrong"
        )
