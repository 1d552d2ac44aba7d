"""Shapes from their own coordinate system into longitude and latitude."""

import warnings
from functools import lru_cache
from typing import Any

import numpy as np
import shapely

from .geo_fields import Spatial
from .parts import POINT, POLYGON, Indices, Numbers, Shapes, assemble, merged, simple_parts

#: In degrees. An edge shorter than this stays straight enough in any projection.
_SHORT_EDGE = 0.1
#: In degrees. An edge longer than this may curve both ways, so that its middle tells nothing.
_LONG_EDGE = 20
#: An edge is halved until it strays from its true path by less than this share of its length, and this many degrees.
_STRAY_SHARE, _STRAY_DEGREES = 1e-3, 1e-2
_MAX_HALVINGS = 16
#: Rounding can put a vertex just outside a world map's outline. It is moved inwards by up to these shares.
_NUDGES = (1e-12, 1e-9, 1e-6)


@lru_cache(32)
def _transformer(crs: str) -> Any:
    import pyproj

    return pyproj.Transformer.from_crs(crs, "OGC:CRS84", always_xy=True)


def _degrees(transformer: Any, xy: Numbers) -> Numbers:
    """NaN for a vertex that is nowhere on the Earth."""

    def attempt(points: Numbers) -> Numbers:
        # Given arrays of one value, pyproj would take them for scalars.
        x, y = points.T.tolist() if len(points) == 1 else points.T
        found = np.column_stack(transformer.transform(x, y))
        found[~(np.isfinite(found[:, 0]) & (np.abs(found[:, 1]) <= 90))] = np.nan
        return found

    lon_lat = attempt(xy)
    for share in _NUDGES:
        if len(lost := np.flatnonzero(np.isnan(lon_lat[:, 0]))):
            lon_lat[lost] = attempt(xy[lost] * (1 - share))
    return lon_lat


def _steps(start: Numbers, end: Numbers) -> Numbers:
    """The change in longitude and latitude, the shorter way round."""
    steps = end - start
    steps[:, 0] -= 360 * np.rint(steps[:, 0] / 360)
    return steps


def _traced(transformer: Any, xy: Numbers, paths: Indices) -> tuple[Numbers, Indices]:
    """Paths in degrees, with more vertices on edges that bend. `paths` numbers the path that each vertex is on."""
    lon_lat = _degrees(transformer, xy)
    # Both ends of an edge right across a world map can have one longitude, so its length in the map's units counts too.
    is_long = (np.abs(np.diff(lon_lat, axis=0)) > _SHORT_EDGE) | (np.abs(np.diff(xy, axis=0)) > 1e6)
    edges = np.flatnonzero((paths[1:] == paths[:-1]) & is_long.any(axis=1))
    lengths = np.hypot(*_steps(lon_lat[edges], lon_lat[edges + 1]).T)
    allowed = np.clip(lengths, _SHORT_EDGE, _STRAY_DEGREES / _STRAY_SHARE) * _STRAY_SHARE
    for _ in range(_MAX_HALVINGS):
        if not len(edges):
            break
        middles = (xy[edges] + xy[edges + 1]) / 2
        found, steps = _degrees(transformer, middles), _steps(lon_lat[edges], lon_lat[edges + 1])
        strays = np.hypot(*_steps(lon_lat[edges] + steps / 2, found).T)
        halved = ~np.isnan(strays) & ((strays > allowed) | (np.hypot(*steps.T) > _LONG_EDGE))
        places = edges[halved] + 1
        xy, lon_lat = np.insert(xy, places, middles[halved], 0), np.insert(lon_lat, places, found[halved], 0)
        paths = np.insert(paths, places, paths[places])
        added = places + np.arange(len(places))
        edges, allowed = np.column_stack([added - 1, added]).ravel(), np.repeat(allowed[halved], 2)
    return lon_lat, paths


def unwrapped(path: Any) -> Numbers:
    """Its vertices, with longitudes that run on past 180 degrees rather than jump."""
    lon_lat: Numbers = shapely.get_coordinates(path)
    lon_lat[1:, 0] -= 360 * np.cumsum(np.rint(np.diff(lon_lat[:, 0]) / 360))
    return lon_lat


