"""Recognises what the user passed as data."""

import os
import sys
from collections.abc import Mapping
from numbers import Real
from pathlib import Path
from typing import Any

import narwhals.stable.v2 as nw
import pyarrow as pa

from ..database import interruptible
from ..errors import WhereError
from .features import features_of, geometry_column, property_columns
from .frames import ArrowFrame, BatchFrame, EngineFrame, Frame, NarwhalsFrame
from .paths import File, open_path
from .record_frame import RecordFrame

#: The most rows that are collected from a source that has an engine.
BUDGET = 20_000_000


def checked_budget(budget: Any) -> int:
    if isinstance(budget, bool) or not isinstance(budget, Real) or not 0 <= float(budget) < 2**53:
        raise WhereError(f"budget is a number of rows, not {budget!r}.", "type")
    return int(float(budget))


def _is_instance(value: object, module: str, name: str) -> bool:
    """Asks without importing: nothing can be of a library's type before the library is loaded."""
    return module in sys.modules and isinstance(value, getattr(sys.modules[module], name))


def _is_spark(data: object) -> bool:
    return any(_is_instance(data, f"pyspark.sql.{name}", "DataFrame") for name in ("dataframe", "connect.dataframe"))


@interruptible()
def _open_relation(relation: Any, budget: int | None) -> Frame:
    from ..engines.relation import RelationEngine, rows_within
    from .relation_frame import RelationFrame, lossless

    rows = pa.table(lossless(relation)) if budget is None else rows_within(lossless(relation), budget)
    return EngineFrame(RelationEngine(relation)) if rows is None else RelationFrame(relation, rows)


def _geo_interface(value: Any) -> Any:
    """A shapely object states no coordinate system, where GeoJSON is in longitude and latitude."""
    return {**value.__geo_interface__, **({"crs": None} if _is_instance(value, "shapely", "Geometry") else {})}


def _open_geojson(data: Any) -> Frame | None:
    if (features := features_of(data)) is None:
        return None
    columns = property_columns(features)
    field, shapes = geometry_column(data, features, list(columns))
    return RecordFrame(columns | {field.name: shapes}, {field.name: field.metadata})


def has_engine(data: Any) -> bool:
    """Whether the row budget may bear on how it is opened."""
    return (
        isinstance(data, str | os.PathLike | File)
        or _is_instance(data, "duckdb", "DuckDBPyRelation")
        or _is_spark(data)
    )


def open_frame(data: Any, budget: int | None = None) -> Frame:
    """A source that has an engine stays there if it has more rows than `budget`."""
    if isinstance(data, str | os.PathLike):
        return open_path(File(Path(data).expanduser()), budget)
    if isinstance(data, File):
        return open_path(data, budget)
    if isinstance(data, pa.Table):
        return ArrowFrame(data, is_shared=True)
    if isinstance(data, pa.RecordBatch):
        return BatchFrame(pa.table(data), is_shared=True)
    if _is_instance(data, "geopandas", "GeoSeries"):
        name = "geometry" if data.name is None else data.name
        data = sys.modules["geopandas"].GeoDataFrame({name: data}, geometry=name)
    if _is_instance(data, "pandas", "DataFrame"):
        from .pandas_frame import PandasFrame

        return PandasFrame(data)
    if _is_instance(data, "duckdb", "DuckDBPyRelation"):
        return _open_relation(data, budget)
    if _is_spark(data):
        from ..engines.spark import open_spark

        return open_spark(data, budget)
    if isinstance(known := nw.from_native(data, pass_through=True), nw.DataFrame | nw.LazyFrame):
        return NarwhalsFrame(known)
    if hasattr(data, "__arrow_c_stream__"):
        return ArrowFrame(pa.table(data), is_shared=True)
    if isinstance(data, list) and data and all(hasattr(item, "__geo_interface__") for item in data):
        data = [_geo_interface(item) for item in data]
    if frame := _open_geojson(_geo_interface(data) if hasattr(data, "__geo_interface__") else data):
        return frame
    if isinstance(data, Mapping):
        return RecordFrame(data)
    if isinstance(data, list) and all(isinstance(row, Mapping) for row in data):
        return RecordFrame.of_rows(data)
    raise TypeError(
        "Expected a dataframe, an Arrow table or stream, a DuckDB relation, GeoJSON, or the path of a file, "
        f"not {type(data).__name__}."
    )
