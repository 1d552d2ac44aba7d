import json
from itertools import pairwise
from queue import SimpleQueue
from unittest.mock import Mock

import pyarrow as pa
import pytest

import wheredeck as wd


class Browser:
    """Stands at the far end of an explorer's comm."""

    def __init__(self, explorer):
        self.explorer = explorer
        self.heard = []
        #: The questions that the kernel has said are answered, which it does unasked.
        self.ready = SimpleQueue()
        explorer.comm.send = self._hear
        if hasattr(explorer.comm, "kernel"):  # ipywidgets 7 takes and sends no message without one.
            from ipykernel.kernelbase import Kernel

            explorer.comm.kernel = Mock(Kernel, shell=None, comm_manager=Mock())

    def _hear(self, data, buffers=None):
        data = json.loads(json.dumps(data))
        if data.get("content", {}).get("type") == "ready":
            self.ready.put(data["content"]["id"])
        else:
            self.heard.append((data, buffers or []))

    def tell(self, data, buffers=()):
        """Gives the messages that came in answer."""
        before = len(self.heard)
        self.explorer.comm.handle_msg({"content": {"data": data}, "buffers": list(buffers)})
        return self.heard[before:]

    def edit(self, **state):
        return [data for data, _ in self.tell({"method": "update", "state": state, "buffer_paths": []})]

    def send(self, buffers=(), **content):
        return self.tell({"method": "custom", "content": {"client": "a", "serial": 0, **content}}, buffers)

    def pull(self, column, start, end, **others):
        request = {"table": self.explorer._table["id"], "column": column, "start": start, "end": end, "part": 0}
        [(data, buffers)] = self.send(type="pull", **request | others)
        return data["content"], b"".join(buffers)

    def chunk(self, column, start, end, **others):
        header, payload = self.pull(column, start, end, **others)
        assert header["type"] == "chunk", header
        for part in range(1, header["parts"]):
            payload += self.pull(column, start, end, **others, part=part)[1]
        return header, payload

    def rows(self, column, start, end):
        return pa.ipc.open_stream(self.chunk(column, start, end)[1]).read_all().column(0)

    def column(self, name):
        manifest = self.explorer._table
        cuts = sorted({0, *manifest["cuts"], manifest["rows"]})
        return pa.chunked_array([array for span in pairwise(cuts) for array in self.rows(name, *span).chunks])


@pytest.fixture
def show():
    """Explores some data, and gives the explorer and a browser on it."""

    def open_explorer(data, **options):
        explorer = wd.explore(data, **options)
        return explorer, Browser(explorer)

    return open_explorer


@pytest.fixture
def towns():
    return pa.table(
        {
            "name": ["Ayr", "Bex", "Cham", "Dax", None],
            "people": [46_000, 8_000, 17_000, None, 500],
            "lon": [-4.63, 7.01, 8.46, -1.05, 0.0],
            "lat": [55.46, 46.25, 47.18, 43.71, 0.0],
        }
    )
