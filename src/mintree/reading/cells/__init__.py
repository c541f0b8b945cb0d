"""Finds the table in text or in a sheet."""
