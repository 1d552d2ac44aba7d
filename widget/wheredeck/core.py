"""The TypeScript parser, binder and printers, run in V8 behind one JSON call."""

import atexit
import json
import os
from concurrent.futures import ThreadPoolExecutor
from functools import cache
from typing import Any

from py_mini_racer import MiniRacer

from . import bundles
from .errors import WhereError

_PROCESS = os.getpid()
# Made on a kernel's own thread, the context would adopt its event loop, which stands still while a cell runs.
_thread = ThreadPoolExecutor(1, "wheredeck")


@cache
def _context() -> MiniRacer:
    context = MiniRacer()
    atexit.register(lambda: context.close() if os.getpid() == _PROCESS else None)
    context.eval(bundles.script("kernel.js"))
    return context


def start() -> None:
    """Loads the engine in the background."""
    _thread.submit(_context)


def _index(clause: str, utf16_index: int) -> int:
    return len(clause.encode("utf-16-le", "surrogatepass")[: 2 * utf16_index].decode("utf-16-le", "ignore"))


def ask(clause: str, **request: Any) -> dict[str, Any]:
    """Requests and answers are defined in widget/src/kernel/kernel.ts. An error points into `clause`."""
    if os.getpid() != _PROCESS:
        raise RuntimeError('wheredeck cannot run in a process forked after it was loaded. Use the "spawn" method.')
    code = f"answer({json.dumps(json.dumps(request))})"
    answer: dict[str, Any] = json.loads(str(_thread.submit(lambda: _context().eval(code)).result()))
    if error := answer.get("error"):
        span = error.get("span")
        place = (_index(clause, span["start"]), _index(clause, span["end"])) if span else None
        raise WhereError(error["message"], error["code"], clause, place, error.get("suggestion"))
    return answer
