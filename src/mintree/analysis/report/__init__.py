"""Chooses the figures and tables that a study calls for, and writes them into a folder."""
