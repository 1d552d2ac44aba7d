"""Finds how a CSV file is laid out: its delimiter, whether it uses quotes, and which line has the names.

DuckDB's sniffer is not used: it takes a file with one ragged row for a single column, without a word.
"""

import csv
import re
from collections import Counter
from collections.abc import Collection, Iterator
from itertools import islice
from typing import NamedTuple

import pyarrow as pa
import pyarrow.compute as pc

from .csv_values import MISSING, YEAR, looks_of

SAMPLE_ROWS, _SAMPLE_LINES = 100, 1000


class Row(NamedTuple):
    cells: list[str]
    #: The numbers of its first and last lines, from 1.
    line: int
    last_line: int

    @property
    def filled(self) -> int:
        return sum(map(bool, self.cells))


class Header(NamedTuple):
    names: list[str]
    #: The cells in most rows. With a trailing delimiter, that differs from the number of names.
    width: int
    #: The lines before the first row of data.
    skip: int
    #: Whether the first column holds numbers or dates, so that a row which starts with `# ` is a comment.
    starts_with_value: bool


def lines_of(text: str) -> Iterator[str]:
    """`text` ends with a line break."""
    return (line[0] for line in re.finditer(r"[^\r\n]*(?:\r\n?|\n)", text))


def rows_of(lines: Iterator[str], delimiter: str, quoted: bool) -> Iterator[Row]:
    """Those that are not blank."""
    reader = csv.reader(lines, delimiter=delimiter, quoting=csv.QUOTE_MINIMAL if quoted else csv.QUOTE_NONE)
    before = 0
    for cells in reader:
        if any(cell.strip().strip("\x1a") for cell in cells):
            yield Row([cell.strip() for cell in cells], before + 1, reader.line_num)
        before = reader.line_num


def _sample(text: str, delimiter: str, quoted: bool, first_line: int = 1) -> list[Row]:
    rows = rows_of(islice(lines_of(text), first_line + _SAMPLE_LINES), delimiter, quoted)
    return list(islice((row for row in rows if row.line >= first_line), SAMPLE_ROWS))


def _usual_width(rows: list[Row]) -> int:
    widths = Counter(len(row.cells) for row in rows if not row.cells[0].startswith("# "))
    return max(widths, key=lambda width: (widths[width], width), default=0)


def find_delimiter(text: str, is_tsv: bool) -> str:
    """The one that splits the most lines into the same number of cells."""
    if is_tsv and not re.search("[,;|]", next(lines_of(text))):
        return "\t"

    def agreement(delimiter: str) -> tuple[int, bool]:
        rows = _sample(text, delimiter, quoted=True)
        width = _usual_width(rows)
        return (
            (sum(len(row.cells) == width for row in rows), len(rows[0].cells) > 1)
            if width > 1
            else (0, delimiter == ",")
        )

    return max("\t;,|", key=agreement)


def _looks(rows: list[list[str]], missing: Collection[str] = ()) -> list[list[str | None]]:
    """For each cell: what `looks_of` says, "text" for anything else, or None for a missing value."""
    cells = [cell for row in rows for cell in row]
    looks = zip(cells, looks_of(pa.array(cells, pa.string())), strict=True)
    flat = (None if not cell or cell in MISSING or cell in missing else look or "text" for cell, look in looks)
    return [list(islice(flat, len(row))) for row in rows]


def _spans_rows(lines: list[str], delimiter: str, width: int) -> bool:
    """Whether the lines of one quoted value would each be a row, if its quotes were plain characters."""
    if any(line.count(delimiter) != width - 1 for line in lines) or width < 2:
        return False
    columns = zip(*_looks([line.split(delimiter) for line in lines]), strict=True)
    return delimiter == "\t" or any(not {None, "text"}.intersection(column) for column in columns)


def without_space_before_quotes(text: str, delimiter: str) -> str:
    """In a file with a space after each delimiter, a quote after that space still opens a value."""
    if f"{delimiter} " not in next(lines_of(text)) or f'{delimiter} "' not in text:
        return text
    ends = rf"\x{ord(delimiter):02x}\r\n"
    return re.sub(rf'(?<![^{ends}]) *("(?:[^"]++|"")*+") *(?=[{ends}])', r"\1", text)


