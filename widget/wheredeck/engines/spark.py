"""A PySpark DataFrame, classic or Connect. No setting of its session is read or changed."""

import re
from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from typing import Any

import pyarrow as pa
from pyspark.sql.types import DataType, StructField, StructType

from ..sources.frames import ArrowFrame, EngineFrame, Frame, Mask
from . import spark_types as types
from .base import Engine, Job, Query
from .spark_jobs import is_connect, run_action
from .spark_versions import check_version

#: A driver holds a result whole, and by default has 1 GB.
_MAX_COLLECTED_BYTES = 256 << 20
_ROWS_TO_WEIGH = 1000
_TASK_ROWS = 500_000


def _cause(error: Exception) -> str:
    """Without the stack, the plan and the query that Spark adds."""
    text = str(error).strip()
    if raised := re.findall(r"^\w+Error: .*", text, re.MULTILINE):
        return f"{raised[-1]}, in Python on an executor."
    root = text.partition("\nJVM stacktrace")[0].rpartition("\nCaused by: ")[2]
    lines = re.split(r"\n\s+at |\n== |;\n", root)[0].splitlines()
    cause = " ".join(line.removeprefix(": ") for line in lines if not line.startswith("An error occurred while"))
    return cause[:1000] + (". Give a lower budget." if "maxResultSize" in text else "")


def _numbered(count: int) -> list[str]:
    """Names that need no quotes, and that no setting can confuse."""
    return [f"b{index}" for index in range(count)]


def _unwrapped(struct: Any, kind: DataType) -> Any:
    """The one field of a struct, cast to `kind`. PySpark 4.0 drops a collation from a type that is not a field's."""
    return struct.cast(StructType([StructField("value", kind)]))["value"]


