"""Expands a study into jobs, and decides which of them still need to run."""
