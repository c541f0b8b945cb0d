"""The Dataset and its ranks, and generators of tables with a known answer."""
