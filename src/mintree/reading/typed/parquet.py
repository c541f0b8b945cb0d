"""Reads a Parquet file."""

from dataclasses import replace

from mintree.data import limits
from mintree.errors import InputError
from mintree.reading.table import Cells
from mintree.reading.typed.tables import cells_of
from mintree.wording import Notice, Notify


def read_parquet(content: bytes, notify: Notify) -> Cells:
    import pyarrow
    import pyarrow.parquet

    try:
        # In nanoseconds, the old INT96 timestamps would wrap around beyond the years 1677 to 2262.
        file = pyarrow.parquet.ParquetFile(pyarrow.BufferReader(content), coerce_int96_timestamp_unit="us")
        facts = file.metadata
        limits.check_shape(facts.num_rows, facts.num_columns)
        limits.check_bytes(sum(facts.row_group(n).total_byte_size for n in range(facts.num_row_groups)))
        frame = file.read().to_pandas(integer_object_nulls=True)  # as floats, long integers would be rounded
        if old := [c.path for c in file.schema if c.physical_type == "INT96" and c.path in frame]:
            finer = pyarrow.parquet.read_table(pyarrow.BufferReader(content), columns=old)
    except (pyarrow.ArrowException, OSError) as error:
        raise InputError(f"the Parquet file is damaged or cut off ({error})") from error
    if any(name is not None for name in frame.index.names):
        frame = frame.reset_index(allow_duplicates=True)
    elif "__index_level_0__" in file.schema_arrow.names:
        notify(Notice("Dropped the unnamed index column."))
    merged = {name for name in old if len(finer[name].drop_null().unique()) > frame[name].nunique()}
    for name in [name for name in merged if frame[name].dropna().dt.year.between(1678, 2261).all()]:
        frame[name] = finer[name].to_pandas()
        merged.remove(name)
    table = replace(cells_of(frame), is_chosen=False)
    fault = "some of its times differ by less than a microsecond; round them"
    return table.holding(replace(c, fault=fault) if c.name in merged else c for c in table.columns)
