"""The TypeScript parser, binder and printers, run in QuickJS behind one JSON call."""

import json
import os
import threading
from concurrent.futures import ThreadPoolExecutor
from datetime import UTC, datetime, timedelta
from functools import cache
from importlib.resources import files
from typing import Any
from zoneinfo import ZoneInfo, available_timezones

import quickjs

from .errors import WhereError

# The deepest clause that the parser allows takes about 10 MiB, more than a thread usually has.
_STACK_BYTES = 32 << 20
_EPOCH = datetime(1970, 1, 1, tzinfo=UTC)
# A day inside each end of what `datetime` holds.
_FIRST_SECOND, _LAST_SECOND = -62_135_510_400, 253_402_214_399


@cache
def _zone(name: str) -> ZoneInfo | None:
    try:
        return ZoneInfo(name)
    except (KeyError, ValueError, OSError):
        # Browsers and DuckDB take a zone's name in any letter case.
        return next((ZoneInfo(key) for key in available_timezones() if key.lower() == name.lower()), None)


def _zone_offset(name: str, seconds: float) -> float | None:
    """Stands in for `Intl`, which QuickJS lacks."""
    zone = _zone(name)
    instant = _EPOCH + timedelta(seconds=min(max(seconds, _FIRST_SECOND), _LAST_SECOND))
    offset = instant.astimezone(zone).utcoffset() if zone else None
    return None if offset is None else offset.total_seconds()


@cache
def _entry() -> Any:
    context = quickjs.Context()
    context.set_max_stack_size(_STACK_BYTES - (2 << 20))
    context.add_callable("zoneOffset", _zone_offset)
    context.eval(files("wheredeck").joinpath("static/kernel.js").read_text(encoding="utf-8"))
    return context.get("answer")


@cache
def _thread(process: int) -> ThreadPoolExecutor:
    """A context must stay on the thread that made it. A forked process has lost that thread, and starts anew."""
    _entry.cache_clear()
    thread = ThreadPoolExecutor(1, "wheredeck")
    usual = threading.stack_size(_STACK_BYTES)
    try:
        thread.submit(_entry)
    finally:
        threading.stack_size(usual)
    return thread


def start() -> None:
    """Loads the engine in the background."""
    _thread(os.getpid())


def _index(clause: str, utf16_index: int) -> int:
    return len(clause.encode("utf-16-le", "surrogatepass")[: 2 * utf16_index].decode("utf-16-le", "ignore"))


def ask(clause: object, **request: Any) -> dict[str, Any]:
    """Requests and answers are defined in widget/src/kernel.ts. An error points into `clause`."""
    text = json.dumps(request)
    answer: dict[str, Any] = json.loads(_thread(os.getpid()).submit(lambda: _entry()(text)).result())
    if error := answer.get("error"):
        clause, span = str(clause), error.get("span")
        place = (_index(clause, span["start"]), _index(clause, span["end"])) if span else None
        raise WhereError(error["message"], error["code"], clause, place, error.get("suggestion"))
    return answer
