"""Reads a Parquet file with the meaning that DuckDB gives it, so that the row budget changes no answer."""

from collections.abc import Iterator
from pathlib import Path
from threading import Lock
from typing import Any

import pyarrow as pa
import pyarrow.parquet as pq
from pyarrow import types

from ..arrow_types import leaves, map_leaves
from ..geometry.geo_fields import parquet_schema
from .frames import ArrowFrame

#: Spark's and Hive's INT96 timestamps. Read as nanoseconds, 9999-12-31 would wrap round to 1816.
READ_OPTIONS = {"coerce_int96_timestamp_unit": "us"}
#: Parquet's logical types that pyarrow may show as plain bytes.
_LOGICAL_TYPES = {"UUID": pa.uuid(), "Enum": pa.string(), "Interval": pa.opaque(pa.binary(12), "INTERVAL", "Parquet")}


def open_parquet(source: Any) -> pq.ParquetFile:
    return pq.ParquetFile(source, **READ_OPTIONS)


def _row_groups(file: pq.ParquetFile) -> Iterator[Any]:
    return map(file.metadata.row_group, range(file.num_row_groups))


def count_rows(file: pq.ParquetFile) -> int:
    """Some writers leave a false total in the footer. Readers go by the row groups."""
    return sum(group.num_rows for group in _row_groups(file))


def logical_schema(file: pq.ParquetFile) -> pa.Schema:
    schema = parquet_schema(file)
    stated = [_LOGICAL_TYPES.get(str(column.logical_type)) for column in file.schema]
    if all(kind is None for kind in stated):
        return schema
    remaining = iter(stated)

    def restate(kind: pa.DataType) -> pa.DataType:
        # A map is passed whole, and spans several of Parquet's columns.
        logical = [next(remaining) for _ in leaves(kind)][0]  # noqa: RUF015
        return logical if logical is not None and (types.is_binary(kind) or types.is_fixed_size_binary(kind)) else kind

    return pa.schema([field.with_type(map_leaves(field.type, restate)) for field in schema], schema.metadata)


def extremes(file: pq.ParquetFile, index: int) -> pa.Array | pa.ChunkedArray:
    """Values of a column of 64-bit numbers or times, with its least and greatest. Without statistics, all of them."""
    kinds = file.schema_arrow.types
    leaf = sum(1 for kind in kinds[:index] for _ in leaves(kind))
    found = [group.column(leaf).statistics for group in _row_groups(file)]
    is_plain = kinds[index] == pa.int64() or types.is_timestamp(kinds[index]) or types.is_duration(kinds[index])
    if not is_plain or not all(each is not None and each.has_min_max for each in found):
        return file.reader.read_column(index)
    return pa.array([end for each in found for end in (each.min_raw, each.max_raw)], pa.int64()).cast(kinds[index])


class ParquetFrame(ArrowFrame):
    """One file, whose columns are decoded only when something needs their values."""

    def __init__(self, path: Path) -> None:
        self._file = open_parquet(pa.py_buffer(path.read_bytes()))
        self._reading = Lock()
        self._describe(logical_schema(self._file), count_rows(self._file))

    def column(self, index: int) -> pa.ChunkedArray:
        with self._reading:
            column = self._file.reader.read_column(index)
        kind = self.schema.field(index).type
        return column if column.type == kind else column.cast(kind)
