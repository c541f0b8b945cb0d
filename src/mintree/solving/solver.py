"""The interface that every solver has."""

import io
from abc import ABC, abstractmethod
from collections.abc import Collection, Iterable, Iterator
from dataclasses import replace
from importlib import import_module
from importlib.util import find_spec
from pkgutil import resolve_name
from typing import Any, ClassVar, NamedTuple

from mintree.errors import InputError
from mintree.plugins import loading
from mintree.problem.goal import Goal
from mintree.problem.limits import Limits
from mintree.problem.options import Option, Setting
from mintree.problem.problem import Problem
from mintree.problem.result import Ending, Interrupted, Result
from mintree.problem.spec import parse_spec, with_settings
from mintree.search.exits import searching
from mintree.search.native import TOO_DEEP
from mintree.solving import catalogue
from mintree.solving.run import OnProgress, Run


class Library(NamedTuple):
    """An outside library that a solver needs.

    Parameters
    ----------
    module : str
        The module to import, such as ``"pysat.solvers"``.
    distribution : str
        Its name for pip, such as ``"python-sat"``.
    """

    module: str
    distribution: str

    @property
    def is_installed(self) -> bool:
        return find_spec(self.module.partition(".")[0]) is not None


def install_command(libraries: Iterable[Library]) -> str:
    """The pip command for the libraries that are missing; empty if none is."""
    missing = [library.distribution for library in libraries if not library.is_installed]
    return f"pip install {' '.join(missing)}" if missing else ""


def require_libraries(name: str, libraries: Iterable[Library]) -> None:
    if command := install_command(libraries):
        raise InputError(f"{name} needs a missing library: {command}")


class Solver(ABC):
    """The base class of all solvers. A subclass writes `search`, and keeps no state between runs.

    Parameters
    ----------
    **options
        Values for the solver's `options`, as Python values or as text.

    Attributes
    ----------
    handles : collection of str
        The objectives and constraints that the solver claims. Any other goal is refused.
    options : tuple of Option
        What a user can set. The values are in `settings`.
    presets : dict
        For each value of an option named ``preset``, the settings that it stands for.
    libraries : tuple of Library
        Imported before the clock starts.
    exact : bool
        Whether the solver proves its answer, given enough time.
    isolated : bool
        Whether to search in a child process that is killed at a limit, for code that cannot be interrupted.
    skips_impossible_goals : bool
        Whether mintree itself refutes a goal that the rows rule out, as when they contradict each other.

    Examples
    --------
    >>> import mintree
    >>> class FirstColumn(mintree.Solver):
    ...     exact = False
    ...     def search(self, run):
    ...         run.offer(mintree.RankTree.cut(0, 0, mintree.RankTree.leaf(0), mintree.RankTree.leaf(1)))
    >>> mintree.solve([[0], [1]], ["no", "yes"], solver=FirstColumn()).size
    1
    """

    handles: ClassVar[Collection[str]] = ("size", "max_size")
    options: ClassVar[tuple[Option, ...]] = ()
    presets: ClassVar[dict[str, dict[str, Setting]]] = {}
    libraries: ClassVar[tuple[Library, ...]] = ()
    exact: ClassVar[bool] = True
    isolated: ClassVar[bool] = False
    skips_impossible_goals: ClassVar[bool] = True

    def __init_subclass__(cls, **keywords: Any) -> None:
        super().__init_subclass__(**keywords)
        if isinstance(cls.handles, str) or not isinstance(cls.handles, Collection):
            raise InputError(
                f'{cls.__name__}.handles must be a tuple of claims, such as ("size", "max_size")'
            )
        if cls.solve is not Solver.solve:
            raise InputError(f"{cls.__name__} overrides solve, which studies do not call; override search")

    def __init__(self, /, **options: object) -> None:
        self.name = catalogue.name_of(type(self))
        known = {option.name: option for option in self.options}
        if unknown := options.keys() - known.keys():
            raise InputError(
                f"{self.name} has no option {min(unknown)!r}; it has {', '.join(known) or 'none'}"
            )
        given = {name: known[name].parse(value) for name, value in options.items()}
        self.spec = with_settings(self.name, given)
        # Without the preset's name, two spellings of one configuration have equal settings.
        settings = {option.name: option.default for option in self.options} | given
        if self.presets:
            settings |= self.presets[str(settings["preset"])] | given
            del settings["preset"]
        self.settings: dict[str, Setting] = settings

    def __setstate__(self, state: dict[str, Any]) -> None:
        """A pickle from an earlier release lacks the options that were added since, and may have others."""
        removed = state.get("settings", {}).keys() - {option.name for option in self.options}
        given, settings = (
            {name: value for name, value in stored.items() if name not in removed}
            for stored in (parse_spec(state.get("spec", ""))[1], state.get("settings", {}))
        )
        Solver.__init__(self, **given)
        vars(self).update(state, settings=self.settings | settings, spec=self.spec)

    def our_variant(self, goal: Goal) -> str | None:
        """How these settings depart from the published method that the solver is named after, for reports."""
        return None

    def is_anytime(self, goal: Goal) -> bool | None:
        """Whether it reports trees as it finds them. With None, each run's trace decides."""
        return True if self.name in catalogue.BUILT_IN else None

    @classmethod
    def supports(cls, goal: Goal) -> bool:
        """Override this to refuse some of what `handles` claims, such as the depths above a cap."""
        return goal.is_within(cls.handles)

    def load(self) -> None:
        """Import what `search` needs, so that imports are not timed."""
        import_module("numpy.ma")  # which numpy.unique loads on first use
        require_libraries(self.name, self.libraries)
        for library in self.libraries:
            with loading(f"the solver {self.name!r}", library.module):
                import_module(library.module)

    def prepare(self, goal: Goal) -> None:
        """Raise InputError unless this solver can run here, and on this goal."""
        if not accepts(self, goal):
            able = ", ".join(accepting(goal)) or "none"
            refusal = f"{self.name} does not support this problem ({goal})"
            if self.name not in catalogue.BUILT_IN and not goal.is_within(self.handles):
                refusal += f", as its `handles` is {tuple(self.handles)}"
            raise InputError(f"{refusal}; solvers that do: {able}")
        self.load()

    @abstractmethod
    def search(self, run: Run) -> None:
        """Report trees and bounds to `run`. Raise TimeoutError or MemoryError at a limit."""

    def solve(
        self, problem: Problem, limits: Limits = Limits(), on_progress: OnProgress | None = None
    ) -> Result:
        """Search for the best tree.

        Parameters
        ----------
        problem : Problem
            The table and the goal.
        limits : Limits, optional
            The time, memory and threads that the search may use.
        on_progress : callable, optional
            Called with a `Result` for each better tree or bound.

        Returns
        -------
        Result
            The best tree and the proven bound, also if a limit ended the search.
        """
        return self.finish_run(self.start_run(problem, limits, on_progress))

    def start_run(self, problem: Problem, limits: Limits, on_progress: OnProgress | None = None) -> Run:
        """Start the clock. Listeners may join the run before it goes to `finish_run`."""
        self.prepare(problem.goal)
        return Run(self.spec, problem, limits, on_progress)

    def finish_run(self, run: Run, isolate: bool = True, pack: bool = True) -> Result:
        """A caller that is itself a child process under hard limits need not `isolate` the search.

        Without `pack`, the certificate is left for `certificate_pieces`.
        """
        try:
            with searching():
                result = run.result(self._search_to_the_end(run, isolate and self.isolated))
            if not (run.goal.certify and pack):
                return result
            content = io.BytesIO()  # unlike a join, it holds the bytes only once
            content.writelines(certificate_pieces(run, result))
            return replace(result, certificate=content.getvalue())
        except KeyboardInterrupt:
            if run.best is None:  # the interrupt may have come during the check of the first leaf
                run.offer_fallback_leaf()
            raise Interrupted(run.result("interrupted")) from None

    def _search_to_the_end(self, run: Run, isolate: bool) -> Ending:
        try:
            run.offer_fallback_leaf()  # first, as ranking the table may take all the time
            run.limits.check_room_for(*run.problem.searched.values.shape)
            if self.skips_impossible_goals:
                _refute_if_impossible(run)
            if not run.is_settled:
                if isolate:
                    from mintree.solving.isolation import search_in_child

                    search_in_child(self.search, run)
                else:
                    self.search(run)
        except TimeoutError:
            return "timeout"
        except MemoryError as error:
            run.message = str(error).replace("std::bad_alloc", "") or "out of memory"
            return "memory"
        except RecursionError as error:
            if str(error) != TOO_DEEP:
                raise
            run.message = f"{TOO_DEEP}; more memory would not help, but a limit on the depth would"
        return "finished"


