"""The part of the widget that answers a browser's messages. See docs/wire.md."""

from collections.abc import Collection
from functools import partial
from threading import Thread
from typing import Any
from weakref import WeakMethod

import ipywidgets
import traitlets

from ..jupyter.traits import Computed
from ..state import State
from .answers import Answer, answer, reply_to
from .column_server import ColumnServer
from .edits import EditLog, postponed
from .pictures import Pictures
from .query_server import QueryServer

#: So many are converted in no time.
_FEW_ROWS = 10_000


class CommHandler(ipywidgets.DOMWidget):  # type: ignore[misc]
    _state: State
    _server: ColumnServer | QueryServer
    _mailbox_id = traitlets.Unicode().tag(sync=True)
    #: A page shows its own edits until it sees them confirmed here, beside the state that they led to.
    _confirmed = Computed[dict[str, int]](lambda self: self._edit_log.confirmed).tag(sync=True)

    def __init__(self, **traits: Any) -> None:
        #: What a browser last ran.
        self._report: dict[str, Any] = {}
        self._edit_log = EditLog()
        self._pictures = Pictures()
        # ipykernel moves a widget's messages to the subshell that last wrote to it, where they race the cells.
        # So where there are subshells, edits come to this other widget, which is never written to.
        self._mailbox = ipywidgets.Layout()
        receive = WeakMethod(self._receive)
        self._mailbox.on_msg(lambda _, *message: (method := receive()) and method(*message))
        super().__init__(_mailbox_id=self._mailbox.model_id, **traits)
        self.on_msg(CommHandler._receive)

    def close(self) -> None:
        self._stop_queries()
        if "_mailbox" in vars(self):
            self._mailbox.close()
        super().close()

    def _take_edit(self, sent: dict[str, Any], message: dict[str, Any] | None) -> None:
        raise NotImplementedError

    def _confirm_types(self, names: Collection[str] | None = None) -> None:
        raise NotImplementedError

    def _region_shapes(self, layer: int) -> Any:
        raise NotImplementedError

    def _serve(self, state: State) -> None:
        """Makes it the state whose rows and parameters are sent."""
        old, self._state = vars(self).get("_state"), state
        if old is None or old.dataset.id != state.dataset.id:
            self._stop_queries()
            self._server = (
                QueryServer(state.pushdown, self._in_full, self.send) if state.pushdown else ColumnServer(state.dataset)
            )
            if state.pushdown:
                state.pushdown.regions = self._region_shapes
        elif isinstance(self._server, ColumnServer):
            self._server.dataset = state.dataset

    def _prepare_columns(self) -> None:
        """A page takes a moment to load its code and ask for them."""
        if isinstance(self._server, ColumnServer) and self._state.dataset.num_rows > _FEW_ROWS:
            Thread(target=self._server.prepare, args=[self._state.uses["columns"]], name="wheredeck-columns").start()

    def _in_full(self, params: dict[str, Any]) -> dict[str, Any]:
        return self._state.params.in_full(params)

    def _stop_queries(self) -> None:
        if isinstance(server := vars(self).get("_server"), QueryServer):
            server.close()

    def _receive(self, content: Any, buffers: list[memoryview]) -> None:
        if not isinstance(content, dict):
            return
        if reply := reply_to(content, self._answer):
            self.send(*reply)
        match content.get("type"):
            case "picture":
                self._pictures.receive(content, buffers)
            case "report":
                self._report = content
                # The picture is up, and the user may now name any column.
                self._confirm_types()
            case "edit":
                self._receive_edit(content, buffers)

    def _answer(self, request: dict[str, Any]) -> Answer:
        if isinstance(name := request.get("column"), str):
            self._confirm_types([name])
        return answer(self._state, self._server, request)

    def _receive_edit(self, message: dict[str, Any], buffers: list[memoryview]) -> None:
        sent = self._edit_log.state_of(message, buffers)
        if not isinstance(sent, dict):
            return
        if message.get("ahead"):
            own_comms = (self.model_id, self._mailbox_id)
            postponed.put(own_comms, message.get("client"), partial(self._take_edit, sent, message))
        else:
            postponed.flush()
            self._take_edit(sent, message)
