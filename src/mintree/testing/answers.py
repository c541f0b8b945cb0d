"""Checks of what a solver claims on small tables, against exhaustive search."""

import math
from copy import copy
from dataclasses import replace
from functools import partial
from itertools import compress, cycle, product
from random import Random

import numpy as np

from mintree.errors import CheckError, InputError
from mintree.problem.goal import ANY_OBJECTIVE, Goal
from mintree.problem.limits import Limits
from mintree.problem.objective import Value
from mintree.problem.options import Setting
from mintree.problem.problem import Problem
from mintree.problem.result import Result
from mintree.problem.spec import parse_spec
from mintree.solving.decision import DecisionSolver
from mintree.solving.run import Run
from mintree.solving.solver import Solver, accepts
from mintree.solving.strategies import STRATEGIES, optimise
from mintree.testing.cases import CASES
from mintree.testing.exhaustive import exact_weights, optimum, random_table
from mintree.testing.exhaustive_squares import awkward_table, check_squares
from mintree.testing.exhaustive_votes import fewest_cuts
from mintree.testing.problems import chequered, enriched, goals, random_problems, shallow_goals, voted_table
from mintree.tree.check import Measures, smallest_leaf, wrong_rows

_AMPLE = Limits(seconds=120)


def against_exhaustive_search(solver: Solver) -> None:
    """Every kind of goal that the solver declares, under random settings of its options."""
    for random, problem in random_problems(solver, first_seed=0):
        check_solve(_varied(solver, random), problem)


def without_a_first_tree(solver: Solver) -> None:
    """Each strategy must work from nothing: on small tables the greedy tree leaves little to find."""
    if not isinstance(solver, DecisionSolver):
        return
    for number, (random, problem) in enumerate(random_problems(solver, first_seed=1000)):
        if ANY_OBJECTIVE in solver.handles and not problem.goal.is_within(
            {*solver.handles} - {problem.goal.objective_function.name}
        ):
            continue  # it takes this objective by another way than its decider
        strategy = list(STRATEGIES)[number % len(STRATEGIES)]
        try:
            check_solve(_deciding_alone(_varied(solver, random), strategy), problem)
        except CheckError as error:
            error.add_note(f"with no first tree, and the strategy {strategy}")
            raise


def on_known_cases(solver: Solver) -> None:
    usual = (Goal(), Goal(max_depth=3), Goal(objective="depth"), Goal(objective="errors", max_depth=2))
    for case, goal in product(
        CASES.values(), list(filter(partial(accepts, solver), usual)) or shallow_goals(solver)
    ):
        check_solve(solver, Problem(case.data, goal))


def with_many_thresholds(solver: Solver) -> None:
    """The other tables have few values in a column, so a solver could pass them on a sample of thresholds."""
    for number, goal in zip(range(5), cycle(shallow_goals(solver)), strict=False):
        check_solve(solver, Problem(chequered(number), goal))


def with_several_trees(solver: Solver) -> None:
    """Ensembles, if the solver declares them, under random settings of its options."""
    for seed in range(12):
        random = Random(seed)
        goal = Goal(trees=5 if seed % 4 == 3 else 3, max_size=random.choice((None, None, 3, 4)))
        data = voted_table(seed) if seed % 3 else random_table(seed, classes=2)
        if accepts(solver, goal):
            check_solve(_varied(solver, random, goal.trees), Problem(data, goal))


def with_squared_losses(solver: Solver) -> None:
    """The losses `squared` and `brier`, if the solver declares them, on targets of awkward scales."""
    for seed, (plain, loss) in enumerate(product(goals(Random(0)), ("squared", "brier"))):
        if not plain.counts_errors:
            continue
        random, plain = Random(seed), replace(plain, loss=loss)
        richer = list(filter(partial(accepts, solver), enriched(plain, random) if loss == "brier" else []))
        richer += filter(partial(accepts, solver), [replace(plain, weighted=True, min_leaf=2)])
        for goal in filter(partial(accepts, solver), [plain, *random.sample(richer, min(1, len(richer)))]):
            check_squares(_varied(solver, random), Problem(awkward_table(seed, goal, rows=9), goal))


