"""The solver on the flow model of Aghaei, Gómez and Vayanos."""

from mintree.encodings.cuts import Cuts
from mintree.problem.budget import Budget
from mintree.problem.goal import Goal
from mintree.solvers.direct import seconds_for_library, settle_single_leaf, widest_budget
from mintree.solvers.models.base import build
from mintree.solvers.models.pulp_backend import BACKEND, PULP, require_backend, solve_program
from mintree.solving.greedy import SCIKIT_LEARN, greedy_tree, warm_up
from mintree.solving.run import Run
from mintree.solving.solver import Solver
from mintree.tree.check import Measures


class AghaeiSolver(Solver):
    """ILP: the flow model of Aghaei, Gómez and Vayanos, on a complete tree."""

    handles = ("size", "errors", "sparse", "max_size", "max_depth", "max_errors")
    libraries = (SCIKIT_LEARN, PULP)
    options = (BACKEND,)
    isolated = True

    def is_anytime(self, goal: Goal) -> bool:
        return False

    def load(self) -> None:
        super().load()
        require_backend(str(self.settings["backend"]))
        warm_up()

    def search(self, run: Run) -> None:
        """One program answers for the errors within a given depth. Otherwise the depth rises until a deeper
        tree, which has more cuts than that depth, cannot be better."""
        run.offer(greedy_tree(run.table, run.goal))
        if settle_single_leaf(run):
            return
        cuts = Cuts.of(run.table, ordered=False)
        widest = widest_budget(cuts, run.goal)
        errors = run.table.total_weight if run.goal.counts_errors else run.max_errors
        is_direct = run.goal.counts_errors and run.goal.max_depth is not None
        for depth in range(widest.levels if is_direct else 1, widest.levels + 1):
            self._offer_best(cuts, Budget.tight(widest.size, depth, errors), run)
            deeper = Measures(depth + 1, depth + 1, run.table.unavoidable_errors)
            run.prove(min(run.upper_bound, run.value(deeper)))
            if run.is_settled:
                return
        run.prove(run.upper_bound)

    def _offer_best(self, cuts: Cuts, question: Budget, run: Run) -> None:
        from mintree.encodings.flow import FlowProgram

        per_error, per_cut = 0, 1.0
        if run.goal.counts_errors:
            per_error, per_cut = 1, float(run.goal.aim.price_per_cut(run.table.total_weight) or 0)
        program = build(FlowProgram, cuts, question, run, per_error, per_cut)
        limits = {"threads": run.limits.threads, "timeLimit": seconds_for_library(run), "gapRel": 0}
        with run.timing("solve_seconds"):
            is_solved, finished = solve_program(program.problem, str(self.settings["backend"]), **limits)
        if is_solved:
            run.offer(program.decode())
        if not finished:
            raise TimeoutError
