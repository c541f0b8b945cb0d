"""Draws the figures of a report from the runs."""