def _is_plain(text: str, ends: str) -> bool:
    """Whether each value that starts with a quote ends with one, on the same line."""
    pattern = rf'^((("([^"\r\n]|"")*" *)|[^"{ends}][^{ends}]*)?[{ends}])*$'
    return '"' not in text or bool(pc.match_substring_regex(pa.array([text], pa.large_string()), pattern)[0].as_py())


def ends_in_quotes(text: str, delimiter: str) -> bool:
    """Whether its last line break is inside a quoted value."""
    ends = rf"\x{ord(delimiter):02x}\r\n"
    values = () if _is_plain(text, ends) else re.finditer(rf'"(?<![^{ends}]")(?:[^"]++|"")*+"?', text)
    return any(value.end() == len(text) for value in values)


def has_quoted_value(text: str, delimiter: str) -> bool:
    ends = rf"\x{ord(delimiter):02x}\r\n"
    return '"' in text and bool(re.search(rf'"(?<![^{ends}]")(?:[^"\r\n]++|"")*+" *[{ends}]', text))


def uses_quotes(text: str, delimiter: str, is_stated: bool, lines_before: int = 0) -> bool:
    """False if its quotes are plain characters. Raises ValueError for a quote that might swallow rows."""
    ends = rf"\x{ord(delimiter):02x}\r\n"
    if _is_plain(text, ends):
        return True
    width = _usual_width(_sample(text, delimiter, quoted=False))
    newline = "\n" if "\n" in text[:-1] else "\r"
    opens = rf'"(?<![^{ends}]")'
    for value in re.finditer(rf'{opens}(?:[^"]++|"")*+(" *+(?=[{ends}]))?', text):
        if value[1] and (is_stated or not re.search("[\r\n]", value[0]) or delimiter not in value[0]):
            continue
        lines = text[text.rfind(newline, 0, value.start()) + 1 : text.find(newline, value.end())].splitlines()
        if value[1] and not _spans_rows(lines, delimiter, width):
            continue
        if not (is_stated or has_quoted_value(text, delimiter)) and (delimiter == "\t" or not value[1]):
            return False
        line = lines_before + sum(1 for _ in lines_of(text[: value.start()] + "\n"))
        fault = "takes in lines that look like rows" if value[1] else "is not closed where its value ends"
        raise ValueError(
            f"the quote on line {line} {fault}. Mend it, or read quotes as plain characters: "
            f"wheredeck.read_csv(path, quoted=False){'. If it is right, pass quoted=True' if value[1] else ''}"
        )
    return True


