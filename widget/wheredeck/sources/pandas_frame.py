"""pandas has an adapter of its own for what narwhals leaves out: the index, and labels that repeat."""

from collections.abc import Sequence
from contextlib import suppress
from copy import deepcopy
from typing import Any

import numpy as np
import pandas as pd
import pyarrow as pa

from ..geometry.geo_fields import Spatial, geopandas_form, spatial
from .frames import Frame, Mask
from .python_values import from_objects, shapes_as_wkb
from .snapshots import SMALL_BYTES

#: Up to this many objects in a column are converted at once, to learn their type.
_FEW_OBJECTS = 50_000
_SAMPLE_OBJECTS = 200


def _copies_on_write() -> bool:
    return int(pd.__version__.partition(".")[0]) >= 3 or pd.get_option("mode.copy_on_write") is True


def _is_geometry(values: Any) -> bool:
    return bool(values.dtype.name == "geometry")


def _holds_shapes(values: Any) -> bool:
    """Whether it is a plain column whose first value is a shapely object."""
    first = (
        next((value for value in values.to_numpy() if pd.isna(value) is not True), None)
        if values.dtype == object
        else None
    )
    return type(first).__module__.startswith("shapely.")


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
        elif categories.dtype == object:
            labels, codes = from_objects(categories, nan_is_null=True), values.cat.codes.to_numpy()
            coded = pa.DictionaryArray.from_arrays(codes, labels, mask=codes < 0, ordered=values.dtype.ordered)
            return pa.chunked_array([coded])
    if values.dtype == object:
        if _holds_shapes(values) and (wkb := shapes_as_wkb(values.to_numpy())) is not None:
            return wkb
        return pa.chunked_array([from_objects(values.to_numpy(), nan_is_null=True)])
    converted = pa.array(values, from_pandas=True)
    return converted if isinstance(converted, pa.ChunkedArray) else pa.chunked_array([converted])


def _to_text(values: Any) -> pa.ChunkedArray:
    try:
        converted = pa.array(values, pa.string())
    except (UnicodeError, pa.ArrowException):
        raise ValueError(f"Cannot use the column {values.name}: some of its text is not valid Unicode.") from None
    return converted if isinstance(converted, pa.ChunkedArray) else pa.chunked_array([converted])


def _from_arrow(column: pa.ChunkedArray, like: Any) -> Any:
    """A series of the same dtype as `like`, or of one that also holds NULLs or new categories."""
    dtype = like.dtype
    if _is_geometry(like):
        from geopandas import GeoSeries

        return GeoSeries.from_wkb(column.to_numpy(), crs=like.array.crs)
    if _holds_shapes(like):
        import shapely

        return pd.Series(shapely.from_wkb(column.to_numpy()), dtype=object)
    if isinstance(dtype, pd.CategoricalDtype):
        coded = column.combine_chunks()
        # A category such as an interval is known to Arrow by its text.
        own = dict(zip(_to_arrow(like.iloc[:0]).chunk(0).dictionary.to_pylist(), dtype.categories, strict=True))
        kind = pd.CategoricalDtype([own.get(label, label) for label in coded.dictionary.to_pylist()], dtype.ordered)
        return pd.Series(pd.Categorical.from_codes(coded.indices.cast(pa.int32()).fill_null(-1).to_numpy(), dtype=kind))
    if hasattr(dtype, "__from_arrow__"):
        return pd.Series(dtype.__from_arrow__(column))
    if dtype.kind in "iu" and column.null_count:
        return pd.Series(pd.array(column.to_pylist(), dtype.name.title().replace("Ui", "UI")))
    return pd.Series(column.to_pylist(), dtype=object) if dtype.kind == "O" else column.to_pandas()


def _join_categories(parts: Sequence[Any]) -> Any:
    """New categories go after the old ones. pandas would decode them all, and round large integers beside a NULL."""
    first, *others = (part.cat.categories for part in parts)
    categories = first.append([each for each in others if len(each)]).unique()
    return pd.concat([part.cat.set_categories(categories) for part in parts]).array


