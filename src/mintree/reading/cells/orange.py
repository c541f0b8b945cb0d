"""Orange's header: below the names, a line of types and a line of roles."""

import re
from dataclasses import replace

from mintree.reading.cells.headers import Row
from mintree.reading.options import ReadOptions
from mintree.reading.table import Cells
from mintree.wording import Notify

_TYPE = re.compile(r"|c|continuous|d|discrete|s|string|text|t|time|(?P<values>\S+( \S+)+)")
_ROLE = re.compile(r"((c|class|m|meta|i|ignore|w|weight|\S+=\S*)( |$))*")
_SHORT_FORM = re.compile(r"([cmiw]?)([CDST]?)#(.+)")  # all in one line, as in cD#kind


def facts_in(head: list[Row]) -> list[Row]:
    """The lines of types and of roles, if the rows begin with them. The second is absent if it is empty."""
    if len(head) < 3 or not all(types := [_TYPE.fullmatch(cell) for cell in head[1].cells]):
        return []
    has_roles = head[2].line == head[1].line + 1
    if has_roles and not all(map(_ROLE.fullmatch, head[2].cells)):
        return []
    facts = head[1:3] if has_roles else head[1:2]
    cells = {cell for row in facts for cell in row.cells}
    has_letters = any(found and found[0] and not found["values"] for found in types)
    # A table of single letters may begin with c, d and s too.
    is_clear = cells & {"continuous", "discrete", "class"} or (has_letters and has_roles and "" in cells)
    return facts if is_clear else []


def applied(table: Cells, facts: list[Row], options: ReadOptions, notify: Notify) -> Cells:
    names = [column.name for column in table.columns]
    types, roles = ([*(facts[n].cells if n < len(facts) else []), *[""] * len(names)] for n in (0, 1))
    short = {n: found for n, name in enumerate(names) if (found := _SHORT_FORM.fullmatch(name)) and found[2]}
    # Names such as D#2 or C#jobs are plain, unless one has a role too.
    if any(found[1] for found in short.values()) or not options.is_current:
        for place, found in short.items():
            roles[place], types[place], names[place] = found[1], found[2].lower(), found[3]
    if not any(types):
        return table
    columns = []
    named: dict[str, str] = {}  # by the first letter of a role
    for column, name, kind, role in zip(table.columns, names, types, roles, strict=False):
        letters = {word[0] for word in role.split() if "=" not in word}
        named |= dict.fromkeys(letters, name)
        if letters & {"m", "i"} or (kind in ("s", "string", "text") and not letters):
            column = replace(column, declared="aside")
        elif kind in ("d", "discrete") or " " in kind:
            column = replace(column, declared="nominal")
        columns.append(replace(column, name=name))
    notify("The header is Orange's, and gives each column's type and role.")
    return replace(table.holding(columns), target=named.get("c"), weights=named.get("w"))
