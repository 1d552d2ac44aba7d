"""Aggregates over a whole table, such as `avg(x) OVER ()`. Each is worked out once, and kept with the table."""

import math
from collections.abc import Callable, Sequence
from contextlib import suppress
from itertools import chain
from typing import Any

import numpy as np
import pyarrow as pa

from .core import ask
from .matching import evaluate
from .sources.dataset import Dataset

#: A slider on a quantile makes new ones without end.
_KEPT = 4096
_BLOCK, _FEW = 1 << 15, 200


def _parts_of_sum(numbers: Any) -> list[float]:
    """A few doubles that have the same true total as these finite ones, and take `fsum` far less time.

    Adding a large power of two and taking it away leaves each number's high bits, and those add up with no rounding.
    """
    parts, rest = [], numbers
    while len(rest) > _FEW and (largest := float(np.abs(rest).max())) and 1e-280 < largest < 1e280:
        large = math.ldexp(1, math.frexp(largest)[1] + len(rest).bit_length() + 1)
        high = rest + large
        high -= large
        parts.append(float(high.sum()))
        rest = rest - high
        if 2 * np.count_nonzero(rest) < len(rest):
            rest = rest[rest != 0]
    return [*parts, *rest.tolist()]


def _exact_sum(values: pa.ChunkedArray) -> float | None:
    """The double nearest to the true total, as in src/cpu/aggregates.ts. DuckDB's depends on its threads."""
    numbers = np.ascontiguousarray(values.drop_null().to_numpy(), np.float64)
    with np.errstate(all="ignore"):
        plain = float(numbers.sum())
    with suppress(OverflowError):
        if len(numbers) and math.isfinite(plain):
            blocks = (numbers[start : start + _BLOCK] for start in range(0, len(numbers), _BLOCK))
            return math.fsum(chain.from_iterable(map(_parts_of_sum, blocks)))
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
