"""Python objects as Arrow. pyarrow alone takes the first value's type, and bends the others to it without a word.

No message here quotes a value, because the reason why a column cannot be used is saved with a notebook.
"""

import sys
from collections.abc import Callable, Mapping, Sequence
from contextlib import suppress
from datetime import date, datetime, time, timedelta
from decimal import Decimal
from itertools import accumulate
from numbers import Integral, Real
from operator import attrgetter
from typing import Any
from uuid import UUID

import numpy as np
import pyarrow as pa
from pyarrow import types

from ..arrow_types import is_text, leaves

#: Given values that no one Arrow type holds, and the reason, it gives an array of them or raises.
Fallback = Callable[[Sequence[Any], str], pa.Array]

_CONVERSION_ERRORS = (pa.ArrowException, ValueError, TypeError, OverflowError)
#: Values of one family can share a type. A value belongs to the first that it is an instance of.
_FAMILIES: dict[str, Any] = {
    "bool": bool | np.bool_,
    "timedelta64": np.timedelta64,
    "number": Real | Decimal,
    "text": str,
    "bytes": bytes | bytearray | memoryview,
    "date": date,
    "time": time,
    "timedelta": timedelta,
    "uuid": UUID,
    "dict": Mapping,
    "list": list | tuple | set | frozenset | np.ndarray,
}


def _refuse(values: Sequence[Any], reason: str) -> pa.Array:
    raise TypeError(reason)


def _family(kind: type) -> str:
    return next((name for name, members in _FAMILIES.items() if issubclass(kind, members)), kind.__name__)


def _whole(values: Any, kind: pa.DataType | None = None, nan_is_null: bool = False) -> pa.Array:
    array = pa.array(values, kind, from_pandas=nan_is_null)
    if not isinstance(array, pa.ChunkedArray):
        return array
    # pyarrow gives over 2 GiB of text or bytes in chunks.
    return array.cast(pa.large_string() if is_text(array.type) else pa.large_binary()).combine_chunks()


def _is_never_bent(kind: pa.DataType) -> bool:
    """Whether pyarrow raises for a value of another sort, once it has inferred this type."""
    tests = (is_text, types.is_integer, types.is_floating, types.is_decimal, types.is_boolean, types.is_null)
    return any(test(kind) for test in tests)


def _are_alike(values: Any) -> bool:
    """Whether they are all of one plain type, and in one zone. This spares everyday columns a loop in Python."""
    kinds = set(map(type, values)) - {type(None)}
    if kinds == {datetime}:
        return len(set(map(attrgetter("tzinfo"), filter(None, values)))) == 1
    return kinds in ({date}, {bytes}, {timedelta})


def _without_missing(values: Sequence[Any], nan_is_null: bool) -> Sequence[Any]:
    """pandas' NA and NaT become None. So does NaN, unless it stands among numbers and is to be kept."""
    kinds = set(map(type, values)) - {type(None)}
    missing = {kind for kind in kinds if kind.__name__ in ("NAType", "NaTType")}
    floats = {kind for kind in kinds if issubclass(kind, float | np.floating)}
    if not nan_is_null and all(_family(kind) == "number" for kind in kinds - missing):
        floats = set()
    if not missing and not floats:
        return values
    return [None if type(value) in missing or (type(value) in floats and value != value) else value for value in values]


def _moments(values: Sequence[Any]) -> pa.Array:
    """A date among datetimes is its midnight. Datetimes in several zones are read in UTC."""
    present = [value for value in values if value is not None]
    if not any(isinstance(value, datetime) for value in present):
        return pa.array(values, pa.date32())
    in_zones = {str(getattr(value, "tzinfo", None)): value for value in present}
    if "None" in in_zones and len(in_zones) > 1:
        raise LookupError("it mixes times that have a zone with times that have none")
    zone = "UTC" if len(in_zones) > 1 else getattr(pa.array(present[:1]).type, "tz", None)
    unit = "ns" if any(getattr(value, "nanosecond", 0) for value in present) else "us"
    filled = [datetime.combine(value, time()) if type(value) is date else value for value in values]
    return pa.array(filled, pa.timestamp(unit, zone))


