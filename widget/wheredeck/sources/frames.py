"""Each kind of dataframe behind one small interface. Columns are converted one at a time, when asked for."""

from abc import ABC, abstractmethod
from collections.abc import Sequence
from contextlib import suppress
from typing import Any

import narwhals.stable.v2 as nw
import numpy as np
import pyarrow as pa
import pyarrow.compute as pc
from numpy.typing import NDArray

from ..arrow_types import convert, join_columns, portable
from ..engines import Engine
from ..geometry.geo_fields import Spatial, spatial_field
from .collations import collation_metadata, uuid_collation
from .snapshots import SMALL_BYTES, PendingCopies, detached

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
    def type(self, index: int) -> pa.DataType:
        """Raises TypeError if the column has none. The reason is saved with a notebook, so it quotes no value."""

    def guess(self, index: int) -> pa.DataType | None:
        """The type of a sample of the column, if `type` would have to look at very many values."""
        return None

    def checked_column(self, index: int) -> pa.ChunkedArray:
        """The column, or the error of `type`."""
        self.type(index)
        return self.column(index)

    def objects(self, index: int) -> list[Any]:
        """The column's values in Python, even if it has no type."""
        return list(self.column(index).to_pylist())

    @abstractmethod
    def spatial(self, index: int) -> Spatial | None:
        """The column's form, if it is geometry."""

    def shapes(self, index: int) -> Any:
        """A geometry column's shapely objects if the source holds them, and otherwise none."""
        return ()

    def metadata(self, index: int) -> dict[bytes, bytes]:
        """What a clause must know of a column besides its type. It is sent to browsers, and so saved in notebooks."""
        return collation_metadata(uuid_collation(self.type(index)))

    @abstractmethod
    def native(self, appended: Sequence[Any], mask: Mask | None) -> Any:
        """These rows and the `appended` frames from `adopt`, or those of them in `mask`, as the source's own kind."""

    @abstractmethod
    def carry(self, index: int, added: "Frame", source: int) -> Any:
        """The column `source` of `added`, to append to one that clauses cannot use. Raises if it would change."""

    @abstractmethod
    def adopt(self, columns: Sequence[Any], added: "Frame", sources: Sequence[int]) -> "Frame":
        """Rows to append. `columns` are the `sources` of `added`, as Arrow of this frame's types or from `carry`."""


def _carried(kind: pa.DataType, added: Frame, source: int) -> pa.ChunkedArray:
    with suppress(TypeError):
        if (column := added.checked_column(source)).type == kind:
            return column
    values = added.objects(source)
    if pa.types.is_map(kind):
        values = [list(value.items()) if isinstance(value, dict) else value for value in values]
    column = pa.chunked_array([pa.array(values, kind)])
    if column.to_pylist() != values:
        raise ValueError(f"they would change as {kind}")
    return column


def _filter(column: pa.ChunkedArray, mask: pa.Array) -> pa.ChunkedArray:
    try:
        return column.filter(mask)
    except pa.ArrowNotImplementedError:
        kept = convert(column, portable(column.type)).filter(mask)
        if pa.types.is_run_end_encoded(column.type):
            return pc.run_end_encode(kept, run_end_type=column.type.run_end_type)
        return kept.cast(column.type)


class ArrowFrame(Frame):
    #: A table that was read from a file shares memory with nothing.
    _copies = PendingCopies()

    def __init__(self, table: pa.Table, is_shared: bool = False) -> None:
        self._table = table
        self._describe(table.schema, table.num_rows)
        if is_shared:
            self._copies = PendingCopies(range(table.num_columns))
            for index in range(table.num_columns if table.get_total_buffer_size() <= SMALL_BYTES else 0):
                self.column(index)

    def _copy(self, index: int) -> None:
        self._table = self._table.set_column(index, self.schema.field(index), detached(self._table.column(index)))

    def _describe(self, schema: pa.Schema, num_rows: int) -> None:
        self.schema = schema
        self.labels = schema.names
        self.num_rows = num_rows

    def column(self, index: int) -> pa.ChunkedArray:
        self._copies.make(index, self._copy)
        return self._table.column(index)

    def type(self, index: int) -> pa.DataType:
        return self.schema.field(index).type

    def spatial(self, index: int) -> Spatial | None:
        return spatial_field(self.schema.field(index), self.schema.metadata)

    def metadata(self, index: int) -> dict[bytes, bytes]:
        stated = self.schema.field(index).metadata or {}
        return super().metadata(index) | {key: stated[key] for key in stated if key.startswith(b"wheredeck:")}

    def carry(self, index: int, added: Frame, source: int) -> Any:
        return _carried(self.schema.field(index).type, added, source)

    def adopt(self, columns: Sequence[Any], added: Frame, sources: Sequence[int]) -> Frame:
        return ArrowFrame(self._table_of(columns))

    def _table_of(self, columns: Sequence[pa.ChunkedArray]) -> pa.Table:
        """Appended rows may have brought NULLs, or wider dictionary codes."""
        fields = [
            field.with_type(column.type).with_nullable(field.nullable or column.null_count > 0)
            for field, column in zip(self.schema, columns, strict=True)
        ]
        return pa.Table.from_arrays(columns, schema=pa.schema(fields, self.schema.metadata))

    def _joined(self, index: int, appended: Sequence[Frame]) -> pa.ChunkedArray:
        own = self._table.column(index) if index in self._copies else self.column(index)
        return join_columns([own, *(part.column(index) for part in appended)])

    def native(self, appended: Sequence[Any], mask: Mask | None) -> Any:
        columns = [self._joined(index, appended) for index in range(len(self.labels))]
        keep = None if mask is None else pa.array(mask)
        return self._table_of(columns if keep is None else [_filter(column, keep) for column in columns])


