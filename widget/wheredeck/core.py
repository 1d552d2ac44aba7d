"""The TypeScript parser, binder and printers, run in V8 behind one JSON call."""

import json
from typing import Any

from . import bundles
from .errors import WhereError
from .v8 import V8Thread

_v8 = V8Thread(bundles.script("kernel.js"))


def start() -> None:
    """Loads the engine in the background."""
    _v8.start()


def _index(clause: str, utf16_index: int) -> int:
    return len(clause.encode("utf-16-le", "surrogatepass")[: 2 * utf16_index].decode("utf-16-le", "ignore"))


def ask(clause: str, **request: Any) -> dict[str, Any]:
    """Requests and answers are defined in widget/src/kernel/kernel.ts. An error points into `clause`."""
    answer: dict[str, Any] = json.loads(_v8.evaluate(f"answer({json.dumps(json.dumps(request))})"))
    if error := answer.get("error"):
        span = error.get("span")
        place = (_index(clause, span["start"]), _index(clause, span["end"])) if span else None
        raise WhereError(error["message"], error["code"], clause, place, error.get("suggestion"))
    return answer
