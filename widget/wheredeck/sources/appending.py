"""Brings appended values to the types that the data already has."""

import pyarrow as pa
import pyarrow.compute as pc
from pyarrow import types

from ..arrow_types import is_text


def _decoded(column: pa.ChunkedArray) -> pa.ChunkedArray:
    return column.cast(column.type.value_type) if types.is_dictionary(column.type) else column


def _family(kind: pa.DataType) -> object:
    if types.is_integer(kind) or types.is_floating(kind) or types.is_decimal(kind):
        return "number"
    if types.is_timestamp(kind):
        return "timestamp", kind.tz is None
    return "text" if is_text(kind) else str(kind).removeprefix("large_")[:4]


def fit(column: pa.ChunkedArray, kind: pa.DataType) -> pa.ChunkedArray:
    """`column` as `kind`. Raises unless every value stays what it was."""
    if column.type == kind:
        return column
    if column.null_count == len(column):
        return pa.chunked_array([pa.nulls(len(column), kind)])
    column = _decoded(column)
    if types.is_dictionary(kind):
        return fit(column, kind.value_type).dictionary_encode().cast(kind)
    if _family(column.type) != _family(kind):
        raise ValueError(f"they are {column.type}")
    fitted = column.cast(kind)
    # A cast to a narrower float rounds without complaint.
    if types.is_floating(column.type):
        kept = pc.or_(pc.equal(fitted.cast(column.type), column), pc.is_nan(column))
        if not pc.all(kept).as_py():
            raise ValueError(f"{column.filter(pc.invert(kept))[0]} would be rounded")
    return fitted
