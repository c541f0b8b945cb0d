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
    """A switch if `default` is a bool, a whole number if an int, any number if a float, else a word."""

    name: str
    default: Setting
    help: str
    choices: tuple[str, ...] = ()  # for a word; empty allows any
    least: int = 0  # for a whole number
    for_perfect: bool | None = None  # set if it matters only for perfect trees, or only for the others
    is_risky: bool = False  # only its default is known to give right answers, so random tests leave it alone
    for_ensembles: bool | None = None  # set if it matters only for several trees, or only for one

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
