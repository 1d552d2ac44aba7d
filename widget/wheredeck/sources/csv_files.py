"""Reads a CSV file as people and programs save it. docs/csv.md says what needs no option."""

import csv
import math
import os
import re
from collections.abc import Callable, Collection, Iterator
from contextlib import contextmanager, suppress
from functools import cache, partial, reduce
from itertools import islice
from pathlib import Path
from typing import Literal

import pyarrow as pa
import pyarrow.compute as pc
import pyarrow.csv

from .csv_layout import (
    Header,
    Row,
    find_delimiter,
    find_header,
    lines_of,
    rows_of,
    uses_quotes,
    without_space_before_quotes,
)
from .csv_values import read_values

_COMMENT = r"^#+(\s|$)"


@contextmanager
def _long_values() -> Iterator[None]:
    """By default the csv module stops at 128 kB, which the WKT of one shape can pass."""
    limit = csv.field_size_limit(2**31 - 1)
    try:
        yield
    finally:
        csv.field_size_limit(limit)


class _Body:
    """The lines after the header."""

    def __init__(self, text: str, delimiter: str, quoted: bool, header: Header) -> None:
        self._text = text[sum(map(len, islice(lines_of(text), header.skip))) :]
        self._delimiter, self._quoted, self._header = delimiter, quoted, header

    def _is_comment(self, start: str, width: int) -> bool:
        if width == self._header.width:
            return self._header.starts_with_value and bool(re.match(_COMMENT, start))
        return bool(re.match(_COMMENT, start)) or (width == 1 and start.startswith("#"))

    def _rows(self) -> Iterator[Row]:
        rows = rows_of(lines_of(self._text), self._delimiter, self._quoted)
        return (row for row in rows if not self._is_comment(row.cells[0], len(row.cells)))

    def _read_even(self) -> list[pa.ChunkedArray]:
        """Raises ArrowInvalid unless all the rows are of one width."""

        def judge(row: pyarrow.csv.InvalidRow) -> str:
            is_blank = not row.text.replace(self._delimiter, "").strip("\x1a \t")
            return "skip" if is_blank or self._is_comment(row.text, row.actual_columns) else "error"

        keys = [str(index) for index in range(self._header.width)]
        table = pyarrow.csv.read_csv(
            pa.py_buffer(f"{self._text}\n".encode()),
            pyarrow.csv.ReadOptions(column_names=keys, use_threads=False),
            pyarrow.csv.ParseOptions(
                delimiter=self._delimiter,
                quote_char=self._quoted and '"',
                newlines_in_values=True,
                invalid_row_handler=judge,
            ),
            pyarrow.csv.ConvertOptions(column_types=dict.fromkeys(keys, pa.string())),
        )
        table = pa.table(list(map(pc.utf8_trim_whitespace, table.columns)), keys)
        is_kept = reduce(pc.or_, (pc.not_equal(column, "") for column in table.columns))
        if self._header.starts_with_value and "#" in self._text:
            is_kept = pc.and_not(is_kept, pc.match_substring_regex(table[0], _COMMENT))
        return list(table.filter(is_kept).columns)

    def _read_uneven(self, width: int, named: int, pad: bool) -> list[pa.ChunkedArray]:
        """Row by row. A row may lack cells that have no name, and have any number of empty ones to spare."""
        columns: list[list[str]] = [[] for _ in range(width)]
        for cells, line, _ in self._rows():
            is_short = len(cells) < named and not pad
            if is_short or any(cells[width:]):
                number, advice = line + self._header.skip, ". To fill short rows with NULL, pass pad=True" * is_short
                raise ValueError(
                    f"the header has {width} column{'s' * (width != 1)}, but line {number} has {len(cells)}. "
                    f"Mend it, or leave it out: wheredeck.read_csv(path, skip_lines=[{number}]){advice}"
                )
            for column, cell in zip(columns, cells + [""] * width, strict=False):
                column.append(cell)
        return [pa.chunked_array([pa.array(column, pa.string())]) for column in columns]

    def read(self, pad: bool) -> pa.Table:
        """As text, in which an empty cell is empty text."""
        names, width = self._header.names, self._header.width
        named = max((index + 1 for index, name in enumerate(names) if name), default=0)
        with suppress(pa.ArrowInvalid):
            columns = self._read_even() if width >= named else []
            if columns and not any(pc.any(pc.not_equal(spare, "")).as_py() for spare in columns[len(names) :]):
                return pa.table(columns[: len(names)], names[:width])
        return pa.table(self._read_uneven(len(names), named, pad), names)

    def line_finder(self, num_rows: int) -> Callable[[int], int]:
        """Gives the number of the line on which a row starts."""

        @cache
        def lines() -> range | list[int]:
            is_one_each = self._text.count("\n") == num_rows
            return range(1, num_rows + 1) if is_one_each else [row.line for row in self._rows()]

        return lambda row: lines()[row] + self._header.skip


