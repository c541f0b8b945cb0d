"""Loads records into one DataFrame of runs, and answers basic questions about it."""
