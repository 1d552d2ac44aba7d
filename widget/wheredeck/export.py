"""A page that holds an explorer, and no value of any row or column that was left out."""

import json
from base64 import b64encode
from collections.abc import Collection, Iterable, Sequence
from html import escape
from typing import Any

import numpy as np
import pyarrow as pa

from . import bundles
from .cells import pinned_cell
from .errors import WhereError
from .isolation import isolated_copy
from .scales import scales_for
from .sources.annotations import exported_fields
from .sources.dataset import Dataset
from .state import State
from .wire.column_server import ipc_stream

#: Of what a page stores. widget/src/hosts/page.ts reads it.
VERSION = 1
_MOST_NAMED = 50

_PAGE = """<!doctype html>
<html lang="en">
<meta charset="utf-8">
<meta name="viewport" content="width=device-width, initial-scale=1">
<title>{title}</title>
<link rel="icon" href="data:,">
<style>:root {{color-scheme: light dark; font: 13px/1.5 system-ui, sans-serif}} body {{margin: 16px}}</style>
<main>This page needs JavaScript. Under a Content-Security-Policy, it needs
script-src 'unsafe-inline' 'unsafe-eval' blob: and style-src 'unsafe-inline'.</main>
<script>document.querySelector("main").replaceChildren()</script>
<footer>{notes}</footer>
<script type="application/json" id="wheredeck-data">{data}</script>
<script type="application/json" id="wheredeck-code">{code}</script>
<script type="module">{script}</script>
</html>
"""


def _in_script(value: Any) -> str:
    return json.dumps(value).replace("<", "\\u003c")


def _arrow(columns: Iterable[tuple[pa.Field, pa.ChunkedArray]], rows: Any, categories: Collection[str] = ()) -> str:
    copies = [(field, isolated_copy(column, rows)) for field, column in columns]
    arrays = [array for _, array in copies]
    fields = exported_fields([field.with_type(array.type) for field, array in copies], arrays, categories)
    return b64encode(ipc_stream(pa.record_batch(arrays, schema=pa.schema(fields)), "zstd")).decode()


def _tables(dataset: Dataset, names: list[str], rows: Any, categories: Collection[str]) -> dict[str, str]:
    """The columns as they are, and under `degrees` those that are reprojected, in longitude and latitude."""
    tables = {"arrow": _arrow([(dataset.schema.field(name), dataset.column(name)) for name in names], rows, categories)}
    if reprojected := [name for name in names if dataset.is_reprojected(name)]:
        columns = [(pa.field(name, pa.large_binary()), dataset.in_degrees(name)) for name in reprojected]
        tables["degrees"] = _arrow(columns, rows)
    return tables


def _extra_columns(states: Sequence[State], columns: str | Iterable[str]) -> set[str]:
    if columns == "all":
        return {name for state in states for name in state.dataset.positions if name not in state.dataset.problems}
    names = {columns} if isinstance(columns, str) else set(columns)
    for name in names:
        if not any(name in state.dataset.positions for state in states):
            raise WhereError(f"There is no column called {name}.", "unknown-column")
    return names


def _listed(names: Sequence[str]) -> str:
    more = f", and {len(names) - _MOST_NAMED:,} more" if len(names) > _MOST_NAMED else ""
    return ", ".join(names[:_MOST_NAMED]) + more


class Note(str):
    """What an exported page says that it holds. A notebook shows it as plain text."""

    __repr__ = str.__str__


def page(states: Sequence[State], rows: str, columns: str | Iterable[str], title: str | None) -> tuple[str, Note]:
    if rows not in ("matching", "all"):
        raise ValueError(f'rows is "matching" or "all", not {rows!r}.')
    extra = _extra_columns(states, columns)
    layers, notes = [], []
    for number, whole in enumerate(states, 1):
        state = whole.collected(rows, extra)
        dataset, uses = state.dataset, state.uses
        names = [name for name in dataset.positions if name in extra or name in uses["columns"]]
        if not names:
            raise ValueError("No column is in use, so the page would be empty. Name some with columns=.")
        kept = np.arange(dataset.num_rows) if rows == "all" else np.flatnonzero(state.mask)
        options = {name: state.json(name) for name in state.options}
        options["params"] = {name: options["params"][name] for name in options["params"] if name in uses["params"]}
        options["title"] = title
        if whole.uses["isAggregating"] and options["mark"] not in ("flow", "region"):
            options["cell"] = pinned_cell(states, number - 1)
        has_context = options["context"]
        if rows != "all":
            options["slice"] = options["context"] = None
        if (selected := options["selected"]) is not None:
            options["selected"] = next(iter(np.flatnonzero(kept == selected).tolist()), None)
        tables = _tables(
            dataset if rows == "all" else dataset.as_part(whole.aggregates), names, kept, uses["categories"]
        )
        layers.append({"options": options, "scales": scales_for(whole, state, kept), **tables})
        holder = "This file" if len(states) == 1 else options["name"] or f"Layer {number}"
        which = f"all {len(kept):,} rows" if rows == "all" else f"only the {len(kept):,} rows that matched"
        note = f"{holder} holds {which}, and these columns: {', '.join(names)}."
        if left_out := [name for name in whole.dataset.positions if name not in names]:
            note += f" It leaves out {_listed(left_out)}, which columns= would keep."
        if options["mark"] == "track" and rows != "all" and len(kept) < whole.dataset.num_rows:
            note += ' Tracks are joined across the rows that are left out. rows="all" keeps their gaps.'
        if has_context and rows != "all":
            note += ' The context is not drawn, since it needs rows="all".'
        notes.append(note)
    modules = {name: b64encode(code).decode() for name, code in bundles.modules().items()}
    text = _PAGE.format(
        title=escape(title or "wheredeck"),
        notes="".join(f"<p>{escape(note)}</p>" for note in notes),
        data=_in_script({"version": VERSION, "layers": layers}),
        code=_in_script(modules),
        script=bundles.script("page.js"),
    )
    return text, Note("\n".join(notes))