class SparkEngine(Engine):
    name = "Spark"
    dialect = "spark"
    unordered = "A Spark DataFrame has no row order, so it cannot be sliced. Filter on a column that numbers its rows."

    def __init__(self, frame: Any) -> None:
        self.session = frame.sparkSession
        check_version(self.session)
        if frame.isStreaming:
            raise TypeError("A streaming DataFrame has no rows to explore. Read the table that it is written to.")
        self.fields: Sequence[StructField] = frame.schema.fields
        self.schema = pa.schema(map(types.arrow_field, self.fields))
        self.num_rows: int = run_action(self.session, frame.count)
        collated = [field.name for field in self.fields if "collate" in field.dataType.simpleString()]
        self.printing = {"collated": collated}
        self._frame = frame.toDF(*_numbered(len(self.fields)))

    def outward(self, columns: Sequence[int]) -> Any:
        """Each `bN` as it is, and as `cN` and `vN` in the schema's type."""
        kinds = {index: self.fields[index].dataType for index in columns}
        read = self._frame.selectExpr(
            "0 AS nothing",
            *(f"b{index}" for index in kinds),
            *(f"{types.outward(f'b{index}', kind)} AS r{index}" for index, kind in kinds.items()),
        )
        # The cast also drops a CHAR's padding rule, and is optimised away where it changes nothing.
        casts = {index: read[f"r{index}"].cast(types.outward_type(kind)) for index, kind in kinds.items()}
        return read.select("*", *(cast.alias(f"{use}{index}") for index, cast in casts.items() for use in "cv"))

    @contextmanager
    def _prepared(self, query: Query, is_lazy: bool = False) -> Iterator[Any]:
        columns = ["nothing"]
        sources = {index: query.converted.get(index, [index]) for index in query.columns}
        for index, [source, *second] in sources.items():
            if second:
                x, y = (f"double(c{each})" for each in (source, *second))
                point = f"CASE WHEN abs({x} + {y}) < double('inf') THEN named_struct('x', {x}, 'y', {y}) END"
                columns += [f"{point} AS c{index}", f"{point} AS v{index}"]
            else:
                columns += [f"c{source} AS c{index}", f"{'b' if is_lazy else 'v'}{source} AS v{index}"]
            if index in query.converted or self.schema.field(index).metadata:
                columns += [f"double(NULL) AS {axis}{index}" for axis in "xy"]
        sql = query.sql
        try:
            for function in query.functions:
                from .spark_functions import register

                sql = register(self.session, function, sql)
            text = sql.replace("{", "{{").replace("}", "}}")
            rows = self.outward(sorted({each for some in sources.values() for each in some})).selectExpr(*columns)
            yield self.session.sql(f"WITH source AS (SELECT * FROM {{rows}}) {text}", rows=rows)
        finally:
            # Spark Connect looks a function up each time that the DataFrame is used.
            for function in () if is_lazy and is_connect(self.session) else query.functions:
                self.session.sql(f"DROP TEMPORARY FUNCTION IF EXISTS {function.name}")

    def run(self, query: Query, job: Job) -> pa.Table:
        select, _, limit = query.sql.rpartition(" LIMIT ")
        is_long = limit.isdigit() and int(limit) > _TASK_ROWS
        try:
            with self._prepared(query._replace(sql=select) if is_long else query) as frame:
                if is_long:
                    return self._in_parts(frame, int(limit), job)
                return run_action(self.session, frame.toArrow, job)
        except Exception as error:  # Py4J, gRPC and PySpark each have their own.
            raise RuntimeError(_cause(error)) from error

    def _in_parts(self, frame: Any, limit: int, job: Job) -> pa.Table:
        """A LIMIT brings all its rows through one task, and millions of them would exhaust the driver's heap."""
        first = run_action(self.session, frame.limit(_TASK_ROWS).toArrow, job)
        if first.num_rows < _TASK_ROWS:
            return first
        count = run_action(self.session, frame.count, job)
        if count >= limit:
            # Of an answer that reaches its limit, only the length is read.
            return pa.table({name: pa.nulls(limit) for name in first.column_names})
        return run_action(self.session, frame.repartition(count // _TASK_ROWS + 1).toArrow, job)

    def stream(self, query: Query) -> Iterator[pa.Table]:
        """Spark hands over a result in parts only as rows, so each row carries a batch."""

        # Executors may lack this package, so the function is a local one, which is sent whole.
        def packed(batches: Any) -> Any:
            for batch in batches:
                with pa.ipc.new_stream(sink := pa.BufferOutputStream(), batch.schema) as writer:
                    writer.write_batch(batch)
                yield pa.record_batch({"batch": [sink.getvalue().to_pybytes()]})

        try:
            with self._prepared(query) as frame:
                yield run_action(self.session, frame.limit(0).toArrow)
                for row in frame.mapInArrow(packed, "batch binary").toLocalIterator():
                    yield pa.ipc.open_stream(bytes(row[0])).read_all()
        except Exception as error:
            raise RuntimeError(_cause(error)) from error

    def explain(self, query: Query) -> str:
        with self._prepared(query) as frame:
            return str(self.session.sql("EXPLAIN FORMATTED SELECT * FROM {query}", query=frame).first()[0])

    def lazy(self, query: Query) -> Any:
        with self._prepared(query, is_lazy=True) as frame:
            return frame.select(frame.columns[: len(self.fields)]).toDF(*(field.name for field in self.fields))


class _Distributed(EngineFrame):
    def __init__(self, engine: SparkEngine) -> None:
        super().__init__(engine)
        self.printing = engine.printing
        self._problems = [types.problem(field.dataType) for field in engine.fields]

    def type(self, index: int) -> pa.DataType:
        if self._problems[index]:
            raise TypeError(self._problems[index])
        return super().type(index)


class _Collected(ArrowFrame):
    """It is run once: a second run might give other rows, or another order."""

    def __init__(self, engine: SparkEngine, rows: pa.Table) -> None:
        columns = [column.cast(field.type) for column, field in zip(rows.columns, engine.schema, strict=True)]
        super().__init__(pa.Table.from_arrays(columns, schema=engine.schema))
        self.printing = engine.printing
        self._session, self._fields = engine.session, StructType(list(engine.fields)).toNullable().fields

    def native(self, appended: Sequence[Any], mask: Mask | None) -> Any:
        kinds = dict(zip(_numbered(len(self._fields)), (field.dataType for field in self._fields), strict=True))
        schema = StructType([StructField(name, types.outward_type(kind)) for name, kind in kinds.items()])
        rows = super().native(appended, mask).rename_columns(list(kinds))
        # PySpark cannot take a table that has no chunks.
        sent = self._session.createDataFrame(rows if len(rows) else [], schema)
        read = sent.selectExpr(*(f"struct({types.inward(name, kind)}) AS {name}" for name, kind in kinds.items()))
        return read.select(
            *(
                _unwrapped(read[name], field.dataType).alias(field.name, metadata=field.metadata)
                for name, field in zip(kinds, self._fields, strict=True)
            )
        )


def open_spark(frame: Any, budget: int | None) -> Frame:
    """It is collected only if it fits the budget and a driver's memory, and nothing is lost on the way."""
    engine = SparkEngine(frame)
    if budget is not None and engine.num_rows > budget:
        return _Distributed(engine)
    every = range(len(engine.fields))
    values = engine.outward(every).select(*(f"v{index}" for index in every))
    if budget is not None:
        if not all(types.returns_whole(field.dataType) for field in engine.fields):
            return _Distributed(engine)
        if engine.num_rows > _ROWS_TO_WEIGH:
            row_bytes = run_action(engine.session, values.limit(_ROWS_TO_WEIGH).toArrow).nbytes / _ROWS_TO_WEIGH
            if row_bytes * engine.num_rows > _MAX_COLLECTED_BYTES:
                return _Distributed(engine)
    return _Collected(engine, run_action(engine.session, values.toArrow))
