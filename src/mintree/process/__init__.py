"""Child processes under hard limits, for isolated solvers and for experiments."""
