"""The kernel's end of the wire: answers a browser's requests for chunks. See docs/wire.md."""

from collections.abc import Iterable
from contextlib import suppress
from functools import cached_property
from itertools import pairwise
from threading import RLock
from typing import Any

import numpy as np
import pyarrow as pa

from ..sources.dataset import Dataset
from ..sources.file_frames import IpcFrame
from .narrowing import Narrowing
from .pruning import checked_paths, only_parts

#: Whole scan blocks, and as many as let 64-bit values and their validity fit in one message.
CHUNK_ROWS = 60 * 8192
#: A row of geometry may be hundreds of bytes.
_GEOMETRY_CHUNK_ROWS = 4 * 8192
#: Leaves room in 4 MiB for the envelope.
PART_BYTES = (4 << 20) - (32 << 10)
_SMALL_CELLS, _SMALL_COLUMNS = 250_000, 100
_SAMPLE_ROWS, _SAMPLE_BYTES = 16_384, 256 << 10
_KEPT_CHUNKS = 8
_MISSING = 2**32 - 1
# Over this range a 32-bit step is about a centimetre on the ground. Wider columns are not degrees.
_MAX_ROUNDED_SPAN = 360


def ipc_stream(rows: pa.RecordBatch | pa.Table, compression: str | None = None) -> pa.Buffer:
    sink = pa.BufferOutputStream()
    with pa.ipc.new_stream(sink, rows.schema, options=pa.ipc.IpcWriteOptions(compression=compression)) as writer:
        writer.write(rows)
    return sink.getvalue()


def manifest_of(dataset: Dataset, cuts: list[int], whole: bool) -> dict[str, Any]:
    """As `Manifest` in widget/src/wire/protocol.ts."""
    return {
        "id": dataset.id,
        "rows": dataset.num_rows,
        "firstRows": dataset.frame.num_rows,
        "cuts": cuts,
        "whole": whole,
        "problems": list(map(list, dataset.problems.items())),
        "schema": dataset.schema.serialize().to_pybytes(),
    }


