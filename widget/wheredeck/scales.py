"""The colour and size scales of a whole table, as a page fits them.

The core fits them, in widget/src/kernel/scales.ts. This file fetches the values that it asks for.
"""

from math import isfinite
from typing import Any

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from .matching import evaluate
from .state import State


def as_json(values: pa.Array | pa.ChunkedArray) -> list[Any]:
    return [None if isinstance(value, float) and not isfinite(value) else value for value in values.to_pylist()]


def _answer(state: State, needed: dict[str, Any]) -> list[list[Any]]:
    if state.pushdown:
        return [as_json(column) for column in state.pushdown.run(needed).columns]
    values = evaluate(state.dataset, needed["values"])
    if "rows" in needed:
        return [as_json(values.take(pa.array(needed["rows"], pa.int64())))]
    if "ranks" in needed:
        numbers = values[: needed["among"]].drop_null().to_numpy()
        finite = numbers[np.isfinite(numbers)]
        return [[len(finite)], np.sort(finite)[needed["ranks"]].tolist() if needed["ranks"] else []]
    return [as_json(pc.unique(values.drop_null())[: needed["distinct"]])]


def _fitted(state: State) -> list[dict[str, Any]]:
    first_rows = None if state.pushdown else state.dataset.frame.num_rows
    request: dict[str, Any] = {"rows": state.dataset.num_rows, "firstRows": first_rows, "answers": []}
    while "needed" in (step := state.ask(scales=request)):
        request["answers"].append(_answer(state, step["needed"]))
    return list(step["fitted"])


def describe(state: State, option: str) -> dict[str, Any] | None:
    return next((each["description"] for each in _fitted(state) if each["option"] == option), None)


def scales_for(whole: State, exported: State, rows: Any) -> dict[str, Any]:
    """The scales of `whole`, naming only the categories that these `rows` of `exported` have."""
    scales = {}
    for fitted in _fitted(whole):
        scale, values = fitted["scale"], evaluate(exported.dataset, fitted["values"]).take(rows).drop_null()
        if len(values) == 0:
            continue
        if scale["type"] == "ordinal":
            present = set(pc.unique(values).to_pylist())
            scale["domain"] = [label if label in present else None for label in scale["domain"]]
        scales[fitted["key"]] = scale
    return scales
