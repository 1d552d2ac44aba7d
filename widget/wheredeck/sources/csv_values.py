"""Gives types to the text of a CSV file. Where a value has two readings, it stops and asks."""

from collections import Counter
from collections.abc import Callable, Iterable, Iterator, Sequence
from concurrent.futures import ThreadPoolExecutor
from contextlib import suppress
from itertools import islice
from typing import Any, NamedTuple

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from ..arrow_types import null_where
from .annotations import stray_metadata
from .csv_dates import DATE_LIKE, TIME_LIKE, read_dates, read_iso, read_times

#: These are missing values only among numbers, dates and booleans: NA is also Namibia.
MISSING = [
    *("NA", "N/A", "n/a", "<NA>", "NULL", "null", "\\N", "None", "NaN", "nan", "NaT", "-"),
    *("#N/A", "#DIV/0!", "#VALUE!", "#REF!", "#NUM!", "#NAME?", "#NULL!"),
]
_SAMPLE_VALUES = 200
YEAR = r"(1[89]|2[01])\d\d"


def each_column(work: Callable[[Any], Any], columns: Iterable[Any]) -> list[Any]:
    """On every core, since pyarrow lets other threads run."""
    with ThreadPoolExecutor(pa.cpu_count(), "wheredeck-csv") as threads:
        return list(threads.map(work, columns))


def without(column: pa.ChunkedArray, missing: Sequence[str]) -> pa.ChunkedArray:
    """With NULL in place of these texts."""
    is_missing = pc.is_in(column, pa.array(missing)) if any(missing) else pc.equal(pc.binary_length(column), 0)
    return null_where(is_missing, column) if pc.any(is_missing).as_py() else column


def _number_pattern(decimal: str) -> str:
    group = "[.,'\u2019\u00a0\u202f]".replace(decimal, "")
    whole, fraction = rf"(\d+|[1-9]\d{{0,2}}({group}\d{{3}})+)", rf"[{decimal}]\d+"
    return rf"^[-+\x{{2212}}]?(({whole}({fraction}|[{decimal}])?|{fraction})([eE][-+]?\d+)?|[iI]nf(inity)?)$"


_NUMBERS = {mark: _number_pattern(mark) for mark in ".,"}
#: Money and percentages are not read as numbers, but they look like them, and the alphabet would misorder them.
_AMOUNTS = r"^[-(]?[$€£] ?-?\d[\d.,]*\)?$|^-?\d[\d.,]*\pZ?[%€]$|^\(\d[\d.,]*\)$|^\d[\d.,]*-$"
_LOOKS = {"numbers": "|".join([*_NUMBERS.values(), _AMOUNTS]), "dates": DATE_LIKE, "times": TIME_LIKE}


def _all_match(values: pa.ChunkedArray, pattern: str) -> bool:
    # The first few settle most columns.
    parts = (values[:100], values)
    return all(pc.all(pc.match_substring_regex(part, pattern), min_count=0).as_py() for part in parts)


def _example(values: pa.ChunkedArray, pattern: str) -> str | None:
    index = pc.index(pc.match_substring_regex(values, pattern), True).as_py()
    return None if index < 0 else str(values[index].as_py())


def looks_of(texts: pa.Array) -> list[str | None]:
    """For each text, "numbers", "dates" or "times" if it looks like one of those."""
    matches = [pc.match_substring_regex(texts, pattern) for pattern in _LOOKS.values()]
    return list(pc.case_when(pc.make_struct(*matches), *_LOOKS).to_pylist())


