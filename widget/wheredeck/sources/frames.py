"""Each kind of dataframe behind one small interface. Columns are converted one at a time, when asked for."""

from abc import ABC, abstractmethod
from collections.abc import Sequence
from typing import Any

import narwhals.stable.v2 as nw
import numpy as np
import pyarrow as pa
import pyarrow.compute as pc
from numpy.typing import NDArray

from ..arrow_types import convert, portable
from ..database import connect, quote_name
from ..engines import Engine
from ..geometry.geo_fields import Spatial, spatial_field

Mask = NDArray[np.bool_]


class Frame(ABC):
    #: As the source has them: not always text, and not always distinct.
    labels: Sequence[Any]
    num_rows: int
    #: The options of `toSparkSql`, if its user is to be shown Spark's SQL.
    printing: dict[str, Any] | None = None

    @abstractmethod
    def column(self, index: int) -> pa.ChunkedArray: ...

    @abstractmethod
    def type(self, index: int) -> pa.DataType: ...

    @abstractmethod
    def spatial(self, index: int) -> Spatial | None:
        """The column's form, if it is geometry."""

    def metadata(self, index: int) -> dict[bytes, bytes]:
        """What a clause must know of a column besides its type. It is sent to browsers, and so saved in notebooks."""
        return {}

    @abstractmethod
    def native(self, appended: Sequence[Any], mask: Mask | None) -> Any:
        """These rows and the `appended` ones, or those of them in `mask`, as the source's own kind."""

    @abstractmethod
    def adopt(self, rows: pa.Table, given: Any) -> Any:
        """Rows to append, in the form that `native` takes. `rows` is `given` cast to this frame's types."""


def _filter(column: pa.ChunkedArray, mask: pa.Array) -> pa.ChunkedArray:
    try:
        return column.filter(mask)
    except pa.ArrowNotImplementedError:
        kept = convert(column, portable(column.type)).filter(mask)
        if pa.types.is_run_end_encoded(column.type):
            return pc.run_end_encode(kept, run_end_type=column.type.run_end_type)
        return kept.cast(column.type)


class ArrowFrame(Frame):
    def __init__(self, table: pa.Table) -> None:
        self._table = table
        self._describe(table.schema, table.num_rows)

    def _describe(self, schema: pa.Schema, num_rows: int) -> None:
        self.schema = schema
        self.labels = schema.names
        self.num_rows = num_rows

    def column(self, index: int) -> pa.ChunkedArray:
        return self._table.column(index)

    def type(self, index: int) -> pa.DataType:
        return self.schema.field(index).type

    def spatial(self, index: int) -> Spatial | None:
        return spatial_field(self.schema.field(index), self.schema.metadata)

    def adopt(self, rows: pa.Table, given: Any) -> pa.Table:
        return pa.Table.from_arrays(rows.columns, schema=self.schema)

    def native(self, appended: Sequence[Any], mask: Mask | None) -> Any:
        table = pa.Table.from_arrays([self.column(i) for i in range(len(self.labels))], schema=self.schema)
        table = pa.concat_tables([table, *appended])
        if mask is None:
            return table
        keep = pa.array(mask)
        return pa.Table.from_arrays([_filter(column, keep) for column in table.columns], schema=self.schema)


class BatchFrame(ArrowFrame):
    def native(self, appended: Sequence[Any], mask: Mask | None) -> pa.RecordBatch:
        columns = super().native(appended, mask).columns
        return pa.RecordBatch.from_arrays([column.combine_chunks() for column in columns], schema=self.schema)


class RelationFrame(ArrowFrame):
    """A DuckDB relation is run once: a second run might give other rows, or another order."""

    def __init__(self, relation: Any, rows: pa.Table) -> None:
        super().__init__(rows)
        self._types = [str(kind) for kind in relation.types]

    def native(self, appended: Sequence[Any], mask: Mask | None) -> Any:
        table = super().native(appended, mask).rename_columns([f"c{i}" for i in range(len(self.labels))])
        casts = [f"CAST(c{i} AS {kind}) AS {quote_name(self.labels[i])}" for i, kind in enumerate(self._types)]
        return connect().from_arrow(table).project(", ".join(casts))


class EngineFrame(ArrowFrame):
    """A table past the row budget. Only its schema is here."""

    def __init__(self, engine: Engine) -> None:
        self.engine = engine
        self._describe(engine.schema, engine.num_rows)

    def column(self, index: int) -> pa.ChunkedArray:
        raise ValueError(f"The table stays in {self.engine.name}, so none of its columns is in the kernel.")


class NarwhalsFrame(Frame):
    """Polars, and whatever else narwhals knows."""

    def __init__(self, frame: nw.DataFrame[Any] | nw.LazyFrame[Any]) -> None:
        self._lazy = isinstance(frame, nw.LazyFrame)
        self._frame = frame.collect() if isinstance(frame, nw.LazyFrame) else frame.clone()
        self.labels = self._frame.columns
        self.num_rows = len(self._frame)

    def column(self, index: int) -> pa.ChunkedArray:
        return pa.chunked_array([self._frame[:, index].to_arrow()])

    def type(self, index: int) -> pa.DataType:
        series = self._frame[:, index]
        if series.dtype == nw.Object:
            raise TypeError("it holds Python objects")
        return series.head(0).to_arrow().type

    def spatial(self, index: int) -> Spatial | None:
        if self._frame[:, index].dtype != nw.Unknown:
            return None
        return spatial_field(self._frame.head(0)[:, [index]].to_arrow().field(0), None)

    def adopt(self, rows: pa.Table, given: Any) -> nw.DataFrame[Any]:
        frame: nw.DataFrame[Any]
        if type(given) is type(self._frame.to_native()):
            frame = nw.from_native(given, eager_only=True).select(self.labels)
        else:
            frame = nw.from_arrow(rows, backend=self._frame.implementation)
        differing = {name: kind for name, kind in self._frame.schema.items() if frame.schema[name] != kind}
        return frame.with_columns(nw.col(name).cast(kind) for name, kind in differing.items())

    def native(self, appended: Sequence[Any], mask: Mask | None) -> Any:
        frame = nw.concat([self._frame, *appended]) if appended else self._frame
        if mask is not None:
            frame = frame.filter(nw.new_series("", mask, nw.Boolean, backend=frame.implementation))
        return (frame.lazy() if self._lazy else frame).to_native()
