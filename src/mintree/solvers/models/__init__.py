"""What the solvers on SAT, MaxSAT, CP-SAT and ILP models share: their base classes and their back ends."""
