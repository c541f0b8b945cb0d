"""The names of the built-in solvers. Each loads on first use, so a missing library affects no other."""

DEFAULT = "cores"
BUILT_IN = {
    "cores": "mintree.solvers.cores.CoresSolver",
    "witness": "mintree.solvers.witness.WitnessSolver",
    "narodytska": "mintree.solvers.narodytska.NarodytskaSolver",
    "janota": "mintree.solvers.janota.JanotaSolver",
    "cpsat": "mintree.solvers.cpsat.CpSatSolver",
    "ilp": "mintree.solvers.ilp.IlpSolver",
    "aghaei": "mintree.solvers.aghaei.AghaeiSolver",
    "maxsat": "mintree.solvers.maxsat.MaxSatSolver",
    "exhaustive": "mintree.solvers.exhaustive.ExhaustiveSolver",
    "cart": "mintree.solvers.cart.CartSolver",
    "streed": "mintree.solvers.streed.StreedSolver",
    "contree": "mintree.solvers.contree.ContreeSolver",
    "contree-anytime": "mintree.solvers.contree_anytime.AnytimeContreeSolver",
    "dl85": "mintree.solvers.dl85.Dl85Solver",
    "gosdt": "mintree.solvers.gosdt.GosdtSolver",
    "fastsmalltree": "mintree.solvers.fast_small_tree.FastSmallTreeSolver",
}


def name_of(solver: type) -> str:
    path = f"{solver.__module__}.{solver.__qualname__}"
    return next((name for name, known in BUILT_IN.items() if known == path), path)
