"""Chooses among candidate goals by cross-validation, for `mintree frontier` and the tuned estimator."""
