"""A solver's options. Validation, help, ablations and the random tests all read the same rows."""

import math
from contextlib import suppress
from dataclasses import dataclass

from mintree.errors import InputError
from mintree.problem.goal import Goal

Setting = bool | int | float | str
_SWITCH_WORDS = {"on": True, "true": True, "off": False, "false": False}


@dataclass(frozen=True)
class Option:
    """A setting of a solver, which a user gives as `NAME:key=value`.

    Parameters
    ----------
    name : str
    default : bool, int, float or str
        Its type makes the option a switch, a whole number, any number or a word.
    help : str
        One line for `mintree solvers NAME`.
    choices : tuple of str, optional
        The words that are allowed; by default any.
    least : int, default=0
        The least whole number that is allowed.
    for_perfect, for_ensembles : bool, optional
        True if it matters only for perfect trees, or for ensembles; False if only for the others.
    is_risky : bool, default=False
        Whether only its default is known to give right answers. Random tests then leave it alone.

    Examples
    --------
    >>> Option("cache", True, "remember solved subsets").parse("off")
    False
    """

    name: str
    default: Setting
    help: str
    choices: tuple[str, ...] = ()
    least: int = 0
    for_perfect: bool | None = None
    is_risky: bool = False
    for_ensembles: bool | None = None

    @property
    def is_switch(self) -> bool:
        return isinstance(self.default, bool)

    @property
    def allowed(self) -> str:
        if self.is_switch:
            return "on or off"
        if isinstance(self.default, int):
            return f"a whole number from {self.least}"
        if isinstance(self.default, float):
            return "a finite number"
        return ", ".join(self.choices) or "a name"

    def matters_for(self, goal: Goal) -> bool:
        return self.for_perfect in (None, goal.is_perfect) and self.for_ensembles in (None, goal.trees > 1)

    def parse(self, value: object) -> Setting:
        text = str(value).strip()
        if self.is_switch:
            if text.lower() in _SWITCH_WORDS:
                return _SWITCH_WORDS[text.lower()]
        elif isinstance(self.default, int):
            if text.isdecimal() and len(text) < 10 and int(text) >= self.least:
                return int(text)
        elif isinstance(self.default, float):
            with suppress(ValueError):
                if math.isfinite(number := float(text)):
                    return number
        elif text in self.choices or (text and not self.choices):
            return text
        raise InputError(f"the option {self.name} takes {self.allowed}, not {text!r}")
