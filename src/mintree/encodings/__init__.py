"""SAT, MaxSAT, CP-SAT and ILP models of a tree, each with the decoder of its solutions."""
