"""Copies some rows so that nothing of the others comes with them."""

from typing import Any

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc
from pyarrow import types

from .arrow_types import is_list, list_like, rebuild


def _plain(kind: pa.DataType) -> pa.DataType:
    """With no dictionary and no metadata at any depth. Every field may be NULL, as it is under a NULL struct."""
    if types.is_dictionary(kind):
        return _plain(kind.value_type)
    if types.is_struct(kind):
        return pa.struct([(field.name, _plain(field.type)) for field in kind])
    if types.is_map(kind):
        return pa.map_(_plain(kind.key_type), _plain(kind.item_type))
    return list_like(kind, pa.field(kind.value_field.name, _plain(kind.value_type))) if is_list(kind) else kind


def _copy_values(array: pa.Array, kind: pa.DataType) -> pa.Array:
    """The slot of a NULL may still hold the value that was masked. Taking it by a NULL index leaves zeros."""
    values = array.take(pa.array(np.arange(len(array)), mask=array.is_null().to_numpy(zero_copy_only=False)))
    return rebuild(values.dictionary_decode(), kind, _copy_values) if types.is_dictionary(values.type) else values


def isolated_copy(column: pa.ChunkedArray, rows: Any) -> pa.Array:
    """In buffers of its own. A slice or a filter may share the column's, and any of them keeps every label."""
    values = rebuild(column.take(rows).combine_chunks(), _plain(column.type), _copy_values)
    if not types.is_dictionary(column.type) or types.is_nested(values.type) or values.null_count == len(values):
        return values
    labels = pa.chunked_array([chunk.dictionary for chunk in column.chunks]).unique().drop_null()
    labels = labels.filter(pc.is_in(labels, value_set=values))
    return pa.DictionaryArray.from_arrays(pc.index_in(values, value_set=labels), labels, ordered=column.type.ordered)
