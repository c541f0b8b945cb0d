"""SAT, CP-SAT and ILP models: data in, a model and its decoder out."""
