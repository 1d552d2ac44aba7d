"""A browser's questions to an engine. They run on other threads, and the browser polls. See docs/wire.md."""

import json
from collections.abc import Callable
from concurrent.futures import Future, ThreadPoolExecutor, wait
from contextlib import suppress
from threading import Lock
from time import monotonic
from typing import Any, NamedTuple

import pyarrow as pa

from ..engines import Job
from ..engines.pushdown import Pushdown
from ..errors import RowsDroppedError
from ..sources.dataset import Dataset
from .column_server import PART_BYTES, ColumnServer, ipc_stream, manifest_of, part_of
from .narrowing import narrowest

#: A poll waits this long, so that there are few of them and an answer is sent as soon as it is ready.
_WAIT_SECONDS = 0.1
#: A page that is closed cannot release its queries, so the kernel keeps only so many, and so many bytes of rows.
_KEPT_QUERIES, _KEPT_BYTES = 64, 512 << 20
#: Rows that were used within this time are not dropped, since a page may still be fetching them.
_IN_USE_SECONDS = 30
_MAX_ID = 64


class Answer(NamedTuple):
    header: dict[str, Any]
    payload: Any
    #: Serves the rows that were found, if rows were asked for.
    columns: ColumnServer | None = None


class RunningQuery:
    def __init__(self) -> None:
        self.pieces: list[str] = []
        self.job = Job()
        self.used = monotonic()
        self.future: Future[Answer] | None = None

    @property
    def columns(self) -> ColumnServer | None:
        future = self.future
        return future.result().columns if future and future.done() and not future.exception() else None


def _bytes_in(rows: Dataset) -> int:
    return sum(rows.frame.column(index).nbytes for index in rows.positions.values())


def _by_steps(table: pa.Table, most: int) -> Answer:
    """It has millions of rows, so it is narrowed. Decompressing it would block the page for longer than it saves."""
    if table.num_rows > most:
        return Answer({"isTooLarge": True}, b"")
    columns = [narrowest(column) if pa.types.is_integer(column.type) else column for column in table.columns]
    return Answer({}, ipc_stream(pa.table(columns, table.column_names).combine_chunks()))


class QueryServer:
    """Stands in for the `ColumnServer` of a table that stays in its engine."""

    def __init__(
        self, pushdown: Pushdown, in_full: Callable[[dict[str, Any]], dict[str, Any]], send: Callable[[Any], None]
    ) -> None:
        """`in_full` puts values in place of the digests in a browser's parameters. `send` runs on a query's thread."""
        self._in_full = in_full
        self._send = send
        self.pushdown = pushdown
        self._open: dict[str, RunningQuery] = {}
        self._lock = Lock()
        self._threads = ThreadPoolExecutor(4, "wheredeck-query")

    def manifest(self) -> dict[str, Any]:
        dataset, engine = self.pushdown.dataset, self.pushdown.engine
        about = {"name": engine.name, "budget": dataset.budget, "unordered": engine.unordered}
        if engine.runs_alone:
            about["runsAlone"] = True
        return manifest_of(dataset, [], whole=False) | {"engine": about}

    def chunk(self, request: dict[str, Any]) -> tuple[dict[str, Any], memoryview]:
        """Raises for a request that is malformed, and with the engine's error for a question that failed."""
        if request.get("type") == "pull":
            return self._columns_of(request.get("table")).chunk(request)
        name = request.get("id")
        if not isinstance(name, str) or len(name) > _MAX_ID:
            raise ValueError("A question needs an id.")
        if request.get("type") == "forget":
            with self._lock:
                self._forget(name)
            return {"parts": 1}, memoryview(b"")
        if request.get("table") != self.pushdown.dataset.id:
            raise ValueError("The data has been replaced.")
        with self._lock:
            running = self._take_piece(name, request) if request.get("type") == "ask" else self._open.get(name)
        if running is None:
            raise ValueError("The kernel has dropped the query to make room for others.")
        running.used = monotonic()
        # Other messages wait meanwhile, which a query that nobody needs yet must not make them do.
        patience = 0 if request.get("background") else _WAIT_SECONDS
        if not running.future or not wait([running.future], patience).done:
            return {"parts": 1, "running": True, "progress": running.job.progress}, memoryview(b"")
        header, payload, _ = running.future.result()
        return part_of(header, payload, request.get("part", 0))

    def close(self) -> None:
        with self._lock:
            for name in list(self._open):
                self._forget(name)
        self._threads.shutdown(wait=False)

    def _columns_of(self, table: object) -> ColumnServer:
        with self._lock:
            for running in self._open.values():
                if (columns := running.columns) and columns.dataset.id == table:
                    running.used = monotonic()
                    return columns
        raise RowsDroppedError("The kernel no longer holds these rows.")

    def _forget(self, name: str) -> None:
        if running := self._open.pop(name, None):
            running.job.cancel()

    def _take_piece(self, name: str, request: dict[str, Any]) -> RunningQuery:
        text, piece, pieces = map(request.get, ("text", "piece", "pieces"))
        if not (isinstance(text, str) and type(piece) is int and type(pieces) is int and 0 <= piece < pieces):
            raise ValueError("A question comes as numbered pieces of text.")
        running = self._open.setdefault(name, RunningQuery())
        for oldest in list(self._open)[:-_KEPT_QUERIES]:
            self._forget(oldest)
        if running.future or piece < len(running.pieces):
            return running
        if piece > len(running.pieces) or sum(map(len, running.pieces)) + len(text) > 2 * PART_BYTES:
            self._forget(name)
            raise ValueError("The question is too long, or a piece of it is missing.")
        running.pieces.append(text)
        if len(running.pieces) == pieces:
            running.future = self._threads.submit(self._answer, "".join(running.pieces), running.job)
            running.future.add_done_callback(lambda _: self._say_ready(name))
            running.pieces.clear()
        return running

    def _say_ready(self, name: str) -> None:
        # Some hosts allow no message from another thread. There the next poll finds the answer.
        with suppress(Exception):
            self._send({"type": "ready", "id": name})

    def _answer(self, text: str, job: Job) -> Answer:
        question = json.loads(text)
        if not isinstance(question, dict) or question.get("kind") == "filter":
            raise ValueError("That is not a question that a browser may ask.")
        if isinstance(question.get("params"), dict):
            question["params"] = self._in_full(question["params"])
        if question.get("kind") != "rows":
            table = self.pushdown.run(question, job)
            if question.get("steps"):
                return _by_steps(table, question["steps"]["most"])
            return Answer({}, ipc_stream(table.combine_chunks(), "zstd"))
        rows = self.pushdown.rows(question, job)
        if rows is None:
            return Answer({}, b"")
        with self._lock:
            held = _bytes_in(rows)
            for name, running in reversed(list(self._open.items())):
                if older := running.columns:
                    held += _bytes_in(older.dataset)
                    if held > _KEPT_BYTES and monotonic() - running.used > _IN_USE_SECONDS:
                        self._forget(name)
        rows = rows.as_part(self.pushdown.dataset.aggregates)
        manifest = (columns := ColumnServer(rows)).manifest()
        schema = manifest.pop("schema")
        return Answer({"manifest": manifest}, schema, columns)
