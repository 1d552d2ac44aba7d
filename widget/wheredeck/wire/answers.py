"""The replies to a browser's requests for rows, parameters and an engine's answers. See docs/wire.md."""

from collections.abc import Callable
from typing import Any

from ..errors import RowsDroppedError
from ..state import State
from .column_server import ColumnServer, part_of
from .held_schema import held_schema
from .query_server import QueryServer

Server = ColumnServer | QueryServer
Answer = tuple[dict[str, Any], memoryview]


def answer(state: State, server: Server, request: dict[str, Any]) -> Answer:
    if request["type"] == "param":
        digest, dataset = request.get("digest"), state.dataset
        held = held_schema(dataset) if digest == dataset.id else state.params.held(digest)
        return part_of({}, held, request.get("part"))
    if request["type"] != "pull" and isinstance(server, ColumnServer):
        raise ValueError("The data has been replaced.")
    return server.chunk(request)


def reply_to(
    request: dict[str, Any], find: Callable[[dict[str, Any]], Answer]
) -> tuple[dict[str, Any], list[memoryview]] | None:
    """A message and its buffers. None if the request is of a kind that gets no reply."""
    envelope = {name: request.get(name) for name in ("client", "serial")}
    if request.get("type") == "ping":
        return {"type": "pong", **envelope}, []
    if request.get("type") not in ("pull", "param", "code", "ask", "poll", "forget"):
        return None
    try:
        header, part = find(request)
    except Exception as error:  # Without a reply the browser would ask for ever.
        return {"type": "refused", "reason": str(error), "dropped": isinstance(error, RowsDroppedError), **envelope}, []
    return {"type": "chunk", **header, **envelope}, [part]
