"""Cuts one column out of compressed Arrow IPC without decoding it.

IPC compresses each buffer by itself, so a column's buffers can be copied out as they are. Only the
batch's header has to change, and pyarrow gives no access to that. The slot numbers below are those
of Arrow's Message.fbs and Schema.fbs.
"""

import struct
from collections.abc import Iterator
from itertools import accumulate

import pyarrow as pa
from pyarrow import types

_END_OF_STREAM = b"\xff\xff\xff\xff\0\0\0\0"
_HEADER, _BODY_LENGTH = 2, 3
_LENGTH, _NODES, _BUFFERS, _COMPRESSION, _VARIADIC_COUNTS = range(5)
_SCHEMA_FIELDS, _FIELD_DICTIONARY, _ID = 1, 4, 0


class _Table:
    """A FlatBuffers table, read and changed in place."""

    def __init__(self, data: bytearray, pointer: int = 0) -> None:
        self.data = data
        self._at = pointer + self._read("<I", pointer)

    def _read(self, form: str, at: int) -> int:
        return int(struct.unpack_from(form, self.data, at)[0])

    def find(self, slot: int) -> int:
        """Where a field lies, or 0 if it has its default."""
        slots = self._at - self._read("<i", self._at)
        entry = 4 + 2 * slot
        offset = self._read("<H", slots + entry) if entry < self._read("<H", slots) else 0
        return offset and self._at + offset

    def table(self, slot: int) -> "_Table":
        return _Table(self.data, self.find(slot))

    def long(self, slot: int) -> int:
        return self._read("<q", at) if (at := self.find(slot)) else 0

    def set_long(self, slot: int, value: int) -> None:
        if at := self.find(slot):
            struct.pack_into("<q", self.data, at, value)

    def vector(self, slot: int) -> int:
        """Where a vector's length lies. Its items follow."""
        return self.find(slot) + self._read("<I", self.find(slot))

    def longs(self, slot: int, width: int) -> list[tuple[int, ...]]:
        if not self.find(slot):
            return []
        at = self.vector(slot)
        return list(struct.iter_unpack(f"<{width}q", self.data[at + 4 : at + 4 + 8 * width * self._read("<I", at)]))

    def shorten(self, slot: int, items: list[tuple[int, ...]]) -> None:
        if self.find(slot):
            flat = [value for item in items for value in item]
            struct.pack_into(f"<I{len(flat)}q", self.data, self.vector(slot), len(items), *flat)


def _root(message: pa.Message) -> _Table:
    return _Table(bytearray(message.metadata))


def _framed(root: _Table, body: bytes | pa.Buffer) -> bytes:
    header = root.data + bytes(-len(root.data) % 8)
    return b"".join([struct.pack("<iI", -1, len(header)), header, body])


def _nodes(kind: pa.DataType) -> Iterator[pa.DataType]:
    kind = getattr(kind, "storage_type", kind)
    yield kind
    for index in range(kind.num_fields):
        yield from _nodes(kind.field(index).type)


def _is_view(kind: pa.DataType) -> bool:
    return bool(types.is_string_view(kind) or types.is_binary_view(kind))


def _buffer_count(kind: pa.DataType) -> int:
    has_no_validity = types.is_null(kind) or types.is_union(kind) or types.is_run_end_encoded(kind)
    return int(kind.num_buffers - has_no_validity)


class CompressedBatches:
    def __init__(self, schema: pa.Schema, messages: list[pa.Message], is_file: bool) -> None:
        self._schema = schema
        self._head = messages[0]
        # A file's dictionaries hold for all of its batches, wherever they lie.
        self._messages = sorted(messages[1:], key=lambda message: is_file and message.type != "dictionary")
        self._batches = [_root(message).table(_HEADER) for message in messages if message.type == "record batch"]
        #: The row at which each batch ends.
        self.ends = list(accumulate(batch.long(_LENGTH) for batch in self._batches))
        self.num_rows = self.ends[-1] if self.ends else 0

    @classmethod
    def find(cls, data: pa.Buffer, schema: pa.Schema, is_file: bool) -> "CompressedBatches | None":
        """None unless every batch is compressed, and lies in a well-formed stream."""
        try:
            start = data[:72].to_pybytes().index(b"\xff\xff\xff\xff")
            messages = list(pa.ipc.MessageReader.open_stream(data[start:]))
        except (ValueError, OSError):
            return None
        if not messages or messages[0].type != "schema":
            return None
        found = cls(schema, messages, is_file)
        return found if found.num_rows and all(batch.find(_COMPRESSION) for batch in found._batches) else None

    def _dictionary_id(self, index: int) -> int | None:
        schema = _root(self._head).table(_HEADER)
        field = _Table(schema.data, schema.vector(_SCHEMA_FIELDS) + 4 + 4 * index)
        return field.table(_FIELD_DICTIONARY).long(_ID) if field.find(_FIELD_DICTIONARY) else None

    def _cut(self, message: pa.Message, index: int) -> bytes:
        root = _root(message)
        batch = root.table(_HEADER)
        before = [node for kind in self._schema.types[:index] for node in _nodes(kind)]
        variadic = batch.longs(_VARIADIC_COUNTS, 1)[: sum(map(_is_view, before))]
        first = sum(map(_buffer_count, before)) + sum(count for (count,) in variadic)
        body = bytearray()
        places: list[tuple[int, ...]] = []
        for offset, length in batch.longs(_BUFFERS, 2)[first : first + _buffer_count(self._schema.types[index])]:
            places.append((len(body), length))
            body += memoryview(message.body)[offset : offset + length]
            body += bytes(-length % 8)
        batch.shorten(_NODES, [batch.longs(_NODES, 2)[len(before)]])
        batch.shorten(_BUFFERS, places)
        batch.shorten(_VARIADIC_COUNTS, [])
        root.set_long(_BODY_LENGTH, len(body))
        return _framed(root, body)

    def forward(self, index: int, start: int, end: int) -> bytes | None:
        """A stream of one column, or None if it is nested or the rows are not whole batches."""
        field = self._schema.field(index)
        if types.is_nested(field.type) or start not in (0, *self.ends) or end not in self.ends:
            return None
        dictionary = self._dictionary_id(index)
        parts = [pa.schema([field]).serialize()]
        ends, row = iter(self.ends), 0
        for message in self._messages:
            if row >= end:
                break
            if message.type == "record batch":
                row = next(ends)
                if row > start:
                    parts.append(self._cut(message, index))
            elif (root := _root(message)).table(_HEADER).long(_ID) == dictionary:
                root.table(_HEADER).set_long(_ID, 0)
                parts.append(_framed(root, message.body))
        return b"".join([*parts, _END_OF_STREAM])
