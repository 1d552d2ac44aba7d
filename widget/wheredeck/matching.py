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

shared_database = cache(connect)
#: Each thread keeps a cursor, since setting one up takes as long as counting a million rows.
_own = local()
_LOW_BITS = (1 << 20) - 1
#: So many values stay in the processor's cache from one step to the next.
_CACHED_ROWS = 1 << 16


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
        _own.cursor = shared_database().cursor()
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


def _among_integers(values: pa.ChunkedArray, items: pa.Array) -> pa.ChunkedArray:
    """Only the values that have the low bits of some item are hashed. What it gives for a NULL means nothing."""
    is_near = np.zeros(_LOW_BITS + 1, np.bool_)
    is_near[items.drop_null().to_numpy().view(np.int64) & _LOW_BITS] = True
    numbers = (values.fill_null(0) if values.null_count else values).to_numpy().view(np.int64)
    found = np.empty(len(numbers), np.bool_)
    for start in range(0, len(numbers), _CACHED_ROWS):
        rows = slice(start, start + _CACHED_ROWS)
        is_near.take(numbers[rows] & _LOW_BITS, out=found[rows], mode="clip")
    near = np.flatnonzero(found)
    found[near] = pc.is_in(pa.array(numbers[near]).view(items.type), items).to_numpy(zero_copy_only=False)
    return pa.chunked_array([found])


def _look_up(values: pa.ChunkedArray, type: str, among: list[str | None]) -> pa.ChunkedArray:
    """SQL's IN. See widget/src/kernel/lookups.ts."""
    items = pa.array(among, pa.large_string())
    items = (items.cast(pa.int32()) if type == "date32" else items).cast(type)
    # Adding 0 makes 0 of -0, which Arrow would tell apart.
    values = pc.add(values.cast(type), 0.0) if type == "float64" else values.cast(type)
    found = _among_integers(values, items) if "int" in type else pc.is_in(values, items)
    if not (values.null_count or items.null_count):
        return found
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
    columns, sql = _columns_for(dataset, rows, runnable), runnable["sql"]
    # A clause that is one lookup or one spatial call leaves DuckDB nothing to do.
    known = columns.get(sql.strip('"'))
    if known is not None and known.type == pa.bool_():
        return np.asarray(known.fill_null(False), np.bool_)
    values = _values(columns, rows, f"coalesce({sql}, false)")
    return np.asarray(values.to_numpy(), np.bool_)


def count_matches(dataset: Dataset, rows: slice, runnable: dict[str, Any]) -> int:
    sql = runnable["sql"]
    # WHERE spares a later term the rows that an earlier one has ruled out. With one term, it is the slower.
    # Only there is a long list looked up by its hash.
    query = f"count(*) FROM source WHERE {sql}" if " AND " in sql or len(sql) > 1000 else f"count_if({sql}) FROM source"
    with _cursor_on(_columns_for(dataset, rows, runnable), rows) as cursor:
        return int(cursor.execute(f"SELECT {query}").fetchall()[0][0] or 0)
