"""What the name of a column suggests that it holds, and which cells are names of categories."""

import re
from collections.abc import Iterable
from typing import Literal

_THINGS = (
    "record|case|obs|observation|sample|subject|patient|customer|cust|client|user|person|student|employee|emp"
    "|member|respondent|participant|account|order|ticket|invoice|item|product|passenger|row|transaction"
)
_IDENTIFIER = re.compile(rf"(.* )?((?:{_THINGS})?id|idx|g?uu?id|identifier)|id .*|unnamed 0.*")
_NUMBERING = re.compile(
    rf"(.* )?(key|no|nr|number|serial|code|ref|sku|mrn|#|\w*nummer|(?:{_THINGS}) ?(?:num|no|nr|number))"
    rf"|{_THINGS}|index|level 0|((?:{_THINGS}|first|last|full) ?)?name|surname|e ?mail"
)
_AXIS = re.compile(
    r"[a-z] ?\d*|(.* )?(year|month|week|day|hour|time|age|step|size|value|score|level)s?( .*)?"
)
_CLASS = re.compile(
    r"(target )?(class(es)?( ?(label|att|name))?|labels?|outcome)( 0 1)?|binary ?class|target variable"
    "|klasse|classe|clase"
)
_ANSWER = re.compile(
    "y|survived|churn(ed)?|attrition|exited|diagnosis|species|satisfaction|default|result|response|decision"
    "|quality|target .*|.* (class|label)"
)
_ASIDE = re.compile("remarks?|notes?|comments?|bemerkung(en)?|year|date")
_NUMBERED_NAME = re.compile(r"[^\W\d]\d{1,3}[^\W\d]*|[^\W\d]\D*\d\D*|\d+(?:st|nd|rd|th)\b\D*")
_BAND = re.compile(r"[<>≤≥]|\d\+|\d ?(?:-|\N{EN DASH}|to) ?[$€£]?\d")
TRUTHS = {"y", "n", "yes", "no", "t", "f", "true", "false", "1", "0"}


def _words(name: str) -> str:
    """In lower case, and parted by single spaces: CustomerID becomes `customer id`."""
    return " ".join(re.findall(r"[^\W_]+|#", re.sub("(?<=[a-z])(?=[A-Z])", " ", name))).lower()


def sign_of_identifier(name: str) -> Literal["strong", "weak"] | None:
    """Strong for a name such as `CustomerID`, and weak for one such as `patient` or `Order No`."""
    words = _words(name)
    return "strong" if _IDENTIFIER.fullmatch(words) else "weak" if _NUMBERING.fullmatch(words) else None


def is_axis(name: str) -> bool:
    """Whether it names a real feature that may well rise by one with each row."""
    return bool(_AXIS.fullmatch(_words(name)))


def sign_of_class(name: str) -> Literal["strong", "weak", "against"] | None:
    """Strong for a name such as `Class`, weak for one such as `Survived`, and against for `Remarks`."""
    words = _words(name)
    if _CLASS.fullmatch(words):
        return "strong"
    return "weak" if _ANSWER.fullmatch(words) else "against" if _ASIDE.fullmatch(words) else None


def is_numbered_name(cell: str) -> bool:
    """Whether text with digits is a category's name, such as A11, `grade 2`, 1st or 10-19, and no amount."""
    is_band = _BAND.search(cell) and len(re.findall(r"\d+", cell)) <= 2
    return bool(_NUMBERED_NAME.fullmatch(cell) or is_band)


def resembles(cells: Iterable[str], categories: Iterable[str]) -> tuple[str, str] | None:
    """A cell, and the category of which it may be another spelling: 1234 of 01234, or Y of yes."""
    known = {without_style(category): category for category in categories}
    return next(((cell, known[key]) for cell in cells if (key := without_style(cell)) in known), None)


def without_style(cell: str) -> str | bool:
    """What is left of a category without its leading zeros, or without the wording of a truth."""
    word = cell.strip().lower()
    return word[0] in "yt1" if word in TRUTHS else cell.lstrip("0")
