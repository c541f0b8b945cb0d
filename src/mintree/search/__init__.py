"""The C++ kernels in native/, a thin wrapper for each, and the table reductions that solvers share."""
