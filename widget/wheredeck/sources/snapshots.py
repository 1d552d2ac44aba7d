"""Keeps an explorer's rows from changing under it.

Arrow and Polars never write to a column, so theirs are shared. But both view the NumPy array that a column was built
on, and neither says when it does. A small table is therefore copied in case, since that costs next to nothing.
"""

import pyarrow as pa
from pyarrow import types

#: The most that is copied of data which its own library would never change.
SMALL_BYTES = 8 << 20


def detached(table: pa.Table) -> pa.Table:
    """If it is small, with a copy of each column that may view a NumPy array."""
    if table.get_total_buffer_size() > SMALL_BYTES:
        return table
    columns = [
        pa.chunked_array([pa.concat_arrays([chunk]) for chunk in column.chunks], column.type)
        if types.is_primitive(column.type)
        else column
        for column in table.columns
    ]
    return pa.Table.from_arrays(columns, schema=table.schema) if columns else table
