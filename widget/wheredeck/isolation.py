"""Copies some rows so that nothing of the others comes with them."""

from typing import Any

import pyarrow as pa
import pyarrow.compute as pc
from pyarrow import types

from .arrow_types import is_list


def _without_dictionaries(kind: pa.DataType) -> pa.DataType:
    if types.is_dictionary(kind):
        return _without_dictionaries(kind.value_type)
    if types.is_struct(kind):
        return pa.struct([field.with_type(_without_dictionaries(field.type)) for field in kind])
    if is_list(kind):
        item = kind.value_field.with_type(_without_dictionaries(kind.value_type))
        return pa.large_list(item) if types.is_large_list(kind) else pa.list_(item, getattr(kind, "list_size", -1))
    return kind


def isolated_copy(column: pa.ChunkedArray, rows: Any) -> pa.Array:
    """In buffers of its own. A slice or a filter may share the column's, and any of them keeps every label."""
    values = column.take(rows).cast(_without_dictionaries(column.type)).combine_chunks()
    if not types.is_dictionary(column.type) or types.is_nested(values.type) or values.null_count == len(values):
        return values
    labels = pa.chunked_array([chunk.dictionary for chunk in column.chunks]).unique().drop_null()
    labels = labels.filter(pc.is_in(labels, value_set=values))
    return pa.DictionaryArray.from_arrays(pc.index_in(values, value_set=labels), labels, ordered=column.type.ordered)