class BatchFrame(ArrowFrame):
    def native(self, appended: Sequence[Any], mask: Mask | None) -> pa.RecordBatch:
        table = super().native(appended, mask)
        return pa.RecordBatch.from_arrays([column.combine_chunks() for column in table.columns], schema=table.schema)


class EngineFrame(ArrowFrame):
    """A table past the row budget. Only its schema is here."""

    def __init__(self, engine: Engine) -> None:
        self.engine = engine
        self._describe(engine.schema, engine.num_rows)

    def column(self, index: int) -> pa.ChunkedArray:
        raise ValueError(f"The table stays in {self.engine.name}, so none of its columns is in the kernel.")


def _to_arrow(series: nw.Series[Any]) -> pa.Array:
    array = series.to_arrow()
    if series.dtype != nw.Enum or array.type.ordered:
        return array
    # Older Polars does not mark an Enum as ordered.
    return pa.DictionaryArray.from_arrays(array.indices, array.dictionary, ordered=True)


class NarwhalsFrame(Frame):
    """Polars, and whatever else narwhals knows."""

    def __init__(self, frame: nw.DataFrame[Any] | nw.LazyFrame[Any]) -> None:
        self._lazy = isinstance(frame, nw.LazyFrame)
        self._frame = frame.collect() if isinstance(frame, nw.LazyFrame) else frame.clone()
        self.labels = self._frame.columns
        self.num_rows = len(self._frame)
        kinds = self._frame.schema.dtypes() if self._frame.implementation.is_polars() else []
        shared = [index for index, kind in enumerate(kinds) if kind.is_numeric() or kind.is_temporal()]
        self._copies = PendingCopies(shared)
        for index in shared if shared and self._frame.estimated_size() <= SMALL_BYTES else ():
            self._copies.make(index, self._copy)

    def _copy(self, index: int) -> None:
        copied = self._frame[:, index].to_native().gather(np.arange(self.num_rows, dtype=np.uint32))
        self._frame = self._frame.with_columns(nw.from_native(copied, series_only=True))

    def column(self, index: int) -> pa.ChunkedArray:
        self._copies.make(index, self._copy)
        return pa.chunked_array([_to_arrow(self._frame[:, index])])

    def type(self, index: int) -> pa.DataType:
        series = self._frame[:, index]
        if series.dtype == nw.Object:
            raise TypeError("it holds Python objects")
        try:
            return _to_arrow(series.head(0)).type
        except pa.ArrowException as error:
            raise TypeError(f"Arrow has no type for {type(series.dtype).__name__}") from error

    def spatial(self, index: int) -> Spatial | None:
        if self._frame[:, index].dtype != nw.Unknown:
            return None
        return spatial_field(self._frame.head(0)[:, [index]].to_arrow().field(0), None)

    def objects(self, index: int) -> list[Any]:
        return self._frame[:, index].to_list()

    def _alike(self, index: int, added: Frame, source: int) -> nw.Series[Any] | None:
        """The column of `added`, if it needs no conversion."""
        if not isinstance(added, NarwhalsFrame) or added._frame.implementation != self._frame.implementation:
            return None
        series = added._frame[:, source]
        return series if series.dtype == self._frame[:, index].dtype else None

    def carry(self, index: int, added: Frame, source: int) -> Any:
        if (series := self._alike(index, added, source)) is not None:
            return series
        if self._frame[:, index].dtype == nw.Object:
            return nw.new_series("", added.objects(source), nw.Object, backend=self._frame.implementation)
        return _carried(self.type(index), added, source)

    def adopt(self, columns: Sequence[Any], added: Frame, sources: Sequence[int]) -> Frame:
        backend, adopted = self._frame.implementation, {}
        for index, (name, kind) in enumerate(self._frame.schema.items()):
            alike = self._alike(index, added, sources[index])
            series = columns[index] if alike is None else alike
            if not isinstance(series, nw.Series):
                series = nw.from_arrow(pa.table({"values": series}), backend=backend)["values"]
            if series.dtype != kind and kind == nw.Enum:
                series = series.cast(nw.String)
            adopted[name] = (series if series.dtype == kind else series.cast(kind)).to_native()
        return NarwhalsFrame(nw.from_dict(adopted, backend=backend))

    def native(self, appended: Sequence[Any], mask: Mask | None) -> Any:
        # A new frame each time, because Polars has methods that change one in place.
        frame = nw.concat([self._frame, *(part._frame for part in appended)]) if appended else self._frame.clone()
        if mask is not None:
            frame = frame.filter(nw.new_series("", mask, nw.Boolean, backend=frame.implementation))
        return (frame.lazy() if self._lazy else frame).to_native()
