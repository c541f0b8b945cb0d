"""The built-in objectives, and the way from a name to an objective."""

from fractions import Fraction

from mintree.plugins import class_named
from mintree.problem.objective import Objective, Value
from mintree.tree.check import Measures


class FewestCuts(Objective, name="size"):
    title, quantity, minds = "Optimal size", "size", ("size",)
    is_whole = has_certificates = True

    def value(self, tree: Measures, rows: Value) -> Value:
        return tree.size


class LeastDepth(Objective, name="depth"):
    title, quantity, minds = "Optimal depth", "depth", ("depth",)
    is_whole = has_certificates = breaks_ties = True

    def value(self, tree: Measures, rows: Value) -> Value:
        return tree.depth


class FewestErrors(Objective, name="errors"):
    title, quantity, minds = "Fewest errors", "errors", ("errors",)
    is_whole = needs_a_limit = True
    example = {"max_depth": 2}

    def value(self, tree: Measures, rows: Value) -> Value:
        return tree.errors


class Regularized(Objective, name="regularized"):
    """Andres and Zhao (2022)."""

    minds = ("depth", "errors")
    parameters = {"lambda_": "the price of one level of depth"}
    example = {"lambda_": 0.01}

    def value(self, tree: Measures, rows: Value) -> Value:
        return self.settings["lambda_"] * tree.depth + Fraction(tree.errors) / rows


class Sparse(Objective, name="sparse"):
    """The objective of GOSDT (Lin et al., 2020) and Branches (Chaouki, Read and Bifet, 2025)."""

    minds = ("size", "errors")
    parameters = {"lambda_": "the price of one cut"}
    example = {"lambda_": 0.01}

    def value(self, tree: Measures, rows: Value) -> Value:
        return self.settings["lambda_"] * tree.size + Fraction(tree.errors) / rows

    def price_per_cut(self, rows: Value) -> Fraction:
        return self.settings["lambda_"] * Fraction(rows)


BUILT_IN = {name: kind for name, kind in Objective.by_name.items() if kind.__module__ == __name__}


def objective_class(name: str) -> type[Objective]:
    """The class behind a built-in name or `package.module.Class`."""
    return class_named(name, Objective, BUILT_IN)
