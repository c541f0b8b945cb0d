"""Checks of what a solver claims on small tables, against exhaustive search.

Each check yields its trials, and none if it does not apply to the solver.
"""

import math
from collections.abc import Callable, Iterator
from contextlib import suppress
from copy import copy
from dataclasses import replace
from fractions import Fraction
from functools import partial
from itertools import cycle, product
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
from mintree.testing import problems
from mintree.testing.cases import CASES
from mintree.testing.exhaustive import AllTrees, optimum, random_table
from mintree.testing.exhaustive_votes import fewest_cuts
from mintree.testing.problems import accepted, enriched, goals, random_problems, shallow_goals
from mintree.tree.check import Measures

Trials = Iterator[Callable[[], None]]  # each raises CheckError if the solver fails it

_AMPLE = Limits(seconds=120)
_TOLERANCE = Fraction(1, 10**9)  # of a single leaf's cost, under a loss in real numbers


def against_exhaustive_search(solver: Solver) -> Trials:
    """Every kind of goal that the solver declares, under random settings of its options."""
    for random, problem in random_problems(solver, first_seed=0):
        yield partial(check_solve, _varied(solver, random), problem)


def without_a_first_tree(solver: Solver) -> Trials:
    """Each strategy must work from nothing: on small tables the greedy tree leaves little to find."""
    if not isinstance(solver, DecisionSolver):
        return
    for strategy, (random, problem) in zip(cycle(STRATEGIES), random_problems(solver, first_seed=1000)):
        other_claims = {*solver.handles} - {problem.goal.objective_function.name}
        if ANY_OBJECTIVE in solver.handles and not problem.goal.is_within(other_claims):
            continue  # it takes this objective by another way than its decider
        alone = _deciding_alone(_varied(solver, random), strategy)
        yield partial(check_solve, alone, problem, f"with no first tree, and the strategy {strategy}")


def on_known_cases(solver: Solver) -> Trials:
    usual = (Goal(), Goal(max_depth=3), Goal(objective="depth"), Goal(objective="errors", max_depth=2))
    for case, goal in product(CASES.values(), accepted(solver, usual) or shallow_goals(solver)):
        yield partial(check_solve, solver, Problem(case.data, goal))


def with_many_thresholds(solver: Solver) -> Trials:
    """The other tables have few values in a column, so a solver could pass them on a sample of thresholds."""
    for number, goal in zip(range(5), cycle(shallow_goals(solver)), strict=False):
        yield partial(check_solve, solver, Problem(problems.chequered(number), goal))


def with_several_trees(solver: Solver) -> Trials:
    """Ensembles, if the solver declares them, under random settings of its options."""
    for seed in range(12):
        random = Random(seed)
        goal = Goal(trees=5 if seed % 4 == 3 else 3, max_size=random.choice((None, None, 3, 4)))
        data = problems.voted_table(seed) if seed % 3 else random_table(seed, classes=2)
        if accepts(solver, goal):
            yield partial(check_solve, _varied(solver, random, goal.trees), Problem(data, goal))


def with_squared_losses(solver: Solver) -> Trials:
    """The losses `squared` and `brier`, if the solver declares them, on targets of awkward scales."""
    for seed, (plain, loss) in enumerate(product(goals(Random(0)), ("squared", "brier"))):
        if not plain.counts_errors:
            continue
        random, plain = Random(seed), replace(plain, loss=loss)
        richer = enriched(plain, random) if loss == "brier" else []
        richer = accepted(solver, [*richer, replace(plain, weighted=True, min_leaf=2)])
        for goal in accepted(solver, [plain, *random.sample(richer, min(1, len(richer)))]):
            data = problems.awkward_table(seed, goal, rows=9)
            yield partial(check_solve, _varied(solver, random), Problem(data, goal))


def refusals(solver: Solver) -> Trials:
    """A goal that the solver does not declare is bad input."""
    plain = goals(Random(0))
    losses = [Goal(objective="errors", max_depth=1, loss=loss) for loss in ("squared", "brier")]
    richer = [goal for one in plain for goal in enriched(one, Random(0))]
    for goal in (*plain, *losses, Goal(trees=3), *richer):
        if not accepts(solver, goal):
            yield partial(_check_refusal, solver, goal)


def _check_refusal(solver: Solver, goal: Goal) -> None:
    data = CASES["tiny gap"].data
    with suppress(InputError):
        solver.solve(Problem(replace(data, weights=np.ones(2)) if goal.weighted else data, goal))
        raise CheckError(f"{solver.spec} took a problem that it does not declare ({goal})")


def check_solve(solver: Solver, problem: Problem, *notes: str) -> None:
    """Every report on the way must be true, and an exact solver must prove its last."""
    data, reports = problem.data, list[Result]()
    try:
        result = solver.solve(problem, _AMPLE, reports.append)
        trees, (least, cuts) = AllTrees(data, problem.goal), _optimum(problem) or (math.inf, 0)
        for report in (*reports, result):
            if fault := _fault(report, trees, least, cuts):
                raise CheckError(fault)
        if solver.exact and result.status not in ("optimal", "infeasible"):
            raise CheckError(f"an exact solver ended ({result.ended}) without a proof")
        if problem.goal.certify:
            from mintree.certificate import verify

            verify(result.certificate or b"", data)
    except Exception as error:
        error.add_note(f"{solver.spec}, {problem.goal}")
        error.add_note(f"rows {data.values.tolist()}, targets {[data.classes[at] for at in data.labels]}")
        if data.weights is not None:
            error.add_note(f"weights {data.weights.tolist()}")
        for note in notes:
            error.add_note(note)
        raise


def _optimum(problem: Problem) -> tuple[Value, int] | None:
    if (goal := problem.goal).trees == 1:
        return optimum(problem.data, goal)
    size = fewest_cuts(problem.data, goal.trees)
    return (size, size) if size is not None and goal.allows(Measures(size, 0, 0)) else None


def _fault(result: Result, trees: AllTrees, least: Value, cuts: int) -> str | None:
    """What is false in a report, given the optimum and the fewest cuts that reach it."""
    goal, but = trees.goal, f"but a tree has {float(least)}"
    if (math.inf if result.lower_bound is None else result.lower_bound) > float(least):
        return f"the status is {result.status} with the bound {result.lower_bound}, {but}"
    if not (model := result.model):
        return None
    for fault in filter(None, map(trees.leaf_fault, trees.leaves(model))):
        return f"the tree has {fault}"
    value, slack = trees.value(measures := trees.measure(model)), 0
    if not goal.has_default_loss:
        rounding = Measures(0, 0, _TOLERANCE * trees.single_leaf_cost)
        slack = trees.value(rounding) - trees.value(Measures(0, 0, 0)) + value / 10**15
    if not goal.allows(measures):
        return f"the tree ({measures}) breaks a constraint"
    if result.objective is None or abs(result.objective - float(value)) > slack:
        return f"the tree's objective is {float(value)}, not {result.objective}"
    if result.status == "optimal" and abs(value - least) > slack:
        return f"{result.objective} is called optimal, {but}"
    if result.status == "optimal" and goal.objective_function.breaks_ties and result.size != cuts:
        return f"{result.size} cuts are called the fewest for the value {value}, but {cuts} suffice"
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
