"""What Parquet files and relations share: both are queried by DuckDB."""

import re
from abc import abstractmethod
from collections.abc import Callable, Iterator, Sequence
from concurrent.futures import ThreadPoolExecutor
from contextlib import AbstractContextManager, contextmanager
from functools import partial
from inspect import Parameter, Signature
from typing import Any

import duckdb
import pyarrow as pa
from duckdb.func import FunctionNullHandling, PythonUDFType
from pyarrow import types

from ..arrow_types import is_list, is_text, is_uuid, map_leaves
from ..database import interruptible, quote_name, quote_text
from ..geometry.geo_fields import spatial_field
from ..sources.collations import collation_of
from .base import Engine, Function, Job, Query

Connection = duckdb.DuckDBPyConnection
#: Given SQL and the Arrow type that is declared for it, gives SQL for the value to use.
Mend = Callable[[str, pa.DataType], str]

#: One of DuckDB's row groups.
BATCH_ROWS = 122_880
#: Without these, `query_progress` knows nothing.
QUIET_PROGRESS = "SET enable_progress_bar = true; SET enable_progress_bar_print = false"
_OWN_ORDER = re.compile(r"\b(ENUM|UUID)\b")
# pyproj crashes on DuckDB's own threads, which lose their Python state between calls.
_callbacks = ThreadPoolExecutor(2, "wheredeck-shapes")


def _call_back(compute: Callable[..., pa.Array], *arrays: Any) -> pa.Array:
    return _callbacks.submit(compute, *arrays).result()


def _mended(sql: str, kind: pa.DataType, mend: Mend) -> str:
    """`mend`, applied inside lists and structs too."""
    if types.is_dictionary(kind):
        return _mended(sql, kind.value_type, mend)
    if is_list(kind):
        item = _mended("item", kind.value_type, mend)
        return sql if item == "item" else f"list_transform({sql}, lambda item: {item})"
    if not types.is_struct(kind):
        return mend(sql, kind)
    reads = {field: f"struct_extract({sql}, {quote_text(field.name)})" for field in kind}
    changes = [
        f"{quote_name(field.name)} := {changed}"
        for field, read in reads.items()
        if (changed := _mended(read, field.type, mend)) != read
    ]
    return f"CASE WHEN {sql} IS NOT NULL THEN struct_update({sql}, {', '.join(changes)}) END" if changes else sql


def _as_plain_text(sql: str, kind: pa.DataType) -> str:
    """Printed SQL expects plain text: it spells out what an ENUM, a UUID or a collation does to a comparison."""
    return f'CAST({sql} AS VARCHAR) COLLATE "binary"' if is_text(kind) or is_uuid(kind) else sql


def _register(connection: Connection, functions: Sequence[Function]) -> None:
    """A function must not outlive its connection: DuckDB would crash on calling it."""
    for name, arguments, result, compute in functions:
        kinds = [map_leaves(kind, lambda leaf: pa.int64() if types.is_null(leaf) else leaf) for kind in arguments]
        empty = pa.table({f"a{i}": pa.array([], kind) for i, kind in enumerate([result, *kinds])})
        returned, *taken = connection.from_arrow(empty).types
        how: dict[str, Any] = {"type": PythonUDFType.ARROW, "null_handling": FunctionNullHandling.SPECIAL}
        call: Any = partial(_call_back, compute)
        # DuckDB counts the parameters.
        call.__signature__ = Signature([Parameter(f"a{i}", Parameter.POSITIONAL_ONLY) for i in range(len(taken))])
        connection.create_function(name, call, list(taken), returned, **how)


class DuckDbEngine(Engine):
    name = "DuckDB"
    dialect = "duckdb"
    #: The names and types that DuckDB gives the schema's columns.
    _labels: Sequence[str]
    _types: Sequence[Any]

    @abstractmethod
    def _borrow(self) -> AbstractContextManager[Connection]:
        """A connection that is this thread's until the block ends."""

    @abstractmethod
    def _home(self) -> Connection:
        """The connection for a relation that the user is given."""

    @abstractmethod
    def _select(self, connection: Connection, query: Query) -> Any:
        """The query as a relation. It supplies the table whose columns `_source` reads."""

    def _source(self, query: Query, table: str, mend: Mend) -> str:
        """The query's whole text. `table` calls the schema's columns b0, b1 and so on."""
        parts = ["NULL AS nothing"]
        for index in query.columns:
            [source, *second] = query.converted.get(index, [index])
            if index in query.converted:
                parts += [f"CAST(NULL AS DOUBLE) AS {axis}{index}" for axis in "xy"]
            if second:
                x, y = (f"CAST(b{each} AS DOUBLE)" for each in (source, *second))
                point = f"CASE WHEN isfinite({x} + {y}) THEN struct_pack(x := {x}, y := {y}) END"
                parts += [f"{point} AS c{index}", f"{point} AS v{index}"]
                continue
            field, stored, read = self.schema.field(source), str(self._types[source]), f"b{source}"
            is_geometry = stored.startswith("GEOMETRY")
            compared = f"ST_AsWKB({read})" if is_geometry else _mended(read, field.type, mend)
            # A struct is rebuilt only where it must be, because the scan then reads all of its fields.
            if not is_geometry and (
                not types.is_nested(field.type) or collation_of(field) or _OWN_ORDER.search(stored)
            ):
                compared = _mended(compared, field.type, _as_plain_text)
            parts += [f"{compared} AS c{index}", f"{read} AS v{index}"]
            if index not in query.converted and (form := spatial_field(field, self.schema.metadata)):
                for axis in "xy":
                    if is_geometry:
                        coordinate = f"vertex_extract({read}, '{axis}')"
                    else:
                        is_pair = form.encoding == "point" and types.is_struct(field.type)
                        coordinate = f"{compared}['{axis}']" if is_pair else "NULL"
                    parts.append(f"CAST({'NULL' if form.crs else coordinate} AS DOUBLE) AS {axis}{index}")
        return f"WITH source AS NOT MATERIALIZED (SELECT {', '.join(parts)} FROM {table}) {query.sql}"

    @contextmanager
    def _prepared(self, query: Query) -> Iterator[Connection]:
        with self._borrow() as connection:
            _register(connection, query.functions)
            try:
                yield connection
            finally:
                for function in query.functions:
                    connection.remove_function(function.name)

    def run(self, query: Query, job: Job) -> pa.Table:
        def progress() -> float | None:
            percent = connection.query_progress()
            return percent / 100 if percent >= 0 else None

        with self._prepared(query) as connection, job.running(connection.interrupt, progress):
            reader = self._select(connection, query).to_arrow_reader(BATCH_ROWS)
            # Moved into pyarrow's memory, since DuckDB's is not given back to the system when rows are let go.
            with reader:
                batches = [batch.copy_to(pa.default_cpu_memory_manager()) for batch in reader]
                return pa.Table.from_batches(batches, reader.schema)

    def stream(self, query: Query) -> Iterator[pa.Table]:
        with (
            self._prepared(query) as connection,
            interruptible(),
            self._select(connection, query).to_arrow_reader(BATCH_ROWS) as reader,
        ):
            yield reader.schema.empty_table()
            yield from (pa.Table.from_batches([batch]) for batch in reader)

    def explain(self, query: Query) -> str:
        with self._prepared(query) as connection:
            return str(self._select(connection, query).explain(format="text"))

    def lazy(self, query: Query) -> Any:
        connection = self._home()
        _register(connection, query.functions)
        names = [f"v{index} AS {quote_name(label or f'column{index}')}" for index, label in enumerate(self._labels)]
        return self._select(connection, query).project(", ".join(names))
