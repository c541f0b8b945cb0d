"""The base of the solvers that build a model of each budget and hand it to an outside back end.

A back end gets no time limit of its own, since some report a stopped search as a finished one. It runs in a
child process, which is killed at a limit; so whatever it does answer is final.
"""

from abc import abstractmethod
from pathlib import Path
from typing import Any, TypeVar

from mintree.data.ranks import RankedTable
from mintree.data.shape import shape
from mintree.encodings.base import Encoding, Question, WritableEncoding
from mintree.encodings.cuts import Cuts
from mintree.errors import InputError
from mintree.files import atomic_path
from mintree.problem.goal import Goal, Limits, Problem
from mintree.problem.result import Interrupted, Result
from mintree.search.reductions import REDUCTION_RULES, reduce
from mintree.solving.lazy_rows import LazyRows
from mintree.solving.options import Option
from mintree.solving.phases import phase, with_phases_ended
from mintree.solving.run import OnProgress, Run
from mintree.solving.strategies import Budget, Decide, DecisionSolver
from mintree.tree.rank_tree import RankTree

REDUCE = Option("reduce", True, "apply the thesis's reduction rules first; for perfect trees only")
LAZY = Option("lazy", True, "add rows to the model only as counterexamples; for perfect trees only")
ORDER = Option("order", True, "encode the order of each column's thresholds, not each cut on its own")

AnyEncoding = TypeVar("AnyEncoding", bound=Encoding)


class ModelSolver(DecisionSolver):
    """Subclasses write `answer`, and have the options `reduce` and `lazy`."""

    isolated = True

    @classmethod
    def supports(cls, goal: Goal) -> bool:
        return goal.is_perfect and not goal.certify

    @abstractmethod
    def answer(self, cuts: Cuts, question: Question, run: Run) -> RankTree | None:
        """A tree, or None if the back end has proven that there is none."""

    def solve(
        self, problem: Problem, limits: Limits = Limits(), on_progress: OnProgress | None = None
    ) -> Result:
        def report(result: Result) -> None:
            if on_progress:
                on_progress(with_phases_ended(result))

        try:
            return with_phases_ended(super().solve(problem, limits, report))
        except Interrupted as stop:
            raise Interrupted(with_phases_ended(stop.result)) from None

    def decider(self, run: Run) -> Decide:
        def ask(table: RankedTable, budget: Budget) -> RankTree | None:
            with phase(run, "encode"):
                cuts, question = self._pose(table, budget)
            if self.settings.get("order"):
                run.stats["ordered_cuts"] = len(cuts.links)
            return self.answer(cuts, question, run) if question.size else None

        reduced = reduce(run.table, self._rules(run.goal), run.check_time)
        if reduced.counters:
            run.stats.update(reduced.counters)
            run.stats.update({f"reduced_{name}": value for name, value in shape(reduced.table).items()})
        lazily = LazyRows(reduced.table, ask, run) if self.settings["lazy"] and run.goal.is_perfect else None

        def decide(budget: Budget) -> RankTree | None:
            tree = lazily(budget) if lazily else ask(reduced.table, budget)
            return tree and reduced.restore(tree)

        return decide

    def _rules(self, goal: Goal) -> tuple[str, ...]:
        """The rules drop rows and cuts that only a perfect tree can do without."""
        return REDUCTION_RULES if self.settings["reduce"] and goal.is_perfect else ()

    def _pose(self, table: RankedTable, budget: Budget) -> tuple[Cuts, Question]:
        cuts = Cuts.of(table, ordered=bool(self.settings.get("order")))
        return cuts, Question.at_most(cuts, budget.size, budget.depth, budget.errors, budget.least_size)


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
        self.prepare(goal)
        run = Run(self.spec, problem, limits, None)
        budget = Budget(goal.max_size or 0, goal.max_depth, goal.max_errors or 0, least_size=0)
        cuts, question = self._pose(reduce(run.table, self._rules(goal)).table, budget)
        if not question.size or len(cuts.classes) < 2:
            raise InputError("there is nothing to encode: only a single leaf is in question")
        model = build(self.encoding(), cuts, question, run)
        with atomic_path(path) as scratch:
            model.write(scratch)
        return model.dimensions()


def build(kind: type[AnyEncoding], cuts: Cuts, question: Question, run: Run, *more: Any) -> AnyEncoding:
    """Build a model if it fits into memory. The counters keep the dimensions of the largest."""
    if (needed := kind.bytes_needed(cuts, question)) > run.limits.memory_bytes:
        raise MemoryError(
            f"the model for size {question.size} on {cuts.rows} rows and {len(cuts)} cuts would take about "
            f"{needed / 2**20:,.1f} MB, over the memory limit of {run.limits.memory_mb:g} MB"
        )
    with phase(run, "encode"):
        model = kind(cuts, question, *more)
    variables, constraints = model.dimensions()
    if constraints > run.stats.get("constraints", 0):
        run.stats.update(variables=variables, constraints=constraints)
    return model
