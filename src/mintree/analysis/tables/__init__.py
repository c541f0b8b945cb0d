"""Computes the tables of a report from the runs, and writes them as CSV, Markdown and LaTeX."""
