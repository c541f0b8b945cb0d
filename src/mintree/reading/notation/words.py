"""The words that stand for no value, and the spellings of one word."""

import re
import unicodedata

MISSING = frozenset({"", "?", "NA", "N/A", "n/a", "#N/A", "<NA>", "NaN", "nan", "NULL", "null"})
# These may be categories, so they mean "missing" only among numbers and dates.
_FILLERS = {"-", "--", "\N{EN DASH}", "\N{EM DASH}", ".", "none", "nat", "n.a.", "\\n"}
_FILLERS |= {"#div/0!", "#value!", "#num!", "#ref!", "#name?", "∞", "-∞"}
_FILLERS |= {sign + word for sign in ("", "+", "-") for word in ("inf", "infinity", "nan")}
_FILLERS |= {word.lower() for word in MISSING}


def is_filler(cell: str) -> bool:
    """Whether the cell stands where a finite number or a date is lacking."""
    return cell.lower() in _FILLERS


def fold(name: str) -> str:
    """What is left of a name without its letter case and spaces, even those of no width."""
    letters = unicodedata.normalize("NFKC", name).casefold()
    return "".join(c for c in letters if not c.isspace() and unicodedata.category(c) != "Cf")


def code(cell: str) -> str:
    """The one spelling of a code that programs write as 3 or as 3.0."""
    return re.sub(r"^(-?[0-9]+)[.,]0{1,2}$", r"\1", cell)


def visible(cell: str) -> str:
    """The one spelling of those that no reader could tell apart."""
    return unicodedata.normalize("NFC", cell).replace("\N{NO-BREAK SPACE}", " ")


def loose(category: str) -> str:
    """Programs spell one code as 1 or 1.0, and one truth as True, TRUE or 1."""
    word = visible(category).strip()
    return {"true": "1", "false": "0"}.get(word.lower(), code(word))
