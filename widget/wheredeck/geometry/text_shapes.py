"""Shapes from the forms that no Arrow type announces: GeoJSON, hex WKB and H3 ids."""

import json
from collections.abc import Sequence
from contextlib import suppress
from typing import Any

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc
import shapely

from ..arrow_types import is_text, null_where
from .parts import Shapes, merged, without_empty_members
from .reprojection import unwrapped, wrapped

#: EWKT and EWKB may also be plain WKT and WKB, and EWKB may be in hex.
PLAIN_ENCODINGS = ("ewkt", "ewkb", "geojson", "h3")
_PREFIX = r"(?i)^(\s*SRID=\d+;|\\x)"
_BLOCK_ROWS = 4096
#: For each of GeoJSON's types, the fewest items in each of the lists that hold its positions, from the outermost.
_FEWEST = {
    "Point": (),
    "MultiPoint": (1,),
    "LineString": (2,),
    "MultiLineString": (1, 2),
    "Polygon": (1, 4),
    "MultiPolygon": (1, 1, 4),
}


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


def _all_at_once(kind: str, coordinates: list[Any]) -> Shapes | None:
    """Geometries of one type. None if any is empty or unusual, or they do not all have as many axes."""
    nesting = pa.large_list(pa.float64())
    for _ in _FEWEST[kind]:
        nesting = pa.large_list(nesting)
    try:
        lists, offsets = pa.array(coordinates, nesting), list[Any]()
    except (pa.ArrowException, TypeError, OverflowError):
        return None
    for fewest in _FEWEST[kind]:
        offsets.insert(0, lists.offsets.to_numpy())
        if np.diff(offsets[0]).min() < fewest:
            return None
        lists = lists.values
    numbers, axes = lists.values.to_numpy(zero_copy_only=False), np.diff(lists.offsets.to_numpy())
    if axes[0] not in (2, 3) or (axes != axes[0]).any() or not np.isfinite(numbers).all():
        return None
    positions = numbers.reshape(-1, axes[0]).copy()
    if kind.endswith("Polygon") and (positions[offsets[0][:-1]] != positions[offsets[0][1:] - 1]).any():
        return None
    shapes: Shapes = shapely.from_ragged_array(shapely.GeometryType[kind.upper()], positions, tuple(offsets) or None)
    return shapes


def _as_json(value: Any) -> Any:
    """Of what GeoJSON that was made in Python may hold: a shape, a NumPy array, a Decimal."""
    if hasattr(value, "__geo_interface__"):
        return value.__geo_interface__
    return value.tolist() if hasattr(value, "tolist") else float(value)


def from_geojson_objects(geometries: Sequence[Any], name: str) -> Shapes:
    """As `from_geojson`. Only a block that has an unusual one among its type goes to GEOS as text, which is slow."""
    shapes = np.full(len(geometries), None)
    for start in range(0, len(geometries), _BLOCK_ROWS):
        block, made = geometries[start : start + _BLOCK_ROWS], shapes[start : start + _BLOCK_ROWS]
        kinds = [each.get("type") if type(each) is dict else None for each in block]
        for kind in filter(kinds.__contains__, _FEWEST):
            rows = [row for row, own in enumerate(kinds) if own == kind]
            made[rows] = _all_at_once(kind, [block[row].get("coordinates") for row in rows])
        if (left := shapely.is_missing(made)).any():
            texts = [
                json.dumps(each, default=_as_json) if is_left and each else None
                for each, is_left in zip(block, left.tolist(), strict=True)
            ]
            made[left] = from_geojson(texts, name, start)[left]
    return shapes


def _cell(boundary: Sequence[tuple[float, float]]) -> Any:
    """One that crosses the antimeridian is cut there, and closed over the pole if it goes round one."""
    ring = unwrapped(shapely.linearrings([(lon, lat) for lat, lon in boundary]))
    if abs(ring[-1, 0] - ring[0, 0]) > 180:
        pole = 90 * np.sign(ring[0, 1])
        ring = np.concatenate([ring, [(ring[-1, 0], pole), (ring[0, 0], pole)]])
    return merged(wrapped(shapely.make_valid(shapely.polygons(ring))))


def cell_number(value: str | int) -> int | None:
    """None for a value that is no H3 id. Text is in hex, or else is the integer's own digits."""
    from h3.api.basic_int import is_valid_cell

    with suppress(ValueError, OverflowError):
        number = value if isinstance(value, int) else int(value, 10 if len(value.strip()) == 18 else 16)
        return number if is_valid_cell(number) else None
    return None


def _from_h3(column: pa.ChunkedArray) -> Shapes:
    from h3.api.basic_int import cell_to_boundary

    ids = column.unique().drop_null()
    numbers = list(map(cell_number, ids.to_pylist()))
    boundaries = [() if number is None else cell_to_boundary(number) for number in numbers]
    # The last is for NULL.
    cells = np.full(len(ids) + 1, None)
    if vertices := [vertex for boundary in boundaries for vertex in boundary]:
        owners = np.repeat(np.arange(len(ids)), list(map(len, boundaries)))
        shapely.linearrings(np.array(vertices)[:, ::-1], indices=owners, out=cells)
        cells[:-1] = np.where([number is None for number in numbers], None, shapely.polygons(cells[:-1]))
        west, _, east, _ = shapely.bounds(cells).T
        for index in np.flatnonzero(east - west > 180):
            cells[index] = _cell(boundaries[index])
    shapes: Shapes = cells[pc.index_in(column, ids).fill_null(len(ids)).to_numpy()]
    return shapes


def without_blanks(column: pa.ChunkedArray) -> pa.ChunkedArray:
    """With no dictionary, and NULL for text that a program wrote for a missing value. A struct becomes its JSON."""
    if pa.types.is_dictionary(column.type):
        column = column.cast(column.type.value_type)
    if pa.types.is_struct(column.type):
        texts = [value and json.dumps(value, default=str) for value in column.to_pylist()]
        return pa.chunked_array([texts], pa.large_string())
    if not is_text(column.type):
        return column
    return null_where(pc.match_substring_regex(column, r"(?i)^\s*(|NA|N/A|NaN|None|NULL)\s*$"), column)


def from_plain(column: pa.ChunkedArray, encoding: str, name: str, first_row: int = 0) -> Shapes:
    """`encoding` is one of `PLAIN_ENCODINGS`. Raises ValueError, with the row, for a value that is malformed."""
    from .shapes import to_shapes

    column = without_blanks(column)
    if encoding == "h3":
        return _from_h3(column)
    if encoding == "geojson":
        return without_empty_members(from_geojson(column.to_pylist(), name, first_row))
    if is_text(column.type) and pc.any(pc.match_substring_regex(column, _PREFIX)).as_py():
        column = pc.replace_substring_regex(column, _PREFIX, "")
    return to_shapes(column, "wkt" if encoding == "ewkt" else "wkb", name, first_row)
