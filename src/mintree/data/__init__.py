"""The Dataset, and its ranks."""
