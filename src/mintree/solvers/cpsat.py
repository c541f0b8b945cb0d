"""The solver on OR-Tools' CP-SAT."""

from typing import TYPE_CHECKING

from mintree.encodings.cuts import Cuts
from mintree.errors import SolverCrash
from mintree.problem.budget import Budget
from mintree.problem.options import Option
from mintree.solving.greedy import SCIKIT_LEARN
from mintree.solving.model import LAZY, ORDER, REDUCE, WritingSolver, build
from mintree.solving.run import Run
from mintree.solving.solver import Library
from mintree.solving.strategies import STRATEGY
from mintree.tree.rank_tree import RankTree

if TYPE_CHECKING:
    from mintree.encodings.cpsat import SlotModel

# The model is nearly all clauses, and is solved once: a relaxation and a presolve cost more than they save.
_PARAMETERS = {
    "linearization_level": 0,
    "cp_model_presolve": False,
    "cp_model_probing_level": 0,
    "symmetry_level": 0,
    "catch_sigint_signal": False,
}


class CpSatSolver(WritingSolver):
    """OR-Tools' CP-SAT on a model that routes each row through the tree."""

    handles = (*WritingSolver.handles, "max_errors")
    libraries = (SCIKIT_LEARN, Library("ortools.sat.python.cp_model", "ortools"))
    options = (STRATEGY, Option("seed", 0, "CP-SAT's random seed"), REDUCE, ORDER, LAZY)

    def encoding(self) -> type["SlotModel"]:
        from mintree.encodings.cpsat import SlotModel

        return SlotModel

    def search(self, run: Run) -> None:
        run.stats.update(seed=int(self.settings["seed"]), workers=run.limits.threads)
        super().search(run)

    def answer(self, cuts: Cuts, question: Budget, run: Run) -> RankTree | None:
        from ortools.sat.python import cp_model

        encoded, backend = build(self.encoding(), cuts, question, run), cp_model.CpSolver()
        chosen = {"num_workers": run.limits.threads, "random_seed": self.settings["seed"]}
        for name, value in (_PARAMETERS | chosen).items():
            setattr(backend.parameters, name, value)
        with run.timing("solve_seconds"):
            status = backend.solve(encoded.model)
        run.count("conflicts", backend.num_conflicts)
        if status == cp_model.INFEASIBLE:
            return None
        if status not in (cp_model.OPTIMAL, cp_model.FEASIBLE):
            raise SolverCrash(f"CP-SAT stopped without an answer: {status.name} {backend.solution_info()}")
        return encoded.decode(list(backend.response_proto.solution))
