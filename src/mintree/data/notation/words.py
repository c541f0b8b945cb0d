"""The words that stand for no value, and the spellings of one word."""

import re
import unicodedata
from collections.abc import Collection

ERRORS = frozenset({"#DIV/0!", "#VALUE!", "#NUM!", "#REF!", "#NAME?", "#NULL!", "#SPILL!", "#CALC!"})
ERRORS |= {"#ERROR!", "#FIELD!", "#BLOCKED!", "#CONNECT!", "#BUSY!", "#UNKNOWN!", "#GETTING_DATA", "Err:502"}
ERRORS |= {"#" * width for width in range(4, 12)}  # a column that was too narrow
# As spreadsheets spell them in German, French, Spanish, Italian, Portuguese and Dutch.
ERRORS |= {"#NV", "#WERT!", "#BEZUG!", "#ZAHL!", "#VALEUR!", "#NOM?", "#NOMBRE!", "#N/D", "#¡DIV/0!"}
ERRORS |= {"#¡REF!", "#¡VALOR!", "#¿NOMBRE?", "#VALORE!", "#RIF!", "#NOME?", "#VALOR!", "#N/B", "#WAARDE!"}
OLD_MISSING = frozenset({"", "?", "NA", "N/A", "n/a", "#N/A", "<NA>", "NaN", "nan", "NULL", "null"})
MISSING = OLD_MISSING | ERRORS | {"N/a", "Null", "NAN"}  # since version 3 of the reading rules
# These may be categories, so they mean "missing" only among numbers and dates.
_FILLERS = {"-", "--", "\N{EN DASH}", "\N{EM DASH}", ".", "none", "nat", "n.a.", "\\n", "∞", "-∞"}
_FILLERS |= {sign + word for sign in ("", "+", "-") for word in ("inf", "infinity", "nan")}
_FILLERS |= {word.lower() for word in MISSING}
_PLAIN_WORDS = {"y", "n", "no", "ok", "on", "up", "yes", "true", "false"}  # in any letter case
_PLAIN_WORDS |= {"ja", "si", "sí", "da", "\N{CYRILLIC SMALL LETTER DE}\N{CYRILLIC SMALL LETTER A}"}


def is_filler(cell: str) -> bool:
    """Whether the cell stands where a finite number or a date is lacking."""
    return cell.lower() in _FILLERS


def _tidy(cell: str) -> str:
    """With single spaces, and without characters of no width or of double width."""
    if not cell.isascii():
        cell = "".join(c for c in unicodedata.normalize("NFKC", cell) if unicodedata.category(c) != "Cf")
    return " ".join(cell.split())


def fold(name: str) -> str:
    """What is left of a column's name without its letter case and spaces."""
    return _tidy(name).casefold().replace(" ", "")


def fold_category(cell: str) -> str:
    """What the spellings of one category share, whatever their letter case, spacing and final point."""
    return _tidy(cell).casefold().removesuffix(".") or cell


def are_one_word(spellings: Collection[str]) -> bool:
    """Whether cells that fold alike surely mean the same: Yes and YES do, unlike Aa and AA, or mW and MW."""
    forms = set(map(_tidy, spellings))
    word = min(forms).lower()
    if len({form.endswith(".") for form in forms}) > 1:
        return False
    unusual = forms - {word, word.upper(), word.title(), word.capitalize()}
    letters = max(re.findall(r"[^\W\d_]+", word), key=len, default="")
    is_word = len(letters) >= (5 if unusual else 3) and len(set(letters)) > 1 and len(unusual) <= 1
    return len(forms) == 1 or word in _PLAIN_WORDS or is_word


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
