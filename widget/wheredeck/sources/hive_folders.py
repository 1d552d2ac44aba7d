"""Folders named like `year=2024`, which give a column's value for the files inside them."""

import re
from collections.abc import Sequence
from contextlib import suppress
from datetime import datetime
from pathlib import Path
from urllib.parse import unquote

import pyarrow as pa

# As in DuckDB, a number with a leading zero stays text: 01234 and 1234 are different postcodes.
_INTEGER = re.compile(r"0|-?[1-9][0-9]*")
_DATE = r"([0-9]{4})-([0-9]{1,2})-([0-9]{1,2})"
_MOMENT = re.compile(rf"{_DATE}(?:[ T]([0-9]{{2}}):([0-9]{{2}}):([0-9]{{2}})(?:\.([0-9]{{1,6}}))?)?")


def folder_values(path: str) -> list[tuple[str, str | None]]:
    """The name and the value of each such folder on the way to a file."""
    named = [part.partition("=") for part in Path(path).parent.parts if "=" in part]
    return [(unquote(key), None if text == "__HIVE_DEFAULT_PARTITION__" else unquote(text)) for key, _, text in named]


def _moment(text: str) -> datetime:
    if not (found := _MOMENT.fullmatch(text)):
        raise ValueError
    year, month, day, hour, minute, second, fraction = found.groups("0")
    return datetime(*map(int, (year, month, day, hour, minute, second, fraction.ljust(6, "0"))))  # type: ignore[arg-type]


def partition_column(texts: Sequence[str | None]) -> pa.Array:
    """Integers, dates or timestamps if every value is one, and otherwise text."""
    values = [None if text is None or text.upper() == "NULL" else text for text in texts]
    present = [value for value in values if value is not None]
    with suppress(ValueError):
        if present and all(map(_INTEGER.fullmatch, present)):
            kind = pa.int32() if all(abs(int(text)) < 2**31 for text in present) else pa.int64()
            return pa.array(values, pa.string()).cast(kind).dictionary_encode()
        if present:
            moments = pa.array([None if text is None else _moment(text) for text in values], pa.timestamp("us"))
            return moments.cast(pa.date32()) if all(re.fullmatch(_DATE, text) for text in present) else moments
    return pa.array(texts, pa.string()).dictionary_encode()
