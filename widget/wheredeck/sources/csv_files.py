"""Reads a CSV file as people and programs save it. docs/csv.md says what needs no option."""

import codecs
import csv
import math
import os
import re
from collections.abc import Collection, Iterator, Sequence
from contextlib import contextmanager, suppress
from dataclasses import dataclass, fields
from functools import cache, partial, reduce
from itertools import islice
from pathlib import Path
from typing import Any, Literal, Self

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc
import pyarrow.csv
from numpy.typing import NDArray

from .csv_conventions import as_written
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
from .csv_values import each_column, read_values, trimmed, without

_COMMENT = r"^#+(\s|$)"


@dataclass(frozen=True)
class TextOptions:
    """As `read_csv` takes them."""

    delimiter: str | None = None
    header: int | None = None
    skip_lines: Collection[int] = ()
    quoted: bool | None = None
    pad: bool = False
    na_values: Collection[str] = ()
    decimal: str | None = None
    dayfirst: bool | None = None
    encoding: str | None = None

    @classmethod
    def checked(cls, na_values: Collection[Any] = (), **others: Any) -> Self:
        if unknown := others.keys() - {each.name for each in fields(cls)}:
            raise TypeError(f"There is no option called {unknown.pop()} for reading a file.")
        given = cls(na_values=(na_values,) if isinstance(na_values, str) else tuple(map(str, na_values)), **others)
        header, lines = given.header, given.skip_lines
        if given.decimal not in (None, ".", ","):
            raise ValueError(f'decimal is "." or ",", not {given.decimal!r}.')
        if given.delimiter is not None and not re.fullmatch(r"[\t !#-~]", given.delimiter):
            raise ValueError(f"delimiter is one ASCII character, not {given.delimiter!r}.")
        if header is not None and header is not False and not (isinstance(header, int) and header > 0):
            raise ValueError(f"header is the number of a line, counted from 1, or False, not {header!r}.")
        if not isinstance(lines, Collection) or not all(isinstance(line, int) and line > 0 for line in lines):
            raise ValueError(f"skip_lines lists the numbers of lines, counted from 1, not {lines!r}.")
        try:
            codecs.lookup(given.encoding or "utf-8")
        except LookupError as error:
            raise ValueError(f"There is no encoding called {given.encoding}.") from error
        return given

    @property
    def given(self) -> set[str]:
        return {each.name for each in fields(self) if getattr(self, each.name) != each.default}


@contextmanager
def long_values() -> Iterator[None]:
    """By default the csv module stops at 128 kB, which the WKT of one shape can pass."""
    limit = csv.field_size_limit(2**31 - 1)
    try:
        yield
    finally:
        csv.field_size_limit(limit)


def is_comment(header: Header, start: str, width: int) -> bool:
    """Of a row that has so many cells, and starts with that text."""
    if width == header.width:
        return header.starts_with_value and bool(re.match(_COMMENT, start))
    return bool(re.match(_COMMENT, start)) or (width == 1 and start.startswith("#"))


class Body:
    """Lines that come after the header. `header.skip` lines of the file lie before them."""

    def __init__(self, text: str, delimiter: str, quoted: bool, header: Header, utf8: pa.Buffer | None = None) -> None:
        """`utf8` is the same text, if that is at hand in Arrow's memory."""
        self._utf8 = utf8
        self._text, self._delimiter, self._quoted, self._header = text, delimiter, quoted, header
        self._is_comment = partial(is_comment, header)

    def _rows(self) -> Iterator[Row]:
        rows = rows_of(lines_of(self._text), self._delimiter, self._quoted)
        return (row for row in rows if not self._is_comment(row.cells[0], len(row.cells)))

    def _read_even(self) -> list[pa.ChunkedArray]:
        """Raises ArrowInvalid unless all the rows are of one width."""

        def judge(row: pyarrow.csv.InvalidRow) -> str:
            is_blank = not row.text.replace(self._delimiter, "").strip("\x1a \t")
            return "skip" if is_blank or self._is_comment(row.text, row.actual_columns) else "error"

        keys = [str(index) for index in range(self._header.width)]
        # In Arrow's memory, which its threads can free without Python.
        data, self._utf8 = self._utf8 or pa.scalar(self._text or "\n", pa.large_string()).as_buffer(), None

        def parse(handler: Any) -> pa.Table:
            return pyarrow.csv.read_csv(
                data,
                pyarrow.csv.ReadOptions(column_names=keys, use_threads=handler is None),
                pyarrow.csv.ParseOptions(
                    delimiter=self._delimiter,
                    quote_char=self._quoted and '"',
                    newlines_in_values=self._quoted and '"' in self._text,
                    invalid_row_handler=handler,
                ),
                pyarrow.csv.ConvertOptions(column_types=dict.fromkeys(keys, pa.string()), check_utf8=False),
            )

        try:
            table = parse(None)
        except pa.ArrowInvalid:
            table = parse(judge)
        table = pa.table(each_column(trimmed, table.columns), keys)
        is_kept = reduce(pc.or_, (pc.not_equal(column, "") for column in table.columns))
        if self._header.starts_with_value and "#" in self._text:
            is_kept = pc.and_not(is_kept, pc.match_substring_regex(table[0], _COMMENT))
        return list((table if pc.all(is_kept).as_py() else table.filter(is_kept)).columns)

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

    def lines(self, num_rows: int) -> NDArray[np.int64]:
        """The line on which each row starts, counted from the first of these."""
        is_one_each = self._text.count("\n") == num_rows
        return np.arange(1, num_rows + 1) if is_one_each else np.fromiter((row.line for row in self._rows()), np.int64)


