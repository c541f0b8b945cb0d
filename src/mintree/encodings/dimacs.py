"""Writes CNF and WCNF, and reads the `v` lines of a solution, as the SAT and MaxSAT competitions do."""

from collections.abc import Iterable, Sequence
from pathlib import Path

Clause = Sequence[int]
WCNF_FORMATS = ("2022", "old")


def write_cnf(path: Path, clauses: Iterable[Clause], variables: int, count: int) -> None:
    with path.open("w", encoding="ascii") as file:
        file.write(f"p cnf {variables} {count}\n")
        file.writelines(map(_line, clauses))


def write_wcnf(
    path: Path, hard: Iterable[Clause], soft: dict[int, int], variables: int, count: int, version: str
) -> None:
    """Write `count` clauses in all. The soft ones are units, and `soft` maps each literal to its weight.

    Since 2022 there is no header, and hard clauses start with "h". Before, they had the weight `top`.
    """
    top = sum(soft.values()) + 1
    with path.open("w", encoding="ascii") as file:
        if version == "old":
            file.write(f"p wcnf {variables} {count} {top}\n")
        prefix = f"{top} " if version == "old" else "h "
        file.writelines(prefix + _line(clause) for clause in hard)
        file.writelines(f"{weight} {literal} 0\n" for literal, weight in soft.items())


def read_solution(words: Sequence[str], variables: int) -> list[int]:
    """A literal for each variable, from the words of the `v` lines. A variable that they omit is false.

    The words are literals, or, in MaxSAT since 2020, a string with a 0 or 1 for each variable. Raises
    ValueError if they are neither.
    """
    bits = "".join(words)
    if len(words[0]) > len(str(variables)) and set(bits) <= {"0", "1"}:
        true = {variable for variable, bit in enumerate(bits, start=1) if bit == "1"}
    else:
        true = set(map(int, words))
    return [variable if variable in true else -variable for variable in range(1, variables + 1)]


def _line(clause: Clause) -> str:
    return " ".join(map(str, [*clause, "0\n"]))