class _Sample:
    """The first rows of a file. A header shows itself by having words over columns of numbers or dates."""

    def __init__(self, rows: list[Row], missing: Collection[str]) -> None:
        self.rows = rows
        self.width = _usual_width(rows)
        self._looks = _looks([row.cells for row in rows], missing)

    def _below(self, at: int, column: int) -> list[int]:
        return [i for i in range(at + 1, len(self.rows)) if column < len(self._looks[i]) and self._looks[i][column]]

    def holds_values(self, at: int, column: int) -> bool:
        """Whether the column is mostly numbers, dates or times, below the row `at`."""
        looks = [self._looks[i][column] for i in self._below(at, column)]
        return len(looks) >= max(1, 2 * looks.count("text"))

    def over_values(self, at: int) -> dict[int, str]:
        """The look of each of a row's cells that stands over such a column."""
        return {i: look for i, look in enumerate(self._looks[at]) if look and self.holds_values(at, i)}

    def _names_period(self, at: int, column: int) -> bool:
        """Whether the cell is a year or a date over other numbers, as in a table with a column for each year."""
        first, *below = (
            self._looks[i][column] != "numbers" or bool(re.fullmatch(YEAR, self.rows[i].cells[column]))
            for i in [at, *self._below(at, column)]
        )
        return first and 2 * sum(below) < len(below)

    def is_header(self, at: int) -> bool:
        looks = self.over_values(at)
        names = [i for i, look in looks.items() if look == "text" or self._names_period(at, i)]
        return 2 * len(names) >= len(looks) if "text" in looks.values() else len(names) == len(looks) > 0

    def _recurs(self, at: int, column: int) -> bool:
        cells = self.rows[at].cells
        others = (self.rows[i].cells for i in self._below(at, column))
        return any(other[column] == cells[column] and other != cells for other in others)

    def is_data(self, at: int) -> bool:
        """It has values where the rows below do, or a text that they repeat."""
        if self.is_header(at):
            return False
        repeats = any(self._recurs(at, column) for column in range(len(self.rows[at].cells)))
        return bool(self.over_values(at)) or repeats or "text" not in self._looks[at]

    def first_header(self) -> int:
        """The first row that is no title or comment. A title fills a cell or two."""
        rows, width = self.rows, self.width
        most = max((row.filled for row in rows if not row.cells[0].startswith("#")), default=0)
        full = [
            at
            for at, row in enumerate(rows)
            if (row.filled > max(1, most / 2) or (len(row.cells) == width and row.filled + (not row.cells[0]) >= most))
            and not row.cells[0].startswith("#")
        ] or [0]
        at = full[0]
        fitting = next((i for i in full if len(rows[i].cells) == width), at)
        if fitting > at and rows[fitting].filled > len(rows[at].cells) and self.is_header(fitting):
            return fitting
        # What seemed a title or a comment is the header, if the row after it is not one.
        while at > 0 and len(rows[at - 1].cells) == width and not self.is_header(at):
            above = rows[at - 1]
            if not self.is_data(at) and (above.filled < 2 or above.cells[0].startswith("# ")):
                break
            at -= 1
            if not self.is_data(at):
                break
        return at

    def has_units(self, at: int, is_stated: bool) -> bool:
        """Whether the row after the header has only words over the columns of values, and nothing like data."""
        if at + 1 == len(self.rows) or self.width < 2:
            return False
        row, looks = self.rows[at + 1], self.over_values(at + 1)
        # A word that other rows have too stands for a missing value.
        words = {i for i, look in looks.items() if look == "text" and not self._recurs(at + 1, i)}
        if all(i in words or re.fullmatch(r"|-|#(?!N).*|\(.*\)|\[.*]", cell) for i, cell in enumerate(row.cells)):
            return bool(words) or set(row.cells) <= {"", "-"}
        if len(words) > max(1, len(looks) / 2) and not is_stated:
            raise ValueError(
                f"line {row.line} has words where the other rows have values. If they are units, leave it out: "
                f"wheredeck.read_csv(path, skip_lines=[{row.line}]). To keep it, pass header={self.rows[at].line}"
            )
        return False


def find_header(text: str, delimiter: str, quoted: bool, line: int | None, missing: Collection[str]) -> Header:
    """`line` is the number of the line with the names, 0 if there is none, or None to look for it."""
    return header_of(_sample(text, delimiter, quoted, line or 1), line, missing)


def header_of(rows: list[Row], line: int | None, missing: Collection[str]) -> Header:
    """As `find_header`, from the first rows that are not above `line`."""
    sample = _Sample(rows, missing)
    if not sample.rows or (line and sample.rows[0].line != line):
        raise ValueError(f"line {line} has no names" if line else "it has no rows")
    if line == 0:
        return Header([f"column{i}" for i in range(sample.width)], sample.width, 0, sample.holds_values(-1, 0))
    at = 0 if line else sample.first_header()
    row = sample.rows[at]
    if not line and sample.is_data(at):
        raise ValueError(
            f"line {row.line} holds values where the names of the columns should be. If the file has no header, use "
            f"wheredeck.read_csv(path, header=False). If these are the names, pass header={row.line}"
        )
    last = at + sample.has_units(at, bool(line))
    width = _usual_width(sample.rows[last + 1 :]) or len(row.cells)
    return Header(row.cells, width, sample.rows[last].last_line, sample.holds_values(last, 0))
