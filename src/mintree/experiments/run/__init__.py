"""Runs jobs under their limits, locally or on a cluster, and writes their records."""
