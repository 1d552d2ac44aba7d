"""Draws an explorer's layers in a headless browser, which is served its rows as a notebook's page is."""

import os
from base64 import b64decode, b64encode
from collections.abc import Sequence
from concurrent.futures import ThreadPoolExecutor
from copy import copy
from functools import partial
from shutil import which
from threading import Event
from typing import Any

from . import bundles
from .cells import shapes_of
from .jupyter.synced_state import KEYS
from .state import State
from .wire.answers import Server, answer, reply_to
from .wire.column_server import ColumnServer
from .wire.query_server import QueryServer

_PROGRAMS = ("chromium", "chromium-browser", "google-chrome", "google-chrome-stable", "microsoft-edge")
#: It draws in software where there is no GPU, and contacts no host of its own accord.
_FLAGS = ["--enable-unsafe-swiftshader", "--disable-background-networking", "--disable-component-update"]
_POLL_MS = 50


class NoBrowserError(RuntimeError):
    pass


class Png(bytes):
    """The bytes of a PNG file. A notebook shows it as a picture."""

    def _repr_png_(self) -> bytes:
        return bytes(self)

    def __repr__(self) -> str:
        return f"<a PNG of {len(self):,} bytes>"


def _launch(chromium: Any) -> Any:
    """The browser that CHROMIUM names, or one on the path, or Playwright's own, or an installed Chrome or Edge."""
    program = os.environ.get("CHROMIUM") or next(filter(None, map(which, _PROGRAMS)), None)
    ways: list[dict[str, str]] = [{"executable_path": program}] if program else []
    reasons = []
    for way in [*ways, {}, {"channel": "chrome"}, {"channel": "msedge"}]:
        try:
            return chromium.launch(args=_FLAGS, **way)
        except Exception as error:
            reasons.append(str(error).splitlines()[0])
    raise NoBrowserError(
        "A PNG needs Chrome, Chromium or Edge. Install one, or run `playwright install chromium`, or set CHROMIUM to "
        f"its path.{f' {program} did not start: {reasons[0]}' if program else ''}"
    )


def _model(state: State, server: Server) -> dict[str, Any]:
    manifest = server.manifest()
    table = manifest | {"schema": b64encode(manifest["schema"]).decode()}
    return {"_options": KEYS, "_table": table, **{key: state.sent(name) for name, key in KEYS.items()}}


def _draw(states: Sequence[State], options: dict[str, Any], stopped: Event) -> Png:
    try:
        from playwright.sync_api import sync_playwright
    except ImportError:
        raise NoBrowserError(
            "A PNG needs a headless browser. Install wheredeck's extra `png`, or just `pip install playwright`."
        ) from None
    servers: list[Server] = [
        QueryServer(state.pushdown, state.params.in_full, lambda _: None)
        if state.pushdown
        else ColumnServer(state.dataset)
        for state in states
    ]

    for server in servers:
        if isinstance(server, QueryServer):
            server.pushdown = copy(server.pushdown)
            server.pushdown.regions = lambda layer: shapes_of(states[layer])

    def ask(layer: int, request: dict[str, Any]) -> Any:
        reply = reply_to(request, partial(answer, states[layer], servers[layer]))
        return reply and [reply[0], b64encode(b"".join(reply[1])).decode()]

    try:
        with sync_playwright() as playwright, _launch(playwright.chromium) as browser:
            page = browser.new_page()
            page.expose_function("askKernel", ask)
            page.expose_function("readModule", lambda name: b64encode(bundles.modules()[name]).decode())
            page.add_script_tag(content=bundles.script("headless.js"))
            models = [_model(state, server) for state, server in zip(states, servers, strict=True)]
            page.evaluate(
                "given => { draw(...given).then(result => { globalThis.result = result }) }", [models, options]
            )
            while not (result := page.evaluate("globalThis.result")):
                if stopped.is_set():
                    raise InterruptedError
                page.wait_for_timeout(_POLL_MS)
    finally:
        for server in servers:
            if isinstance(server, QueryServer):
                server.close()
    if "error" in result:
        raise ValueError(result["error"])
    return Png(b64decode(result["png"]))


def draw(states: Sequence[State], options: dict[str, Any]) -> Png:
    """Raises NoBrowserError with the remedy. `options` are the PrintOptions of src/ui/print.ts."""
    stopped = Event()
    # Playwright refuses to run on a thread that has an event loop, as a notebook's has.
    with ThreadPoolExecutor(1, "wheredeck-png") as thread:
        try:
            return thread.submit(_draw, states, options, stopped).result()
        finally:
            stopped.set()
