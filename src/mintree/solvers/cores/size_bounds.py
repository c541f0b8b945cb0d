"""A lower bound on a tree's cost, kept size by size: small trees err more, and large ones pay more."""

MOST_SIZES = 64  # larger trees share one bound


class SizeBounds:
    """For some sizes, the least that the errors cost in any tree of at most that size."""

    def __init__(self, most_cuts: int, cut_cost: int, forced: int) -> None:
        self._cut_cost = cut_cost
        single = range(min(most_cuts, MOST_SIZES) if cut_cost else 0)
        self.sizes = [*single, most_cuts]
        self._errors = [forced] * len(self.sizes)

    def raise_errors(self, size: int, errors: int) -> None:
        """It also holds for all smaller sizes."""
        self._errors = [
            max(known, errors) if own <= size else known
            for own, known in zip(self.sizes, self._errors, strict=True)
        ]

    def costs(self) -> dict[int, int]:
        """By size, a bound for the trees that are too large for the size before it."""
        return {
            size: errors + fewest * self._cut_cost
            for fewest, (size, errors) in enumerate(zip(self.sizes, self._errors, strict=True))
        }

    def weakest(self) -> int:
        costs = self.costs()
        return min(costs, key=costs.__getitem__)
