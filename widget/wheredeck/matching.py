"""Runs printed SQL on DuckDB."""

from collections.abc import Iterator
from contextlib import contextmanager
from functools import cache, partial
from threading import local
from typing import Any

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from .arrow_types import is_text, map_leaves
from .database import connect, interruptible
from .errors import WhereError
from .sources.dataset import Dataset
from .sources.frames import Mask

_database = cache(connect)
#: Each thread keeps a cursor, since setting one up takes as long as counting a million rows.
_own = local()


def _nanos_as_integers(kind: pa.DataType) -> pa.DataType:
    return pa.int64() if kind == pa.duration("ns") else kind


def for_duckdb(column: pa.ChunkedArray) -> pa.ChunkedArray:
    kind = map_leaves(column.type, _nanos_as_integers)
    return column if kind == column.type else column.cast(kind)


@contextmanager
def _cursor_on(columns: dict[str, Any], rows: slice) -> Iterator[Any]:
    """A cursor on which the columns are the table `source`.

    They are given as a Table, into which DuckDB pushes no filter, so pyarrow's rules for NaN never apply.
    """
    import duckdb

    if not hasattr(_own, "cursor"):
        _own.cursor = _database().cursor()
        _own.cursor.execute("SET TimeZone = 'UTC'; SET enable_progress_bar = false")
    cursor = _own.cursor
    cursor.register("source", pa.table(columns or {"nothing": pa.nulls(rows.stop - rows.start)}))
    try:
        with interruptible():
            yield cursor
    except duckdb.Error as error:
        raise WhereError(f"DuckDB could not run the clause: {error}", "unsupported") from error
    finally:
        cursor.abort()
        cursor.unregister("source")


def _values(columns: dict[str, Any], rows: slice, sql: str) -> pa.ChunkedArray:
    with _cursor_on(columns, rows) as cursor:
        return pa.table(cursor.sql(f"SELECT {sql} FROM source")).column(0)


def _look_up(values: pa.ChunkedArray, type: str, among: list[str | None]) -> pa.ChunkedArray:
    """SQL's IN. See widget/src/kernel/lookups.ts."""
    items = pa.array(among, pa.large_string())
    items = (items.cast(pa.int32()) if type == "date32" else items).cast(type)
    # Adding 0 makes 0 of -0, which Arrow would tell apart.
    found = pc.is_in(pc.add(values.cast(type), 0.0) if type == "float64" else values.cast(type), items)
    return pc.if_else(pc.and_(pc.is_valid(values), found if items.null_count else True), found, None)


def _columns_for(dataset: Dataset, rows: slice, runnable: dict[str, Any]) -> dict[str, Any]:
    """What a clause's SQL reads. `runnable` is as in widget/src/kernel/runnable.ts."""
    columns = {}
    for index, name in enumerate(runnable["columns"]):
        columns[f"c{index}"] = for_duckdb(dataset.column(name, rows.start)[: rows.stop - rows.start])
    run = partial(_values, columns, rows)
    for index, step in enumerate(runnable["steps"]):
        if "among" in step:
            values = columns.get(step["sql"].strip('"'))
            is_plain = values is not None and (pa.types.is_integer(values.type) or is_text(values.type))
            columns[f"s{index}"] = _look_up(values if is_plain else run(step["sql"]), step["type"], step["among"])
            continue
        from .geometry.spatial_steps import compute

        columns[f"s{index}"] = compute(step, rows.stop - rows.start, lambda *key: dataset.shapes(*key)[rows], run)
    return columns


def evaluate(dataset: Dataset, runnable: dict[str, Any]) -> pa.ChunkedArray:
    """An expression's value for each row."""
    rows = slice(0, dataset.num_rows)
    return _values(_columns_for(dataset, rows, runnable), rows, runnable["sql"])


def match(dataset: Dataset, rows: slice, runnable: dict[str, Any]) -> Mask:
    """For each of the rows, whether the clause is true."""
    values = _values(_columns_for(dataset, rows, runnable), rows, f"coalesce({runnable['sql']}, false)")
    return np.asarray(values.to_numpy(), np.bool_)


def count_matches(dataset: Dataset, rows: slice, runnable: dict[str, Any]) -> int:
    sql = runnable["sql"]
    # WHERE spares a later term the rows that an earlier one has ruled out. With one term, it is the slower.
    # Only there is a long list looked up by its hash.
    query = f"count(*) FROM source WHERE {sql}" if " AND " in sql or len(sql) > 1000 else f"count_if({sql}) FROM source"
    with _cursor_on(_columns_for(dataset, rows, runnable), rows) as cursor:
        return int(cursor.execute(f"SELECT {query}").fetchall()[0][0] or 0)
