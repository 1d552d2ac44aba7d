"""Takes multi-geometries and collections apart, and puts them together again."""

from collections.abc import Callable
from typing import Any

import numpy as np
import shapely
from numpy.typing import NDArray

Shapes = NDArray[np.object_]
Numbers = NDArray[np.float64]
Indices = NDArray[np.intp]

#: Shapely's ids of the types.
POINT, LINE, RING, POLYGON, MULTIPOINT, MULTILINE, MULTIPOLYGON, COLLECTION = range(8)
_EMPTIES = [f"{shapely.GeometryType(kind).name} EMPTY" for kind in range(8)]


def simple_parts(shapes: Any) -> tuple[Shapes, Indices]:
    """The points, lines and polygons that are not empty, and the index of the shape that each is from."""
    parts, owners = shapely.get_parts(shapes, return_index=True)
    while (shapely.get_type_id(parts) >= MULTIPOINT).any():
        parts, inner = shapely.get_parts(parts, return_index=True)
        owners = owners[inner]
    kept = ~shapely.is_empty(parts)
    return parts[kept], owners[kept]


def assemble(parts: Shapes, owners: Indices, kinds: NDArray[Any]) -> Shapes:
    """The reverse of `simple_parts`, with a type for each shape. A line or polygon of several parts becomes a multi."""
    several = (np.bincount(owners, minlength=len(kinds)) > 1) & (kinds < MULTIPOINT)
    kinds = np.where(several, np.where(kinds == POLYGON, MULTIPOLYGON, MULTILINE), kinds)
    shapes: Shapes = shapely.from_wkt(_EMPTIES)[kinds]
    single = kinds[owners] < MULTIPOINT
    shapes[owners[single]] = parts[single]
    makers = (shapely.multipoints, shapely.multilinestrings, shapely.multipolygons, shapely.geometrycollections)
    for kind, make in enumerate(makers, MULTIPOINT):
        if (chosen := kinds[owners] == kind).any():
            make(parts[chosen], indices=owners[chosen], out=shapes)
    return shapes


def _with_empty_holes(shapes: Shapes, kinds: Any) -> Indices:
    """The indices of the polygons that have one."""
    is_polygon = kinds == POLYGON
    holed = np.flatnonzero(shapely.get_num_interior_rings(shapes) if is_polygon.any() else is_polygon)
    rings, owners = shapely.get_rings(shapes[holed], return_index=True)
    found: Indices = holed[np.unique(owners[shapely.is_empty(rings)])]
    return found


def _with_empty_members(shapes: Shapes, kinds: Any) -> Indices:
    """The indices of the shapes that have an empty member or an empty hole, at any depth."""
    multis = np.flatnonzero(kinds >= MULTIPOINT)
    if not len(multis):
        return _with_empty_holes(shapes, kinds)
    members, owners = shapely.get_parts(shapes[multis], return_index=True)
    is_faulty = shapely.is_empty(members)
    is_faulty[_with_empty_members(members, shapely.get_type_id(members))] = True
    return np.union1d(multis[owners[is_faulty]], _with_empty_holes(shapes, kinds))


def without_empty_members(shapes: Shapes, kinds: Any = None) -> Shapes:
    """GEOS can crash on an empty member or an empty hole, which make no difference to what a shape covers.

    `kinds` are the ids of their types, if those are at hand.
    """
    rows = _with_empty_members(shapes, shapely.get_type_id(shapes) if kinds is None else kinds)
    if not len(rows):
        return shapes
    parts, owners = simple_parts(shapes[rows])
    for index in _with_empty_holes(parts, shapely.get_type_id(parts)):
        shell, *holes = (ring for ring in shapely.get_rings(parts[index]) if not ring.is_empty)
        parts[index] = shapely.Polygon(shell, holes)
    cleaned = shapes.copy()
    cleaned[rows] = assemble(parts, owners, shapely.get_type_id(shapes[rows]))
    return cleaned


def merged(shapes: Any) -> Any:
    """The union of some shapes. An invalid polygon counts for all that its shell encloses, less its holes."""
    parts = without_empty_members(simple_parts(shapes)[0])
    invalid = ~shapely.is_valid(parts)
    parts[invalid] = shapely.make_valid(parts[invalid], method="structure")
    return shapely.union_all(parts)


def with_parts_merged(shapes: Shapes, wanted: Callable[[], Any] = lambda: True) -> Shapes:
    """Replaces each invalid multipolygon by the union of its parts, in the rows that `wanted` marks.

    Where parts overlap, GEOS answers in one way if the multipolygon is prepared, and in another if it is not.
    """
    several = shapely.get_type_id(shapes) == MULTIPOLYGON
    several[several] = shapely.get_num_geometries(shapes[several]) > 1
    rows = np.flatnonzero(several & wanted() if several.any() else several)
    rows = rows[~shapely.is_valid(shapes[rows])]
    if len(rows):
        shapes = shapes.copy()
        for row in rows:
            parts = simple_parts(shapely.make_valid(shapely.get_parts(shapes[row])))[0]
            areas = parts[shapely.get_type_id(parts) == POLYGON]
            shapes[row] = shapely.union_all(areas if len(areas) else parts)
    return shapes


def kinds_in(shapes: Any) -> list[str]:
    """Which of points, lines and polygons there are, in collections too."""
    found: set[int] = set()
    while len(shapes):
        is_collection = shapely.get_type_id(shapes) == shapely.GeometryType.GEOMETRYCOLLECTION
        found.update(np.unique(shapely.get_dimensions(shapes[~is_collection & ~shapely.is_empty(shapes)])).tolist())
        shapes = shapely.get_parts(shapes[is_collection])
    return [kind for dimension, kind in enumerate(["point", "line", "polygon"]) if dimension in found]
