"""Reads dates and times as spreadsheets, GIS programs and data portals write them. One column may mix their forms."""

import re
from collections.abc import Callable
from contextlib import suppress
from datetime import date
from functools import partial

import pyarrow as pa
import pyarrow.compute as pc

_MONTHS = "january february march april may june july august september october november december".split()  # noqa: SIM905
_MONTH_NUMBERS = {name[:size]: number for number, name in enumerate(_MONTHS, 1) for size in (3, 4, 9)}
_MONTH = f"(?:{'|'.join(_MONTH_NUMBERS)})"
_WEEKDAY = r"(?:(?:mon|tue|wed|thu|fri|sat|sun)[a-z]*\.?,? )?"
_DAY, _YEAR = r"(\d\d?)(?:st|nd|rd|th)?", r"(\d{4}|\d\d)"
#: Each form of a date, and the order of its parts. With no order, either the day or the month is first.
_FORMS = {
    r"(\d{4})[-/.](\d\d?)[-/.](\d\d?)": "ymd",
    rf"(\d\d?)[-/.](\d\d?)[-/.]{_YEAR}": "",
    rf"{_DAY}[-/. ]*({_MONTH})[-/., ]*{_YEAR}": "dmy",
    rf"({_MONTH})[-/. ]*{_DAY}[-/, ]+{_YEAR}": "mdy",
    rf"(\d{{4}})[-/ ]({_MONTH})[-/ ]{_DAY}": "ymd",
}
_PARTS = (
    r"(?is)^(?P<date>.*?)(?:(?:^|T|,? at |[ ,:]+)(?P<clock>\d\d?:\d\d(?::\d\d)?)(?:[.,](?P<fraction>\d{1,9}))?"
    r"\pZ?(?P<half>[ap]\.?m\.?)? ?(?P<zone>.*))?$"
)
_ISO_TYPES = (pa.date32(), *(pa.timestamp(unit, zone) for zone in (None, "UTC") for unit in ("us", "ns")))
_EPOCH = date(1970, 1, 1).toordinal()
_DAY_SECONDS = 86_400

#: Text that a person would take for a date or a time of day. Not all of it can be read, such as `Feb-21`.
DATE_LIKE = (
    rf"(?i)^{_WEEKDAY}(?:{'|'.join(_FORMS)}|{_MONTH}[-. ]+\d{{1,4}}|\d\d?[- ]{_MONTH}|\d\d?/\d{{4}}"
    r"|\d\d?\.?[- ][^\d\s]{3,10}[- ](?:19|20)\d\d)(?:[T ,:].{0,5}\d[:.]\d\d.{0,40}|[ ,]+\d\d? ?[ap]m)?$"
)
TIME_LIKE = r"(?i)^\d\d?(?::\d\d[\d:.,]*\pZ?(?:[ap]\.?m\.?|z|[-+][\d:]+)?| ?[ap]m)$"


def _days(text: str, dayfirst: bool) -> int | None:
    for pattern, order in _FORMS.items():
        if found := re.fullmatch(_WEEKDAY + pattern, text.lower()):
            parts = dict(zip(order or ("dmy" if dayfirst else "mdy"), found.groups(), strict=True))
            year = int(parts["y"])
            # As in DuckDB, pandas and C, two digits are a year from 1969 to 2068.
            year += 0 if len(parts["y"]) == 4 else 2000 if year < 69 else 1900
            with suppress(ValueError):
                return date(year, int(_MONTH_NUMBERS.get(parts["m"], parts["m"])), int(parts["d"])).toordinal() - _EPOCH
    return None


def _seconds(text: str) -> int | None:
    """Of text such as `8:30 PM`, whose last part may be empty."""
    clock, half = text.lower().split(" ")
    hour, minute, second = map(int, [*(clock or "0:0").split(":"), "0"][:3])
    if minute > 59 or second > 59 or (half and hour > 12):
        return None
    seconds = (hour % 12 + 12 * (half[0] == "p") if half else hour) * 3600 + minute * 60 + second
    return seconds if seconds <= _DAY_SECONDS else None


def _offset(zone: str) -> int | None:
    found = re.fullmatch(r"(?:Z|UTC|GMT)?(?:([-+])(\d\d?)(?::?(\d\d))?)?", zone.upper())
    return found and int(f"{found[1] or ''}1") * (int(found[2] or 0) * 3600 + int(found[3] or 0) * 60)


