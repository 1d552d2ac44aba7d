"""pandas has an adapter of its own for what narwhals leaves out: the index, and labels that repeat."""

from collections.abc import Sequence
from typing import Any

import pandas as pd
import pyarrow as pa

from ..geometry.geo_fields import Spatial, spatial
from .frames import Frame, Mask


def _is_geometry(values: Any) -> bool:
    return bool(values.dtype.name == "geometry")


def _to_arrow(values: Any) -> pa.ChunkedArray:
    if _is_geometry(values):
        from ..geometry.shapes import to_wkb

        return to_wkb(values.to_numpy())
    if isinstance(values.dtype, pd.SparseDtype):
        values = values.sparse.to_dense()
    if isinstance(values.dtype, pd.CategoricalDtype):
        categories = values.dtype.categories
        # The bins of `pd.cut` and the like are known by how they print.
        if categories.inferred_type in ("interval", "period", "mixed", "mixed-integer"):
            values = values.cat.rename_categories(categories.map(str))
    converted = pa.array(values, from_pandas=True)
    return converted if isinstance(converted, pa.ChunkedArray) else pa.chunked_array([converted])


def _restore(joined: Any, dtype: Any) -> Any:
    """Joining loses a dtype wherever the parts' differ."""
    if isinstance(dtype, pd.CategoricalDtype):
        added = pd.Index(joined.dropna().unique()).difference(dtype.categories, sort=False)
        return joined.astype(pd.CategoricalDtype(dtype.categories.append(added), dtype.ordered))
    return joined


class PandasFrame(Frame):
    def __init__(self, frame: pd.DataFrame) -> None:
        # Under copy-on-write, this keeps the rows as they are now at no cost.
        self._frame = frame.copy(deep=False)
        names = enumerate(frame.index.names)
        self._levels = [level for level, name in names if name is not None and name not in frame.columns]
        self._inferred: dict[int, pa.ChunkedArray] = {}
        self.labels = [*frame.columns, *(frame.index.names[level] for level in self._levels)]
        self.num_rows = len(frame)

    def _series(self, index: int) -> Any:
        width = self._frame.shape[1]
        if index < width:
            return self._frame.iloc[:, index]
        return pd.Series(self._frame.index.get_level_values(self._levels[index - width]))

    def column(self, index: int) -> pa.ChunkedArray:
        return self._inferred[index] if index in self._inferred else _to_arrow(self._series(index))

    def type(self, index: int) -> pa.DataType:
        series = self._series(index)
        if series.dtype != object:
            return _to_arrow(series.iloc[:0]).type
        try:
            self._inferred[index] = _to_arrow(series)
        except (pa.ArrowException, OverflowError) as error:
            kinds = sorted({type(value).__name__ for value in series.dropna()})
            if len(kinds) < 2:
                raise
            raise TypeError(f"it mixes values of the types {', '.join(kinds)}") from error
        return self._inferred[index].type

    def spatial(self, index: int) -> Spatial | None:
        series = self._series(index)
        if not _is_geometry(series):
            return None
        return spatial("wkb", series.array.crs and series.array.crs.to_json_dict())

    def adopt(self, rows: pa.Table, given: Any) -> pd.DataFrame:
        own = self._frame
        if isinstance(given, pd.DataFrame) and given.dtypes.equals(own.dtypes) and given.index.names == own.index.names:
            return given.copy(deep=False)
        columns = {}
        for index in range(len(self.labels)):
            dtype, column = self._series(index).dtype, rows.column(index)
            if pa.types.is_null(column.type) and isinstance(given, pd.DataFrame) and dtype.kind == "O":
                columns[index] = given.get(self.labels[index], pd.Series([None] * len(rows))).reset_index(drop=True)
            elif _is_geometry(series := self._series(index)):
                from geopandas import GeoSeries

                columns[index] = GeoSeries.from_wkb(column.to_numpy(), crs=series.array.crs)
            elif hasattr(dtype, "__from_arrow__"):
                columns[index] = pd.Series(dtype.__from_arrow__(column))
            else:
                columns[index] = column.to_pandas(integer_object_nulls=True)
                if dtype.kind in "iu" and column.null_count:
                    columns[index] = pd.Series(pd.array(columns[index], dtype.name.title().replace("Ui", "UI")))
        frame = pd.DataFrame({index: columns[index] for index in range(own.shape[1])}).set_axis(own.columns, axis=1)
        frame = type(own)(frame).__finalize__(own)
        if isinstance(given, pd.DataFrame) and given.index.names == own.index.names:
            return frame.set_axis(given.index)
        if len(self._levels) == own.index.nlevels:
            return frame.set_index([columns[i].rename(self.labels[i]) for i in range(own.shape[1], len(self.labels))])
        return frame

    def native(self, appended: Sequence[Any], mask: Mask | None) -> pd.DataFrame:
        frame = self._frame.copy(deep=False)
        if appended:
            parts = [frame, *appended]
            numbered = all(part.index.name is None and part.index.equals(pd.RangeIndex(len(part))) for part in parts)
            frame = pd.concat(parts, ignore_index=numbered)
            for index, dtype in enumerate(self._frame.dtypes):
                if frame.dtypes.iloc[index] != dtype:
                    frame.isetitem(index, _restore(frame.iloc[:, index], dtype))
        return frame if mask is None else frame.iloc[mask]
