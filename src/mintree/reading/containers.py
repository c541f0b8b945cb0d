"""Opens a file or standard input, and tells its format by its content: names and suffixes can lie."""

import gzip
import io
import sys
import zlib
from collections.abc import Collection
from pathlib import Path
from typing import IO

from mintree.errors import InputError
from mintree.reading import limits
from mintree.reading.cells import Cells
from mintree.reading.delimited import read_delimited
from mintree.reading.frames import frame_cells
from mintree.reading.options import Notify, ReadOptions
from mintree.reading.workbook import read_workbook

_UNREAD = {
    b"\xd0\xcf\x11\xe0": "an old or encrypted Excel workbook; save it as xlsx without a password, or as CSV",
    b"BZh91AY": "packed with bzip2; unpack it, or pack it with gzip",
    b"\xfd7zXZ": "packed with xz; unpack it, or pack it with gzip",
    b"\x28\xb5\x2f\xfd": "packed with Zstandard; unpack it, or pack it with gzip",
    b"%PDF": "a PDF document; save the table as CSV or xlsx",
}


def read_file(source: str, options: ReadOptions, expected: Collection[str], notify: Notify) -> Cells:
    content = _content(source)
    if content.startswith(b"PK\x03\x04"):
        return read_workbook(content, options, expected, notify)
    if options.sheet is not None:
        raise InputError("--sheet is for xlsx workbooks, and this file is none")
    if content.startswith(b"PAR1\x15") or (content.startswith(b"PAR1") and content.endswith(b"PAR1")):
        return _read_parquet(content, notify)
    for start, description in _UNREAD.items():
        if content.startswith(start):
            raise InputError(f"the file is {description}")
    return read_delimited(content, options, expected, notify)


def _content(source: str) -> bytes:
    try:
        if source == "-":
            content = _within_limit(sys.stdin.buffer)
        else:
            limits.check_bytes(Path(source).stat().st_size)
            with Path(source).open("rb") as file:
                content = _within_limit(file)
    except OSError as error:
        raise InputError(f"cannot be read: {error.strerror}") from error
    if not content.startswith(b"\x1f\x8b"):
        return content
    try:
        limits.check_bytes(_unpacked_size(content))
        return gzip.decompress(content)
    except (OSError, EOFError, zlib.error) as error:
        raise InputError(f"the gzip file is damaged or cut off ({error})") from error


def _within_limit(stream: IO[bytes]) -> bytes:
    kept = io.BytesIO()
    while piece := stream.read(2**20):
        kept.write(piece)
        limits.check_bytes(kept.tell())
    return kept.getvalue()


def _unpacked_size(packed: bytes) -> int:
    """Up to just beyond the limit, and without keeping any of it."""
    with gzip.open(io.BytesIO(packed)) as stream:
        return stream.seek(limits.MAX_BYTES + 1)


def _read_parquet(content: bytes, notify: Notify) -> Cells:
    import pyarrow
    import pyarrow.parquet

    try:
        file = pyarrow.parquet.ParquetFile(pyarrow.BufferReader(content))
        facts = file.metadata
        limits.check_shape(facts.num_rows, facts.num_columns)
        limits.check_bytes(sum(facts.row_group(n).total_byte_size for n in range(facts.num_row_groups)))
        frame = file.read().to_pandas(integer_object_nulls=True)  # as floats, long integers would be rounded
    except (pyarrow.ArrowException, OSError) as error:
        raise InputError(f"the Parquet file is damaged or cut off ({error})") from error
    if any(name is not None for name in frame.index.names):
        frame = frame.reset_index(allow_duplicates=True)
    elif "__index_level_0__" in file.schema_arrow.names:
        notify("Dropped the unnamed index column.")
    return frame_cells(frame)
