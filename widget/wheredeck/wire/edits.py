"""The kernel's end of a page's edits. docs/wire.md says how they travel."""

import json
from collections.abc import Callable
from contextlib import suppress
from threading import RLock
from typing import Any

from IPython.core.getipython import get_ipython

from .column_server import PART_BYTES

#: A page that is closed says nothing, so only the latest pages are remembered.
_KEPT_CLIENTS = 32


class EditLog:
    """Joins the pieces of long edits, and knows which edits have been taken, so that none is taken twice."""

    def __init__(self) -> None:
        #: For each page, the serial of its latest edit that has been taken or refused.
        self.confirmed: dict[str, int] = {}
        self._pieces: dict[str, bytearray] = {}

    def state_of(self, message: dict[str, Any], buffers: list[memoryview]) -> Any:
        """The edited state, or None until all of it has come. A page sends again what is lost or damaged."""
        if not buffers:
            return message.get("state")
        client, at, size, serials = (message.get(name) for name in ("client", "at", "size", "serials"))
        if type(size) is int and size > PART_BYTES and isinstance(serials, dict):
            # It is not kept. No option takes this value, so the edit is refused, and is not sent for ever.
            return dict.fromkeys(serials, NotImplemented) if at == 0 else None
        joined = self._pieces.pop(str(client), bytearray())
        if at == 0:
            joined.clear()
        if at != len(joined) or len(joined) > PART_BYTES:
            return None
        joined += buffers[0]
        if len(joined) != size:
            self._pieces = dict([*self._pieces.items(), (str(client), joined)][-2:])
            return None
        with suppress(ValueError, RecursionError):
            return json.loads(joined)
        return None

    def confirm(self, message: dict[str, Any], state: dict[str, Any]) -> dict[str, Any]:
        """Gives the part of `state` that is new. A message repeats every edit that its page has not seen confirmed."""
        client, serials = message.get("client"), message.get("serials")
        if not (isinstance(client, str) and isinstance(serials, dict)):
            return state
        last = self.confirmed.get(client, 0)
        newer = {key: serial for key, serial in serials.items() if type(serial) is int and serial > last}
        others = [(name, serial) for name, serial in self.confirmed.items() if name != client]
        self.confirmed = dict([*others[1 - _KEPT_CLIENTS :], (client, max([last, *newer.values()]))])
        return {key: value for key, value in state.items() if key in newer}


class Postponed:
    """The latest edit that a page sent ahead, to stand in the kernel's queue before any cell that is run next.

    It is taken just before anything else runs, so a backlog of them costs one update, and wakes observers once.
    """

    def __init__(self) -> None:
        self._lock = RLock()
        self._take: Callable[[], None] | None = None
        self._sender: tuple[tuple[str, ...], Any] | None = None
        self._shell: Any = None

    def put(self, comm_ids: tuple[str, ...], client: Any, take: Callable[[], None]) -> None:
        """A message to one of `comm_ids`, the explorer's own, does not cause the edit to be taken."""
        shell: Any = get_ipython()
        if not hasattr(shell, "get_parent"):  # Nothing would say that a cell is about to run.
            take()
            return
        with self._lock:
            if self._sender != (comm_ids, client):
                self.flush()
            self._sender, self._take = (comm_ids, client), take
            if self._shell is not shell:
                self._shell = shell
                shell.events.register("pre_execute", self._before_execute)

    def flush(self) -> None:
        with self._lock:
            take, self._take = self._take, None
            if take:
                take()

    def _before_execute(self) -> None:
        """IPython calls this before each cell, and before each message to any widget."""
        if self._sender and self._shell.get_parent().get("content", {}).get("comm_id") not in self._sender[0]:
            self.flush()


postponed = Postponed()
