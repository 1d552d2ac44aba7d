"""Parquet files, read in place."""

import re
from collections.abc import Sequence
from itertools import accumulate
from pathlib import Path
from shutil import rmtree
from tempfile import mkdtemp
from typing import Any
from weakref import finalize

import pyarrow as pa
import pyarrow.parquet as pq
from pyarrow import types

from ..database import connect, quote_name, quote_text
from ..geo_fields import parquet_schema
from .base import Query
from .duck import QUIET_PROGRESS, Connection, DuckDbEngine

_MICROSECONDS = {"s": 10**6, "ms": 10**3, "us": 1}


def _as_interval(sql: str, kind: pa.DataType) -> str:
    """Parquet has no durations, so DuckDB sees their ticks. Printed SQL expects that only of nanoseconds."""
    if not types.is_duration(kind) or kind.unit == "ns":
        return sql
    return f"to_microseconds({sql} * {_MICROSECONDS[kind.unit]})"


class ParquetEngine(DuckDbEngine):
    """The rows are in the order of the files, and then as each file has them."""

    unordered = None

    def __init__(self, files: Sequence[str], partitions: Sequence[pa.Field]) -> None:
        """`partitions` are the columns that are named in folders, as in `year=2024`."""
        schemas, counts = [], []
        for path in files:
            with pq.ParquetFile(path) as file:
                schemas.append(parquet_schema(file))
                counts.append(file.metadata.num_rows)
        partitions = [field for field in partitions if field.name not in schemas[0].names]
        self.schema = pa.schema([*schemas[0], *partitions], schemas[0].metadata)
        self._starts = [0, *accumulate(counts)]
        self.num_rows = self._starts[-1]

        spill = mkdtemp(prefix="wheredeck-")
        finalize(self, rmtree, spill, ignore_errors=True)
        self._database = connect()
        # By default DuckDB would keep the files' pages, in up to four fifths of the machine's memory.
        self._database.execute(
            "SET enable_external_file_cache = false; SET parquet_metadata_cache = true; "
            f"SET temp_directory = {quote_text(spill)}"
        )
        # Every path is a pattern to DuckDB, and its statistics lose NaN rows unless it is told of them.
        paths = ", ".join(quote_text(re.sub(r"[*?[]", r"[\g<0>]", str(Path(path).absolute()))) for path in files)
        differ = any(schema != schemas[0] for schema in schemas)
        self._scan = (
            f"read_parquet([{paths}], can_have_nan = true, union_by_name = {differ}, "
            f"hive_partitioning = {bool(partitions)}, hive_types_autocast = false)"
        )
        stored = len(schemas[0])
        # A column with one of these names would hide the position of each row.
        names = [
            quote_name(f"{name} as stored" if name.lower() in ("file_index", "file_row_number") else name)
            for name in self._database.sql(f"FROM {self._scan}").columns[:stored]
        ]
        self._scan += f" AS files({', '.join(names)})"
        self._reads = [f"{name} AS b{index}" for index, name in enumerate(names)]
        for index, field in enumerate(partitions, stored):
            kind = "INTEGER" if types.is_integer(getattr(field.type, "value_type", field.type)) else "VARCHAR"
            self._reads.append(f"CAST({quote_name(field.name)} AS {kind}) AS b{index}")
        self._labels = self.schema.names
        self._types = self._database.sql(f"SELECT {', '.join(self._reads)} FROM {self._scan}").types

    def _borrow(self) -> Connection:
        connection = self._home()
        connection.execute(QUIET_PROGRESS)
        return connection

    def _home(self) -> Connection:
        connection = self._database.cursor()
        connection.execute("SET TimeZone = 'UTC'")
        return connection

    def _within(self, start: int, end: int) -> str:
        spans = [
            f"(file_index = {index} AND file_row_number BETWEEN {max(0, start - first)} AND {end - 1 - first})"
            if start > first or end < after
            else f"file_index = {index}"
            for index, (first, after) in enumerate(zip(self._starts, self._starts[1:], strict=False))
            if max(start, first) < min(end, after)
        ]
        return " OR ".join(spans) or "FALSE"

    def _select(self, connection: Connection, query: Query) -> Any:
        kept = f" WHERE {self._within(*query.slice)}" if query.slice else ""
        table = f"(SELECT {', '.join(self._reads)} FROM {self._scan}{kept})"
        return connection.sql(self._source(query, table, _as_interval))
