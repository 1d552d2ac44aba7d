"""Pictures that an open page has been asked to draw. They come back in pieces."""

from concurrent.futures import Future
from typing import Any
from uuid import uuid4


class Pictures:
    def __init__(self) -> None:
        self._awaited: dict[str, tuple[Future[bytes], dict[Any, bytearray]]] = {}

    def request(self, options: dict[str, Any]) -> tuple[dict[str, Any], Future[bytes]]:
        """The message to send, and the PNG. That is `running` once a page has begun on it."""
        name = uuid4().hex
        self._awaited[name] = Future(), {}
        return {"type": "print", "id": name, "options": options}, self._awaited[name][0]

    def receive(self, message: dict[str, Any], buffers: list[memoryview]) -> None:
        """Each open page answers, and the first to finish counts."""
        name = str(message.get("id"))
        if name not in self._awaited:
            return
        picture, by_page = self._awaited[name]
        if not by_page:
            picture.set_running_or_notify_cancel()
        received = by_page.setdefault(str(message.get("client")), bytearray())
        received += b"".join(buffers)
        if "error" in message:
            self._awaited.pop(name)[0].set_exception(RuntimeError(str(message["error"])))
        elif len(received) == message.get("size"):
            self._awaited.pop(name)[0].set_result(bytes(received))
