"""`mintree verify`: checks a certificate against the data."""

from collections.abc import Callable, Sequence
from contextlib import suppress
from dataclasses import replace
from pathlib import Path
from typing import Annotated, BinaryIO

import typer

from mintree import certificate, migrations
from mintree.benchmarks.sources import ReadOptions, Source, naming
from mintree.certificate.read import read
from mintree.cli.data_options import DataArgument, notify, read_options
from mintree.cli.flag_groups import with_flags
from mintree.data.dataset import Dataset
from mintree.errors import CheckError, InputError
from mintree.wording import Caution, Notify, Part

Checked = tuple[certificate.Claim, Dataset]
GZIP_START = b"\x1f\x8b"


@with_flags(reading=read_options)
def verify(
    file: Annotated[Path, typer.Argument(metavar="CERTIFICATE", help="What `solve --certificate` wrote.")],
    source: DataArgument,
    *,
    reading: ReadOptions,
) -> None:
    """Check a certificate against the data, and print what it proves."""
    table = Source(source)

    def check(options: ReadOptions, notify: Notify) -> Checked:
        data = table.load(options, notify)
        with _opened(file) as content, naming(str(file)):
            return certificate.verify(content, data), data

    with _opened(file) as content, naming(str(file)):
        older_rules = migrations.CERTIFICATE_RULES.get(read(content).header["format"], ())
    claim, data = _by_first_reading(check, reading, older_rules) if older_rules else check(reading, notify)
    typer.echo("\n".join(_sentences(claim, len(data))))


def _by_first_reading(
    check: Callable[[ReadOptions, Notify], Checked], reading: ReadOptions, older_rules: Sequence[int]
) -> Checked:
    """An old certificate holds for today's reading of its table, or else for that of its release."""
    for rules in (reading.rules, *older_rules):
        remarks: list[Part] = []
        with suppress(CheckError, InputError):
            checked = check(replace(reading, rules=rules), remarks.append)
            if release := migrations.RELEASE_OF_RULES.get(rules):
                fault = (
                    f"the certificate is about the table as release {release} read it, which is shown above"
                )
                remarks.append(Caution(f"{fault}. It now reads differently, and may have another optimum"))
            for remark in remarks:
                notify(remark)
            return checked
    return check(replace(reading, rules=older_rules[0]), notify)  # for its error


def _opened(file: Path) -> BinaryIO:
    """A file of another kind is refused before the data is read."""
    try:
        if not file.is_file():
            problem = "is not a file" if file.exists() else "does not exist"
            raise InputError(f"the certificate {file} {problem}")
        with file.open("rb") as stream:
            if stream.read(len(GZIP_START)) != GZIP_START:
                raise InputError(f"{file} is no certificate: it is not a gzip file")
        return file.open("rb")
    except OSError as error:
        raise InputError(f"cannot read {file}: {error.strerror}") from error


def _sentences(claim: certificate.Claim, rows: int) -> list[str]:
    limits = [("size", claim.max_size), ("depth", claim.max_depth)]
    within = " and ".join(f"{name} at most {limit}" for name, limit in limits if limit is not None)
    trees = f"perfect tree of {within}" if within else "perfect tree"
    lines = [f"verified: {claim.status} ({claim.lemmas} lemmas)"]
    if claim.size is not None:
        lines.append(f"A tree of size {claim.size} and depth {claim.depth} gets all {rows} rows right.")
    if claim.lower_bound is None:
        return [*lines, f"There is no {trees}."]
    lines.append(f"No {trees} has a {claim.objective} below {claim.lower_bound}.")
    if claim.tie_bound:
        lines.append(f"At depth {claim.lower_bound}, none has a size below {claim.tie_bound}.")
    return lines
