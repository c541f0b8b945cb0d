"""The solver `witness`: the witness-tree search of Staus (2024). See docs/witness.md."""

from itertools import accumulate
from typing import ClassVar

from mintree.data.shape import shape
from mintree.errors import InputError
from mintree.problem.budget import Budget
from mintree.problem.goal import ANY_OBJECTIVE, Goal
from mintree.problem.options import Option, Setting
from mintree.problem.spec import parse_spec
from mintree.search.native import kernel
from mintree.search.reductions import REDUCTION_RULES, reduce
from mintree.solvers.witness.pair_bound import pair_bound
from mintree.solving.decision import DecisionSolver
from mintree.solving.run import Run
from mintree.solving.solver import Library
from mintree.solving.strategies import STRATEGY, DecideModel
from mintree.tree.check import Measures
from mintree.tree.rank_tree import RankEnsemble, RankModel, RankTree, each_tree

SWITCHES = (
    Option("dirty_priority", True, "branch on the misclassified row with the fewest refinements"),
    Option("starting_pair", True, "start from the closest two rows of different classes"),
    Option("dimension_reduction", True, "of the cuts with one class on a side, keep the widest"),
    Option("equivalent_cuts", True, "of the cuts that part the rows alike, keep one"),
    Option("dimension_merge", True, "join columns that order the rows alike"),
    Option("remove_duplicates", True, "drop repeated rows"),
    Option("remove_dimensions", True, "drop constant columns"),
    Option("improvement_bound", True, "prune when the cuts left cannot correct all misclassified rows"),
    Option("pair_bound", True, "start from the bound of an LP over pairs of rows"),
    Option("threshold_constraints", True, "prune when a narrower threshold would do the same"),
    Option("dirty_constraints", True, "prune when a cut could sit lower; unused under a depth limit"),
    Option(
        "subset_cache",
        True,
        "prune when the rows of a leaf are known to need too many cuts",
        for_ensembles=False,
    ),
)

# What each of the thesis's versions adds to the one before.
_VERSIONS: dict[str, tuple[str, ...]] = {
    "basic": (),
    "imp1": ("dirty_priority", "starting_pair"),
    "imp2": REDUCTION_RULES,
    "imp3": ("improvement_bound", "pair_bound"),
    "imp4": ("threshold_constraints", "dirty_constraints"),
    "final": ("subset_cache",),
}
_LP_SHARE = 0.2  # of the time left; the search can reach any bound without the LP
_MOST_SHAPE_WORK = 2**26  # rows² x columns; above it the counters `reduced_*` take too long, and are left out


class WitnessSolver(DecisionSolver):
    """The witness-tree search of Staus (2024), which grows a tree by correcting one row at a time."""

    handles = (ANY_OBJECTIVE, "max_size", "max_depth", "weights", "trees")
    options = (Option("preset", "final", "a version from the thesis", tuple(_VERSIONS)), STRATEGY, *SWITCHES)
    presets: ClassVar[dict[str, dict[str, Setting]]] = {
        version: {switch.name: switch.name in on for switch in SWITCHES}
        for version, on in zip(_VERSIONS, accumulate(_VERSIONS.values()), strict=True)
    }
    libraries = (*DecisionSolver.libraries, Library("highspy", "highspy"), Library("scipy.spatial", "scipy"))

    def load(self) -> None:
        super().load()
        kernel("witness")

    def prepare(self, goal: Goal) -> None:
        """For an ensemble, a preset goes without the subset cache. Asking for it by name is refused."""
        if goal.trees > 1 and self.settings["subset_cache"] and "subset_cache" in parse_spec(self.spec)[1]:
            raise InputError(
                "subset_cache does not apply to several trees: "
                "a tree of an ensemble need not get all rows of a leaf right"
            )
        super().prepare(goal)

    def decider(self, run: Run) -> DecideModel:
        on = {switch.name: bool(self.settings[switch.name]) for switch in SWITCHES}
        if run.goal.trees > 1:
            on["subset_cache"] = False
        reduced = reduce(run.table, [rule for rule in REDUCTION_RULES if on[rule]], run.check_time)
        table = reduced.table
        run.stats |= {"nodes": 0} | reduced.counters
        if reduced.counters and len(table) * table.ranks.size <= _MOST_SHAPE_WORK:
            run.stats |= {f"reduced_{name}": value for name, value in shape(table).items()}
        least_size = 0
        if on["pair_bound"]:
            enough = run.best.size if run.best else len(table)
            run.stats["pair_bound"] = least_size = pair_bound(table, _LP_SHARE * run.seconds_left, enough)
            run.prove(run.value(Measures(least_size, 0, 0)))
        engine = kernel("witness").start(
            table.ranks, table.labels, on, run.limits.memory_bytes, run.seconds_left
        )

        def ask(budget: Budget) -> RankModel | None:
            if run.goal.trees > 1:
                trees = engine.decide_ensemble(budget.size, run.goal.trees, run.seconds_left)
                return RankEnsemble(tuple(map(RankTree.from_preorder, trees))) if trees else None
            nodes = engine.decide(budget.size, budget.depth, run.seconds_left)
            return RankTree.from_preorder(nodes) if nodes else None

        def decide(budget: Budget) -> RankModel | None:
            try:
                found = ask(budget) if budget.size >= least_size else None
            finally:
                run.stats |= engine.counters()
            return each_tree(found, reduced.restore) if found else None

        return decide
