"""Shapes from the forms that no Arrow type announces: GeoJSON, hex WKB and H3 ids."""

import json
from collections.abc import Sequence
from contextlib import suppress
from typing import Any

import numpy as np
import shapely

from .parts import Shapes


def _lacks_numbers(part: Any) -> bool:
    if isinstance(part, list):
        return any(map(_lacks_numbers, part if part and isinstance(part[0], list) else part[:2]))
    return part is None or part != part


def _cut_to_xyz(part: Any) -> Any:
    return list(map(_cut_to_xyz, part)) if part and isinstance(part[0], list) else part[:3]


def _lenient(geometry: Any) -> Any:
    """What GEOS refuses and other readers take: an open ring, or a fourth number. With a number missing, it is NULL."""
    if geometry is None or _lacks_numbers(geometry.get("coordinates", [])):
        return None
    if geometry["type"] == "GeometryCollection":
        return shapely.GeometryCollection([shape for shape in map(_lenient, geometry["geometries"]) if shape])
    return shapely.geometry.shape({**geometry, "coordinates": _cut_to_xyz(geometry["coordinates"])})


def from_geojson(texts: Sequence[str | None], name: str, first_row: int = 0) -> Shapes:
    """Raises ValueError, with the row, for a value that is malformed."""
    given = np.array(texts, object)
    shapes: Shapes = shapely.from_geojson(given, on_invalid="ignore")
    for row in np.flatnonzero(shapely.is_missing(shapes) & given.astype(bool)):
        with suppress(AttributeError, LookupError, TypeError, ValueError, shapely.errors.ShapelyError):
            shapes[row] = _lenient(json.loads(given[row]))
            continue
        raise ValueError(f"Row {first_row + row} of {name} is malformed GeoJSON.")
    return shapes
