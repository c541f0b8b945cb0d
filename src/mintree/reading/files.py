"""Takes a file as far as its cells. The content tells the format, as names and suffixes can lie."""

from collections.abc import Collection

from mintree.errors import InputError
from mintree.reading.cells.delimited import read_delimited
from mintree.reading.cells.totals import without_totals
from mintree.reading.options import ReadOptions, TreeOptions
from mintree.reading.table import Cells
from mintree.reading.text import as_utf8
from mintree.reading.typed.arff import is_arff, read_arff
from mintree.reading.typed.libsvm import is_libsvm, read_libsvm
from mintree.reading.typed.parquet import read_parquet
from mintree.wording import Keyword, Notify

_UNREAD = {
    b"\xd0\xcf\x11\xe0": "an old or encrypted Excel workbook; save it as xlsx without a password, or as CSV",
    b"BZh91AY": "packed with bzip2; unpack it, or pack it with gzip",
    b"\xfd7zXZ": "packed with xz; unpack it, or pack it with gzip",
    b"\x28\xb5\x2f\xfd": "packed with Zstandard; unpack it, or pack it with gzip",
    b"%PDF": "a PDF document; save the table as CSV or xlsx",
}


def read_file(content: bytes, options: ReadOptions, expected: Collection[str], notify: Notify) -> Cells:
    if content.startswith(b"PK\x03\x04"):
        from mintree.reading.cells.workbook import read_workbook  # openpyxl is slow to import

        return _rows_of(read_workbook(content, options, expected, notify), options, notify)
    if options.sheet is not None:
        raise InputError(Keyword("sheet"), " is for xlsx workbooks, and this file is none")
    if content.startswith(b"PAR1\x15") or (content.startswith(b"PAR1") and content.endswith(b"PAR1")):
        return read_parquet(content, notify)
    for start, description in _UNREAD.items():
        if content.startswith(start):
            raise InputError(f"the file is {description}")
    utf8 = as_utf8(content, options.encoding, notify)
    if not options.delimiter and is_arff(utf8):
        return read_arff(utf8)
    if not options.delimiter and is_libsvm(utf8):
        return read_libsvm(utf8, expected)
    return _rows_of(read_delimited(utf8, options, expected, notify), options, notify)


def _rows_of(sheet: Cells, options: ReadOptions, notify: Notify) -> Cells:
    """A tree gives each row a prediction, so that none moves out of its place."""
    return sheet if isinstance(options, TreeOptions) else without_totals(sheet, options, notify)
