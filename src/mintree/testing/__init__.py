"""Checks that any solver must pass, ours or a researcher's. See docs/own-solver.md."""

from mintree.testing.conformance import CHECKS, check

__all__ = ["CHECKS", "check"]
