"""Rows that are already in memory, as an engine, so that the kernel groups them by the same SQL as any others."""

from collections.abc import Iterator
from contextlib import contextmanager
from typing import Any

import pyarrow as pa

from ..matching import for_duckdb, shared_database
from ..sources.dataset import Dataset
from ..sources.frames import Mask
from .base import Query
from .duck import Connection, DuckDbEngine


class MemoryEngine(DuckDbEngine):
    unordered = None

    def __init__(self, dataset: Dataset, mask: Mask | None = None) -> None:
        self._dataset, self._mask = dataset.plain, mask
        self.schema, self.num_rows = dataset.plain.schema, dataset.num_rows
        self._labels, self._types = self.schema.names, [""] * len(self.schema)

    @contextmanager
    def _borrow(self) -> Iterator[Connection]:
        with self._home() as connection:
            connection.execute("SET TimeZone = 'UTC'; SET enable_progress_bar = false")
            yield connection

    def _home(self) -> Connection:
        return shared_database().cursor()

    def _select(self, connection: Connection, query: Query) -> Any:
        read = {source for index in query.columns for source in query.converted.get(index, [index])}
        columns = {f"b{index}": for_duckdb(self._dataset.column(self._labels[index])) for index in read}
        table = pa.table(columns or {"nothing": pa.nulls(self.num_rows)})
        connection.register("stored", table if self._mask is None else table.filter(pa.array(self._mask)))
        return connection.sql(self._source(query, "stored", lambda sql, _: sql))
