"""The one type for a column that Parquet files store in different types."""

import pyarrow as pa
from pyarrow import types

from ..arrow_types import is_list, is_text


def _decoded(kind: pa.DataType) -> pa.DataType:
    return kind.value_type if types.is_dictionary(kind) else kind


def _digits(kind: pa.DataType) -> tuple[int, int]:
    """Before and after the point."""
    if types.is_decimal(kind):
        return kind.precision - kind.scale, kind.scale
    return len(str(2 ** (kind.bit_width - types.is_signed_integer(kind)))), 0


def _joint_leaf(a: pa.DataType, b: pa.DataType) -> pa.DataType | None:
    """pyarrow's own choice, except where that would lose digits."""
    pair = (a, b)
    is_exact = all(types.is_integer(kind) or types.is_decimal(kind) for kind in pair)
    if any(map(types.is_decimal, pair)) or (pa.uint64() in pair and any(map(types.is_signed_integer, pair))):
        if not is_exact:
            return None
        whole, scale = map(max, zip(*map(_digits, pair), strict=True))
        return pa.decimal128(whole + scale, scale) if whole + scale <= 38 else None
    if any(map(types.is_floating, pair)) and any(map(types.is_integer, pair)):
        return pa.float64()
    try:
        return pa.unify_schemas([pa.schema({"": kind}) for kind in pair], promote_options="permissive").types[0]
    except pa.ArrowException:
        return None


def joint_type(a: pa.DataType, b: pa.DataType, is_inner: bool = False) -> pa.DataType | None:
    """A type that holds the values of both, or None. Those for which `may_overflow` is true must be checked."""
    if a == b or types.is_null(b):
        return a
    if types.is_null(a):
        return b
    a, b = _decoded(a), _decoded(b)
    if is_list(a) and is_list(b):
        item = joint_type(a.value_type, b.value_type, True)
        make = pa.list_ if types.is_list(a) and types.is_list(b) else pa.large_list
        return None if item is None else make(item)
    if types.is_struct(a) and types.is_struct(b):
        fields = {field.name: field.type for field in a}
        fields |= {field.name: joint_type(fields.get(field.name, pa.null()), field.type, True) for field in b}
        return None if any(kind is None for kind in fields.values()) else pa.struct(fields)
    # DuckDB is told to rescale a duration's ticks, or to encode text, only at the top level.
    if is_inner and (types.is_duration(a) or is_text(a) != is_text(b)):
        return None
    return _joint_leaf(a, b)


def may_overflow(own: pa.DataType, joint: pa.DataType) -> bool:
    own = _decoded(own)
    if is_list(own):
        return may_overflow(own.value_type, joint.value_type)
    if types.is_struct(own):
        return own != joint and any(may_overflow(field.type, joint.field(field.name).type) for field in own)
    if types.is_timestamp(own) or types.is_duration(own):
        return bool(own.unit != _decoded(joint).unit)
    return own in (pa.int64(), pa.uint64()) and bool(types.is_floating(joint))
