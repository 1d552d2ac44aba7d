"""Options as Python gives them, brought to JSON. The core decides whether the result is a good one."""

import datetime
from collections.abc import Mapping, Sequence
from numbers import Integral, Real
from typing import Any

import numpy as np

from .errors import WhereError


def _hex(color: Any) -> Any:
    """Red, green, blue and perhaps alpha: fractions, as in matplotlib, or whole numbers up to 255, as in lonboard."""
    is_channels = isinstance(color, Sequence | np.ndarray) and not isinstance(color, str) and len(color) in (3, 4)
    if not is_channels or not all(isinstance(part, Real) and 0 <= float(part) <= 255 for part in color):
        return color
    levels = np.round(np.asarray(color, float) * (1 if max(color) > 1 else 255)).astype(np.uint8)
    return f"#{levels.tobytes().hex()}".removesuffix("ff" if len(levels) == 4 else "")


def _colors(cmap: Any) -> Any:
    if isinstance(cmap, Mapping):
        return {category: _hex(color) for category, color in cmap.items()}
    if callable(cmap) and hasattr(cmap, "N"):  # matplotlib's
        cmap = cmap(np.arange(cmap.N))
    cmap = getattr(cmap, "hex_colors", cmap)  # palettable's
    return [_hex(color) for color in cmap] if isinstance(cmap, list | tuple | np.ndarray) else cmap


def _tiles(provider: Any) -> dict[str, Any]:
    """Of an xyzservices provider."""
    try:
        url = provider.build_url()
    except ValueError as error:
        raise WhereError(f"basemap cannot be {provider.name}: {error}", "type") from None
    url = url.replace("{y}", "{-y}") if provider.get("tms") else url
    credit = provider.get("html_attribution") or provider.get("attribution", "")
    return {"url": url, "attribution": credit, "maxZoom": provider.get("max_zoom", 19)}


def _json(name: str, value: Any) -> Any:
    if value is None or isinstance(value, str | bool):
        return value
    if isinstance(value, Mapping):
        return {str(key): _json(name, item) for key, item in value.items()}
    if isinstance(value, datetime.date | datetime.time):
        return str(value)
    if name == "crs" and hasattr(value, "to_wkt"):
        return value.to_string()
    if isinstance(value, Integral):
        return int(value)
    if isinstance(value, Real) and np.isfinite(float(value)):
        return float(value)
    if isinstance(value, np.bool_):
        return bool(value)
    if isinstance(value, tuple | list | range) or getattr(value, "ndim", 0) == 1:
        return [_json(name, item) for item in value]
    raise WhereError(f"{name} cannot be {value!r}.", "type")


def plain(name: str, value: Any, num_rows: int) -> Any:
    if name == "slice" and isinstance(value, slice | range):
        if value.step not in (None, 1):
            raise WhereError(f"slice cannot be {value!r}.", "type")
        start, end, _ = slice(value.start, value.stop).indices(num_rows)
        return [start, max(start, end)]
    if name == "cmap":
        value = _colors(value)
    elif name in ("color", "fill", "stroke"):
        value = _hex(value)
    elif name == "basemap" and hasattr(value, "build_url"):
        value = _tiles(value)
    elif name == "bins" and np.iterable(value) and not isinstance(value, str):
        # An infinite bound says no more than the open class at that end does.
        value = [bound for bound in value if not (isinstance(bound, float) and np.isinf(bound))]
    return _json(name, value)
