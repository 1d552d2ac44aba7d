"""The part of the widget that answers a browser's messages. See docs/wire.md."""

import json
from contextlib import suppress
from typing import Any

import ipywidgets

from ..state import State
from .column_server import PART_BYTES, ColumnServer, part_of
from .query_server import QueryServer


class CommHandler(ipywidgets.DOMWidget):  # type: ignore[misc]
    _state: State
    _server: ColumnServer | QueryServer
    #: Each option, and its key in the widget's state.
    _options: Any

    def __init__(self, **traits: Any) -> None:
        #: What a browser last ran.
        self._report: dict[str, Any] = {}
        self._long_edit = bytearray()
        super().__init__(**traits)
        self.on_msg(CommHandler._receive)

    def _take_edit(self, sent: Any, is_update: bool) -> None:
        raise NotImplementedError

    def _serve(self, state: State) -> None:
        """Makes it the state whose rows and parameters are sent."""
        old, self._state = vars(self).get("_state"), state
        if old is None or old.dataset.id != state.dataset.id:
            self._stop_queries()
            self._server = (
                QueryServer(state.pushdown, self._in_full, self.send) if state.pushdown else ColumnServer(state.dataset)
            )
        elif isinstance(self._server, ColumnServer):
            self._server.dataset = state.dataset

    def _in_full(self, params: dict[str, Any]) -> dict[str, Any]:
        return self._state.params.in_full(params)

    def _stop_queries(self) -> None:
        if isinstance(server := vars(self).get("_server"), QueryServer):
            server.close()

    def _receive(self, content: Any, buffers: list[memoryview]) -> None:
        if not isinstance(content, dict):
            return
        envelope = {name: content.get(name) for name in ("client", "serial")}
        match content.get("type"):
            case "pull" | "param" | "code" | "ask" | "poll" | "forget":
                try:
                    header, part = self._answer(content)
                except Exception as error:  # Without a reply the browser would ask for ever.
                    self.send({"type": "refused", "reason": str(error), **envelope})
                else:
                    self.send({"type": "chunk", **header, **envelope}, [part])
            case "ping":
                self.send({"type": "pong", **envelope})
            case "report":
                self._report = content
            case "edit" if buffers:
                self._take_piece(content.get("at"), content.get("size"), buffers[0])

    def _answer(self, request: dict[str, Any]) -> tuple[dict[str, Any], memoryview]:
        if request["type"] == "param":
            return part_of({}, self._state.params.held(request.get("digest")), request.get("part"))
        if request["type"] != "pull" and isinstance(self._server, ColumnServer):
            raise ValueError("The data has been replaced.")
        return self._server.chunk(request)

    def _take_piece(self, at: object, size: object, piece: memoryview) -> None:
        """An edit too long for one message comes in pieces."""
        if at == 0:
            self._long_edit.clear()
        if at == len(self._long_edit) and len(self._long_edit) <= PART_BYTES:
            self._long_edit += piece
            if len(self._long_edit) != size:
                return
            with suppress(json.JSONDecodeError, UnicodeDecodeError, RecursionError):
                return self._take_edit(json.loads(self._long_edit), is_update=False)
        self.send_state(list(self._options.values()))
