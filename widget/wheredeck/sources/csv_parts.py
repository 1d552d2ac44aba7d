"""Turns a CSV file that is too large to hold into Parquet files, a part at a time, with the meaning of `read_text`."""

import io
from collections.abc import Callable, Iterator, Sequence
from functools import partial
from pathlib import Path

import numpy as np
import pyarrow as pa

from ..progress import report
from .csv_conventions import as_written
from .csv_files import (
    Body,
    TextOptions,
    after_lines,
    is_total,
    long_values,
    starts_total,
    sums_of,
    used_columns,
    with_nulls,
    without_lines,
)
from .csv_layout import (
    ends_in_quotes,
    find_delimiter,
    find_header,
    has_quoted_value,
    uses_quotes,
    without_space_before_quotes,
)
from .csv_values import read_values

PART_CHARS = 16 << 20
#: So many rows from each part are a sample of the whole file.
_SAMPLE_ROWS = 200
#: A quoted value that runs on for so many parts is not waited for.
_LONGEST_VALUE = 8

Typed = Callable[[pa.Table], pa.Table]


def has_more_lines(path: Path, count: int) -> bool:
    if path.suffix.lower() in (".csv", ".tsv", ".txt") and path.stat().st_size <= count:
        return False
    feeds = returns = 0
    with pa.input_stream(path) as stream:
        while max(feeds, returns) <= count and (block := stream.read(1 << 22)):
            feeds += block.count(b"\n")
            returns += 0 if feeds else block.count(b"\r")
    return max(feeds, returns) >= count


def _count_lines(text: str) -> int:
    return text.count("\n") + (text.count("\r") - text.count("\r\n") if "\r" in text else 0)


class _Parts:
    """The rows as text, each followed by the number of its line."""

    def __init__(self, path: Path, options: TextOptions) -> None:
        self._path, self._options = path, options
        self.delimiter = options.delimiter or ""

    def _texts(self) -> Iterator[tuple[str, int]]:
        """Whole rows, and how many lines lie before them."""
        path, options, before = self._path, self._options, 0
        with pa.OSFile(str(path)) as raw:
            codec = {".gz": "gzip", ".zst": "zstd", ".bz2": "bz2", ".lz4": "lz4"}.get(path.suffix)
            stream = pa.input_stream(raw, codec)
            file = io.TextIOWrapper(stream, options.encoding or "utf-8-sig", newline="")
            text, first_line = "", ""
            while True:
                more = file.read(PART_CHARS) + file.readline()
                ended = more if more.endswith(("\n", "\r")) or not more else f"{more}\n"
                text += without_lines(ended, options.skip_lines, before + _count_lines(text))
                if not text:
                    return
                self.delimiter = self.delimiter or find_delimiter(text, ".tsv" in path.name.lower())
                if options.quoted is not False:
                    # The file's first line shows whether a space follows each delimiter.
                    text = without_space_before_quotes(first_line + text, self.delimiter)[len(first_line) :]
                    if more and len(text) < _LONGEST_VALUE * PART_CHARS and ends_in_quotes(text, self.delimiter):
                        continue
                if not before and f"{self.delimiter} " in text.partition("\n")[0]:
                    first_line = f"{self.delimiter} \n"
                yield text, before
                text, before = "", before + _count_lines(text)
                report(f"Reading {path.name}", raw.tell(), 2 * raw.size())

    def __iter__(self) -> Iterator[pa.Table]:
        options, header, stray, has_quoted = self._options, None, None, False
        for text, before in self._texts():
            delimiter = self.delimiter
            quoted = options.quoted is not False and uses_quotes(text, delimiter, options.quoted is True, before)
            if options.quoted is None:
                stray = stray or (None if quoted else (text, before))
                has_quoted = has_quoted or has_quoted_value(text, delimiter)
                if stray and has_quoted:
                    uses_quotes(stray[0], delimiter, True, stray[1])
            if header is None:
                header = find_header(text, delimiter, quoted, options.header, options.na_values)
                text, before = after_lines(text, header.skip), header.skip
            body = Body(text, delimiter, quoted, header._replace(skip=before))
            rows = with_nulls(body.read(options.pad), options.na_values)
            # Under a header that ends with a delimiter, only some parts may have that last column.
            for name in header.names[rows.num_columns :]:
                rows = rows.append_column(name, pa.nulls(len(rows), pa.string()))
            yield rows.append_column("", pa.array(body.lines(len(rows)) + before))


