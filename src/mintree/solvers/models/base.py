"""The base of the solvers that build a model of each budget and hand it to an outside back end.

A back end gets no time limit of its own, since some report a stopped search as a finished one. It runs in a
child process, which is killed at a limit; so whatever it does answer is final.
"""

from abc import abstractmethod
from collections.abc import Collection
from functools import partial
from pathlib import Path
from typing import Any, ClassVar, TypeVar

from mintree.data.ranks import RankedTable
from mintree.data.shape import shape
from mintree.encodings.base import Encoding, WritableEncoding, of_exact_size
from mintree.encodings.cuts import Cuts
from mintree.errors import InputError
from mintree.files import atomic_path
from mintree.problem.budget import Budget
from mintree.problem.goal import ANY_OBJECTIVE, Goal
from mintree.problem.limits import Limits
from mintree.problem.narrowing import narrowed
from mintree.problem.options import Option, Setting
from mintree.problem.problem import Problem
from mintree.search.reductions import REDUCTION_RULES, reduce
from mintree.solvers.models.lazy_rows import lazily
from mintree.solving.decision import DecisionSolver
from mintree.solving.run import OnProgress, Run
from mintree.solving.strategies import STRATEGY, DecideModel
from mintree.tree.rank_tree import RankModel, each_tree

REDUCE = Option(
    "reduce", True, "apply the thesis's reduction rules first; for a single perfect tree without min_leaf"
)
LAZY = Option(
    "lazy", True, "add rows to the model only as counterexamples; for perfect trees without min_leaf"
)
PRESET = Option("preset", "ours", "published switches off all that we added", ("ours", "published"))
ORDER = Option("order", True, "encode the order of each column's thresholds, not each cut on its own")

OWN_MODEL = "a model of our own"
NOTHING_TO_ENCODE = "there is nothing to encode: the only tree to consider is a single leaf"

AnyEncoding = TypeVar("AnyEncoding", bound=Encoding)


def presets_without(switches: tuple[str, ...]) -> dict[str, dict[str, Setting]]:
    """Return the values of `preset`, of which "published" turns these switches off."""
    return {"ours": {}, "published": dict.fromkeys(switches, False)}


class ModelSolver(DecisionSolver):
    """The base class of solvers that encode each budget as a model. A subclass writes `answer`.

    The search runs in a child process, which is killed at a limit. See docs/models.md for an example.

    Parameters
    ----------
    strategy : {"ascending", "descending", "binary"}, default="ascending"
        The order in which budgets are tried.
    reduce : bool, default=True
        Apply the reduction rules to the table first.
    lazy : bool, default=True
        Start from one row per class, and add rows only when a tree gets them wrong.

    Examples
    --------
    >>> from mintree import get_solver
    >>> solver = get_solver("janota:lazy=off")
    >>> isinstance(solver, ModelSolver), solver.settings["lazy"], solver.settings["reduce"]
    (True, False, True)
    """

    options: ClassVar[tuple[Option, ...]] = (STRATEGY, REDUCE, LAZY)
    handles: ClassVar[Collection[str]] = (ANY_OBJECTIVE, "max_size", "max_depth")
    our_switches: ClassVar[tuple[str, ...]] = ()  # the options that the published model lacks
    isolated = True

    @abstractmethod
    def answer(self, cuts: Cuts, budget: Budget, run: Run) -> RankModel | None:
        """Build a model, and solve it without a time limit.

        Parameters
        ----------
        cuts : Cuts
            The rows to classify, and the cuts to choose from.
        budget : Budget
            The model may ask for at most `size` cuts, or for exactly that many if it allows useless ones.
            `depth_limit` limits the depth. `errors` is 0 unless the solver claims ``max_errors``.
        run : Run
            For counters and timings.

        Returns
        -------
        RankTree or None
            A tree made with `cuts.vertex` and `cuts.leaf`, or None if it is proven that there is none.
        """

    def start_run(self, problem: Problem, limits: Limits, on_progress: OnProgress | None = None) -> Run:
        run = super().start_run(problem, limits, on_progress)
        run.stats.update(variables=0, constraints=0, encode_seconds=0.0, solve_seconds=0.0)
        return run

    def decider(self, run: Run) -> DecideModel:
        def ask(table: RankedTable, budget: Budget) -> RankModel | None:
            with run.timing("encode_seconds"):
                cuts, budget = self._cuts_and_budget(table, budget)
            if self.settings.get("order"):
                run.stats["ordered_cuts"] = len(cuts.links)
            return self.answer(cuts, budget, run) if budget.size else None

        if not _can_drop_rows(run.goal):
            return partial(ask, run.table)
        reduced = reduce(run.table, self._rules(run.goal), run.check_time)
        if reduced.counters:
            run.stats.update(reduced.counters)
            run.stats.update({f"reduced_{name}": value for name, value in shape(reduced.table).items()})
        decide = lazily(reduced.table, ask, run) if self.settings.get("lazy") else partial(ask, reduced.table)

        def decide_on_whole_table(budget: Budget) -> RankModel | None:
            model = decide(budget)
            return None if model is None else each_tree(model, reduced.restore)

        return decide_on_whole_table

    def our_variant(self, goal: Goal) -> str | None:
        ours = [name for name in self.our_switches if self.settings.get(name)]
        return f"with our {', '.join(ours)}" if ours else None

    def _rules(self, goal: Goal) -> tuple[str, ...]:
        """The reduction rules to apply. The thesis proves them only for a single tree."""
        return REDUCTION_RULES if self.settings.get("reduce") and goal.trees == 1 else ()

    def _cuts_and_budget(self, table: RankedTable, budget: Budget) -> tuple[Cuts, Budget]:
        cuts = Cuts.of(table, ordered=bool(self.settings.get("order")))
        return cuts, of_exact_size(budget, cuts)


