"""Settles what each column holds."""
