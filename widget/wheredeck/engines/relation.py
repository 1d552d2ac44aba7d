"""A DuckDB relation, which is run again for each question."""

from collections.abc import Iterator
from contextlib import contextmanager
from threading import Lock
from typing import Any, cast

import duckdb
import pyarrow as pa
from pyarrow import types

from ..database import quote_text
from ..sources.relation_frame import lossless, relation_schema
from .base import Query
from .duck import BATCH_ROWS, QUIET_PROGRESS, Connection, DuckDbEngine

#: Once this much of a relation has been read, its rows are counted before any more are, in case they pass the budget.
_UNCOUNTED_BYTES = 128 << 20


def _connection_of(relation: Any) -> Connection | None:
    """DuckDB has no public way from a relation to its connection, so a later version may have none at all."""
    connection = getattr(relation, "_con", None)
    return connection if isinstance(connection, Connection) else None


class _NoConnection:
    """Stands in for a connection that cannot be reached. Queries still run, through the relation's own methods."""

    def interrupt(self) -> None:
        pass

    def query_progress(self) -> float:
        return -1

    def __getattr__(self, name: str) -> Any:
        """All else is needed only to register a function."""
        raise duckdb.NotImplementedException(
            f"With DuckDB {duckdb.__version__}, shapely cannot be called on a relation. Write it to Parquet first."
        )


def _is_used_up(relation: Any) -> bool:
    """Whether it may have read a stream that cannot be read again."""
    if (connection := _connection_of(relation)) is None:
        return True
    try:
        with connection.cursor() as cursor:
            cursor.sql(relation.sql_query()).limit(1).fetchall()
    except duckdb.Error as error:
        return "already been consumed" in str(error)
    return False


def rows_within(relation: Any, budget: int) -> pa.Table | None:
    """The relation's rows, all from one run, unless there are more than `budget` and it can be run again."""
    may_stream = "PYTHON_ARROW_SCAN" in relation.explain(format="json")
    batches, rows, size = [], 0, 0
    with relation.to_arrow_reader(BATCH_ROWS) as reader:
        for batch in reader:
            batches.append(batch)
            rows, size = rows + batch.num_rows, size + batch.nbytes
            if rows > budget or size > _UNCOUNTED_BYTES:
                if not (may_stream and _is_used_up(relation)):
                    break
                batches.extend(reader)
        else:
            return pa.Table.from_batches(batches, reader.schema)
    batches.clear()
    return None if rows > budget or len(relation.limit(budget + 1)) > budget else pa.table(relation)


def _keeping_nan(sql: str, kind: pa.DataType) -> str:
    """Hides the statistics of a Parquet file, by which DuckDB would rule out its NaN rows."""
    return f"CASE WHEN isnan({sql}) THEN 'NaN' ELSE {sql} END" if types.is_floating(kind) else sql


class RelationEngine(DuckDbEngine):
    unordered = "A DuckDB relation has no row order, so it cannot be sliced. Filter on a column that numbers its rows."

    def __init__(self, relation: Any) -> None:
        self._relation = relation
        connection = _connection_of(relation)
        self._connection = connection or cast(Connection, _NoConnection())
        self._labels, self._types = relation.columns, relation.types
        self.schema = relation_schema(relation, pa.table(lossless(relation).limit(0)).schema)
        self.num_rows = len(relation)
        self._text = relation.sql_query()
        plan = relation.explain(format="json")
        self._reads_parquet = "PARQUET" in plan
        self._turn = Lock()
        self._settings = self._settings_for_cursors() if connection else ""
        self._is_private = connection is not None and self._sees_the_same(plan)
        self.runs_alone = not self._is_private

    def _settings_for_cursors(self) -> str:
        zone, path = self._connection.sql(
            "SELECT current_setting('TimeZone'), current_setting('search_path')"
        ).fetchall()[0]
        return (
            f"SET TimeZone = {quote_text(zone)}; SET search_path = {quote_text(path)}; "
            f"SET SESSION parquet_can_have_nan = true; {QUIET_PROGRESS}"
        )

    def _cursor(self) -> Connection:
        cursor = self._connection.cursor()
        cursor.execute(self._settings)
        return cursor

    def _sees_the_same(self, plan: str) -> bool:
        """Another connection does not see temporary tables, variables, parameters or an open transaction."""
        try:
            with self._cursor() as cursor:
                cursor.execute("RESET SESSION parquet_can_have_nan")
                twin = cursor.sql(self._text)
                return bool(twin.explain(format="json") == plan and not self._in_transaction())
        except duckdb.Error:
            return False

    def _in_transaction(self) -> bool:
        first, second = (self._connection.sql("SELECT txid_current()").fetchall() for _ in range(2))
        return first == second

    @contextmanager
    def _borrow(self) -> Iterator[Connection]:
        """A cursor if one sees the same rows. Otherwise the user's connection, which is then busy for their queries."""
        if self._is_private:
            with self._cursor() as cursor:
                yield cursor
        else:
            with self._turn:
                yield self._connection

    def _home(self) -> Connection:
        return self._connection

    def _select(self, connection: Connection, query: Query) -> Any:
        is_own = connection is self._connection
        relation = self._relation if is_own else connection.sql(self._text)
        if (relation.columns, relation.types) != (self._labels, self._types):
            raise duckdb.InvalidInputException("The relation's columns have changed. Make it anew, and assign data.")
        table = f"wheredeck_rows AS stored({', '.join(f'b{index}' for index in range(len(self._labels)))})"
        mend = _keeping_nan if is_own and self._reads_parquet else lambda sql, _: sql
        return relation.query("wheredeck_rows", self._source(query, table, mend))