def _scalars(values: Sequence[Any], family: str) -> pa.Array:
    """Raises LookupError with a reason that can be shown, or else pyarrow's own error."""
    if family == "date":
        return _moments(values)
    if family == "uuid":
        return pa.ExtensionArray.from_storage(
            pa.uuid(), pa.array([each and each.bytes for each in values], pa.binary(16))
        )
    if family == "time" and any(value is not None and value.tzinfo for value in values):
        raise LookupError("it holds times of day that have a zone")
    if family == "timedelta" and any(getattr(value, "nanoseconds", 0) for value in values):
        return pa.array(values, pa.duration("ns"))
    if family == "number" and all(value is None or isinstance(value, Integral) for value in values):
        for kind in (pa.int64(), pa.uint64(), pa.decimal128(38)):
            with suppress(*_CONVERSION_ERRORS):
                return pa.array([None if value is None else int(value) for value in values], kind)
    return _whole(values)


def from_objects(values: Any, nan_is_null: bool = False, fallback: Fallback = _refuse) -> pa.Array:
    """Every value stays what it was. By default it raises TypeError, with the reason, where no one type can do that."""
    with suppress(*_CONVERSION_ERRORS):
        array = _whole(values, nan_is_null=nan_is_null)
        if all(map(_is_never_bent, leaves(array.type))) or _are_alike(values):
            return array
    values = _without_missing(list(values), nan_is_null)
    kinds = set(map(type, values)) - {type(None)}
    families, names = set(map(_family, kinds)), ", ".join(sorted({kind.__name__ for kind in kinds}))
    mixed = f"it mixes values of the types {names}"
    if len(families) > 1:
        return fallback(values, mixed)
    family, mask = next(iter(families), ""), pa.array([value is None for value in values], pa.bool_())
    if family == "list":
        lists = [() if value is None else np.atleast_1d(value) if hasattr(value, "ndim") else value for value in values]
        items = from_objects([item for each in lists for item in each], nan_is_null, fallback)
        return pa.ListArray.from_arrays([0, *accumulate(map(len, lists))], items, mask=mask)
    if family == "dict":
        keys = list(dict.fromkeys(key for value in values for key in value or ()))
        if not all(isinstance(key, str) for key in keys):
            return fallback(values, "it holds dicts whose keys are not text")
        fields = [[None if value is None else value.get(key) for value in values] for key in keys]
        return pa.StructArray.from_arrays(
            [from_objects(each, nan_is_null, fallback) for each in fields], keys, mask=mask
        )
    try:
        return _scalars(values, family)
    except LookupError as error:
        reason = str(error)
    except _CONVERSION_ERRORS:
        reason = mixed if len(kinds) > 1 else f"no Arrow type holds all of its {names} values"
    return fallback(values, reason)


def shapes_as_wkb(values: Any) -> pa.ChunkedArray | None:
    """None unless each value is a shapely object, or missing."""
    shapely = sys.modules.get("shapely")
    first = next((value for value in values if value is not None and not isinstance(value, float)), None)
    if not shapely or not (first is None or isinstance(first, shapely.Geometry)):
        return None
    from ..geometry.shapes import to_wkb

    shapes = np.fromiter(_without_missing(values, nan_is_null=True), object, len(values))
    return to_wkb(shapes) if shapely.is_valid_input(shapes).all() else None


def as_union(values: Sequence[Any]) -> pa.Array:
    """Mixed values, each in its own type. One that Arrow has no type for is kept as it prints."""
    groups: dict[object, list[int]] = {}
    for row, value in enumerate(values):
        groups.setdefault((type(value), getattr(value, "tzinfo", None) is None), []).append(row)
    codes, offsets = np.empty(len(values), np.int8), np.empty(len(values), np.int32)
    children = []
    for code, rows in enumerate(groups.values()):
        codes[rows], offsets[rows] = code, np.arange(len(rows))
        members = [values[row] for row in rows]
        if len(groups) > 1:
            children.append(from_objects(members, fallback=lambda some, _: as_union(some)))
        else:
            children.append(pa.array(map(str, members), pa.string()))
    return pa.UnionArray.from_dense(pa.array(codes), pa.array(offsets), children)
