"""Computes a clause's spatial calls with shapely, each as a column that its SQL reads.

The steps come from widget/src/kernel/runnable.ts, already bound and typed.
"""

from collections.abc import Callable, Mapping, Sequence
from functools import cache, lru_cache, partial
from threading import get_ident
from typing import Any, NamedTuple

import numpy as np
import pyarrow as pa
import shapely

from . import spheroid
from .geo_fields import Spatial
from .h3_cells import cells_of
from .parts import LINE, POINT, POLYGON, Numbers, Shapes, simple_parts, with_parts_merged, without_empty_members
from .reprojection import column_to_degrees
from .shapes import to_shapes

#: Gives a column's shapes from its name, and whether they are wanted in longitude and latitude.
ShapesOf = Callable[[str, bool], Shapes]

_EARTH_RADIUS = 6_371_000
_TYPE_NAMES = np.array([shapely.GeometryType(code).name for code in range(8)])
#: Any other array of objects holds shapes.
_GIVE_TEXT = ("h3_latlng_to_cell_string",)
_RELATIONS = (
    "intersects",
    "disjoint",
    "within",
    "contains",
    "touches",
    "crosses",
    "overlaps",
    "equals",
    "covers",
    "coveredby",
)
_CONVERSES = {"within": "contains", "contains": "within", "covers": "coveredby", "coveredby": "covers"}


class Points(NamedTuple):
    """Points that are not made into objects unless a function needs them so. NaN marks an empty one."""

    x: Numbers
    y: Numbers


class Values(NamedTuple):
    """An array, `Points`, or one value for every row."""

    data: Any
    missing: Any = np.False_


def _objects(value: Any) -> Any:
    if not isinstance(value, Points):
        return value
    x, y = np.broadcast_arrays(*value)
    return np.where(np.isnan(x), shapely.Point(), shapely.points(x, y))


def _points(value: Any) -> Points:
    if isinstance(value, Points):
        return value
    present = np.where(shapely.is_empty(value), np.array(None), value)
    return Points(shapely.get_x(present), shapely.get_y(present))


def _point(x: Numbers, y: Numbers) -> Points:
    empty = np.isnan(x) | np.isnan(y)
    return Points(np.where(empty, np.nan, x), np.where(empty, np.nan, y))


def _relate(relation: str, a: Any, b: Any) -> Any:
    # GEOS uses a prepared geometry only on the left.
    if isinstance(b, shapely.Geometry):
        a, b, relation = b, a, _CONVERSES.get(relation, relation)
    if isinstance(a, shapely.Geometry) and isinstance(b, Points):
        if relation == "contains":
            return shapely.contains_xy(a, *b)
        if relation in ("intersects", "covers", "disjoint"):
            return shapely.intersects_xy(a, *b) != (relation == "disjoint")
    sides = [_objects(a), _objects(b)]
    if relation not in ("intersects", "disjoint"):
        # Only the rows that meet the other side can need it. A constant has had it done already.
        meets = cache(partial(shapely.intersects, *sides))
        sides = [with_parts_merged(side, meets) if np.ndim(side) else side for side in sides]
    return getattr(shapely, relation.replace("coveredby", "covered_by"))(*sides)


def _sphere_distance(a: Any, b: Any) -> Any:
    (lon1, lat1), (lon2, lat2) = _points(a), _points(b)
    across = np.cos(np.radians(lat1)) * np.cos(np.radians(lat2)) * np.sin(np.radians(lon2 - lon1) / 2) ** 2
    return _EARTH_RADIUS * (2 * np.arcsin(np.sqrt(np.minimum(1, np.sin(np.radians(lat2 - lat1) / 2) ** 2 + across))))


def _are_points(value: Any) -> bool:
    return isinstance(value, Points) or bool((shapely.get_type_id(value) <= POINT).all())


def _spheroid_distance(a: Any, b: Any, beyond: Any = np.inf) -> Any:
    """A fixed shape comes second."""
    if _are_points(a) and _are_points(b):
        return spheroid.between_points(*_points(a), *_points(b), beyond)
    if not isinstance(b, Points) and np.ndim(b) == 0:
        return spheroid.from_points(*_points(a), b, beyond) if _are_points(a) else spheroid.from_shapes(a, b, beyond)
    pairs = zip(*np.broadcast_arrays(_objects(a), _objects(b)), strict=True)
    return np.array([spheroid.from_shapes(*pair)[0] for pair in pairs], float)


def _length(shapes: Shapes, kind: int) -> Any:
    """Of their lines, or of their polygons' rings. Shapely adds up both."""
    parts, owners = simple_parts(shapes)
    return np.bincount(owners, shapely.length(parts) * (shapely.get_type_id(parts) == kind), len(shapes)).astype(float)


def _side(index: int, shapes: Any) -> Any:
    return shapely.bounds(_objects(shapes))[..., index]


def _extents_meet(a: Any, b: Any) -> Any:
    first, second = shapely.bounds(_objects(a)), shapely.bounds(_objects(b))
    return ((first[..., :2] <= second[..., 2:]) & (second[..., :2] <= first[..., 2:])).all(axis=-1)


def _buffer(shapes: Any, distance: Any, segments: Any = 8) -> Any:
    finite = np.where(np.isfinite(distance), distance, np.nan)
    return shapely.buffer(_objects(shapes), finite, quad_segs=int(np.max(segments, initial=1)))


def _envelope(*sides: Numbers) -> Any:
    boxes = shapely.box(*sides)
    return np.where(shapely.is_missing(boxes), shapely.Polygon(), boxes)


