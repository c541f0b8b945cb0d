"""`mintree verify`: checks a certificate against the data."""

from collections import Counter
from dataclasses import replace
from pathlib import Path
from typing import Annotated, BinaryIO

import typer

from mintree import certificate
from mintree.benchmarks.sources import ReadOptions, load, naming
from mintree.cli.data_options import DataArgument, notify, with_read_options
from mintree.data.dataset import Dataset
from mintree.errors import CheckError, InputError
from mintree.reading.options import Doubt
from mintree.reading.table import listing
from mintree.wording import Keyword

GZIP_START = b"\x1f\x8b"


@with_read_options()
def verify(
    file: Annotated[Path, typer.Argument(metavar="CERTIFICATE", help="What `solve --certificate` wrote.")],
    source: DataArgument,
    *,
    reading: ReadOptions,
) -> None:
    """Check a certificate against the data, and print what it proves."""
    with _opened(file) as content:
        data = None
        try:
            data = load(source, reading, notify)
            with naming(str(file)):
                claim = certificate.verify(content, data)
        except (CheckError, InputError) as error:
            content.seek(0)
            if not (found := _as_released(content, source, reading)):
                raise
            claim, data = found[0], _if_nothing_merged(found[1], data, error)
    typer.echo("\n".join(_sentences(claim, len(data))))


def _as_released(
    content: BinaryIO, source: str, reading: ReadOptions
) -> tuple[certificate.Claim, Dataset] | None:
    """Release 0.1.0 read some columns otherwise, and its certificates speak of that reading."""
    if reading.old_kinds or source == "-" or not Path(source).is_file():
        return None
    try:
        data = load(source, replace(reading, old_kinds=True), lambda remark: None)
        return certificate.verify(content, data), data
    except (CheckError, InputError):
        return None


def _if_nothing_merged(old: Dataset, data: Dataset | None, error: Exception) -> Dataset:
    holds = "the certificate holds only for the table as release 0.1.0 read it"
    if data is None:
        notify(Doubt(f"{holds}. Now: ", error.message if isinstance(error, InputError) else str(error)))
        return old
    before, now = (Counter(feature.column for feature in each.features) for each in (old, data))
    if lost := listing(map(repr, now - before)):
        raise CheckError(
            f"{holds}, which merged or dropped different cells of {lost}; --old-kinds reads it so"
        ) from error
    changed = {repr(feature.column) for feature in set(data.features) - set(old.features)}
    cause = f", without the order in {listing(sorted(changed))}, by which a tree may be smaller" * bool(
        changed
    )
    notify(Doubt(f"{holds}{cause} (see ", Keyword("old_kinds"), ")"))
    return old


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