class WritingSolver(ModelSolver):
    """A model solver whose model can be written to a file, for `mintree encode`."""

    @abstractmethod
    def encoding(self) -> type[WritableEncoding]:
        """The encoding that covers all shapes of tree in one model."""

    def load(self) -> None:
        super().load()
        self.encoding()  # imports its module before the clock starts

    def build_whole(self, cuts: Cuts, budget: Budget, run: Run) -> WritableEncoding:
        return build(self.encoding(), cuts, budget, run)

    def write_model(self, problem: Problem, limits: Limits, path: Path) -> tuple[int, int]:
        """Write a model with every row and shape, and return its numbers of variables and constraints.

        It has a solution exactly if some tree meets the goal's constraints, which must include `max_size`.
        """
        require_whole_table(problem, limits)
        goal = problem.goal
        run = self.start_run(problem, limits)
        budget = Budget(goal.max_size or 0, goal.max_depth, run.max_errors, least_size=0)
        table = reduce(run.table, self._rules(goal)).table if _can_drop_rows(goal) else run.table
        cuts, budget = self._cuts_and_budget(table, budget)
        if not budget.size or len(cuts.classes) < 2:
            raise InputError(NOTHING_TO_ENCODE)
        model = self.build_whole(cuts, budget, run)
        with atomic_path(path) as scratch:
            model.write(scratch)
        return model.dimensions()


def require_whole_table(problem: Problem, limits: Limits) -> None:
    """Refuse a table whose rare categories must be left out. A result can say so, but a file cannot."""
    if columns := narrowed(problem, limits.memory_bytes).columns:
        raise MemoryError(f"the column {columns[0]!r} has too many categories for the memory limit")


def _can_drop_rows(goal: Goal) -> bool:
    """Reductions and the working set drop rows and cuts that matter to errors and to `min_leaf`."""
    return goal.is_perfect and goal.least_leaf == 1


def build(kind: type[AnyEncoding], cuts: Cuts, budget: Budget, run: Run, *more: Any) -> AnyEncoding:
    """Build a model if it fits into memory. The counters keep the dimensions of the largest."""
    if (needed := kind.bytes_needed(cuts, budget)) > run.limits.memory_bytes:
        raise MemoryError(
            f"the model for size {budget.size} on {cuts.rows} rows and {len(cuts)} cuts would take about "
            f"{needed / 2**20:,.1f} MB, over the memory limit of {run.limits.memory_mb:g} MB"
        )
    with run.timing("encode_seconds"):
        model = kind(cuts, budget, *more)
    variables, constraints = model.dimensions()
    if constraints > run.stats.get("constraints", 0):
        run.stats.update(variables=variables, constraints=constraints)
    return model
