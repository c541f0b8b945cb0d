"""Runs solvers on instances under limits, and writes records."""
