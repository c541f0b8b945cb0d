"""Turns typed columns into the values that a tree cuts on."""
