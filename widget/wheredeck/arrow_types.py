"""Arrow types in the forms that both DuckDB and the browser read."""

from collections.abc import Callable
from typing import Any

import pyarrow as pa
import pyarrow.compute as pc
from pyarrow import types

UNITS = ("s", "ms", "us", "ns")


def is_text(kind: pa.DataType) -> bool:
    return bool(types.is_string(kind) or types.is_large_string(kind))


def is_list(kind: pa.DataType) -> bool:
    return bool(types.is_list(kind) or types.is_large_list(kind) or types.is_fixed_size_list(kind))


def map_leaves(kind: pa.DataType, change: Callable[[pa.DataType], pa.DataType]) -> pa.DataType:
    """`kind` with each type inside its lists, structs and dictionaries changed."""
    if types.is_dictionary(kind):
        return pa.dictionary(kind.index_type, map_leaves(kind.value_type, change), kind.ordered)
    if types.is_struct(kind):
        return pa.struct([field.with_type(map_leaves(field.type, change)) for field in kind])
    if is_list(kind):
        item = kind.value_field.with_type(map_leaves(kind.value_type, change))
        return pa.large_list(item) if types.is_large_list(kind) else pa.list_(item, getattr(kind, "list_size", -1))
    return change(kind)


def _portable_leaf(kind: pa.DataType) -> pa.DataType:
    if isinstance(kind, pa.BaseExtensionType):
        # A period is stored as a count, which would compare as a plain number.
        if kind.extension_name == "pandas.period":
            raise TypeError("it holds periods; convert them with .dt.to_timestamp()")
        return portable(kind.storage_type)
    if types.is_run_end_encoded(kind):
        return portable(kind.value_type)
    if types.is_list_view(kind) or types.is_large_list_view(kind):
        return pa.large_list(portable(kind.value_type))
    if types.is_decimal(kind) and kind.precision <= 38:
        return pa.decimal128(kind.precision, kind.scale)
    if types.is_string_view(kind):
        return pa.large_string()
    if types.is_binary_view(kind):
        return pa.large_binary()
    if types.is_map(kind) or types.is_union(kind) or types.is_interval(kind):
        raise TypeError(f"its type is {kind}")
    return pa.float32() if types.is_float16(kind) else kind


def portable(kind: pa.DataType) -> pa.DataType:
    """A type with the same values that every reader takes. Raises TypeError if there is none."""
    return map_leaves(kind, _portable_leaf)


def convert(column: pa.ChunkedArray, kind: pa.DataType) -> pa.ChunkedArray:
    """`column` as its portable type, `kind`. It is the same memory if the type is."""
    if column.type == kind:
        return column
    if types.is_run_end_encoded(column.type):
        column = pc.run_end_decode(column)
    elif types.is_list_view(column.type) or types.is_large_list_view(column.type):
        return pa.chunked_array([chunk.to_pylist() for chunk in column.chunks], kind)
    return column.cast(kind)


_PLAIN_IDS = {"null": 1, "binary": 4, "string": 5, "bool": 6, "large_binary": 19, "large_string": 20}


def describe(kind: pa.DataType) -> dict[str, Any]:
    """A portable type as the `ArrowType` of src/columns/schema.ts."""
    if types.is_dictionary(kind):
        return {"typeId": -1, "indices": describe(kind.index_type), "dictionary": describe(kind.value_type)}
    if types.is_integer(kind):
        return {"typeId": 2, "bitWidth": kind.bit_width, "isSigned": types.is_signed_integer(kind)}
    if types.is_floating(kind):
        return {"typeId": 3, "precision": kind.bit_width // 32}
    if types.is_decimal(kind):
        return {"typeId": 7, "bitWidth": kind.bit_width, "precision": kind.precision, "scale": kind.scale}
    if types.is_date(kind):
        return {"typeId": 8, "unit": int(types.is_date64(kind))}
    if types.is_time(kind):
        return {"typeId": 9, "unit": UNITS.index(kind.unit), "bitWidth": kind.bit_width}
    if types.is_timestamp(kind):
        return {"typeId": 10, "unit": UNITS.index(kind.unit), "timezone": kind.tz}
    if types.is_duration(kind):
        return {"typeId": 18, "unit": UNITS.index(kind.unit)}
    if is_list(kind) or types.is_struct(kind):
        fields = map(kind.field, range(kind.num_fields))
        children = [{"name": field.name, "type": describe(field.type)} for field in fields]
        return {"typeId": 12 if is_list(kind) else 13, "children": children}
    return {"typeId": 15 if types.is_fixed_size_binary(kind) else _PLAIN_IDS[str(kind)]}