def refusals(solver: Solver) -> None:
    """A goal that the solver does not declare is bad input."""
    plain, data = goals(Random(0)), CASES["tiny gap"].data
    losses = [Goal(objective="errors", max_depth=1, loss=loss) for loss in ("squared", "brier")]
    for goal in [*plain, *losses, Goal(trees=3)] + [
        richer for one in plain for richer in enriched(one, Random(0))
    ]:
        if not accepts(solver, goal):
            try:
                solver.solve(Problem(replace(data, weights=np.ones(2)) if goal.weighted else data, goal))
            except InputError:
                continue
            raise CheckError(f"{solver.spec} took a problem that it does not declare ({goal})")


def check_solve(solver: Solver, problem: Problem) -> None:
    """Every report on the way must be true, and an exact solver must prove its last."""
    data, reports = problem.data, list[Result]()
    try:
        result = solver.solve(problem, _AMPLE, reports.append)
        best = _optimum(problem)
        for report in (*reports, result):
            if fault := _fault(report, problem, None if best is None else (float(best[0]), best[1])):
                raise CheckError(fault)
        if solver.exact and result.status not in ("optimal", "infeasible"):
            raise CheckError(f"an exact solver ended ({result.ended}) without a proof")
        if problem.goal.certify:
            from mintree.certificate import verify

            verify(result.certificate or b"", data)
    except Exception as error:
        error.add_note(f"{solver.spec}, {problem.goal}")
        error.add_note(f"rows {data.values.tolist()}, classes {data.labels.tolist()}")
        if data.weights is not None:
            error.add_note(f"weights {data.weights.tolist()}")
        raise


def _optimum(problem: Problem) -> tuple[Value, int] | None:
    if (goal := problem.goal).trees == 1:
        return optimum(problem.data, goal)
    size = fewest_cuts(problem.data, goal.trees)
    return (size, size) if size is not None and goal.allows(Measures(size, 0, 0)) else None


def _fault(result: Result, problem: Problem, best: tuple[float, int] | None) -> str | None:
    goal, value = problem.goal, best[0] if best else math.inf
    if tree := result.model:
        weights = exact_weights(problem.data, goal)
        measures = Measures(tree.size, tree.depth, sum(compress(weights, wrong_rows(tree, problem.data))))
        if result.tree and goal.least_leaf > 1 and smallest_leaf(result.tree, problem.data) < goal.least_leaf:
            return f"the tree has a leaf of fewer than {goal.least_leaf} rows"
        if result.tree and (share := goal.min_leaf_share):
            leaves = result.tree.apply(problem.data.values)
            if float(min(sum(compress(weights, leaves == leaf)) for leaf in leaves) / sum(weights)) < share:
                return f"the tree has a leaf with less than {share} of the weight"
        if not goal.allows(measures) or float(goal.value(measures, sum(weights))) != result.objective:
            return f"the tree ({measures}) breaks a constraint, or its objective is not {result.objective}"
    if (math.inf if result.lower_bound is None else result.lower_bound) > value:
        return f"the status is {result.status} with the bound {result.lower_bound}, but a tree has {value:g}"
    if result.status == "optimal" and best:
        if result.objective != value:
            return f"{result.objective} is called optimal, but a tree has {value:g}"
        if goal.objective_function.breaks_ties and result.size != best[1]:
            return f"{result.size} cuts are called the fewest for the value {value:g}, but {best[1]} suffice"
    return None


def _varied(solver: Solver, random: Random, trees: int = 1) -> Solver:
    """Half of the switches and choices are set at random, but none that the solver's spec sets."""
    drawn: dict[str, Setting] = {
        option.name: random.choice(option.choices or ("on", "off"))
        for option in solver.options
        if (option.is_switch or option.choices) and not option.is_risky and random.random() < 0.5
        if option.for_ensembles in (None, trees > 1)
    }
    return type(solver)(**(drawn | parse_spec(solver.spec)[1]))


def _deciding_alone(solver: Solver, strategy: str) -> Solver:
    def search(run: Run) -> None:
        assert isinstance(solver, DecisionSolver)
        optimise(run, solver.decider(run), strategy, solver.minimiser(run))

    alone = copy(solver)
    alone.search = search  # type: ignore[method-assign]
    return alone