def _without_empties(table: pa.Table, na_values: Collection[str]) -> pa.Table:
    """Empty cells become NULL, and a column with neither a name nor a value is left out."""
    missing = pa.array(["", *na_values])
    columns = [pc.if_else(pc.is_in(column, missing), None, column) for column in table.columns]
    kept = [index for index, name in enumerate(table.column_names) if name or columns[index].null_count < len(table)]
    return pa.table(columns, table.column_names).select(kept)


def _without_totals(text: pa.Table, typed: Callable[[pa.Table], pa.Table]) -> pa.Table | None:
    """The other rows, if the last starts with `Total` and has the sum of a column."""
    last = [column[-1].as_py() for column in text.columns] if len(text) > 2 else []
    if not re.fullmatch(r"(?i)(grand )?totals?:?|sum", next(filter(None, last), "")):
        return None
    rows = typed(text[:-1])
    for cell, column in zip(last, rows.columns, strict=True):
        for mark in ".," if cell and column.type in (pa.int64(), pa.float64()) else "":
            with suppress(ValueError):
                total = float(re.sub(rf"[^-\d{mark}]", "", cell).replace(",", "."))
                if math.isclose(total, pc.sum(column, min_count=0).as_py(), rel_tol=1e-6):
                    return rows
    return None


def _decoded(path: Path, encoding: str, skip_lines: Collection[int]) -> str:
    """It ends with one line break. A skipped line is left blank, so that the others keep their numbers."""
    with pa.input_stream(path) as stream:
        text = str(stream.read().decode(encoding)).rstrip("\r\n") + "\n"
    if skipped := set(skip_lines):
        return "".join("\r\n" if number in skipped else line for number, line in enumerate(lines_of(text), 1))
    return text


def read_csv(
    path: str | os.PathLike[str],
    *,
    delimiter: str | None = None,
    header: int | Literal[False] | None = None,
    skip_lines: Collection[int] = (),
    quoted: bool | None = None,
    pad: bool = False,
    na_values: Collection[str] = (),
    decimal: Literal[".", ","] | None = None,
    dayfirst: bool | None = None,
    encoding: str = "utf-8-sig",
) -> pa.Table:
    """Reads a CSV file as `explore` does. The options settle what the file leaves open. Lines count from 1.

    - `header`: the number of the line that has the columns' names, or False if none has.
    - `skip_lines`: the numbers of lines to leave out, such as a line of units or of totals.
    - `quoted`: False reads `"` as a plain character. True trusts a quoted value whose lines look like rows.
    - `pad`: True fills rows that end early with NULL.
    - `na_values`: more texts that stand for a missing value, in any column.
    - `decimal`, `dayfirst`: how to read `1,234` and `01/02/2024`.
    """
    if decimal not in (None, ".", ","):
        raise ValueError(f'decimal is "." or ",", not {decimal!r}.')
    if delimiter is not None and not re.fullmatch(r"[\t !#-~]", delimiter):
        raise ValueError(f"delimiter is one ASCII character, not {delimiter!r}.")
    if header is not None and header is not False and not (isinstance(header, int) and header > 0):
        raise ValueError(f"header is the number of a line, counted from 1, or False, not {header!r}.")
    if not isinstance(skip_lines, Collection) or not all(isinstance(line, int) and line > 0 for line in skip_lines):
        raise ValueError(f"skip_lines lists the numbers of lines, counted from 1, not {skip_lines!r}.")
    missing = [na_values] if isinstance(na_values, str) else [str(value) for value in na_values]
    path = Path(path).expanduser()
    try:
        with _long_values():
            text = _decoded(path, encoding, skip_lines)
            delimiter = delimiter or find_delimiter(text, ".tsv" in path.name.lower())
            text = text if quoted is False else without_space_before_quotes(text, delimiter)
            quoted = quoted is not False and uses_quotes(text, delimiter, is_stated=quoted is True)
            body = _Body(text, delimiter, quoted, find_header(text, delimiter, quoted, header, missing))
            table = _without_empties(body.read(pad), missing)
            line_of = body.line_finder(len(table))
            typed = partial(read_values, line_of=line_of, delimiter=delimiter, decimal=decimal, dayfirst=dayfirst)
            above_totals = _without_totals(table, typed) if header is None else None
            return typed(table) if above_totals is None else above_totals
    except UnicodeDecodeError as error:
        raise ValueError(
            f"Cannot read {path.name}: it is not UTF-8, or the encoding given. Save it as CSV UTF-8, or name its "
            'encoding: wheredeck.read_csv(path, encoding="cp1252"), or "utf-16".'
        ) from error
    except (ValueError, csv.Error) as error:
        raise ValueError(f"Cannot read {path.name}: {error}.") from error
