"""The solver `maxsat`: the model after Shati, Cohen and McIlraith, solved by RC2 or an outside program."""

import tempfile
from contextlib import suppress
from pathlib import Path

from mintree.encodings.cuts import Cuts
from mintree.encodings.dimacs import WCNF_FORMATS
from mintree.encodings.maxsat import MaxSatModel
from mintree.errors import InputError, SolverCrash
from mintree.files import atomic_path
from mintree.problem.goal import Goal
from mintree.problem.limits import Limits
from mintree.problem.options import Option
from mintree.problem.problem import Problem
from mintree.solvers.models import rc2
from mintree.solvers.models.base import NOTHING_TO_ENCODE, build, require_whole_table
from mintree.solvers.models.competition import OPTIMUM, UNSATISFIABLE, run_program
from mintree.solvers.models.sat_backend import PYSAT, pysat_name
from mintree.solvers.one_call import has_no_size_limit, seconds_for_library, settle_single_leaf, usable_budget
from mintree.solving.decision import offer_greedy_tree
from mintree.solving.greedy import SCIKIT_LEARN, warm_up
from mintree.solving.run import Run
from mintree.solving.solver import Library, Solver
from mintree.tree.check import Measures


class _Settled(Exception):
    """The bound has met the best tree, so RC2 need not find one of its own."""


class MaxSatSolver(Solver):
    """MaxSAT: the fewest errors within a depth, our reconstruction after Shati, Cohen and McIlraith."""

    handles = ("errors", "max_size", "max_depth", "weights")
    libraries = (SCIKIT_LEARN, PYSAT, Library("pysat.examples.rc2", PYSAT.distribution))
    options = (
        Option("backend", "glucose4", "RC2's SAT solver from PySAT, or the command of a MaxSAT program"),
        Option("wcnf", "2022", "the version of WCNF that a program or a file gets", WCNF_FORMATS),
    )
    isolated = True

    @classmethod
    def supports(cls, goal: Goal) -> bool:
        return super().supports(goal) and has_no_size_limit(goal)

    def our_variant(self, goal: Goal) -> str:
        return "our reconstruction"

    def is_anytime(self, goal: Goal) -> bool:
        """The competitions ask a program for its solution only once, at the end."""
        return pysat_name(str(self.settings["backend"])) is not None

    def load(self) -> None:
        super().load()
        if oracle := pysat_name(str(self.settings["backend"])):
            rc2.check_oracle(oracle)
        warm_up()

    def search(self, run: Run) -> None:
        offer_greedy_tree(run)
        _prove_errors(run, run.table.unavoidable_errors)
        if settle_single_leaf(run):
            return
        model, backend = _build(run), str(self.settings["backend"])
        if oracle := pysat_name(backend):
            _solve_with_rc2(model, oracle, run)
        else:
            _solve_with_program(model, backend, str(self.settings["wcnf"]), run)

    def write_model(self, problem: Problem, limits: Limits, path: Path) -> tuple[int, int]:
        """Write WCNF whose least cost is the fewest errors. Returns its numbers of variables and clauses."""
        require_whole_table(problem, limits)
        model = _build(self.start_run(problem, limits))
        with atomic_path(path) as scratch:
            model.write(scratch, str(self.settings["wcnf"]))
        return model.dimensions()


def _build(run: Run) -> MaxSatModel:
    with run.timing("encode_seconds"):
        cuts = Cuts.of(run.table, ordered=False)
    budget = usable_budget(cuts, run)
    if not budget.size or len(cuts.classes) < 2:
        raise InputError(NOTHING_TO_ENCODE)
    return build(MaxSatModel, cuts, budget, run)


def _prove_errors(run: Run, errors: int) -> None:
    run.prove(run.value(Measures(0, 0, errors)))


def _solve_with_rc2(model: MaxSatModel, oracle: str, run: Run) -> None:
    def on_solution(solution: list[int]) -> None:
        run.offer(model.decode(model.formula.values(solution)))

    def on_bound(errors: int) -> None:
        _prove_errors(run, errors)
        if run.is_settled:
            raise _Settled
        run.check_time()

    with suppress(_Settled), run.timing("solve_seconds"):
        rc2.minimise(model.formula, model.soft, oracle, on_solution, on_bound)


def _solve_with_program(model: MaxSatModel, backend: str, version: str, run: Run) -> None:
    costs: list[int] = []

    def on_solution(solution: list[int]) -> None:
        values = model.formula.values(solution)
        run.offer(model.decode(values))
        costs.append(model.cost(values))

    with tempfile.TemporaryDirectory() as folder:
        with run.timing("encode_seconds"):
            model.write(path := Path(folder, "model.wcnf"), version)
        with run.timing("solve_seconds"):
            variables, seconds = model.formula.variable_count, seconds_for_library(run)
            report = run_program(backend, path, model.formula, variables, on_solution, seconds)
    if report.verdict == UNSATISFIABLE:
        fault = "calls a satisfiable formula unsatisfiable"  # the hard clauses allow every tree
        raise SolverCrash(f"the back end {backend} {fault}; it may need the option wcnf=old")
    if report.verdict == OPTIMUM:
        if not costs or report.cost not in (None, str(min(costs))):
            raise SolverCrash(f"the back end {backend} printed no `v` lines with the optimum that it claims")
        _prove_errors(run, min(costs))  # the run raises CheckError if it has a better tree
    elif not run.is_settled:
        run.message = f"the back end {backend} stopped without a proof"
