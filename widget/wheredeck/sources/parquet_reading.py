"""Reads a Parquet file with the meaning that DuckDB gives it, so that the row budget changes no answer."""

import os
from collections.abc import Iterator
from pathlib import Path
from threading import Lock, Timer
from typing import Any, ClassVar
from weakref import WeakMethod, WeakValueDictionary, finalize

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc
import pyarrow.parquet as pq
from pyarrow import types

from ..arrow_types import leaves, map_leaves, rebuild
from ..geometry.geo_fields import parquet_schema
from .frames import ArrowFrame

_COPIED_AT_ONCE = 64 << 20
#: A larger file is copied after this long, so that the first count and picture do not wait for it.
_COPY_DELAY_SECONDS = 1
#: Parquet's logical types that pyarrow may show as plain bytes.
_LOGICAL_TYPES = {"UUID": pa.uuid(), "Enum": pa.string(), "Interval": pa.opaque(pa.binary(12), "INTERVAL", "Parquet")}


def open_parquet(source: Any) -> pq.ParquetFile:
    """Spark's and Hive's INT96 timestamps are read as microseconds. In nanoseconds, 9999-12-31 would wrap to 1816."""
    return pq.ParquetFile(source, coerce_int96_timestamp_unit="us")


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


def _cast_leaf(values: pa.Array, kind: pa.DataType) -> pa.Array:
    return values.cast(kind)


def cast_column(column: pa.ChunkedArray, kind: pa.DataType) -> pa.ChunkedArray:
    """To its logical type, or to one that it shares with other files."""
    if column.type == kind:
        return column
    return pa.chunked_array([rebuild(chunk, kind, _cast_leaf) for chunk in column.chunks], kind)


def _innermost(column: pa.ChunkedArray) -> list[pa.Array]:
    found: list[pa.Array] = []

    def note(values: pa.Array, _: pa.DataType) -> pa.Array:
        found.append(values)
        return values

    for chunk in column.chunks:
        rebuild(chunk, column.type, note)
    return found


def _may_have_wrapped(values: pa.Array) -> pa.Array:
    """Whether each lies 2^64 nanoseconds after a time before 1970, which is from 2262 to 2554."""
    ticks = values.cast(pa.int64())
    return pc.and_(pc.greater(ticks, 2**63 // 1000), pc.less_equal(ticks, 2**64 // 1000))


def mend_int96(column: pa.ChunkedArray, source: Any, index: int) -> pa.ChunkedArray:
    """Older pyarrow wrote an INT96 before 1970 with a negative time of day, which it reads rightly only in nanoseconds.

    Such a value is told from a true far date by the odd nanoseconds that 2^64 leaves over.
    """

    def is_suspect(values: pa.Array) -> bool:
        is_micros = types.is_timestamp(values.type) and values.type.unit == "us"
        return bool(is_micros and pc.any(_may_have_wrapped(values)).as_py())

    if not any(map(types.is_timestamp, leaves(column.type))) or not any(map(is_suspect, _innermost(column))):
        return column
    with pq.ParquetFile(source) as file:
        twins = iter(_innermost(pa.chunked_array([file.reader.read_column(index).combine_chunks()])))

    def mend(values: pa.Array, kind: pa.DataType) -> pa.Array:
        twin = next(twins)
        if twin.type == kind or not is_suspect(values):
            return values
        micros, nanos = (each.cast(pa.int64()).fill_null(0).to_numpy() for each in (values, twin))
        is_wrapped = pc.and_(_may_have_wrapped(values), pa.array(micros * np.int64(1000) != nanos))
        return pc.if_else(is_wrapped, pa.array(nanos // 1000).cast(kind), values)

    return pa.chunked_array([rebuild(column.combine_chunks(), column.type, mend)])


def has_int96(file: pq.ParquetFile) -> bool:
    return any(column.physical_type == "INT96" for column in file.schema)


def extremes(file: pq.ParquetFile, index: int) -> pa.ChunkedArray:
    """Values of a column of 64-bit numbers or times, with its least and greatest. Without statistics, all of them."""
    kinds = file.schema_arrow.types
    leaf = sum(1 for kind in kinds[:index] for _ in leaves(kind))
    found = [group.column(leaf).statistics for group in _row_groups(file)]
    is_plain = kinds[index] == pa.int64() or types.is_timestamp(kinds[index]) or types.is_duration(kinds[index])
    if not is_plain or not all(each is not None and each.has_min_max for each in found):
        return file.reader.read_column(index)
    ends = [end for each in found for end in (each.min_raw, each.max_raw)]
    return pa.chunked_array([ends], pa.int64()).cast(kinds[index])


def stamp_of(file: str | Path | int) -> tuple[int, int]:
    """Differs once the file has been written again."""
    found = os.stat(file)
    return found.st_mtime_ns, found.st_size


def _call_if_alive(method: WeakMethod[Any]) -> None:
    if alive := method():
        alive()


class _Copy:
    """A file's bytes. Every frame on one version of a file shares them, or each rerun of a cell would add a copy."""

    _made: ClassVar["WeakValueDictionary[tuple[int, ...], _Copy]"] = WeakValueDictionary()
    _making = Lock()

    def __init__(self, data: bytes) -> None:
        self.data = data

    @classmethod
    def of(cls, descriptor: int) -> "_Copy":
        found = os.fstat(descriptor)
        key = found.st_dev, found.st_ino, found.st_ctime_ns, *stamp_of(descriptor)
        with cls._making, open(descriptor, "rb", buffering=0, closefd=False) as file:
            if (copy := cls._made.get(key)) is None:
                file.seek(0)
                copy = cls._made[key] = cls(file.readall())
        return copy


class ParquetFrame(ArrowFrame):
    """One file, whose columns are decoded only when something needs their values.

    Its bytes are kept, so that it may be written again. A large one is read in place until they have been copied.
    """

    def __init__(self, path: Path) -> None:
        self._path, self._stamp = path, stamp_of(path)
        self._reading = Lock()
        self._is_copied = self._stamp[1] <= _COPIED_AT_ONCE
        self._open(pa.BufferReader(path.read_bytes()) if self._is_copied else pa.OSFile(str(path)))
        self._has_int96 = has_int96(self._file)
        self._describe(logical_schema(self._file), count_rows(self._file))
        if not self._is_copied:
            # pyarrow 21 cannot give its own file's descriptor.
            self._descriptor = os.open(path, os.O_RDONLY | getattr(os, "O_BINARY", 0))
            self._close = finalize(self, os.close, self._descriptor)
            later = Timer(_COPY_DELAY_SECONDS, _call_if_alive, [WeakMethod(self._copy_bytes)])
            later.daemon = True
            later.start()

    def _open(self, source: pa.NativeFile) -> None:
        self._source, self._file = source, open_parquet(source)

    def _copy_bytes(self) -> None:
        copy = _Copy.of(self._descriptor)
        with self._reading:
            if stamp_of(self._descriptor) == self._stamp:
                self._open(pa.BufferReader(copy.data))
                self._shared, self._is_copied = copy, True
                self._close()

    def column(self, index: int) -> pa.ChunkedArray:
        with self._reading:
            try:
                column = self._file.reader.read_column(index)
                if self._has_int96:
                    column = mend_int96(column, self._source, index)
            finally:
                if not self._is_copied and stamp_of(self._descriptor) != self._stamp:
                    raise OSError(f"{self._path} has changed since it was opened. Assign the path to data again.")
        return cast_column(column, self.schema.field(index).type)
