"""Spatial calls as UDFs. They carry their code with them, so that executors need shapely but not wheredeck."""

import pickle
import re
import sys
from functools import lru_cache
from io import BytesIO
from typing import Any

import pyarrow as pa
from pyspark import cloudpickle
from pyspark.sql.pandas import functions as udfs
from pyspark.sql.pandas.types import from_arrow_type

from .base import Function
from .spark_versions import spark_version

cloudpickle.register_pickle_by_value(sys.modules["wheredeck"])  # type: ignore[no-untyped-call]


class _Pickler(cloudpickle.Pickler):
    def reducer_override(self, value: Any) -> Any:
        # A cached function would otherwise go by its name.
        if isinstance(value, type(lru_cache(len))):
            return lru_cache, (value.__wrapped__,)
        return super().reducer_override(value)  # type: ignore[no-untyped-call]


def packed(function: Function) -> bytes:
    _Pickler(file := BytesIO()).dump(function.compute)  # type: ignore[no-untyped-call]
    return file.getvalue()


def _with_null_flags(sql: str, function: Function) -> str:
    """Gives each call of the function more arguments, which say whether each of its floats is NULL."""
    done, *calls = sql.split(f"{function.name}(")
    for text in calls:
        arguments, start, depth = [], 0, 0
        for token in re.finditer(r"'[^']*'|`[^`]*`|[(,)]", text):
            if depth == 0 and token[0] in (",", ")"):
                arguments.append(text[start : token.start()])
                start = token.end()
            depth += {"(": 1, ")": -1}.get(token[0], 0)
            if depth < 0:
                break
        floats = [each for each, kind in zip(arguments, function.arguments, strict=True) if pa.types.is_floating(kind)]
        done += f"{function.name}({', '.join([*arguments, *(f'isnull({each})' for each in floats)])}){text[start:]}"
    return done


def register(session: Any, function: Function, sql: str) -> str:
    """Gives `sql` as it must be to call the function."""
    code, kinds, result = packed(function), function.arguments, function.result
    loaded: list[Any] = []

    def on_arrow(*arrays: pa.Array) -> pa.Array:
        if not loaded:
            loaded.append(pickle.loads(code))
        return loaded[0](*arrays).cast(result)

    def on_pandas(*columns):  # type: ignore[no-untyped-def]  # PySpark takes a UDF with no hints as one on Series.
        import pandas as pd

        flags = iter(columns[len(kinds) :])
        arrays = [
            pa.array(column.to_numpy(float), kind, mask=next(flags).to_numpy())
            if pa.types.is_floating(kind)
            # A struct comes as a frame of its fields.
            else pa.Table.from_pandas(column, pa.schema(kind), preserve_index=False).to_struct_array().combine_chunks()
            if pa.types.is_struct(kind)
            else pa.array(column, kind)
            for column, kind in zip(columns, kinds, strict=False)
        ]
        return pd.Series(pd.arrays.ArrowExtensionArray(on_arrow(*arrays)))

    if spark_version(session) >= (4, 1):
        session.udf.register(function.name, udfs.arrow_udf(on_arrow, from_arrow_type(result)))  # type: ignore[call-overload]
        return sql
    # Spark 4.0 has no Arrow UDFs, and pandas cannot tell NULL from NaN.
    session.udf.register(function.name, udfs.pandas_udf(on_pandas, from_arrow_type(result)))  # type: ignore[call-overload]
    return _with_null_flags(sql, function)
