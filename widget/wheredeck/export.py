"""A page that holds an explorer, and no value of any row or column that was left out."""

import json
from base64 import b64encode
from collections.abc import Iterable, Sequence
from html import escape
from typing import Any

import numpy as np
import pyarrow as pa

from . import bundles
from .errors import WhereError
from .isolation import isolated_copy
from .state import State
from .wire.column_server import ipc_stream

#: Of what a page stores. widget/src/hosts/page.ts reads it.
VERSION = 1

_PAGE = """<!doctype html>
<html lang="en">
<meta charset="utf-8">
<meta name="viewport" content="width=device-width, initial-scale=1">
<title>wheredeck</title>
<link rel="icon" href="data:,">
<style>:root {{color-scheme: light dark; font: 13px/1.5 system-ui, sans-serif}} body {{margin: 16px}}</style>
<main><noscript>This page needs JavaScript.</noscript></main>
<footer>{notes}</footer>
<script type="application/json" id="wheredeck-data">{data}</script>
<script type="application/json" id="wheredeck-code">{code}</script>
<script type="module">{script}</script>
</html>
"""


def _in_script(value: Any) -> str:
    return json.dumps(value).replace("<", "\\u003c")


def _arrow(state: State, names: list[str], rows: Any) -> str:
    fields = [state.dataset.schema.field(name) for name in names]
    arrays = [isolated_copy(state.dataset.column(name), rows) for name in names]
    schema = pa.schema([field.with_type(array.type) for field, array in zip(fields, arrays, strict=True)])
    return b64encode(ipc_stream(pa.record_batch(arrays, schema=schema), "zstd")).decode()


def _extra_columns(states: Sequence[State], columns: str | Iterable[str]) -> set[str]:
    if columns == "all":
        return {name for state in states for name in state.dataset.positions if name not in state.dataset.problems}
    names = {columns} if isinstance(columns, str) else set(columns)
    for name in names:
        if not any(name in state.dataset.positions for state in states):
            raise WhereError(f"There is no column called {name}.", "unknown-column")
    return names


def page(states: Sequence[State], rows: str, columns: str | Iterable[str]) -> str:
    if rows not in ("matching", "all"):
        raise ValueError(f'rows is "matching" or "all", not {rows!r}.')
    extra = _extra_columns(states, columns)
    layers, notes = [], []
    for number, state in enumerate(states, 1):
        dataset, uses = state.dataset, state.uses
        names = [name for name in dataset.positions if name in extra or name in uses["columns"]]
        if not names:
            raise ValueError("No column is in use, so the page would be empty. Name some with columns=.")
        kept = np.arange(dataset.num_rows) if rows == "all" else np.flatnonzero(state.mask)
        options = {name: state.json(name) for name in state.options}
        options["params"] = {name: options["params"][name] for name in options["params"] if name in uses["params"]}
        if rows != "all":
            options["slice"] = None
        layers.append({"options": options, "arrow": _arrow(state, names, kept)})
        holder = "This file" if len(states) == 1 else options["name"] or f"Layer {number}"
        which = f"all {len(kept):,} rows" if rows == "all" else f"only the {len(kept):,} rows that matched"
        notes.append(f"{holder} holds {which}, and these columns: {', '.join(names)}.")
    modules = {name: b64encode(code).decode() for name, code in bundles.modules().items()}
    return _PAGE.format(
        notes="".join(f"<p>{escape(note)}</p>" for note in notes),
        data=_in_script({"version": VERSION, "layers": layers}),
        code=_in_script(modules),
        script=bundles.script("page.js"),
    )
