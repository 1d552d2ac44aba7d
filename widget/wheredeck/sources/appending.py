"""Brings appended values to the types that the data already has."""

from collections.abc import Collection, Mapping, Sequence
from typing import Any, NamedTuple

import pyarrow as pa
import pyarrow.compute as pc
from pyarrow import types

from ..arrow_types import convert, is_text, portable
from .frames import Frame


class AppendedRows(NamedTuple):
    #: Each column that clauses can use, in the portable form of the frame's own type.
    columns: dict[str, pa.ChunkedArray]
    #: The same rows, with every column, as `Frame.native` takes them.
    native: Any


def _decoded(column: pa.ChunkedArray) -> pa.ChunkedArray:
    return column.cast(column.type.value_type) if types.is_dictionary(column.type) else column


def _family(kind: pa.DataType) -> object:
    if types.is_integer(kind) or types.is_floating(kind) or types.is_decimal(kind):
        return "number"
    if types.is_timestamp(kind):
        return "timestamp", kind.tz is None
    return "text" if is_text(kind) else str(kind).removeprefix("large_")[:4]


def fit(column: pa.ChunkedArray, kind: pa.DataType) -> pa.ChunkedArray:
    """`column` as `kind`. Raises unless every value stays what it was."""
    if column.type == kind:
        return column
    if column.null_count == len(column):
        return pa.chunked_array([pa.nulls(len(column), kind)])
    column = _decoded(column)
    if types.is_dictionary(kind):
        return fit(column, kind.value_type).dictionary_encode().cast(kind)
    if _family(column.type) != _family(kind):
        raise ValueError(f"they are {column.type}")
    fitted = column.cast(kind)
    # A cast to a narrower float rounds without complaint.
    if types.is_floating(column.type):
        kept = pc.or_(pc.equal(fitted.cast(column.type), column), pc.is_nan(column))
        if not pc.all(kept).as_py():
            raise ValueError(f"{column.filter(pc.invert(kept))[0]} would be rounded")
    return fitted


def fit_rows(
    frame: Frame,
    positions: Mapping[str, int],
    unusable: Collection[str],
    earlier: Sequence[AppendedRows],
    added: Frame,
    added_positions: Mapping[str, int],
    given: Any,
) -> AppendedRows:
    """The rows of `added`, to follow `frame` and the `earlier` ones. Raises ValueError if a value would change."""
    if differing := set(added_positions) ^ set(positions):
        names = ", ".join(sorted(differing))
        raise ValueError(f"Appended rows must have the same columns as the data, but only one of them has {names}.")
    columns = {}
    for name, index in positions.items():
        if name in unusable:
            columns[name] = pa.nulls(added.num_rows)
            continue
        kind = portable(frame.type(index))
        try:
            column = added.column(added_positions[name])
            columns[name] = fit(convert(column, portable(column.type)), kind)
        except (pa.ArrowException, TypeError, ValueError) as error:
            raise ValueError(
                f"Cannot append these values to the column {name}, which is {kind}: {error}. "
                "Cast them first, or assign the whole table to data."
            ) from error
    usable = {name: column for name, column in columns.items() if name not in unusable}
    return AppendedRows(usable, frame.adopt(pa.table(columns), given))


def join_columns(parts: Sequence[pa.ChunkedArray]) -> pa.ChunkedArray:
    """A column and the values appended to it."""
    return pa.chunked_array([chunk for part in parts for chunk in part.chunks], parts[0].type)
