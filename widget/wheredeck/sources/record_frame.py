"""A dict of columns, or a list of dicts."""

from collections.abc import Mapping, Sequence
from contextlib import suppress
from typing import Any

import numpy as np
import pyarrow as pa

from ..geometry.geo_fields import geopandas_form, spatial
from .frames import ArrowFrame, Frame
from .python_values import as_union, from_objects, shapes_as_wkb
from .snapshots import detached


class RecordFrame(ArrowFrame):
    """It holds copies, so nothing that is later done to the lists and arrays reaches it."""

    def __init__(self, columns: Mapping[Any, Any], metadata: Mapping[str, Any] | None = None) -> None:
        """`metadata` is that of some columns' fields, by name."""
        self._problems: dict[int, str] = {}
        #: The values of the columns that have a problem, which a pandas frame can take as they are.
        self._objects: dict[int, list[Any]] = {}
        #: The metadata of the columns that were given as shapes.
        self._marks: dict[int, dict[bytes, bytes]] = {}
        arrays = [self._read(index, values) for index, values in enumerate(columns.values())]
        names = list(map(str, columns))
        for name, array in zip(names, arrays, strict=True):
            if len(array) != len(arrays[0]):
                raise ValueError(f"The column {name} has {len(array):,} values, but {names[0]} has {len(arrays[0]):,}.")
        marks = [(metadata or {}).get(name) or self._marks.get(index) for index, name in enumerate(names)]
        fields = [
            pa.field(name, array.type, metadata=mark) for name, array, mark in zip(names, arrays, marks, strict=True)
        ]
        super().__init__(pa.Table.from_arrays(arrays, schema=pa.schema(fields)))

    @classmethod
    def of_rows(cls, rows: Sequence[Mapping[Any, Any]]) -> "RecordFrame":
        names = dict.fromkeys(name for row in rows for name in row)
        return cls({name: [row.get(name) for row in rows] for name in names})

    def _read(self, index: int, values: Any) -> pa.Array | pa.ChunkedArray:
        if getattr(getattr(values, "dtype", None), "name", "") == "geometry":
            shapes = getattr(values, "array", values)
            self._marks[index] = geopandas_form(shapes).metadata
            return shapes_as_wkb(shapes.to_numpy())
        is_pandas = type(values).__module__.startswith("pandas")
        if is_pandas or isinstance(values, np.ndarray):
            if values.dtype != object:
                with suppress(pa.ArrowException):
                    # pyarrow would view the array's own memory.
                    return pa.array(values.copy())
        elif hasattr(values, "__arrow_c_stream__") or hasattr(values, "__arrow_c_array__"):
            return detached(pa.chunked_array(values))
        elif isinstance(values, str | bytes | Mapping) or not hasattr(values, "__iter__"):
            raise TypeError(f"A dict of columns holds lists or arrays, not {type(values).__name__}.")
        objects = list(values)
        if (wkb := shapes_as_wkb(objects)) is not None and wkb.null_count < len(wkb):
            self._marks[index] = spatial("wkb").metadata
            return wkb

        def keep_apart(mixed: Sequence[Any], reason: str) -> pa.Array:
            self._problems.setdefault(index, reason)
            self._objects[index] = objects
            return as_union(mixed)

        return from_objects(objects, is_pandas, keep_apart)

    def type(self, index: int) -> pa.DataType:
        if index in self._problems:
            raise TypeError(self._problems[index])
        return super().type(index)

    def objects(self, index: int) -> list[Any]:
        return self._objects.get(index) or super().objects(index)

    def carry(self, index: int, added: Frame, source: int) -> Any:
        return added.objects(source) if index in self._problems else super().carry(index, added, source)

    def adopt(self, columns: Sequence[Any], added: Frame, sources: Sequence[int]) -> Frame:
        return RecordFrame(dict(enumerate(columns)))

    def _joined(self, index: int, appended: Sequence[Frame]) -> pa.ChunkedArray:
        if not appended or index not in self._problems:
            return super()._joined(index, appended)
        values = [value for part in (self, *appended) for value in part.objects(index)]
        return pa.chunked_array([from_objects(values, fallback=lambda mixed, _: as_union(mixed))])
