"""The Solver interface, the registry, the strategies, and one adapter per solver."""
