"""Helpers for the tests of reading tables."""

import io

import openpyxl

from mintree.benchmarks.sources import ReadOptions, load
from mintree.errors import InputError
from mintree.wording import FrontEnd, Message


def reader(folder):
    """A function that saves text or bytes and loads them as in a shell, keeping the last call's `remarks`."""

    def read(content, **options):
        path = folder / "table"
        path.write_bytes(content.encode() if isinstance(content, str) else content)
        said = []
        try:
            return load(str(path), ReadOptions(**options), said.append)
        except InputError as error:
            raise InputError(error.message.worded(FrontEnd.SHELL)) from error
        finally:
            read.remarks = "\n".join(Message(remark).worded(FrontEnd.SHELL) for remark in said)

    return read


def workbook(**sheets):
    book, saved = openpyxl.Workbook(), io.BytesIO()
    book.remove(book.active)
    for title, rows in sheets.items():
        sheet = book.create_sheet(title)
        for row in rows:
            sheet.append(row)
    book.save(saved)
    return saved.getvalue()


def classes_of(data):
    return [data.classes[label] for label in data.labels]


def names_of(data):
    return list(dict.fromkeys(feature.column for feature in data.features))
