"""Gives types to the text of a CSV file. Where a value has two readings, it stops and asks."""

from contextlib import suppress

import pyarrow as pa
import pyarrow.compute as pc

from ..database import connect

# These are missing values only among numbers, dates and booleans: NA is also Namibia.
_MISSING = [
    "NA",
    "N/A",
    "n/a",
    "NULL",
    "null",
    "None",
    "NaN",
    "nan",
    "-",
    "#N/A",
    "#DIV/0!",
    "#VALUE!",
    "#REF!",
    "#NUM!",
]
_DAY_OR_MONTH_FIRST = r"^\d\d?[./-]\d\d?[./-](\d{4}|\d\d)( \d\d?:\d\d.*)?$"
_TIMES = ("", " %H:%M", " %H:%M:%S", " %H:%M:%S.%f", " %I:%M %p", " %I:%M:%S %p")
_ISO_TYPES = (pa.date32(), *(pa.timestamp(unit, zone) for zone in (None, "UTC") for unit in ("us", "ns")))


def _number_pattern(decimal: str) -> str:
    """A leading zero marks a code, which stays text."""
    group = "[.,'\u2019\u00a0\u202f]".replace(decimal, "")
    whole, fraction = rf"(0|[1-9]\d*|[1-9]\d{{0,2}}({group}\d{{3}})+)", rf"[{decimal}]\d+"
    return rf"^[-+\x{{2212}}]?(({whole}({fraction})?|{fraction})([eE][-+]?\d+)?|[iI]nf(inity)?)$"


def _all_match(values: pa.ChunkedArray, pattern: str) -> bool:
    # The first few settle most columns.
    parts = (values[:100], values)
    return all(pc.all(pc.match_substring_regex(part, pattern), min_count=0).as_py() for part in parts)


def _example(values: pa.ChunkedArray, pattern: str) -> str | None:
    index = pc.index(pc.match_substring_regex(values, pattern), True).as_py()
    return None if index < 0 else str(values[index].as_py())


def _decimal_marks(names: list[str], columns: list[pa.ChunkedArray], delimiter: str) -> str:
    """The marks to try on each column, in order."""
    certain, doubtful = set(), []
    for name, values in zip(names, columns, strict=True):
        marks = [mark for mark in ".," if _all_match(values, _number_pattern(mark))]
        if len(marks) == 1 and _example(values, f"[{marks[0]}]"):
            certain.add(marks[0])
        elif len(marks) == 2 and (value := _example(values, "[.,]" if delimiter == ";" else ",")):
            doubtful.append(f"the value {value} of the column {name}")
    if doubtful and len(certain) != 1:
        raise ValueError(
            f"{doubtful[0]} may have decimals or thousands. "
            'Say which mark is the decimal one: wheredeck.read_csv(path, decimal=",") or decimal="."'
        )
    return "".join(mark for mark in ".," if mark in certain) or "."


def _numbers(values: pa.ChunkedArray, marks: str) -> pa.ChunkedArray | None:
    mark = next((mark for mark in marks if _all_match(values, _number_pattern(mark))), None)
    if mark is None:
        return None
    plain = pc.replace_substring_regex(pc.replace_substring(values, "\u2212", "-"), rf"^\+|[^-+\w{mark}]", "")
    if not _all_match(plain, r"^-?\d{1,38}$"):
        return pc.replace_substring(plain, ",", ".").cast(pa.float64())
    with suppress(pa.ArrowInvalid):
        return plain.cast(pa.int64())
    # As a float, a long identifier would lose digits.
    return plain.cast(pa.decimal128(38))


def _parse_dates(values: pa.ChunkedArray, order: tuple[str, ...]) -> pa.ChunkedArray | None:
    formats = [mark.join(order) + time for mark in "./- " for time in _TIMES]
    kind = "TIMESTAMP" if _example(values, ":") else "DATE"
    with connect() as database:
        texts = database.from_arrow(pa.table({"text": values}))
        dates = pa.table(texts.project(f"try_strptime(text, {formats})::{kind}")).column(0)
    return dates if dates.null_count == values.null_count else None


def _local_dates(name: str, values: pa.ChunkedArray, dayfirst: bool | None) -> pa.ChunkedArray | None:
    year = "%Y" if _example(values, r"^\d+\D\d+\D\d{4}") else "%y"
    orders = [order for is_day, order in ((True, ("%d", "%m")), (False, ("%m", "%d"))) if dayfirst in (None, is_day)]
    readings = [dates for order in orders if (dates := _parse_dates(values, (*order, year))) is not None]
    if len(readings) == 2 and not readings[0].equals(readings[1]):
        raise ValueError(
            f"the date {values.filter(pc.not_equal(*readings))[0]} of the column {name} may start with the day or "
            "the month. Say which: wheredeck.read_csv(path, dayfirst=True) or dayfirst=False"
        )
    return readings[0] if readings else None


def _typed(name: str, values: pa.ChunkedArray, marks: str, dayfirst: bool | None) -> pa.ChunkedArray | None:
    if values.null_count == len(values):
        return None
    if _all_match(values, "^(?i:true|false)$"):
        return pc.equal(pc.utf8_lower(values), "true")
    if _all_match(values, _DAY_OR_MONTH_FIRST):
        return _local_dates(name, values, dayfirst)
    if _all_match(values, r"^\d{4}[-/.]\d\d?[-/.]\d"):
        for kind in _ISO_TYPES:
            with suppress(pa.ArrowInvalid):
                return values.cast(kind)
        return _parse_dates(values, ("%Y", "%m", "%d"))
    if _all_match(values, r"^\d\d?[- ][A-Za-z]{3}[- ]\d{4}"):
        return _parse_dates(values, ("%d", "%b", "%Y"))
    return _numbers(values, marks)


def read_values(text: pa.Table, delimiter: str, decimal: str | None, dayfirst: bool | None) -> pa.Table:
    """A column whose values are not all of one type stays text."""
    names = text.column_names
    present = [pc.if_else(pc.is_in(column, pa.array(_MISSING)), None, column) for column in text.columns]
    marks = decimal or _decimal_marks(names, present, delimiter)
    typed = [_typed(name, values, marks, dayfirst) for name, values in zip(names, present, strict=True)]
    return pa.Table.from_arrays([text[i] if column is None else column for i, column in enumerate(typed)], names)
