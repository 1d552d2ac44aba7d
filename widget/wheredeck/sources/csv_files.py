"""Finds the table in a CSV file as a spreadsheet saves it.

DuckDB's sniffer is not used: it takes a file with one ragged row for a single column, without a word.
"""

import csv
import io
import os
import re
from collections import Counter
from functools import reduce
from itertools import islice
from pathlib import Path
from typing import Literal, NamedTuple

import pyarrow as pa
import pyarrow.compute as pc
import pyarrow.csv

from .csv_values import read_values

_SAMPLE_ROWS, _SAMPLE_CHARACTERS = 100, 1 << 17


class _Layout(NamedTuple):
    #: Rows of the sample that are as wide as the header.
    agreeing: int
    delimiter: str
    names: list[str]
    #: Lines up to the end of the header.
    skip: int


def _layout(sample: str, delimiter: str) -> _Layout:
    reader = csv.reader(io.StringIO(sample, newline=""), delimiter=delimiter)
    rows = [([cell.strip() for cell in row], reader.line_num) for row in islice(reader, _SAMPLE_ROWS)]
    rows = [(cells, line) for cells, line in rows if any(cells)]
    widths = Counter(len(cells) for cells, _ in rows)
    width = max(widths, key=lambda width: (widths[width], width), default=0)
    used = max((sum(map(bool, cells)) for cells, _ in rows), default=0)
    for cells, line in rows:
        filled = sum(map(bool, cells))
        # A title fills a cell or two. A header may leave its first cell empty, over an index.
        is_header = filled > max(1, used / 2) or (len(cells) == width and filled + (not cells[0]) >= used)
        if is_header and not (cells[0].startswith("#") and len(cells) != width):
            return _Layout(widths[len(cells)] if len(cells) > 1 and width > 1 else 0, delimiter, cells, line)
    return _Layout(0, delimiter, [], 0)


def _read_text(text: str) -> tuple[pa.Table, str]:
    sample = text[:_SAMPLE_CHARACTERS]
    layouts = [_layout(sample, delimiter) for delimiter in ",;\t|"]
    _, delimiter, names, skip = max(layouts, key=lambda layout: layout.agreeing)
    if not names:
        raise ValueError("it has no rows")
    if all(re.fullmatch(r"[-+\d.,]*", name) for name in names):
        raise ValueError(f"line {skip} holds numbers where the names of the columns should be")
    keys = [str(index) for index in range(len(names))]
    table = pyarrow.csv.read_csv(
        pa.py_buffer(f"{text}\n\n".encode()),
        pyarrow.csv.ReadOptions(column_names=keys, skip_rows=skip, use_threads=False),
        pyarrow.csv.ParseOptions(
            delimiter=delimiter,
            newlines_in_values=True,
            invalid_row_handler=lambda row: "error" if row.text.replace(delimiter, "").strip("\x1a \t") else "skip",
        ),
        pyarrow.csv.ConvertOptions(column_types=dict.fromkeys(keys, pa.string())),
    )
    trimmed = map(pc.utf8_trim_whitespace, table.columns)
    columns = [pc.if_else(pc.equal(column, ""), None, column) for column in trimmed]
    table = pa.Table.from_arrays(columns, names).filter(reduce(pc.or_, map(pc.is_valid, columns)))
    kept = [index for index, name in enumerate(names) if name or table.column(index).null_count < len(table)]
    return table.select(kept), delimiter


def read_csv(
    path: str | os.PathLike[str],
    *,
    decimal: Literal[".", ","] | None = None,
    dayfirst: bool | None = None,
    encoding: str = "utf-8-sig",
) -> pa.Table:
    """Reads a CSV file as `explore` does. The options settle what the file leaves open."""
    if decimal not in (None, ".", ","):
        raise ValueError(f'decimal is "." or ",", not {decimal!r}.')
    path = Path(path).expanduser()
    with pa.input_stream(path) as stream:
        data = stream.read()
    try:
        return read_values(*_read_text(data.decode(encoding)), decimal, dayfirst)
    except UnicodeDecodeError as error:
        raise ValueError(
            f"Cannot read {path.name}: it is not UTF-8, or the encoding given. Save it as CSV UTF-8, or name its "
            'encoding: wheredeck.read_csv(path, encoding="cp1252"), or "utf-16".'
        ) from error
    except (ValueError, csv.Error) as error:
        raise ValueError(f"Cannot read {path.name}: {error}.") from error
