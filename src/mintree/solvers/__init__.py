"""One adapter for each solver."""
