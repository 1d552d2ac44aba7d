"""Spatial calls as Arrow UDFs. They carry their code with them, so that executors need shapely but not wheredeck."""

import pickle
from functools import lru_cache
from io import BytesIO
from typing import Any

import pyarrow as pa
from pyspark import cloudpickle
from pyspark.sql.pandas.functions import arrow_udf
from pyspark.sql.pandas.types import from_arrow_type

from ..geometry import geo_fields, shapes, spatial_steps
from .base import Function

for _module in (geo_fields, shapes, spatial_steps):
    cloudpickle.register_pickle_by_value(_module)  # type: ignore[no-untyped-call]


class _Pickler(cloudpickle.Pickler):
    def reducer_override(self, value: Any) -> Any:
        # A cached function would otherwise go by its name.
        if isinstance(value, type(lru_cache(len))):
            return lru_cache, (value.__wrapped__,)
        return super().reducer_override(value)  # type: ignore[no-untyped-call]


def packed(function: Function) -> bytes:
    _Pickler(file := BytesIO()).dump(function.compute)  # type: ignore[no-untyped-call]
    return file.getvalue()


def register(session: Any, function: Function) -> None:
    code, result = packed(function), function.result
    loaded: list[Any] = []

    def call(*arrays: pa.Array) -> pa.Array:
        if not loaded:
            loaded.append(pickle.loads(code))
        return loaded[0](*arrays).cast(result)

    session.udf.register(function.name, arrow_udf(call, from_arrow_type(result)))  # type: ignore[call-overload]
