"""The errors that mintree raises on purpose."""

from mintree.wording import Keyword, Message


class InputError(ValueError):
    """Bad data or usage, or a problem that the solver does not support. It names the cause and the place."""

    def __init__(self, *parts: object) -> None:
        self.message = Message(
            *(part if isinstance(part, Keyword | Message) else str(part) for part in parts)
        )
        super().__init__(str(self.message))


class Doubt(InputError):
    """The input could mean several things. With `settings`, it is read in the likeliest way."""

    def __init__(self, *parts: object, **settings: object) -> None:
        super().__init__(*parts)
        self.settings = settings


class CheckError(RuntimeError):
    """A tree, a bound or a certificate failed its check."""


class SolverCrash(RuntimeError):
    """A solver's process or back end died without an answer."""
