"""Gives a type to columns of cells, as in a workbook or JSON. Cells of text are read as a CSV file's are."""

import json
from collections.abc import Callable, Collection, Sequence
from datetime import timedelta
from typing import Any

import pyarrow as pa
import pyarrow.compute as pc

from ..arrow_types import null_where
from .csv_values import MISSING, read_values
from .python_values import from_objects

_NUMBERS = (int, float)


def _whole(number: float) -> float:
    """A spreadsheet stores every number as a double."""
    return int(number) if isinstance(number, float) and number.is_integer() and abs(number) <= 2**53 else number


def cell_text(cell: Any) -> str:
    if cell is None or isinstance(cell, str):
        return (cell or "").strip()
    if isinstance(cell, bool | list | dict):
        return json.dumps(cell, ensure_ascii=False)
    return str(_whole(cell))


def _texts(cells: Sequence[Any], missing: pa.Array) -> pa.Array:
    texts = pa.array(map(cell_text, cells), pa.string())
    return null_where(pc.is_in(texts, missing), texts)


def _with_numbers(cells: Sequence[Any], texts: pa.Array, typed: pa.ChunkedArray) -> pa.Array | None:
    """The cells that are numbers, with the others as they were `typed`. None unless those are numbers too."""
    is_absent = pc.or_(pc.is_null(texts), pc.is_in(texts, pa.array(MISSING)))
    if pc.all(is_absent, min_count=0).as_py():
        others = [None] * len(cells)
    elif pa.types.is_integer(typed.type) or pa.types.is_floating(typed.type):
        others = typed.to_pylist()
    else:
        return None
    values = [_whole(cell) if type(cell) in _NUMBERS else other for cell, other in zip(cells, others, strict=True)]
    return from_objects(values, nan_is_null=True, fallback=lambda *_: None)


def read_cells(
    names: Sequence[str],
    columns: Sequence[Sequence[Any]],
    line_of: Callable[[int], int],
    na_values: Collection[str] = (),
    decimal: str | None = None,
    dayfirst: bool | None = None,
) -> pa.Table:
    """A cell that is a number keeps its value, and says nothing about the decimal mark of those that are text."""
    missing = pa.array(["", *na_values])
    if na_values:
        columns = [[None if cell_text(cell) in na_values else cell for cell in cells] for cells in columns]
    kinds = [set(map(type, cells)) - {type(None)} for cells in columns]
    texts = [
        pa.nulls(len(cells), pa.string())
        if kind.issubset(_NUMBERS)
        else _texts([None if type(cell) in _NUMBERS else cell for cell in cells], missing)
        for cells, kind in zip(columns, kinds, strict=True)
    ]
    table = read_values(pa.table(texts, list(names)), line_of, ",", decimal, dayfirst)
    for index, (name, cells, kind) in enumerate(zip(names, columns, kinds, strict=True)):
        if kind == {timedelta}:
            table = table.set_column(index, name, pa.array(cells, pa.duration("us")))
        elif kind.isdisjoint(_NUMBERS):
            continue
        elif (numbers := _with_numbers(cells, texts[index], table.column(index))) is not None:
            table = table.set_column(index, name, numbers)
        else:
            mixed = read_values(pa.table([_texts(cells, missing)], [name]), line_of, ",", ".", dayfirst)
            table = table.set_column(index, mixed.field(0), mixed.column(0))
    return table
