"""A SAT encoding of your own, as a solver. docs/models.md explains it."""

from itertools import combinations

from pysat.card import CardEnc
from pysat.formula import IDPool

from mintree import ModelSolver, Option, solve_cnf


class Complete(ModelSolver):
    """Node n of a complete tree has the children 2n and 2n + 1, and is either a cut or a leaf."""

    options = (*ModelSolver.options, Option("backend", "glucose4", "a SAT solver"))

    def answer(self, cuts, budget, run):
        pool, right = IDPool(), cuts.goes_right()
        inner, nodes = range(1, 2**budget.depth_limit), range(1, 2 ** (budget.depth_limit + 1))
        tests = {n: [pool.id(("test", n, cut)) for cut in range(len(cuts))] for n in inner}
        label = {n: [pool.id(("label", n, one)) for one in range(len(cuts.classes))] for n in nodes}
        is_cut = {n: pool.id(("cut", n)) for n in nodes}
        clauses = [[-is_cut[n], *tests.get(n, [])] for n in nodes]
        clauses += [[-a, -b] for n in nodes for a, b in combinations(label[n], 2)]
        for row, own in enumerate(cuts.labels):  # each row is routed to a leaf of its own class
            at = {n: pool.id(("at", n, row)) for n in nodes}
            clauses += [[at[1]], *([-at[n], is_cut[n], label[n][own]] for n in nodes)]
            for n in inner:
                for test, side in zip(tests[n], right[row], strict=True):
                    clauses.append([-at[n], -test, at[2 * n + side]])
        clauses += CardEnc.atmost([is_cut[n] for n in inner], budget.size, vpool=pool).clauses

        solution = solve_cnf(clauses, self.settings["backend"], run)
        if solution is None:
            return None
        true = set(solution)

        def chosen(literals):
            return next((place for place, literal in enumerate(literals) if literal in true), 0)

        def subtree(n):
            if is_cut[n] in true:
                return cuts.vertex(chosen(tests[n]), subtree(2 * n), subtree(2 * n + 1))
            return cuts.leaf(chosen(label[n]))

        return subtree(1)
