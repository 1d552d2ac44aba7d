"""Finds the narrowest form that holds a column's values exactly."""

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc
from pyarrow import types

from ..arrow_types import UNITS, is_text

_INTEGERS = (np.int8, np.uint8, np.int16, np.uint16, np.int32, np.uint32)
# Rows looked at in one go, so that no scratch array is the size of the column.
_STEP = 1 << 16
# Every chunk carries its dictionary, so a larger one is cut down to the labels that the chunk uses.
_SHARED_LABEL_BYTES = 64 << 10


def _integer_type(low: int, high: int, widest: pa.DataType) -> pa.DataType:
    for kind in _INTEGERS:
        info = np.iinfo(kind)
        if info.min <= low and high <= info.max and info.bits < widest.bit_width:
            return pa.from_numpy_dtype(kind)
    return widest


def narrowest(integers: pa.ChunkedArray) -> pa.ChunkedArray:
    low, high = (end.as_py() or 0 for end in pc.min_max(integers).values())
    return integers.cast(_integer_type(low, high, integers.type))


def _code_type(labels: int) -> pa.DataType:
    return _integer_type(0, labels - 1, pa.int32())


def _survives_float32(values: pa.ChunkedArray) -> bool:
    wide = values.to_numpy()
    with np.errstate(over="ignore", invalid="ignore"):
        return bool(np.array_equal(wide.astype(np.float32), wide, equal_nan=True))


def _with_unit(kind: pa.DataType, unit: str) -> pa.DataType:
    return pa.timestamp(unit, kind.tz) if types.is_timestamp(kind) else pa.duration(unit)


def _coarsest(values: pa.ChunkedArray, at_least: str) -> str:
    ticks = values.cast(pa.int64()).drop_null().to_numpy()
    own = UNITS.index(values.type.unit)
    return next(UNITS[i] for i in range(UNITS.index(at_least), own + 1) if not (ticks % 1000 ** (own - i)).any())


class Narrowing:
    """What is known of a growing column. Each row is looked at once, and `type` only ever widens."""

    def __init__(self, declared: pa.DataType) -> None:
        self.type = declared
        #: The least and greatest finite value of a numeric column.
        self.extent: tuple[float, float] | None = None
        self._rows = 0
        self._labels: pa.Array | None = None

    def extend(self, column: pa.ChunkedArray) -> None:
        if len(column) <= self._rows:
            return
        declared, added = column.type, column.slice(self._rows)
        pieces = (added.slice(start, _STEP) for start in range(0, len(added), _STEP))
        is_first = self._rows == 0
        if types.is_integer(declared) or types.is_floating(declared):
            self._extend_extent(added)
        if types.is_integer(declared):
            low, high = self.extent or (0, 0)
            self.type = _integer_type(int(low), int(high), declared)
        elif types.is_float64(declared) and (is_first or self.type != declared):
            self.type = pa.float32() if all(map(_survives_float32, pieces)) else declared
        elif types.is_timestamp(declared) or types.is_duration(declared):
            unit = UNITS[0] if is_first else self.type.unit
            for piece in pieces:
                unit = _coarsest(piece, unit)
            self.type = _with_unit(declared, unit)
        elif types.is_dictionary(declared):
            most = max(len(chunk.dictionary) for chunk in added.chunks)
            self._extend_labels([chunk.dictionary for chunk in added.chunks] if most <= _STEP else None, declared)
        elif is_text(declared) and (is_first or types.is_dictionary(self.type)):
            sample = added.slice(0, _STEP)
            if not is_first or len(sample.unique()) <= len(sample) // 2:
                self._extend_labels(added.chunks, pa.dictionary(pa.int32(), pa.string()))
        self._rows = len(column)

    def _extend_extent(self, added: pa.ChunkedArray) -> None:
        ends = list(pc.min_max(added).as_py().values())
        if ends[0] is not None and not np.isfinite(np.array(ends, float)).all():
            ends = list(pc.min_max(added.filter(pc.is_finite(added))).as_py().values())
        if ends[0] is not None:
            ends += self.extent or ()
            self.extent = (min(ends), max(ends))

    def _extend_labels(self, sources: list[pa.Array] | None, kind: pa.DataType) -> None:
        """New labels go after the old ones, so that codes already sent keep their meaning."""
        labels = None
        if sources and (self._rows == 0 or self._labels is not None):
            found = pa.chunked_array(sources).unique().drop_null().cast(kind.value_type)
            labels = found if self._labels is None else pa.concat_arrays([self._labels, found]).unique()
        self._labels = labels if labels is not None and labels.nbytes <= _SHARED_LABEL_BYTES else None
        codes = pa.int32() if self._labels is None else _code_type(len(self._labels))
        self.type = pa.dictionary(codes, kind.value_type)

    def _codes(self, values: pa.Array) -> pa.Array:
        if types.is_dictionary(values.type):
            return self._codes(values.dictionary).take(values.indices)
        return pc.index_in(values, value_set=self._labels).cast(self.type.index_type)

    def apply(self, rows: pa.ChunkedArray) -> pa.Array:
        """Some of the rows seen so far, as one array of the narrow type."""
        if self._labels is not None:
            codes = pa.concat_arrays([self._codes(chunk) for chunk in rows.chunks])
            return pa.DictionaryArray.from_arrays(codes, self._labels, safe=False)
        if types.is_dictionary(self.type):
            plain = rows.cast(rows.type.value_type) if types.is_dictionary(rows.type) else rows
            return plain.combine_chunks().dictionary_encode().cast(self.type)
        rows = rows.cast(self.type, safe=False)
        return rows.chunk(0) if rows.num_chunks == 1 else rows.combine_chunks()
