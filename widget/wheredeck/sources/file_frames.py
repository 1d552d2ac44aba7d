"""An Arrow file or stream, whose columns are decoded only when something needs their values."""

import pyarrow as pa

from ..wire.forwarding import CompressedBatches
from .frames import ArrowFrame


class IpcFrame(ArrowFrame):
    def __init__(self, data: pa.Buffer) -> None:
        self._data = data
        is_file = data[:6].to_pybytes() == b"ARROW1"
        self._open = pa.ipc.open_file if is_file else pa.ipc.open_stream
        schema = self._open(data).schema
        self.compressed = CompressedBatches.find(data, schema, is_file)
        self._describe(schema, self.compressed.num_rows if self.compressed else self._open(data).read_all().num_rows)

    def column(self, index: int) -> pa.ChunkedArray:
        return self._open(self._data, options=pa.ipc.IpcReadOptions(included_fields=[index])).read_all().column(0)
