"""Provably smallest decision trees."""
