"""Aggregates over a whole table, such as `avg(x) OVER ()`. Each is worked out once, and kept with the table."""

import math
from collections.abc import Callable, Sequence
from contextlib import suppress
from typing import Any

import numpy as np
import pyarrow as pa

from .core import ask
from .matching import evaluate
from .sources.dataset import Dataset

#: A slider on a quantile makes new ones without end.
_KEPT = 4096


def _exact_sum(values: pa.ChunkedArray) -> float | None:
    """The double nearest to the true total, as in src/cpu/aggregates.ts. DuckDB's depends on its threads."""
    numbers = np.ascontiguousarray(values.drop_null().to_numpy(), np.float64)
    with np.errstate(all="ignore"):
        plain = float(numbers.sum())
    with suppress(OverflowError):
        if len(numbers) and math.isfinite(plain):
            return math.fsum(numbers.data)
    return plain if len(numbers) else None


def _in_memory(dataset: Dataset, answer: dict[str, Any]) -> list[Any]:
    values = [(evaluate(dataset, each["runnable"]), each["isSumOfFloats"]) for each in answer["each"]]
    return [_exact_sum(column) if is_sum else column[0].as_py() for column, is_sum in values]


def ask_about(
    dataset: Dataset, clause: str, in_engine: Callable[[dict[str, Any]], Sequence[Any]] | None, **request: Any
) -> dict[str, Any]:
    """As `ask`, with the dataset's schema and the aggregates that the request needs.

    `in_engine` runs a query that gives them, if the rows stay in an engine.
    """
    known = dict(dataset.aggregates)
    while "wanted" in (answer := ask(clause, fields=dataset.fields, aggregates=known, **request)):
        values = in_engine(answer) if in_engine else _in_memory(dataset, answer)
        found = {
            key: None if value is None else str(value) for key, value in zip(answer["wanted"], values, strict=True)
        }
        # Another thread may have been first, and an engine's sum may differ from run to run.
        known |= {key: dataset.aggregates.setdefault(key, text) for key, text in found.items()}
        for oldest in list(dataset.aggregates)[:-_KEPT]:
            dataset.aggregates.pop(oldest, None)
    return answer