def accepts(solver: Solver | type[Solver], goal: Goal) -> bool:
    """Whether the solver is given this goal. Its `supports` can narrow its `handles`, but never widen it.

    This is not a method, so that no subclass can override it.
    """
    return goal.is_within(solver.handles) and solver.supports(goal)


def accepting(goal: Goal) -> list[str]:
    """The built-in solvers that can take `goal`."""
    return [name for name, path in catalogue.BUILT_IN.items() if accepts(resolve_name(path), goal)]


def certificate_pieces(run: Run, result: Result) -> Iterator[bytes]:
    """The certificate of a finished run. It is packed only as it is read, and so need not fit in memory."""
    from mintree.certificate.write import certificate

    claim = {name: getattr(run.goal, name) for name in ("objective", "max_size", "max_depth")}
    claim |= {"lower_bound": result.lower_bound, "tie_bound": run.tie_bound}
    with searching():
        yield from certificate(run.problem.data, claim, result.tree, [pack() for pack in run.proofs.values()])


def _refute_if_impossible(run: Run) -> None:
    """Refute a goal that contradictory rows or `min_leaf` rule out."""
    table, goal = run.table, run.goal
    if goal.least_leaf > len(table):
        run.refute(f"the table has {len(table)} rows, too few for a leaf of {goal.least_leaf}")
    elif not goal.counts_errors and table.unavoidable_errors > run.max_errors:
        rows = run.problem.searched.name_rows(table.first_conflict())
        least = f"{table.unavoidable_errors} of the {len(table)} rows"
        if goal.has_weights:
            least = f"a weight of {float(table.unavoidable_errors * table.unit):g}"
        alike = "have equal features but"
        if run.checker.recoding.whole.goal.thresholds:
            alike = "lie between the same thresholds but have"
        run.refute(f"{rows} {alike} different classes; every tree gets at least {least} wrong")
