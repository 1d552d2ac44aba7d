"""Parameter values, to and from the JSON form that the TypeScript core reads."""

import json
import math
import sys
from collections.abc import Iterable, Iterator, Mapping
from datetime import UTC, date, datetime, time, timedelta
from decimal import Decimal
from enum import Enum
from hashlib import sha256
from itertools import islice
from typing import Any, NoReturn
from uuid import UUID

import numpy as np
import pyarrow as pa

from .errors import WhereError
from .param_objects import python_value, zoned_like

_MAX_SAFE_INTEGER = 2**53 - 1
#: A list or a geometry whose JSON is longer than this is not widget state. A browser pulls it, in parts.
_HELD_CHARS = 1 << 20
#: An iterator may be endless.
_MAX_ITERATED = 2_000_000
#: The immutable types that a control's text can become.
_SPELLED = (date, time, timedelta, Decimal, np.generic, pa.MonthDayNano)


def _typed(kind: str, value: object) -> dict[str, str]:
    return {"type": kind, "value": str(value)}


def _is_missing(value: object) -> bool:
    pandas = sys.modules.get("pandas")
    if pandas and (value is pandas.NaT or value is pandas.NA):
        return True
    return value is None or (isinstance(value, np.datetime64 | np.timedelta64) and bool(np.isnat(value)))


def _is_geometry(value: object) -> bool:
    # Asked of the class, because reading the property converts every vertex.
    return hasattr(type(value), "__geo_interface__") or hasattr(value, "__geo_interface__")


def _timestamp(value: datetime) -> dict[str, str]:
    precision = "_NS" if getattr(value, "nanosecond", 0) else ""
    if value.utcoffset() is None:
        return _typed(f"TIMESTAMP{precision}", value.isoformat(" "))
    return _typed(f"TIMESTAMPTZ{precision}", value.astimezone(UTC).isoformat(" "))


def _interval(nanoseconds: int) -> dict[str, str]:
    micros, rest = divmod(nanoseconds, 1000)
    return _typed("INTERVAL", f"{nanoseconds} nanoseconds" if rest else f"{micros} microseconds")


def _numpy_scalar(value: "np.generic[Any]") -> Any:
    item = value.item()
    # `item` gives a bare count for a time that Python's own types cannot hold.
    if isinstance(value, np.datetime64) and isinstance(item, int):
        unit = np.datetime_data(value.dtype)[0]
        if unit in ("Y", "M", "W", "D"):
            return _typed("DATE", value.astype("datetime64[D]"))
        return _typed("TIMESTAMP_NS" if unit in ("ns", "ps", "fs", "as") else "TIMESTAMP", value)
    if isinstance(value, np.timedelta64) and isinstance(item, int):
        unit = np.datetime_data(value.dtype)[0]
        if unit in ("Y", "M"):
            return _typed("INTERVAL", f"{item * (12 if unit == 'Y' else 1)} months")
        return _interval(int(value.astype("timedelta64[ns]").astype(np.int64)))
    return _scalar(float(item) if isinstance(item, np.floating) else item)


def _scalar(value: Any) -> Any:
    if _is_missing(value):
        return None
    match value:
        case np.generic():
            return _numpy_scalar(value)
        case pa.Scalar():
            return _scalar(value.as_py())
        case Enum():
            return _scalar(value.value)
        case UUID():
            return str(value)
        case bool() | str():
            return value
        case int():
            return value if abs(value) <= _MAX_SAFE_INTEGER else _typed("NUMBER", value)
        case float() if math.isfinite(value):
            # JSON would make 2.0 an integer, and `x // 2` is not `x // 2.0`.
            return _typed("NUMBER", repr(value)) if value.is_integer() else value
        case Decimal() if value.is_finite():
            return _typed("NUMBER", format(value, "f"))
        case float() | Decimal():
            return _typed("DOUBLE", float(value))
        case datetime():
            return _timestamp(value)
        case date():
            return _typed("DATE", value.isoformat())
        case time() if value.tzinfo is None:
            return _typed("TIME", value.isoformat())
        case timedelta():
            micros = (value.days * 86_400 + value.seconds) * 10**6 + value.microseconds
            return _interval(micros * 1000 + getattr(value, "nanoseconds", 0))
        case pa.MonthDayNano():
            clock = _interval(value.nanoseconds)["value"]
            return _typed("INTERVAL", f"{value.months} months {value.days} days {clock}")
        case bytes() | bytearray():
            return _typed("BLOB", "".join(f"\\x{byte:02X}" for byte in value))
        case {"type": str(kind), "value": str(text)}:
            return _typed(kind, text)
        case {"type": str()}:
            return json.loads(json.dumps(value))
        case _ if _is_geometry(value):
            from .geometry.shape_params import encode_shape

            return encode_shape(value)
    raise TypeError(
        f"expected a number, text, boolean, date, time, duration, geometry, None or list, not {type(value).__name__}"
    )


