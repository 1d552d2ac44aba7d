"""Arrow types in the forms that both DuckDB and the browser read."""

from collections.abc import Callable, Iterator, Sequence
from typing import Any

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc
from pyarrow import types

UNITS = ("s", "ms", "us", "ns")
#: Where the 32 digits of a UUID stand in its text. The other four characters are hyphens.
_UUID_DIGITS = np.delete(np.arange(36), [8, 13, 18, 23])


def is_text(kind: pa.DataType) -> bool:
    return bool(types.is_string(kind) or types.is_large_string(kind))


def is_list(kind: pa.DataType) -> bool:
    return bool(types.is_list(kind) or types.is_large_list(kind) or types.is_fixed_size_list(kind))


def is_uuid(kind: pa.DataType) -> bool:
    return getattr(kind, "extension_name", None) == "arrow.uuid"


def as_entries(kind: pa.DataType) -> pa.DataType:
    """The list of structs that has the same layout as a map."""
    return pa.list_(kind.field(0))


def null_where(mask: Any, values: Any) -> Any:
    """Given a scalar for the NULL, `if_else` in pyarrow 21 gives a corrupt array for text that is a slice."""
    return pc.if_else(mask, pa.nulls(len(values), values.type), values)


def list_like(kind: pa.DataType, item: pa.Field) -> pa.DataType:
    """The same kind of list, of other items."""
    return pa.large_list(item) if types.is_large_list(kind) else pa.list_(item, getattr(kind, "list_size", -1))


def leaves(kind: pa.DataType) -> Iterator[pa.DataType]:
    """The types inside its lists, structs, maps and dictionaries, in order."""
    if types.is_dictionary(kind):
        yield from leaves(kind.value_type)
    elif types.is_nested(stored := getattr(kind, "storage_type", kind)):
        for index in range(stored.num_fields):
            yield from leaves(stored.field(index).type)
    else:
        yield kind


def map_leaves(kind: pa.DataType, change: Callable[[pa.DataType], pa.DataType]) -> pa.DataType:
    """`kind` with each type inside its lists, maps, structs and dictionaries changed, and no metadata on fields."""

    def mapped(field: pa.Field) -> pa.Field:
        return pa.field(field.name, map_leaves(field.type, change), field.nullable)

    if types.is_dictionary(kind):
        return pa.dictionary(kind.index_type, map_leaves(kind.value_type, change), kind.ordered)
    if types.is_struct(kind):
        return pa.struct(map(mapped, kind))
    if types.is_map(kind):
        return pa.map_(map_leaves(kind.key_type, change), map_leaves(kind.item_type, change))
    return list_like(kind, mapped(kind.value_field)) if is_list(kind) else change(kind)


def rebuild(array: pa.Array, kind: pa.DataType, leaf: Callable[[pa.Array, pa.DataType], pa.Array]) -> pa.Array:
    """`array` as `kind`, which nests in the same way. What lay under a NULL struct or list is left behind.

    `leaf` is given each innermost array and the type that it must become. A field that `array` lacks is NULL.
    """
    if types.is_null(array.type):
        return pa.nulls(len(array), kind)
    if types.is_map(kind):
        array = getattr(array, "storage", array)
        entries = array.view(as_entries(array.type)) if types.is_map(array.type) else array
        named = pa.list_(
            kind.field(0).with_type(
                pa.struct(
                    [
                        own.with_name(given.name)
                        for own, given in zip(kind.field(0).type, entries.type.value_type, strict=True)
                    ]
                )
            )
        )
        return rebuild(entries, named, leaf).view(kind)
    if not (types.is_struct(kind) or is_list(kind)):
        return leaf(array, kind)
    array = getattr(array, "storage", array)
    if types.is_dictionary(array.type):
        array = array.dictionary_decode()
    mask = array.is_null() if array.null_count else None
    if types.is_struct(kind):
        names, children = [field.name for field in array.type], array.flatten()
        if names != [field.name for field in kind]:
            by_name = dict(zip(names, children, strict=True))
            children = [by_name.get(field.name, pa.nulls(len(array))) for field in kind]
        children = [rebuild(child, field.type, leaf) for child, field in zip(children, kind, strict=True)]
        return pa.StructArray.from_arrays(children, fields=list(kind), mask=mask) if children else array
    items = rebuild(array.flatten(), kind.value_type, leaf)
    lengths = pc.list_value_length(array).fill_null(0).to_numpy()
    if not types.is_fixed_size_list(kind):
        make = pa.LargeListArray if types.is_large_list(kind) else pa.ListArray
        return make.from_arrays(np.concatenate([[0], np.cumsum(lengths)]), items, kind, mask=mask)
    if len(items) != kind.list_size * (len(array) - array.null_count) or lengths.max(initial=0) > kind.list_size:
        raise ValueError(f"not every list has {kind.list_size} items")
    if mask is not None:
        # A NULL list of a fixed size still takes up its slots.
        missing = np.repeat(lengths == 0, kind.list_size)
        items = items.take(pa.array(np.cumsum(~missing) - 1, mask=missing))
    return pa.FixedSizeListArray.from_arrays(items, type=kind, mask=mask)


