"""How each column of a Spark DataFrame is compared, and how it travels as Arrow."""

from inspect import signature
from typing import Any

import pyarrow as pa
from pyspark.sql import types as T
from pyspark.sql.pandas.types import to_arrow_type

from ..geometry.geo_fields import spatial

#: By the type's name, since Spark 4.0 has neither class.
_READERS = {"geometry": "st_geomfromwkb", "geography": "st_geogfromwkb"}
#: Older releases take no zone, and use UTC.
_IN_UTC: dict[str, Any] = {"timezone": "UTC"} if "timezone" in signature(to_arrow_type).parameters else {}


def plain(kind: T.DataType) -> T.DataType:
    """With text that is compared by its bytes, and NULL allowed everywhere."""
    if isinstance(kind, T.StringType | T.CharType | T.VarcharType):
        return T.StringType()
    if isinstance(kind, T.ArrayType):
        return T.ArrayType(plain(kind.elementType))
    if isinstance(kind, T.StructType):
        return T.StructType([T.StructField(field.name, plain(field.dataType)) for field in kind])
    return kind


def _is_spatial(kind: T.DataType) -> bool:
    return kind.typeName() in _READERS


def _has_any_srid(kind: Any) -> bool:
    return _is_spatial(kind) and bool(kind.srid == kind.MIXED_SRID)


def _travels(kind: T.DataType) -> bool:
    if isinstance(kind, T.ArrayType):
        return _travels(kind.elementType)
    if isinstance(kind, T.MapType):
        return _travels(kind.keyType) and _travels(kind.valueType)
    if isinstance(kind, T.StructType):
        return len(set(kind.names)) == len(kind) and all(_travels(field.dataType) for field in kind)
    if isinstance(kind, T.YearMonthIntervalType | T.VariantType | T.UserDefinedType) or _is_spatial(kind):
        return False
    try:
        to_arrow_type(plain(kind), **_IN_UTC)
    except TypeError:
        return False
    return True


def problem(kind: T.DataType) -> str | None:
    """Why a clause cannot use such a column."""
    return None if _is_spatial(kind) or _travels(kind) else f"it has Spark's type {kind.simpleString()}"


def returns_whole(kind: T.DataType) -> bool:
    """Whether the column can be made again from its Arrow form."""
    return problem(kind) is None and not _has_any_srid(kind)


def arrow_field(field: T.StructField) -> pa.Field:
    kind: Any = field.dataType
    if not _is_spatial(kind):
        return pa.field(field.name, pa.null() if problem(kind) else to_arrow_type(plain(kind), **_IN_UTC))
    crs = None if _has_any_srid(kind) or kind.srid == 0 else kind.jsonValue().strip(")").split("(")[1].split(",")[0]
    form = spatial("wkb", crs, "spherical" if kind.typeName() == "geography" else None)
    return pa.field(field.name, pa.binary(), metadata=form.metadata)


def outward(name: str, kind: T.DataType) -> str:
    """SQL for a column in the type of its `arrow_field`."""
    if _has_any_srid(kind):
        refusal = "A geometry column of several SRIDs has a row that is not in longitude and latitude."
        return f"CASE WHEN st_srid({name}) NOT IN (0, 4326) THEN raise_error('{refusal}') ELSE st_asbinary({name}) END"
    return f"st_asbinary({name})" if _is_spatial(kind) else "NULL" if problem(kind) else name


def inward(name: str, kind: Any) -> str:
    """The reverse of `outward`."""
    return f"st_setsrid({_READERS[kind.typeName()]}({name}), {kind.srid})" if _is_spatial(kind) else name


def outward_type(kind: T.DataType) -> T.DataType:
    return T.BinaryType() if _is_spatial(kind) else T.NullType() if problem(kind) else plain(kind)
