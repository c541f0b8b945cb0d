"""The errors that mintree raises on purpose."""


class InputError(ValueError):
    """Bad data or usage. The message names the cause and the place."""


class CheckError(RuntimeError):
    """A tree, a bound or a certificate failed its check."""


class SolverCrash(RuntimeError):
    """A solver's process or back end died without an answer."""