class PandasFrame(Frame):
    def __init__(self, frame: pd.DataFrame) -> None:
        # Copy-on-write keeps the rows as they are now at no cost, though not if they view a NumPy array.
        is_small = frame.size * 8 <= SMALL_BYTES
        self._frame = frame.copy(deep=is_small or not _copies_on_write())
        names = enumerate(frame.index.names)
        self._levels = [level for level, name in names if name is not None and name not in frame.columns]
        self._types: dict[int, pa.DataType] = {}
        #: The columns of objects, which had to be converted to learn their types.
        self._inferred: dict[int, pa.ChunkedArray] = {}
        #: Those that are known to be all text, and are converted when they are used.
        self._texts: set[int] = set()
        self.labels = [*frame.columns, *(frame.index.names[level] for level in self._levels)]
        self.num_rows = len(frame)

    def _series(self, index: int) -> Any:
        width = self._frame.shape[1]
        if index < width:
            return self._frame.iloc[:, index]
        return pd.Series(self._frame.index.get_level_values(self._levels[index - width]))

    def column(self, index: int) -> pa.ChunkedArray:
        if index in self._texts:
            return _to_text(self._series(index))
        return self._inferred[index] if index in self._inferred else _to_arrow(self._series(index))

    def type(self, index: int) -> pa.DataType:
        if index not in self._types:
            self._types[index] = self._find_type(index)
        return self._types[index]

    def guess(self, index: int) -> pa.DataType | None:
        if self.num_rows > _FEW_OBJECTS and (series := self._series(index)).dtype == object:
            sample = series.to_numpy()[:: self.num_rows // _SAMPLE_OBJECTS]
            with suppress(pa.ArrowException, TypeError, ValueError, OverflowError):
                kind = from_objects(sample, nan_is_null=True).type
                return None if pa.types.is_null(kind) else kind
        return None

    def _find_type(self, index: int) -> pa.DataType:
        series = self._series(index)
        try:
            if series.dtype != object:
                return _to_arrow(series.iloc[:0]).type
        except (pa.ArrowException, ValueError, OverflowError) as error:
            # pyarrow's own message may quote a category.
            raise TypeError(f"Arrow has no type for {series.dtype.name}") from error
        if len(series) > _FEW_OBJECTS and pd.api.types.infer_dtype(series) == "string":
            self._texts.add(index)
            return pa.string()
        self._inferred[index] = _to_arrow(series)
        return self._inferred[index].type

    def objects(self, index: int) -> list[Any]:
        series = self._series(index)
        return list(series.astype(object).where(series.notna(), None))

    def spatial(self, index: int) -> Spatial | None:
        series = self._series(index)
        if not _is_geometry(series):
            return spatial("wkb") if _holds_shapes(series) else None
        return geopandas_form(series.array, self.labels[index] == getattr(self._frame, "active_geometry_name", None))

    def shapes(self, index: int) -> Any:
        if not _is_geometry(series := self._series(index)):
            return ()
        from ..geometry.shapes import as_if_stored

        return as_if_stored(series.to_numpy())

    def _alike(self, index: int, added: Frame, source: int) -> Any:
        """The column of `added`, if it needs no conversion."""
        series = added._series(source) if isinstance(added, PandasFrame) else None
        return series if series is not None and series.dtype == self._series(index).dtype else None

    def carry(self, index: int, added: Frame, source: int) -> Any:
        if (series := self._alike(index, added, source)) is not None:
            return series
        given = pd.Series(added.objects(source), dtype=object)
        series = given.astype(self._series(index).dtype)
        if series.dtype != object and list(series[given.notna()]) != list(given.dropna()):
            raise ValueError(f"they would change as {series.dtype}")
        return series

    def adopt(self, columns: Sequence[Any], added: Frame, sources: Sequence[int]) -> Frame:
        own, parts = self._frame, []
        for index, column in enumerate(columns):
            series = self._alike(index, added, sources[index])
            if series is None:
                series = column if isinstance(column, pd.Series) else _from_arrow(column, self._series(index))
            parts.append(series.reset_index(drop=True))
        frame = pd.DataFrame(dict(enumerate(parts[: own.shape[1]])), pd.RangeIndex(added.num_rows))
        frame = type(own)(frame.set_axis(own.columns, axis=1)).__finalize__(own)
        # Joining compares the attrs of its parts, and drops them unless they are equal.
        frame.attrs = {}
        if isinstance(added, PandasFrame) and added._frame.index.names == own.index.names:
            return PandasFrame(frame.set_axis(added._frame.index))
        if any(name is not None for name in own.index.names):
            by_label = dict(zip(self.labels, parts, strict=True))
            levels = [pd.Index(by_label.get(name, np.arange(len(frame))), name=name) for name in own.index.names]
            frame = frame.set_index(levels)
        return PandasFrame(frame)

    def native(self, appended: Sequence[Any], mask: Mask | None) -> pd.DataFrame:
        frame = self._frame
        if appended:
            parts = [frame, *(part._frame for part in appended)]
            numbered = all(part.index.name is None and part.index.equals(pd.RangeIndex(len(part))) for part in parts)
            frame = pd.concat(parts, ignore_index=numbered)
            frame.attrs = deepcopy(self._frame.attrs)
            for index, dtype in enumerate(self._frame.dtypes):
                if isinstance(dtype, pd.CategoricalDtype) and frame.dtypes.iloc[index] != dtype:
                    frame.isetitem(index, _join_categories([part.iloc[:, index] for part in parts]))
        if mask is not None:
            return frame.iloc[mask]
        return frame if appended else frame.copy(deep=not _copies_on_write())