def _same_reading(typed: Typed, evidence: pa.Table, known: pa.Table | None, rows: pa.Table) -> pa.Table | None:
    """The rows' values, unless they change how the evidence is read. That is `known`, or None if it is ambiguous."""
    try:
        both = typed(pa.concat_tables([evidence, rows]))
    except ValueError:
        return rows if known is None else None
    return both[len(evidence) :] if known is not None and both[: len(evidence)].equals(known) else None


def _telling_rows(changes: Callable[[pa.Table], bool], rows: pa.Table) -> pa.Table:
    """A few of the rows that change the reading as they all do."""
    while len(rows) > _SAMPLE_ROWS:
        halves = rows[: len(rows) // 2], rows[len(rows) // 2 :]
        if (half := next(filter(changes, halves), None)) is None:
            break
        rows = half
    return rows


def _write_typed(
    texts: Sequence[Path], evidence: pa.Table, typed: Typed, write: Callable[[int, pa.Table], None]
) -> None:
    """Each part is read together with rows from all over the file, so that all get the same types.

    Rows that change the reading, such as the first with a fraction, join that evidence, and the parts are done again.
    """

    def attempt() -> pa.Table | None:
        try:
            return typed(evidence)
        except ValueError:
            return None

    def changes(rows: pa.Table) -> bool:
        return _same_reading(typed, evidence, known, rows) is None

    known, number, agreeing = attempt(), 0, 0
    while agreeing < len(texts):
        rows = pa.ipc.open_file(pa.py_buffer(texts[number].read_bytes())).read_all()
        if (values := _same_reading(typed, evidence, known, rows)) is None:
            evidence = pa.concat_tables([evidence, _telling_rows(changes, rows)])
            known, agreeing = attempt(), 0
            continue
        if known is not None:
            write(number, pa.Table.from_arrays(values.columns, schema=known.schema))
        number, agreeing = (number + 1) % len(texts), agreeing + 1
    if known is None:
        typed(evidence)


def write_parts(path: Path, options: TextOptions, folder: Path) -> list[str]:
    """Gives the files, in order. Raises ValueError with the bare cause."""
    import pyarrow.parquet as pq

    parts, texts, samples = _Parts(path, options), list[Path](), list[pa.Table]()

    def keep(rows: pa.Table) -> None:
        texts.append(folder / f"{len(texts)}.arrow")
        with pa.ipc.new_file(texts[-1], rows.schema, options=pa.ipc.IpcWriteOptions(compression="lz4")) as file:
            file.write(rows)
        samples.append(rows.take(np.arange(0, len(rows), len(rows) // _SAMPLE_ROWS + 1)))

    used, count, last = set[int](), 0, None
    with long_values():
        for rows in parts:
            used.update(used_columns(rows.remove_column(rows.num_columns - 1)))
            count += len(rows)
            # The last row is held back, since it may be one of totals.
            rows = pa.concat_tables([last, rows]) if last else rows
            keep(rows[:-1])
            last = rows[-1:].combine_chunks()
    if last is None:
        raise ValueError("it has no rows")
    columns, sums = sorted(used), dict[int, list[float]]()

    def typed(rows: pa.Table) -> pa.Table:
        line_of = partial(lambda lines, row: lines[row].as_py(), rows.columns[-1])
        return as_written(
            read_values(rows.select(columns), line_of, parts.delimiter, options.decimal, options.dayfirst), path
        )

    def write(number: int, values: pa.Table) -> None:
        pq.write_table(values, texts[number].with_suffix(".parquet"), row_group_size=122_880, compression="lz4")
        sums[number] = sums_of(values)
        report(f"Reading {path.name}", len(texts) + len(sums), 2 * len(texts))

    cells = (
        [column[0].as_py() for column in last.select(columns).columns] if count > 2 and options.header is None else []
    )
    if starts_total(cells):
        _write_typed(texts, pa.concat_tables(samples), typed, write)
    if not (sums and is_total(cells, np.sum(list(sums.values()), axis=0, dtype=float).tolist())):
        keep(last)
        _write_typed(texts, pa.concat_tables(samples), typed, write)
    for text in texts:
        text.unlink()
    return [str(text.with_suffix(".parquet")) for text in texts]