def _each_distinct(texts: pa.ChunkedArray, read: Callable[[str], int | None]) -> pa.ChunkedArray:
    """A column has few distinct days, clock readings or zones, however many rows it has."""
    distinct = texts.unique().drop_null()
    return pa.array(map(read, distinct.to_pylist()), pa.int64()).take(pc.index_in(texts, distinct))


def _ticks(seconds: pa.ChunkedArray, fraction: pa.ChunkedArray) -> tuple[pa.ChunkedArray, str]:
    """In microseconds, unless a value needs nanoseconds. Those that nanoseconds cannot hold are then NULL."""
    nanos = pc.utf8_rpad(fraction, 9, "0").cast(pa.int64())
    micros = pc.divide(nanos, 1000)
    if pc.multiply(micros, 1000).equals(nanos):
        return pc.add(pc.multiply(seconds, 10**6), micros), "us"
    fits = pc.less(pc.abs(seconds), 2**63 // 10**9)
    return pc.if_else(fits, pc.add(pc.multiply(seconds, 10**9), nanos), None), "ns"


def _split(values: pa.ChunkedArray) -> tuple[pa.ChunkedArray, ...]:
    """The date's text, the seconds since midnight, their fraction's text, and the zone's text."""
    day, clock, fraction, half, zone = pc.extract_regex(values, _PARTS).flatten()
    return day, _each_distinct(pc.binary_join_element_wise(clock, half, " "), _seconds), fraction, zone


def read_times(values: pa.ChunkedArray) -> pa.ChunkedArray:
    """NULL for each value that is not a time of day."""
    day, seconds, fraction, zone = _split(values)
    is_time = pc.and_(pc.and_(pc.equal(day, ""), pc.equal(zone, "")), pc.less(seconds, _DAY_SECONDS))
    ticks, unit = _ticks(pc.if_else(is_time, seconds, None), fraction)
    return ticks.cast(pa.time64(unit))


def _read_days(name: str, texts: pa.ChunkedArray, dayfirst: bool | None) -> pa.ChunkedArray:
    orders = [order for order in (True, False) if dayfirst in (None, order)]
    readings = [_each_distinct(texts, partial(_days, dayfirst=order)) for order in orders]
    best, *others = sorted(readings, key=lambda days: days.null_count)
    if others and others[0].null_count == texts.null_count and not best.equals(others[0]):
        raise ValueError(
            f"the date {texts.filter(pc.not_equal(*readings))[0]} of the column {name} may start with the day or "
            "the month. Say which: wheredeck.read_csv(path, dayfirst=True) or dayfirst=False"
        )
    return best


def read_iso(values: pa.ChunkedArray) -> pa.ChunkedArray | None:
    """None unless every value is in one of the forms of ISO 8601."""
    for kind in _ISO_TYPES:
        with suppress(pa.ArrowInvalid):
            values[:100].cast(kind)
            return values.cast(kind)
    return None


def read_dates(name: str, values: pa.ChunkedArray, dayfirst: bool | None) -> pa.ChunkedArray:
    """Dates, or timestamps if any value has a time. NULL for each value that cannot be read."""
    if (iso := read_iso(values)) is not None:
        return iso
    if not pc.any(pc.match_substring(values, ":")).as_py():
        return _read_days(name, values, dayfirst).cast(pa.int32()).cast(pa.date32())
    day, seconds, fraction, zone = _split(values)
    seconds = pc.add(pc.multiply(_read_days(name, day, dayfirst), _DAY_SECONDS), seconds)
    offsets, has_zone = _each_distinct(zone, _offset), pc.not_equal(zone, "")
    is_zoned = pc.mean(has_zone).as_py() > 0.5
    # Times with no zone can stand beside times in UTC, but beside no others.
    if not is_zoned:
        offsets = pc.if_else(pc.equal(offsets, 0), offsets, None)
    elif pc.any(pc.not_equal(offsets, 0)).as_py():
        offsets = pc.if_else(has_zone, offsets, None)
    ticks, unit = _ticks(pc.subtract(seconds, offsets), fraction)
    return ticks.cast(pa.timestamp(unit, "UTC" if is_zoned else None))