def _items(values: Iterable[Any]) -> list[Any]:
    """Most long lists are all texts or all integers, which are their own JSON form."""
    is_numpy = getattr(getattr(values, "dtype", None), "kind", "") in ("i", "u") and hasattr(values, "tolist")
    items = values.tolist() if is_numpy else list(values)  # type: ignore[attr-defined]
    kinds = set(map(type, items))
    is_plain = kinds == {str} or (kinds == {int} and max(max(items), -min(items)) <= _MAX_SAFE_INTEGER)
    return list(items) if is_plain else list(map(_scalar, items))


def _encode(name: object, value: Any) -> Any:
    if not isinstance(name, str):
        raise WhereError(f"A parameter's name is text, not {name!r}.")
    try:
        if isinstance(value, np.ndarray) and value.ndim == 0:
            return _scalar(value[()])
        if (
            isinstance(value, Iterable)
            and not _is_geometry(value)
            and not isinstance(value, str | bytes | bytearray | Mapping | pa.MonthDayNano)
        ):
            return _items(value)
        return _scalar(value)
    except TypeError as error:
        raise WhereError(f"Cannot use the parameter ${name}: {error}.") from None


def _kept(name: str, value: Any) -> Any:
    if not isinstance(value, Iterator):
        return value
    items = list(islice(value, _MAX_ITERATED + 1))
    if len(items) > _MAX_ITERATED:
        raise WhereError(f"The limit is {_MAX_ITERATED:,} values, and ${name} gives more.", "limit")
    return items


def read_once(values: Mapping[str, Any]) -> dict[str, Any]:
    """The parameters with a list in place of each iterator, which would be empty when it was read again."""
    return {name: _kept(name, value) for name, value in values.items()}


class Params(dict[str, Any]):
    """The parameters as they were given. It is read-only, since a change in place would reach nobody."""

    def __init__(self, values: Mapping[str, Any], encoded: Mapping[str, Any] | None = None) -> None:
        """`encoded` has the JSON form of any values whose form is already settled."""
        if not isinstance(values, Mapping):
            raise WhereError(f"params is a dict of names and values, not {type(values).__name__}.")
        super().__init__(read_once(values))
        known = encoded or {}
        self.encoded = {name: known[name] if name in known else _encode(name, value) for name, value in self.items()}
        #: As a browser gets them: each large value is held here, and its digest stands for it.
        self.sent = dict(self.encoded)
        self._held: dict[str, bytes] = {}
        for name, value in self.encoded.items():
            if isinstance(value, list | dict) and len(text := json.dumps(value).encode()) > _HELD_CHARS:
                self._held[digest := sha256(text).hexdigest()] = text
                self.sent[name] = {"held": digest}
        self.held_bytes = sum(map(len, self._held.values()))
        #: Equal for equal parameters.
        self.text = json.dumps(self.sent, sort_keys=True)

    def held(self, digest: Any) -> bytes:
        if not isinstance(digest, str) or digest not in self._held:
            raise ValueError("The parameter has been replaced.")
        return self._held[digest]

    def in_full(self, sent: Mapping[str, Any]) -> dict[str, Any]:
        """A browser's parameters, with the value in place of each digest."""
        return {
            name: json.loads(self.held(value["held"])) if isinstance(value, dict) and "held" in value else value
            for name, value in sent.items()
        }

    def replaced(self, values: Any) -> "Params":
        """A new set. A time or a number that stays keeps its spelling, since `1 day` is not always 24 hours."""
        if isinstance(values, Params):
            return values
        given = values.items() if isinstance(values, Mapping) else ()
        same = [name for name, value in given if name in self and value is self[name] and isinstance(value, _SPELLED)]
        return Params({} if values is None else values, {name: self.encoded[name] for name in same})

    def edited(self, sent: Any, zone: str | None = None) -> "Params":
        """The set that a browser sent, with the original object wherever a value is unchanged.

        `zone` is that of the clause's timestamp columns.
        """
        if not isinstance(sent, dict):
            return Params(sent)
        values, encoded = {}, {}
        for name, value in sent.items():
            if name in self and json.dumps(value) == json.dumps(self.sent[name]):
                values[name], encoded[name] = self[name], self.encoded[name]
            else:
                encoded[name] = _encode(name, value)
                values[name] = zoned_like(python_value(encoded[name]), self.get(name), zone)
        return Params(values, encoded)

    def __reduce__(self) -> tuple[Any, ...]:
        return Params, (dict(self),)

    def _refuse(self, *args: Any, **kwargs: Any) -> NoReturn:
        raise TypeError('params cannot be changed in place. Assign a new set: m.params = m.params | {"name": value}')

    __setitem__ = __delitem__ = clear = pop = popitem = setdefault = update = _refuse

    def __ior__(self, other: Any) -> Any:  # type: ignore[misc]
        return self | other