_FUNCTIONS: dict[str, Callable[..., Any]] = {
    "cast": lambda texts: without_empty_members(shapely.from_wkt(texts, on_invalid="fix")),
    "st_point": _point,
    "st_makeenvelope": _envelope,
    "st_x": lambda a: _points(a).x,
    "st_y": lambda a: _points(a).y,
    "st_distance_sphere": _sphere_distance,
    "st_distance": lambda a, b: shapely.distance(_objects(a), _objects(b)),
    "st_dwithin": lambda a, b, limit: shapely.distance(_objects(a), _objects(b)) <= limit,
    "st_area": lambda a: shapely.area(_objects(a)),
    "st_length": lambda a: _length(_objects(a), LINE),
    "st_perimeter": lambda a: _length(_objects(a), POLYGON),
    "st_distance_spheroid": _spheroid_distance,
    "st_dwithin_spheroid": lambda a, b, limit: _spheroid_distance(a, b, limit + 1) <= limit,
    "st_area_spheroid": lambda a: spheroid.area(_objects(a)),
    "st_length_spheroid": lambda a: spheroid.length(_objects(a), LINE),
    "st_perimeter_spheroid": lambda a: spheroid.length(_objects(a), POLYGON),
    "st_buffer": _buffer,
    "st_centroid": lambda a: shapely.centroid(_objects(a)),
    "st_isvalid": lambda a: shapely.is_valid(_objects(a)),
    "st_npoints": lambda a: shapely.get_num_coordinates(_objects(a)).astype(np.int64),
    "st_intersects_extent": _extents_meet,
    **{f"st_{name}": partial(_side, index) for index, name in enumerate(["xmin", "ymin", "xmax", "ymax"])},
    "st_isempty": lambda a: shapely.is_empty(_objects(a)),
    "st_geometrytype": lambda a: _TYPE_NAMES[shapely.get_type_id(_objects(a))],
    "h3_latlng_to_cell_string": cells_of,
}


@lru_cache(64)
def _prepared(text: str | None, thread: int, merges: bool) -> Any:
    """Each thread has its own, since GEOS builds a prepared geometry's index as it is used."""
    [shape] = with_parts_merged(shapely.from_wkt([text]), lambda: merges)
    shapely.prepare(shape)
    return shape


def _evaluate(step: dict[str, Any], shapes_of: ShapesOf, run: Callable[[str], Any], merges: bool = False) -> Values:
    """Only a relation `merges` the parts of a fixed shape, since that drops any part that has no area."""
    match step:
        case {"column": name}:
            return Values(shapes := shapes_of(name, step.get("inDegrees", False)), shapely.is_missing(shapes))
        case {"op": "centre_x" | "centre_y", "args": [{"column": name}]}:
            # The middle of a shape's bounds, which is where the map places it.
            sides = shapely.bounds(shapes_of(name, True))[:, int(step["op"] == "centre_y") :: 2]
            return Values(middles := sides.mean(axis=1), np.isnan(middles))
        case {"wkt": text}:
            return Values(_prepared(text, get_ident(), merges), np.bool_(text is None))
        case {"sql": sql}:
            column = run(sql)
            return Values(column.to_numpy(), column.is_null().to_numpy())
    relation = step["op"].removeprefix("st_")
    args = [_evaluate(arg, shapes_of, run, relation in _RELATIONS) for arg in step["args"]]
    given = [arg.data for arg in args]
    data = _relate(relation, *given) if relation in _RELATIONS else _FUNCTIONS[step["op"]](*given)
    missing: Any = np.False_
    for arg in args:
        missing = missing | arg.missing
    if step["op"] in _GIVE_TEXT:
        missing = missing | np.equal(data, np.array(None))
    elif not isinstance(data, Points) and data.dtype.kind in "fO":
        missing = missing | (np.isnan(data) if data.dtype.kind == "f" else shapely.is_missing(data))
    return Values(data, missing)


def compute(step: dict[str, Any], rows: int, shapes_of: ShapesOf, run: Callable[[str], Any]) -> pa.Array:
    """`run` gives the values of some SQL. Of a geometry, SQL can ask only whether it is NULL."""
    with np.errstate(invalid="ignore"):
        data, missing = _evaluate(step, shapes_of, run)
    if step.get("op") in _GIVE_TEXT:
        return pa.array(np.broadcast_to(data, rows), pa.string(), mask=np.broadcast_to(missing, rows).copy())
    is_geometry = isinstance(data, Points) or data.dtype.kind == "O"
    return pa.array(np.broadcast_to(True if is_geometry else data, rows), mask=np.broadcast_to(missing, rows).copy())


def compute_batch(
    step: dict[str, Any], arguments: Sequence[dict[str, str]], forms: Mapping[str, Spatial], *arrays: Any
) -> pa.Array:
    """A step, for some rows in an engine. There is an array for each of `arguments`, which are the step's leaves."""
    columns = [pa.chunked_array([array]) if isinstance(array, pa.Array) else array for array in arrays]
    given = {(each.get("column"), each["sql"]): column for each, column in zip(arguments, columns, strict=True)}

    def shapes_of(name: str, in_degrees: bool) -> Shapes:
        column, form = next(column for (key, _), column in given.items() if key == name), forms[name]
        shapes = to_shapes(column, form.encoding, name)
        return column_to_degrees(shapes, form, name) if in_degrees and form.crs else shapes

    return compute(step, len(columns[0]), shapes_of, lambda sql: given[None, sql])
