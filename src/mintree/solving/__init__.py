"""What all solvers share: the interface, a run and its events, strategies, and the registry."""