def _pack(values: pa.Array) -> tuple[pa.Buffer, bool]:
    """Decoding costs the browser about what receiving does, so compression must save a third."""
    batch = pa.record_batch([values], ["values"])
    sample = batch.slice(0, min(_SAMPLE_ROWS, len(values) * _SAMPLE_BYTES // (values.nbytes + 1) + 1))
    pays = values.nbytes > 32 << 10 and ipc_stream(sample, "zstd").size < ipc_stream(sample).size * 2 / 3
    return ipc_stream(batch, "zstd" if pays else None), pays


def _checksum(payload: Any) -> int:
    """Its length plus its 32-bit words, which a browser adds up at the speed of memory. A CRC would slow the load."""
    return (len(payload) + int(np.frombuffer(payload, "<u4", len(payload) // 4).sum(dtype=np.uint32))) % 2**32


def part_of(header: dict[str, Any], payload: Any, part: object) -> tuple[dict[str, Any], memoryview]:
    """As much of an answer as one message holds. The checksum is kept in `header`, for the other parts."""
    parts = max(1, -(-len(payload) // PART_BYTES))
    if type(part) is not int or not 0 <= part < parts:
        raise ValueError("There is no such part.")
    if "checksum" not in header:
        header["checksum"] = _checksum(payload)
    return {**header, "parts": parts}, memoryview(payload)[part * PART_BYTES : (part + 1) * PART_BYTES]


def _fixed_point(rows: pa.ChunkedArray, low: float, step: float) -> pa.Array:
    steps = rows.to_numpy() - low
    steps /= step
    np.rint(steps, out=steps)
    steps[~np.isfinite(steps)] = _MISSING
    return pa.array(steps.astype(np.uint32))


class ColumnServer:
    def __init__(self, dataset: Dataset) -> None:
        self.dataset = dataset
        self._compressed = dataset.frame.compressed if isinstance(dataset.frame, IpcFrame) else None
        self._narrowings: dict[str, Narrowing] = {}
        self._rounded: dict[str, bool] = {}
        # Browsers' requests are answered on another thread than cells, where the kernel has subshells.
        self._lock = RLock()
        # A chunk of several parts is encoded once, not once for each.
        self._split: dict[tuple[Any, ...], tuple[dict[str, Any], Any]] = {}

    @cached_property
    def _file_cuts(self) -> list[int]:
        """A compressed file is cut only between its batches."""
        ends = self._compressed.ends if self._compressed else []
        cuts = [0]
        for end, following in zip(ends, [*ends[1:], None], strict=False):
            if end > cuts[-1] and (following is None or following - cuts[-1] > CHUNK_ROWS):
                cuts.append(end)
        return cuts

    def manifest(self) -> dict[str, Any]:
        dataset, columns = self.dataset, len(self.dataset.schema)
        step = _GEOMETRY_CHUNK_ROWS if dataset.spatial else CHUNK_ROWS
        cuts = [*self._file_cuts, *range(self._file_cuts[-1] + step, dataset.num_rows, step)]
        return manifest_of(dataset, cuts[1:], columns <= _SMALL_COLUMNS and columns * dataset.num_rows <= _SMALL_CELLS)

    def _forwards(self, name: str) -> bool:
        dataset = self.dataset
        kind = dataset.schema.field(name).type
        is_own = name not in dataset.problems and name not in dataset.conversions
        is_as_stored = is_own and kind == dataset.frame.type(dataset.positions[name])
        return self._compressed is not None and is_as_stored and not pa.types.is_nested(kind)

    def _narrowing(self, name: str) -> Narrowing:
        column = self.dataset.column(name)
        narrowing = self._narrowings.setdefault(name, Narrowing(column.type))
        if name not in self.dataset.spatial:
            narrowing.extend(column)
        return narrowing

    def prepare(self, names: Iterable[str]) -> None:
        """Converts columns before they are asked for. One that fails does so again then, with its message."""
        for name in names:
            with suppress(Exception):
                self.stored_type(name)

    def stored_type(self, name: str) -> pa.DataType:
        """The type in which a column reaches the browser."""
        with self._lock:
            return self.dataset.schema.field(name).type if self._forwards(name) else self._narrowing(name).type

    def _encode(self, name: str, drawn: bool, start: int, end: int, paths: Any) -> tuple[dict[str, Any], Any]:
        if all(paths):
            parts = [only_parts(chunk, paths) for chunk in self.dataset.column(name).slice(start, end - start).chunks]
            payload, compressed = _pack(pa.concat_arrays(parts))
            return {"compressed": compressed, "exact": True}, payload
        if drawn and self.dataset.is_reprojected(name):
            shapes = self.dataset.in_degrees(name)
            payload, compressed = _pack(Narrowing(shapes.type).apply(shapes.slice(start, end - start)))
            return {"compressed": compressed, "exact": False}, payload
        if self._compressed and self._forwards(name):
            if forwarded := self._compressed.forward(self.dataset.positions[name], start, end):
                return {"compressed": True, "exact": True}, forwarded
            payload, compressed = _pack(self.dataset.column(name).slice(start, end - start).combine_chunks())
            return {"compressed": compressed, "exact": True}, payload
        narrowing = self._narrowing(name)
        rows = self.dataset.column(name).slice(start, end - start)
        low, high = narrowing.extent or (0, 0)
        can_round = narrowing.type == pa.float64() and 1e-200 < high - low <= _MAX_ROUNDED_SPAN
        # Decided once, because the browser keeps a column that is never rounded as the exact one.
        is_rounded = drawn and self._rounded.setdefault(name, can_round)
        header: dict[str, Any] = {"exact": not is_rounded, "extent": narrowing.extent and [float(low), float(high)]}
        if is_rounded and can_round:
            header["fixed"] = {"offset": low, "step": (high - low) / (_MISSING - 1)}
            values = _fixed_point(rows, low, header["fixed"]["step"])
        else:
            values = narrowing.apply(rows)
        payload, header["compressed"] = _pack(values)
        return header, payload

    def chunk(self, request: dict[str, Any]) -> tuple[dict[str, Any], memoryview]:
        """One part of one chunk. Raises ValueError for a request that is not for rows of this table."""
        dataset = self.dataset
        name, start, end, part = map(request.get, ("column", "start", "end", "part"))
        if request.get("table") != dataset.id:
            raise ValueError("The data has been replaced.")
        if not isinstance(name, str) or name not in dataset.positions:
            raise ValueError("There is no such column.")
        if not (type(start) is int and type(end) is int and type(part) is int and 0 <= start < end <= dataset.num_rows):
            raise ValueError("There are no such rows.")
        if end - start > CHUNK_ROWS and (start, end) not in pairwise(self._file_cuts):
            raise ValueError("Those rows are more than one chunk.")
        key = (name, request.get("drawn") is True, start, end, checked_paths(request.get("paths")))
        with self._lock:
            header, payload = self._split.pop(key) if key in self._split else self._encode(*key)
            answer = part_of(header, payload, part)
            if part < answer[0]["parts"] - 1:
                self._split = dict([*self._split.items(), (key, (header, payload))][-_KEPT_CHUNKS:])
        return answer
