"""Runs printed SQL on DuckDB."""

from functools import cache, partial
from typing import Any

import numpy as np
import pyarrow as pa

from .arrow_types import map_leaves
from .database import connect
from .dataset import Dataset
from .errors import WhereError
from .frames import Mask

_database = cache(connect)


def _nanos_as_integers(kind: pa.DataType) -> pa.DataType:
    return pa.int64() if kind == pa.duration("ns") else kind


def _run(columns: dict[str, Any], num_rows: int, sql: str) -> pa.ChunkedArray:
    import duckdb

    with _database().cursor() as cursor:
        cursor.execute("SET TimeZone = 'UTC'; SET enable_progress_bar = false")
        cursor.register("source", pa.table(columns or {"nothing": pa.nulls(num_rows)}))
        try:
            # As a projection it is never pushed into the Arrow scan, where pyarrow's rules for NaN could apply.
            return pa.table(cursor.sql(f"SELECT {sql} FROM source")).column(0)
        except duckdb.Error as error:
            raise WhereError(f"DuckDB could not run the clause: {error}", "unsupported") from error


def match(dataset: Dataset, rows: slice, runnable: dict[str, Any]) -> Mask:
    """For each of the rows, whether the clause is true. `runnable` is as in widget/src/runnable.ts."""
    num_rows = rows.stop - rows.start
    columns = {}
    for index, name in enumerate(runnable["columns"]):
        column = dataset.column(name)[rows]
        columns[f"c{index}"] = column.cast(map_leaves(column.type, _nanos_as_integers))
    run = partial(_run, columns, num_rows)
    for index, step in enumerate(runnable["steps"]):
        from .spatial_steps import compute

        columns[f"s{index}"] = compute(step, num_rows, lambda name: dataset.shapes(name)[rows], run)
    return np.asarray(run(f"coalesce({runnable['sql']}, false)").to_numpy(), np.bool_)
