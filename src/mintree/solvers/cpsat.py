"""The solver `cpsat`: our slot model, solved by OR-Tools' CP-SAT."""

from collections.abc import Callable
from functools import partial
from typing import TYPE_CHECKING, Any

from mintree.encodings.cuts import Cuts
from mintree.errors import SolverCrash
from mintree.problem.budget import Budget
from mintree.problem.goal import Goal
from mintree.problem.options import Option
from mintree.solvers.models.base import LAZY, ORDER, OWN_MODEL, REDUCE, WritingSolver, build
from mintree.solving.greedy import SCIKIT_LEARN
from mintree.solving.run import Run
from mintree.solving.solver import Library
from mintree.solving.strategies import STRATEGY, Minimise
from mintree.tree.rank_tree import RankModel

if TYPE_CHECKING:
    from mintree.encodings.cpsat import CpEncoding, SlotModel

# The model is nearly all clauses, and is solved once: a relaxation and a presolve cost more than they save.
_PARAMETERS = {
    "linearization_level": 0,
    "cp_model_presolve": False,
    "cp_model_probing_level": 0,
    "symmetry_level": 0,
    "catch_sigint_signal": False,
}


class CpSatSolver(WritingSolver):
    """OR-Tools' CP-SAT on our model, which routes each row through the tree."""

    handles = (*WritingSolver.handles, "max_errors", "weights", "min_leaf", "trees")
    libraries = (SCIKIT_LEARN, Library("ortools.sat.python.cp_model", "ortools"))
    options = (STRATEGY, Option("seed", 0, "CP-SAT's random seed"), REDUCE, ORDER, LAZY)

    def encoding(self) -> type["SlotModel"]:
        from mintree.encodings.cpsat import SlotModel

        return SlotModel

    def search(self, run: Run) -> None:
        run.stats.update(seed=int(self.settings["seed"]), workers=run.limits.threads)
        super().search(run)

    def our_variant(self, goal: Goal) -> str:
        return OWN_MODEL

    def build_whole(self, cuts: Cuts, budget: Budget, run: Run) -> "SlotModel":
        return build(self.encoding(), cuts, budget, run, run.goal.least_leaf)

    def answer(self, cuts: Cuts, budget: Budget, run: Run) -> RankModel | None:
        if run.goal.trees > 1:
            from mintree.encodings.cpsat_ensemble import EnsembleModel

            return self._solve(build(EnsembleModel, cuts, budget, run, run.goal.trees), run)
        return self._solve(self.build_whole(cuts, budget, run), run)

    def minimiser(self, run: Run) -> Minimise | None:
        """CP-SAT minimises the errors itself where asking would take too many questions: with weights, or
        with a price per cut, which needs the fewest errors for each size."""
        if not run.goal.has_weights and run.goal.objective_function.price_per_cut(1) is None:
            return None
        return partial(self._minimise, run)

    def _minimise(self, run: Run, budget: Budget, prove: Callable[[int], None]) -> None:
        from ortools.sat.python import cp_model

        class Relay(cp_model.CpSolverSolutionCallback):
            def on_solution_callback(self) -> None:
                run.offer(encoded.decode(list(self.response_proto.solution)))

        run.count("questions")
        with run.timing("encode_seconds"):
            cuts, budget = self._cuts_and_budget(run.table, budget)
        if budget.size:
            encoded = self.build_whole(cuts, budget, run)
            encoded.minimise_errors()
            if tree := self._solve(encoded, run, Relay(), lambda bound: prove(int(bound))):
                run.offer(tree)

    def _solve(
        self, encoded: "CpEncoding", run: Run, on_solution: Any = None, on_bound: Any = None
    ) -> RankModel | None:
        from ortools.sat.python import cp_model

        backend = cp_model.CpSolver()
        backend.best_bound_callback = on_bound
        chosen = {"num_workers": run.limits.threads, "random_seed": self.settings["seed"]}
        for name, value in (_PARAMETERS | chosen).items():
            setattr(backend.parameters, name, value)
        with run.timing("solve_seconds"):
            status = backend.solve(encoded.model, on_solution)
        run.count("conflicts", backend.num_conflicts)
        if status == cp_model.INFEASIBLE:
            return None
        if status != cp_model.OPTIMAL:
            raise SolverCrash(f"CP-SAT stopped without an answer: {status.name} {backend.solution_info()}")
        return encoded.decode(list(backend.response_proto.solution))
