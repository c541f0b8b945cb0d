"""Helpers for the tests of reading tables."""

from mintree.benchmarks.sources import ReadOptions, load


def reader(folder):
    """A function that saves text or bytes as a file and loads it, keeping the last call's `remarks`."""

    def read(content, **options):
        path = folder / "table"
        path.write_bytes(content.encode() if isinstance(content, str) else content)
        said = []
        data = load(str(path), ReadOptions(**options), said.append)
        read.remarks = "\n".join(said)
        return data

    return read


def classes_of(data):
    return [data.classes[label] for label in data.labels]


def names_of(data):
    return list(dict.fromkeys(feature.column for feature in data.features))
