"""Checks that any solver must pass, ours or a researcher's."""