def with_nulls(table: pa.Table, na_values: Collection[str]) -> pa.Table:
    return pa.table(each_column(partial(without, missing=["", *na_values]), table.columns), table.column_names)


def used_columns(table: pa.Table) -> list[int]:
    """Those that have a name or a value."""
    return [index for index, name in enumerate(table.column_names) if name or table[index].null_count < len(table)]


def starts_total(cells: Sequence[str | None]) -> bool:
    return bool(re.fullmatch(r"(?i)(grand )?totals?:?|sum", next(filter(None, cells), "")))


def sums_of(table: pa.Table) -> list[float]:
    """NaN for a column that is not of numbers."""
    is_numeric = (pa.int64(), pa.float64()).__contains__
    return [pc.sum(column, min_count=0).as_py() if is_numeric(column.type) else math.nan for column in table.columns]


def is_total(cells: Sequence[str | None], sums: Sequence[float]) -> bool:
    """Whether a row that `starts_total` has the sum of a column."""
    for cell, total in zip(cells, sums, strict=True):
        for mark in ".,":
            with suppress(ValueError):
                if math.isclose(float(re.sub(rf"[^-\d{mark}]", "", cell or "").replace(",", ".")), total, rel_tol=1e-6):
                    return True
    return False


def without_lines(text: str, skipped: Collection[int], lines_before: int = 0) -> str:
    """A skipped line is left blank, so that the others keep their numbers."""
    if not (numbers := {number for number in skipped if 0 < number - lines_before <= len(text)}):
        return text
    return "".join(
        "\r\n" if number in numbers else line for number, line in enumerate(lines_of(text), lines_before + 1)
    )


def after_lines(text: str, count: int) -> str:
    return text[sum(map(len, islice(lines_of(text), count))) :]


def read_text(path: Path, options: TextOptions) -> pa.Table:
    """Raises ValueError with the bare cause."""
    with long_values():
        with pa.input_stream(path) as stream:
            data = stream.read_buffer() if stream.seekable() else stream.read()
        text = decoded = str(data, options.encoding or "utf-8-sig")
        # Most files end with one line break, and need no copy.
        if not re.fullmatch(r".?[^\r\n]\r?\n", text[-3:], re.DOTALL):
            text = text.rstrip("\r\n") + "\n"
        text = without_lines(text, options.skip_lines)
        delimiter = options.delimiter or find_delimiter(text, ".tsv" in path.name.lower())
        text = text if options.quoted is False else without_space_before_quotes(text, delimiter)
        quoted = options.quoted is not False and uses_quotes(text, delimiter, is_stated=options.quoted is True)
        header = find_header(text, delimiter, quoted, options.header, options.na_values)
        below, utf8 = after_lines(text, header.skip), None
        if text is decoded and isinstance(data, pa.Buffer) and options.encoding in (None, "utf-8-sig"):
            above = text[: len(text) - len(below)].encode()
            utf8 = data[len(above) + 3 * (data[:3].to_pybytes() == codecs.BOM_UTF8) :]
        body = Body(below, delimiter, quoted, header, utf8)
        del data, decoded, text, utf8
        table = with_nulls(body.read(options.pad), options.na_values)
        table = table.select(used_columns(table))

        lines = cache(lambda: body.lines(len(table)) + header.skip)

        def typed(rows: pa.Table) -> pa.Table:
            read = read_values(rows, lambda row: int(lines()[row]), delimiter, options.decimal, options.dayfirst)
            return as_written(read, path)

        last = [column[-1].as_py() for column in table.columns] if len(table) > 2 and options.header is None else []
        if starts_total(last) and is_total(last, sums_of(above := typed(table[:-1]))):
            return above
        return typed(table)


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
    from .paths import naming

    layout = {"delimiter": delimiter, "header": header, "skip_lines": skip_lines, "quoted": quoted, "pad": pad}
    options = TextOptions.checked(na_values, decimal=decimal, dayfirst=dayfirst, encoding=encoding, **layout)
    path = Path(path).expanduser()
    with naming(path.name):
        return read_text(path, options)