def _usual_looks(columns: list[pa.ChunkedArray]) -> Iterator[str | None]:
    """What at least half of each column's values look like, judged by some from all along it."""
    present = (column.drop_null() for column in columns)
    samples = [each.take(np.arange(0, len(each), len(each) // _SAMPLE_VALUES + 1)).combine_chunks() for each in present]
    # All at once, since compiling the patterns takes longer than matching a sample.
    looks = iter(looks_of(pa.chunked_array(samples, pa.string()).combine_chunks()))
    for sample in samples:
        counts = Counter(islice(looks, len(sample)))
        yield next((look for look in _LOOKS if 2 * counts[look] >= len(sample) > 0), None)


def _decimal_marks(columns: list[tuple[str, pa.ChunkedArray]], delimiter: str) -> list[str]:
    """The decimal mark of each column of numbers. Other columns are evidence only if its values leave it open."""
    fitting = [[mark for mark in ".," if _all_match(values, _NUMBERS[mark])] for _, values in columns]
    with_comma = (values for (_, values), marks in zip(columns, fitting, strict=True) if marks == [","])
    if delimiter != ";" and not any(_example(values, ",") for values in with_comma):
        # With no sign of a decimal comma, 192.168.100.200 is no number.
        fitting = [["."] if marks == [","] else marks for marks in fitting]
    certain = [(values, marks[0]) for (_, values), marks in zip(columns, fitting, strict=True) if len(marks) == 1]

    def settle(name: str, values: pa.ChunkedArray) -> str:
        if not (value := _example(values, "[.,]")):
            return "."
        mark, other = ".," if "." in value else ",."
        is_decimal = any(own == mark for _, own in certain)
        with_other = [each for each, own in certain if own == other]
        if not with_other and (is_decimal or (mark == "." and delimiter != ";")):
            return mark
        # A decimal comma elsewhere is too little to turn 48.856 into 48856. It may be a list, such as "1,2".
        groups = (mark == "," and delimiter != ";") or any(_example(each, f"[{mark}]") for each in with_other)
        if with_other and not is_decimal and (groups or _example(values, r"^-?\d+$")):
            return other
        if is_decimal and not groups:
            return mark
        raise ValueError(
            f"the value {value} of the column {name} may have decimals or thousands. "
            'Say which mark is the decimal one: wheredeck.read_csv(path, decimal=",") or decimal="."'
        )

    def commoner(values: pa.ChunkedArray) -> str:
        return max(".,", key=lambda mark: pc.sum(pc.match_substring_regex(values, _NUMBERS[mark])).as_py())

    return [
        settle(name, values) if len(marks) == 2 else marks[0] if marks else commoner(values)
        for (name, values), marks in zip(columns, fitting, strict=True)
    ]


def _bytes_of(values: pa.ChunkedArray) -> Iterator[Any]:
    for chunk in values.chunks:
        _, offsets, data = chunk.buffers()
        start, end = np.frombuffer(offsets, np.int32)[[chunk.offset, chunk.offset + len(chunk)]]
        yield np.frombuffer(data[start:end] if data else b"", np.int8)


def _least_byte(values: pa.ChunkedArray) -> int:
    """Negative if any text is not ASCII."""
    return min((int(part.min(initial=127)) for part in _bytes_of(values)), default=127)


def trimmed(values: pa.ChunkedArray) -> pa.ChunkedArray:
    return values if _least_byte(values) > ord(" ") else pc.utf8_trim_whitespace(values)


def _has_only_digits(text: Any, extra: bytes) -> bool:
    """Or a minus, a point, or "/", which lies between those and the digits and which no cast takes."""
    others = text[(text < ord("-")) | (text > ord("9"))]
    return not others.tobytes().translate(None, extra)


def _read_plain(values: pa.ChunkedArray) -> tuple[pa.ChunkedArray | None, pa.ChunkedArray]:
    """Numbers as programs write them, which need no pattern matched; and as many values as show their decimal mark."""
    first, parts = values[:100], list(_bytes_of(values))
    has_points = any((part == ord(".")).any() for part in parts)
    if not all(_has_only_digits(part, b"eE+" if has_points else b"") for part in parts):
        return None, values
    with suppress(pa.ArrowInvalid):
        if not has_points:
            zeros = values.filter(pc.or_(pc.starts_with(values, "0"), pc.starts_with(values, "-0")))
            if not _example(zeros, r"^-?0\d"):
                return values.cast(pa.int64()), first
        elif not _all_match(first, _NUMBERS[","]):
            return values.cast(pa.float64()), first
    return None, values


def _read_numbers(values: pa.ChunkedArray, mark: str) -> pa.ChunkedArray | None:
    """NULL for each value that is no number. None for codes: digits with a leading zero, and never a fraction."""
    if not _all_match(values, rf"^-?\d+([{mark}]\d+)?$"):
        values = null_where(pc.invert(pc.match_substring_regex(values, _NUMBERS[mark])), values)
        values = pc.replace_substring_regex(pc.replace_substring(values, "\u2212", "-"), rf"^\+|[^-+\w{mark}]", "")
    if not _all_match(values, r"^-?\d{1,38}$"):
        return (values if mark == "." else pc.replace_substring(values, ",", ".")).cast(pa.float64())
    if _example(values, r"^-?0\d"):
        return None
    with suppress(pa.ArrowInvalid):
        return values.cast(pa.int64())
    # As a float, a long identifier would lose digits.
    return values.cast(pa.decimal128(38))


def _with_ascii_digits(values: pa.ChunkedArray) -> pa.ChunkedArray:
    """East Asian keyboards type digits of full width."""
    if _least_byte(values) >= 0 or not _example(values, r"[\x{ff10}-\x{ff19}]"):
        return values
    return pc.utf8_normalize(values, "NFKC")


def _with_leading_minus(values: pa.ChunkedArray) -> pa.ChunkedArray:
    """Accounts write a negative number as `(1.5)` or `1.5-`. A year that is written so is not one."""
    is_marked = pc.or_(pc.ends_with(values, ")"), pc.ends_with(values, "-"))
    if not pc.any(is_marked).as_py() or not _example(values, r"^-?\d[\d.,]*$|\d[.,]\d+[-)]$"):
        return values
    signed = pc.replace_substring_regex(values, r"^\((\d[\d.,']*)\)$|^(\d[\d.,']*)-$", r"-\1\2")
    return pc.if_else(pc.match_substring_regex(signed, rf"^-{YEAR}$"), values, signed)


class _Column(NamedTuple):
    #: With NULL for each missing value, and each number spelt in the usual way.
    texts: pa.ChunkedArray
    #: As `_read_plain` gives them.
    numbers: pa.ChunkedArray | None
    evidence: pa.ChunkedArray
    dates: pa.ChunkedArray | None = None


def _prepared(texts: pa.ChunkedArray) -> _Column:
    """A column that a cast reads as it stands has nothing in it to tidy."""
    if (plain := _read_plain(texts))[0] is not None:
        return _Column(texts, *plain)
    if (dates := read_iso(texts)) is not None:
        return _Column(texts, None, texts, dates)
    tidy = _with_leading_minus(_with_ascii_digits(without(texts, MISSING)))
    return _Column(tidy, *(plain if tidy is texts else _read_plain(tidy)))


def _typed_columns(
    names: list[str], columns: list[_Column], delimiter: str, decimal: str | None, dayfirst: bool | None
) -> Iterator[tuple[str | None, pa.ChunkedArray | None]]:
    """What each column looks like, and its values as that."""
    looks = list(_usual_looks([column.texts for column in columns]))
    numeric = [index for index, look in enumerate(looks) if look == "numbers"]
    evidence = [(names[index], columns[index].evidence) for index in numeric]
    marks = dict(
        zip(numeric, [decimal] * len(numeric) if decimal else _decimal_marks(evidence, delimiter), strict=True)
    )

    def read(index: int) -> pa.ChunkedArray | None:
        (values, numbers, _, dates), look = columns[index], looks[index]
        if look == "numbers":
            known = numbers if marks[index] == "." else None
            return _read_numbers(values, marks[index]) if known is None else known
        if look == "dates" and dates is not None:
            return dates
        if look:
            return read_times(values) if look == "times" else read_dates(names[index], values, dayfirst)
        is_boolean = values.null_count < len(values) and _all_match(values, "^(?i:true|false)$")
        return pc.equal(pc.utf8_lower(values), "true") if is_boolean else None

    return zip(looks, each_column(read, range(len(columns))), strict=True)


def read_values(
    text: pa.Table, line_of: Callable[[int], int], delimiter: str, decimal: str | None, dayfirst: bool | None
) -> pa.Table:
    """A column whose values are not all of one type stays text. If most are, its field names the first that is not."""
    prepared = each_column(_prepared, text.columns)
    present = [column.texts for column in prepared]
    fields, columns = list(text.schema), text.columns
    for index, (look, typed) in enumerate(_typed_columns(text.column_names, prepared, delimiter, decimal, dayfirst)):
        if typed is not None and typed.null_count == present[index].null_count:
            fields[index], columns[index] = fields[index].with_type(typed.type), typed
        elif typed is not None and look:
            row = pc.index(pc.and_(pc.is_null(typed), pc.is_valid(present[index])), True).as_py()
            fields[index] = fields[index].with_metadata(stray_metadata(look, columns[index][row].as_py(), line_of(row)))
    return pa.Table.from_arrays(columns, schema=pa.schema(fields))
