"""Python objects for the values that a page's controls give as `{"type": …, "value": …}`."""

import sys
from datetime import UTC, date, datetime, time, timedelta
from decimal import Decimal
from typing import Any
from zoneinfo import ZoneInfo

import numpy as np
import pyarrow as pa

from .core import ask

_DAY_NANOS = 86_400 * 10**9


def _is_typed(value: Any) -> bool:
    return isinstance(value, dict) and isinstance(value.get("value"), str)


def _number(numeral: str) -> int | float | Decimal:
    exact = Decimal(numeral)
    if "." not in numeral and "e" not in numeral.lower():
        return int(exact)
    return float(exact) if repr(float(exact)) == numeral or "e" in numeral.lower() else exact


def _timestamp(nanos: int, zoned: bool) -> Any:
    micros, rest = divmod(nanos, 1000)
    if rest and (pandas := sys.modules.get("pandas")):
        return pandas.Timestamp(nanos, tz=UTC if zoned else None)
    wide = np.datetime64(nanos, "ns") if rest else np.datetime64(micros, "us")
    item = wide.item()
    return item.replace(tzinfo=UTC if zoned else None) if isinstance(item, datetime) else wide


def _object(constant: dict[str, Any]) -> Any:
    """`constant` is a `Constant` of widget/src/kernel/constants.ts. NumPy holds what Python's own types cannot."""
    kind, text, days, nanos = constant["kind"], constant["text"], constant.get("days", 0), int(constant.get("nanos", 0))
    match kind:
        case "date" | "timestamp" if text.endswith("infinity"):
            limit = datetime.min if text.startswith("-") else datetime.max
            return limit.date() if kind == "date" else limit.replace(tzinfo=UTC if constant["zoned"] else None)
        case "date":
            day = np.datetime64(days, "D")
            return day.item() if isinstance(day.item(), date) else day
        case "timestamp":
            return _timestamp(nanos, constant["zoned"])
        case "time":
            return time.max if nanos >= _DAY_NANOS else time.fromisoformat(text)
        case "interval" if constant["months"] or abs(days) >= timedelta.max.days // 2:
            return pa.MonthDayNano([constant["months"], days, nanos])
        case "interval" | "duration":
            return np.timedelta64(nanos, "ns") if nanos % 1000 else timedelta(days, microseconds=nanos // 1000)
        case "binary":
            return text.encode().decode("unicode_escape").encode("latin-1")
        case "boolean":
            return text == "true"
        case "float":
            return float(text)
        case "int":
            return int(text)
        case "decimal":
            return Decimal(text)
    return text


def python_value(encoded: Any) -> Any:
    """GeoJSON stays a dict, and so does a value that cannot be read, which no clause accepts."""
    items = list(encoded) if isinstance(encoded, list) else [encoded]
    if typed := {index: item for index, item in enumerate(items) if _is_typed(item)}:
        constants = ask("", constants=list(typed.values()))["constants"]
        for (index, item), constant in zip(typed.items(), constants, strict=True):
            if constant:
                items[index] = _number(item["value"]) if item["type"] == "NUMBER" else _object(constant)
    return items if isinstance(encoded, list) else items[0]


def zoned_like(value: Any, before: Any, zone: str | None) -> Any:
    """A slider gives the wall-clock time in its column's `zone`. A parameter that had a zone goes on having one."""
    if not (zone and type(value) is datetime and value.tzinfo is None and getattr(before, "tzinfo", None)):
        return value
    rules = datetime.strptime(zone, "%z").tzinfo if zone[0] in "+-" else ZoneInfo(zone)
    # Where the clocks change, a clause takes the later instant.
    return max((value.replace(tzinfo=rules, fold=fold) for fold in (0, 1)), key=datetime.timestamp)