def wrapped(shape: Any) -> Shapes:
    """The pieces of a shape whose longitudes run on, each moved to between -180 and 180."""
    west, _, east, _ = shape.bounds
    pieces = []
    for turn in range(int((west + 180) // 360), int((east + 180) // 360) + 1):
        piece = shape.intersection(shapely.box(360 * turn - 180, -90, 360 * turn + 180, 90))
        pieces.append(shapely.transform(piece, lambda xy, turn=turn: xy - (360 * turn, 0)))
    parts = simple_parts(pieces)[0]
    kept: Shapes = parts[shapely.get_dimensions(parts) == shapely.get_dimensions(shape)]
    return kept


def _enclosed(transformer: Any, ring: Any, original: Any) -> Any:
    """The area within a ring in degrees. `original` is the same ring in its own system."""
    lon_lat = unwrapped(ring)
    if abs(turn := lon_lat[-1, 0] - lon_lat[0, 0]) > 180:
        # It goes round a pole. It is closed from its vertex nearest the pole, so that the closing edges cross no other.
        poles = [90, -90] if lon_lat[:, 1].mean() > 0 else [-90, 90]
        inside = shapely.contains_xy(
            shapely.polygons(original), *transformer.transform([0, 0], poles, direction="INVERSE")
        )
        pole = poles[inside.argmax()]
        nearest = np.argmax(lon_lat[:, 1] * pole)
        lon_lat = np.concatenate([lon_lat[nearest:], lon_lat[1 : nearest + 1] + np.array([turn, 0])])
        lon_lat = np.concatenate([lon_lat, [(lon_lat[-1, 0], pole), (lon_lat[0, 0], pole)]])
    area = shapely.make_valid(shapely.polygons(lon_lat), method="structure", keep_collapsed=False)
    return area if area.is_empty else merged(wrapped(area))


def _cut(transformer: Any, part: Any, original: Any) -> Any:
    """A line or polygon that crosses the antimeridian, as its pieces on either side."""
    if shapely.get_type_id(part) != POLYGON:
        return shapely.multilinestrings(wrapped(shapely.linestrings(unwrapped(part))))
    rings = zip(shapely.get_rings(part), shapely.get_rings(original), strict=True)
    shell, *holes = (_enclosed(transformer, *pair) for pair in rings)
    return shell.difference(shapely.union_all(holes)) if holes else shell


def _followed(transformer: Any, shapes: Shapes) -> Shapes:
    """Shapes in degrees whose edges follow the paths that are straight in their own system."""
    originals, owners = simple_parts(shapes)
    parts, kinds = originals.copy(), shapely.get_type_id(originals)
    points, polygons = kinds == POINT, np.flatnonzero(kinds == POLYGON)
    lines = np.flatnonzero(~points & (kinds != POLYGON))
    parts[points] = shapely.points(_degrees(transformer, shapely.get_coordinates(parts[points])))

    rings, ring_parts = shapely.get_rings(parts[polygons], return_index=True)
    path_parts = np.concatenate([lines, polygons[ring_parts]])
    xy, paths = shapely.get_coordinates(np.concatenate([parts[lines], rings]), return_index=True)
    lon_lat, paths = _traced(transformer, xy, paths)
    on_line = paths < len(lines)
    if len(lines):
        parts[lines] = shapely.linestrings(lon_lat[on_line], indices=paths[on_line])
    if len(polygons):
        rings = shapely.linearrings(lon_lat[~on_line], indices=paths[~on_line] - len(lines))
        parts[polygons] = shapely.polygons(rings, indices=ring_parts)

    jumps = (paths[1:] == paths[:-1]) & (np.abs(np.diff(lon_lat[:, 0])) > 180)
    for index in np.unique(path_parts[paths[1:][jumps]]):
        parts[index] = _cut(transformer, parts[index], originals[index])
    pieces, sources = simple_parts(parts)
    return assemble(pieces, owners[sources], shapely.get_type_id(shapes))


def to_degrees(shapes: Shapes, form: Spatial) -> Shapes:
    """None for a shape with a vertex that is nowhere on the Earth."""
    transformer = _transformer(form.stated_crs)
    xy, owners = shapely.get_coordinates(shapes, return_index=True)
    lon_lat = _degrees(transformer, xy)
    is_lost = np.bincount(owners[np.isnan(lon_lat[:, 0])], minlength=len(shapes)) > 0
    moved: Shapes = shapely.set_coordinates(shapely.force_2d(shapes), np.nan_to_num(lon_lat))
    moved[is_lost] = None
    if form.edges == "planar" and transformer.source_crs.is_projected:
        is_long = (owners[1:] == owners[:-1]) & (np.abs(np.diff(lon_lat, axis=0)) > _SHORT_EDGE).any(axis=1)
        if len(rows := np.unique(owners[1:][is_long & ~is_lost[owners[1:]]])):
            moved[rows] = _followed(transformer, shapes[rows])
    return moved


def column_to_degrees(shapes: Shapes, form: Spatial, name: str, first_row: int | None = None) -> Shapes:
    """As `to_degrees`, with a warning if any row is lost. An engine's rows have no `first_row`."""
    moved = to_degrees(shapes, form)
    if len(lost := np.flatnonzero(shapely.is_missing(moved) & ~shapely.is_missing(shapes))):
        which = "some rows" if first_row is None else f"{len(lost):,} of its rows, first in row {first_row + lost[0]}"
        warnings.warn(
            f"The column {name} has a vertex that is off the Earth in {which}. "
            "Such a shape is not drawn, and is NULL in longitude and latitude.",
            stacklevel=2,
        )
    return moved
