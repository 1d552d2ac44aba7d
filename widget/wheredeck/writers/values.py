"""A column's values as text with every digit, or as JSON, and its geometry as WKB or WKT."""

import json
from contextlib import suppress
from typing import Any

import pyarrow as pa
import pyarrow.compute as pc
from pyarrow import types

from ..arrow_types import convert, is_list, is_uuid, portable
from ..geometry.geo_fields import Spatial, wkb_type_codes
from .rows import cannot_hold

_TEXT = pa.large_string()
_TICKS = {"s": 0, "ms": 3, "us": 6, "ns": 9}


def joined(*parts: Any, between: str = "") -> pa.Array:
    texts = [pa.scalar(part, _TEXT) if isinstance(part, str) else part for part in (*parts, between)]
    return pc.binary_join_element_wise(*texts)


def plain(column: Any) -> pa.Array:
    """One array, with no dictionary and no extension type."""
    array = column.combine_chunks() if isinstance(column, pa.ChunkedArray) else column
    if is_uuid(array.type):
        return convert(pa.chunked_array([array]), portable(array.type)).chunk(0)
    array = getattr(array, "storage", array)
    return plain(array.dictionary_decode()) if types.is_dictionary(array.type) else array


def is_bytes(kind: pa.DataType) -> bool:
    return bool(types.is_binary(kind) or types.is_large_binary(kind) or types.is_fixed_size_binary(kind))


def _duration_text(ticks: int, digits: int) -> str:
    seconds, fraction = divmod(abs(ticks), 10**digits)
    clock = f"{'-' * (ticks < 0)}{seconds // 3600:02}:{seconds // 60 % 60:02}:{seconds % 60:02}"
    return f"{clock}.{fraction:0{digits}}".rstrip("0") if fraction else clock


def _each(array: pa.Array, text_of: Any) -> pa.Array:
    return pa.array((None if value is None else text_of(value) for value in array.to_pylist()), _TEXT)


def _with_points(text: pa.Array, numbers: pa.Array) -> pa.Array:
    """A whole number gets `.0`, so that it is read back as a float."""
    is_whole = pc.equal(pc.trunc(numbers), numbers).fill_null(False)
    if not is_whole.true_count:
        return text
    return pc.replace_with_mask(
        text, is_whole, pc.replace_substring_regex(text.filter(is_whole), r"^(-?\d+)$", r"\1.0")
    )


def as_text(column: Any, name: str, before_time: str = " ") -> pa.Array:
    """A time that has a zone is in UTC, bytes are in hex, and a list or a struct is JSON."""
    array = plain(column)
    kind = array.type
    if types.is_nested(kind):
        return as_json(array, name)
    if is_bytes(kind):
        return _each(array, bytes.hex)
    if types.is_duration(kind):
        return _each(array.cast(pa.int64()), lambda ticks: _duration_text(ticks, _TICKS[kind.unit]))
    if types.is_interval(kind):
        raise cannot_hold(name, "intervals")
    if types.is_decimal(kind):
        return _each(array, "{:f}".format)
    is_zoned = types.is_timestamp(kind) and kind.tz
    if types.is_timestamp(kind):
        array = array.cast(pa.timestamp(kind.unit))
        with suppress(pa.ArrowInvalid):
            array = array.cast(pa.timestamp("s"))
    text = array.cast(_TEXT)
    if types.is_temporal(kind):
        if pc.any(pc.starts_with(text, "<")).as_py():
            raise cannot_hold(name, "a date that is infinite or beyond the year 32767")
        if getattr(array.type, "unit", "s") != "s":
            text = pc.replace_substring_regex(text, r"\.0+$", "")
        text = text if before_time == " " else pc.replace_substring(text, " ", before_time)
        return joined(text, "Z") if is_zoned else text
    return _with_points(text, array.cast(pa.float64())) if types.is_floating(kind) else text


def _quoted(text: pa.Array) -> pa.Array:
    if pc.any(pc.match_substring_regex(text, r"[\x00-\x1f]")).as_py():
        return _each(text, json.JSONEncoder(ensure_ascii=False).encode)
    return joined('"', pc.replace_substring(pc.replace_substring(text, "\\", "\\\\"), '"', '\\"'), '"')


def json_object(names: list[str], values: list[pa.Array]) -> Any:
    """`values` are JSON."""
    keys = [f"{json.dumps(name, ensure_ascii=False)}:" for name in names]
    members = [joined(key, value.fill_null("null")) for key, value in zip(keys, values, strict=True)]
    return joined("{", joined(*members, between=","), "}") if members else "{}"


def as_json(column: Any, name: str) -> pa.Array:
    array = plain(column)
    kind = array.type
    if types.is_map(kind):
        return as_json(array.cast(pa.list_(pa.struct([kind.key_field, kind.item_field]))), name)
    if types.is_struct(kind):
        members = json_object([field.name for field in kind], [as_json(child, name) for child in array.flatten()])
        return pc.if_else(array.is_valid(), members, pa.scalar(None, _TEXT))
    if is_list(kind):
        ends = pc.cumulative_sum(pc.list_value_length(array).fill_null(0).cast(pa.int64()))
        offsets = pa.concat_arrays([pa.array([0], pa.int64()), ends])
        items = as_json(array.flatten(), name).fill_null("null")
        lists = pa.LargeListArray.from_arrays(offsets, items, mask=array.is_null())
        return joined("[", pc.binary_join(lists, pa.scalar(",", _TEXT)), "]")
    if types.is_nested(kind):
        raise cannot_hold(name, "values of several types")
    if types.is_floating(kind):
        if not pc.all(pc.is_finite(array), min_count=0).as_py():
            raise cannot_hold(name, "NaN or an infinity", "make them NULL")
        # A reader of JSON makes a double of it.
        array = array.cast(pa.float64())
    text = as_text(array, name, "T")
    is_bare = types.is_integer(kind) or types.is_floating(kind) or types.is_decimal(kind) or types.is_boolean(kind)
    return text if is_bare else _quoted(text)


def as_shapes(column: pa.ChunkedArray, form: Spatial, name: str) -> Any:
    from ..geometry.shapes import to_shapes

    if form.encoding not in ("wkb", "wkt", "box"):
        kind = column.type
        while is_list(kind) and not types.is_floating(kind.value_type):
            kind = kind.value_type
        axes = "".join(field.name for field in kind) if types.is_struct(kind) else kind.value_field.name
        if axes in ("xym", "xyzm") or getattr(kind, "list_size", 0) > 3:
            raise cannot_hold(name, "measures (M) in GeoArrow's own encoding", "convert it to WKB")
    return to_shapes(pa.chunked_array([plain(column)]), form.encoding, name)


def as_wkb(column: pa.ChunkedArray, form: Spatial, name: str) -> pa.Array:
    """In the ISO form, which is the one that GeoParquet and GDAL ask for."""
    from ..geometry.shapes import to_wkb

    if form.encoding == "wkb" and all(code < 4000 for code in wkb_type_codes(plain(column))):
        return plain(column).cast(pa.large_binary())
    return plain(to_wkb(as_shapes(column, form, name)))


def as_wkt(column: pa.ChunkedArray, form: Spatial, name: str) -> pa.Array:
    import shapely

    if form.encoding == "wkt":
        return plain(column).cast(_TEXT)
    # GEOS takes "full precision" for 16 decimal places, which is too few for some doubles.
    return pa.array(shapely.to_wkt(as_shapes(column, form, name), rounding_precision=24), _TEXT)
