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
from mintree.problem.options import Option
from mintree.problem.problem import Problem
from mintree.search.reductions import REDUCTION_RULES, reduce
from mintree.solving.decision import DecisionSolver
from mintree.solving.lazy_rows import lazily
from mintree.solving.run import OnProgress, Run
from mintree.solving.strategies import Decide
from mintree.tree.rank_tree import RankTree

REDUCE = Option("reduce", True, "apply the thesis's reduction rules first; for perfect trees only")
LAZY = Option("lazy", True, "add rows to the model only as counterexamples; for perfect trees only")
ORDER = Option("order", True, "encode the order of each column's thresholds, not each cut on its own")

AnyEncoding = TypeVar("AnyEncoding", bound=Encoding)


class ModelSolver(DecisionSolver):
    """Subclasses write `answer`, and have the options `reduce` and `lazy`."""

    handles: ClassVar[Collection[str]] = (ANY_OBJECTIVE, "max_size", "max_depth")
    isolated = True

    @abstractmethod
    def answer(self, cuts: Cuts, question: Budget, run: Run) -> RankTree | None:
        """A tree, or None if the back end has proven that there is none."""

    def start_run(self, problem: Problem, limits: Limits, on_progress: OnProgress | None = None) -> Run:
        run = super().start_run(problem, limits, on_progress)
        run.stats.update(variables=0, constraints=0, encode_seconds=0.0, solve_seconds=0.0)
        return run

    def decider(self, run: Run) -> Decide:
        def ask(table: RankedTable, budget: Budget) -> RankTree | None:
            with run.timing("encode_seconds"):
                cuts, question = self._pose(table, budget)
            if self.settings.get("order"):
                run.stats["ordered_cuts"] = len(cuts.links)
            return self.answer(cuts, question, run) if question.size else None

        reduced = reduce(run.table, self._rules(run.goal), run.check_time)
        if reduced.counters:
            run.stats.update(reduced.counters)
            run.stats.update({f"reduced_{name}": value for name, value in shape(reduced.table).items()})
        is_lazy = self.settings["lazy"] and run.goal.is_perfect
        decide = lazily(reduced.table, ask, run) if is_lazy else partial(ask, reduced.table)
        return lambda budget: (tree := decide(budget)) and reduced.restore(tree)

    def _rules(self, goal: Goal) -> tuple[str, ...]:
        """The rules drop rows and cuts that only a perfect tree can do without."""
        return REDUCTION_RULES if self.settings["reduce"] and goal.is_perfect else ()

    def _pose(self, table: RankedTable, budget: Budget) -> tuple[Cuts, Budget]:
        cuts = Cuts.of(table, ordered=bool(self.settings.get("order")))
        return cuts, of_exact_size(budget, cuts)


class WritingSolver(ModelSolver):
    """A solver whose model outside solvers can read."""

    @abstractmethod
    def encoding(self) -> type[WritableEncoding]:
        """The model that holds a whole question."""

    def load(self) -> None:
        super().load()
        self.encoding()  # which may import its module

    def write_model(self, problem: Problem, limits: Limits, path: Path) -> tuple[int, int]:
        """Write a model that has a solution exactly if some tree meets the constraints, which must include
        `max_size`. It holds every row and shape. Returns its numbers of variables and constraints."""
        goal = problem.goal
        run = self.start_run(problem, limits)
        budget = Budget(goal.max_size or 0, goal.max_depth, goal.max_errors or 0, least_size=0)
        cuts, question = self._pose(reduce(run.table, self._rules(goal)).table, budget)
        if not question.size or len(cuts.classes) < 2:
            raise InputError("there is nothing to encode: only a single leaf is in question")
        model = build(self.encoding(), cuts, question, run)
        with atomic_path(path) as scratch:
            model.write(scratch)
        return model.dimensions()


def build(kind: type[AnyEncoding], cuts: Cuts, question: Budget, run: Run, *more: Any) -> AnyEncoding:
    """Build a model if it fits into memory. The counters keep the dimensions of the largest."""
    if (needed := kind.bytes_needed(cuts, question)) > run.limits.memory_bytes:
        raise MemoryError(
            f"the model for size {question.size} on {cuts.rows} rows and {len(cuts)} cuts would take about "
            f"{needed / 2**20:,.1f} MB, over the memory limit of {run.limits.memory_mb:g} MB"
        )
    with run.timing("encode_seconds"):
        model = kind(cuts, question, *more)
    variables, constraints = model.dimensions()
    if constraints > run.stats.get("constraints", 0):
        run.stats.update(variables=variables, constraints=constraints)
    return model