def _is_variant(kind: pa.DataType) -> bool:
    """Parquet's and DuckDB's VARIANT, which Arrow shows as a struct of its encoded parts."""
    parts = {field.name: field.type for field in kind} if types.is_struct(kind) else {}
    is_encoded = parts.get("metadata") in (pa.binary(), pa.large_binary(), pa.binary_view())
    return is_encoded and len(parts) > 1 and parts.keys() <= {"metadata", "value", "typed_value"}


def _portable_extension(kind: pa.DataType) -> pa.DataType:
    # A period is stored as a count, which would compare as a plain number.
    if kind.extension_name == "pandas.period":
        raise TypeError("it holds periods; convert them with .dt.to_timestamp()")
    if kind.extension_name == "arrow.opaque" and kind.vendor_name in ("DuckDB", "Parquet"):
        raise TypeError(f"its type is {kind.type_name.upper()}")
    if kind.extension_name == "arrow.bool8":
        return pa.bool_()
    return pa.large_string() if is_uuid(kind) else portable(kind.storage_type)


def _portable_leaf(kind: pa.DataType) -> pa.DataType:
    if isinstance(kind, pa.BaseExtensionType):
        return _portable_extension(kind)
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
    if types.is_union(kind) or types.is_interval(kind):
        raise TypeError(f"its type is {kind}")
    return pa.float32() if types.is_float16(kind) else kind


def portable(kind: pa.DataType) -> pa.DataType:
    """A type with the same values that every reader takes. Raises TypeError if there is none."""
    if _is_variant(kind):
        raise TypeError("its type is VARIANT")
    return map_leaves(kind, _portable_leaf)


def _uuid_text(uuids: pa.Array) -> pa.Array:
    """In lower case with hyphens, as DuckDB prints them. Such texts sort as the UUIDs do."""
    rows, first = len(uuids), 16 * uuids.offset
    digits = memoryview(uuids.buffers()[1] or b"")[first : first + 16 * rows].hex().encode()
    text = np.full((rows, 36), ord("-"), np.uint8)
    text[:, _UUID_DIGITS] = np.frombuffer(digits, np.uint8).reshape(rows, 32)
    buffers = [pc.is_valid(uuids).buffers()[1], pa.py_buffer(np.arange(rows + 1) * 36), pa.py_buffer(text.ravel())]
    return pa.Array.from_buffers(pa.large_string(), rows, buffers, uuids.null_count)


def _convert_leaf(array: pa.Array, kind: pa.DataType) -> pa.Array:
    if types.is_run_end_encoded(array.type):
        return rebuild(pc.run_end_decode(array), kind, _convert_leaf)
    if types.is_dictionary(array.type):
        labels = rebuild(array.dictionary, kind.value_type, _convert_leaf)
        return pa.DictionaryArray.from_arrays(array.indices, labels, ordered=kind.ordered)
    return _uuid_text(array.storage) if is_uuid(array.type) else getattr(array, "storage", array).cast(kind)


def convert(column: pa.ChunkedArray, kind: pa.DataType) -> pa.ChunkedArray:
    """`column` as its portable type, `kind`. It is the same memory if the type is."""
    if column.type == kind:
        return column
    if types.is_run_end_encoded(column.type):
        column = pc.run_end_decode(column)
    return pa.chunked_array([rebuild(chunk, kind, _convert_leaf) for chunk in column.chunks], kind)


def join_columns(parts: Sequence[pa.ChunkedArray]) -> pa.ChunkedArray:
    """A column and the values appended to it. The last part has the widest dictionary codes, if they differ."""
    kind = parts[-1].type
    return pa.chunked_array(
        [chunk for part in parts for chunk in (part if part.type == kind else part.cast(kind)).chunks], kind
    )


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
    if is_list(kind) or types.is_struct(kind) or types.is_map(kind):
        fields = map(kind.field, range(kind.num_fields))
        children = [{"name": field.name, "type": describe(field.type)} for field in fields]
        return {"typeId": 12 if is_list(kind) else 13 if types.is_struct(kind) else 17, "children": children}
    return {"typeId": 15 if types.is_fixed_size_binary(kind) else _PLAIN_IDS[str(kind)]}
