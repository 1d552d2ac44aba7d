"""Cuts answers smaller for the shell, whose hosts may send bytes as text."""

import json
from collections.abc import Callable
from typing import Any

#: VS Code writes a byte as up to four characters, and Databricks takes 5 MB a message.
SMALL_PART_BYTES = (1 << 20) - (8 << 10)
_KEPT_ANSWERS = 8

Answer = tuple[dict[str, Any], memoryview]


class SmallParts:
    def __init__(self) -> None:
        #: The whole answers of which a page has yet to ask for the last part.
        self._unfinished: dict[str, Answer] = {}

    def answer(self, request: dict[str, Any], large_part: Callable[[dict[str, Any]], Answer]) -> Answer:
        """One small part of what `large_part` answers. The checksum is of the whole, so it stands."""
        part = request.get("part", 0)
        if type(part) is not int or part < 0:
            raise ValueError("There is no such part.")
        # An engine's answer starts in reply to `ask`, and goes on in reply to `poll`.
        names = ("client", "table", "column", "drawn", "start", "end", "digest", "id")
        key = json.dumps([request.get(name) for name in names])
        kept = self._unfinished.pop(key, None)
        header, payload = kept if kept and part > 0 else _whole(request, large_part)
        parts = max(1, -(-len(payload) // SMALL_PART_BYTES))
        if part >= parts:
            raise ValueError("There is no such part.")
        if part < parts - 1:
            self._unfinished = dict([*self._unfinished.items(), (key, (header, payload))][-_KEPT_ANSWERS:])
        return header | {"parts": parts}, payload[part * SMALL_PART_BYTES : (part + 1) * SMALL_PART_BYTES]


def _whole(request: dict[str, Any], large_part: Callable[[dict[str, Any]], Answer]) -> Answer:
    header, first = large_part(request | {"part": 0})
    rest = [large_part(request | {"part": part})[1] for part in range(1, header["parts"])]
    return header, memoryview(b"".join([first, *rest])) if rest else first
