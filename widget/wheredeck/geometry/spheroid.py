"""Metres on the WGS 84 spheroid, by the formulas of src/geometry/spheroid.ts, which explains them."""

from functools import lru_cache
from threading import get_ident
from typing import Any, NamedTuple

import numpy as np
import shapely

from .parts import LINE, POINT, POLYGON, Indices, Numbers, Shapes, simple_parts

_RADIUS, _FLATTENING = 6_378_137, 1 / 298.257223563
_SQUASH = (1 - _FLATTENING) ** 2
_ECCENTRICITY = np.sqrt(1 - _SQUASH)
_HALF_MERIDIAN = 20_003_931.4586
_PIECE_METRES = 5000
_SLACK = 1.01
_FAR, _FAR_SLACK = 19_000_000, 50_000
#: Segments are searched for in batches, which bounds the memory that their candidates take.
_BATCH = 8192
#: In metres. A degree of latitude is longer than this everywhere.
_SHORT_OF_A_DEGREE = 110_000


def _unit(vectors: Numbers) -> Any:
    return vectors / np.sqrt((vectors**2).sum(axis=0))


def _places(lon: Numbers, lat: Numbers) -> Any:
    """Three rows: x, y and z."""
    lon, lat = np.radians(lon), np.radians(lat)
    return _unit(np.stack([np.cos(lat) * np.cos(lon), np.cos(lat) * np.sin(lon), (1 - _FLATTENING) * np.sin(lat)]))


def _metres(p: Numbers, q: Numbers) -> Any:
    apart, together = ((p - q) ** 2).sum(axis=0), ((p + q) ** 2).sum(axis=0)
    with np.errstate(divide="ignore", invalid="ignore"):
        angle, sine = 2 * np.arctan(np.sqrt(apart / together)), np.sqrt(apart * together) / 2
        lost = (angle - sine) * (p[2] + q[2]) ** 2 / together + (angle + sine) * (p[2] - q[2]) ** 2 / apart
    found = np.minimum(_HALF_MERIDIAN, _RADIUS * (angle - _FLATTENING / 2 * lost))
    return np.where(apart == 0, 0, np.where(together == 0, _HALF_MERIDIAN, found))


def _to_segment(p: Numbers, a: Numbers, b: Numbers) -> Any:
    step = b - a
    weighted = step * np.array([[1], [1], [_SQUASH]])
    with np.errstate(divide="ignore", invalid="ignore"):
        along = ((p - a) * weighted).sum(axis=0) / (step * weighted).sum(axis=0)
        return _metres(p, np.where(along >= 1, b, np.where(along > 0, _unit(a + along * step), a)))


class _Paths(NamedTuple):
    """The vertices of every point, line and ring of some shapes."""

    lon: Numbers
    lat: Numbers
    #: For each vertex, its path.
    path: Indices
    #: For each path, its part; and for each part, its type and its shape.
    part: Indices
    kind: Any
    owner: Indices

    @property
    def edges(self) -> Indices:
        """The first vertex of each."""
        return np.flatnonzero(self.path[1:] == self.path[:-1])

    @property
    def ends(self) -> tuple[Indices, Indices]:
        """The first and the last vertex of each path."""
        every = np.arange(len(self.part))
        return np.searchsorted(self.path, every), np.searchsorted(self.path, every, "right") - 1

    @property
    def is_hole(self) -> Any:
        return np.diff(self.part, prepend=-1) == 0

    @property
    def goes_round(self) -> Any:
        first, last = self.ends
        return (np.abs(self.lon[last] - self.lon[first]) > 180) & (self.kind[self.part] == POLYGON)


def _on_earth(shapes: Shapes) -> tuple[Shapes, Any]:
    """The shapes, with None for each that has a vertex off the Earth, and which of them those are."""
    xy, owners = shapely.get_coordinates(shapes, return_index=True)
    is_off = np.zeros(len(shapes), np.bool_)
    is_off[owners[~(np.isfinite(xy[:, 0]) & (np.abs(xy[:, 1]) <= 90))]] = True
    return np.where(is_off, np.array(None), shapes), is_off


def _paths(shapes: Shapes) -> _Paths:
    parts, owners = simple_parts(shapes)
    kinds = shapely.get_type_id(parts)
    rings, of_ring = shapely.get_rings(parts, return_index=True)
    others = np.flatnonzero(kinds != POLYGON)
    order = np.argsort(of_path := np.concatenate([of_ring, others]), kind="stable")
    xy, path = shapely.get_coordinates(np.concatenate([rings, parts[others]])[order], return_index=True)
    return _Paths(xy[:, 0], xy[:, 1], path, of_path[order], kinds, owners)


def _along_geodesics(paths: _Paths) -> _Paths:
    """With long edges cut up, and longitudes that run on past 180 degrees rather than jumping."""
    from pyproj import Geod

    lon, lat, path = paths[:3]
    places, edges = _places(lon, lat), paths.edges
    pieces = np.ones(len(lon), np.intp)
    pieces[edges] = np.maximum(1, np.ceil(_metres(places[:, edges], places[:, edges + 1]) / _PIECE_METRES))
    source = np.repeat(np.arange(len(lon)), pieces)
    step = np.arange(len(source)) - np.repeat(np.cumsum(pieces) - pieces, pieces)
    fine_lon, fine_lat, path = lon[source], lat[source], path[source]
    if len(added := np.flatnonzero(step)):
        geod, (long, edge) = Geod(ellps="WGS84"), np.unique(source[added], return_inverse=True)
        azimuth, _, length = geod.inv(lon[long], lat[long], lon[long + 1], lat[long + 1])
        reach = np.atleast_1d(length)[edge] * step[added] / pieces[long][edge]
        start = lon[long][edge], lat[long][edge], np.atleast_1d(azimuth)[edge]
        fine_lon[added], fine_lat[added], _ = geod.fwd(*start, reach)
    # Each part starts within 180 degrees of 0, and each hole within 180 degrees of where its shell starts.
    first = np.searchsorted(path, np.arange(len(paths.part)))
    shell = fine_lon[first[np.searchsorted(paths.part, paths.part)]]
    near = np.where(paths.is_hole, shell - 360 * _turns(shell), 0)
    turns = np.cumsum(_turns(np.diff(fine_lon, prepend=0)))
    turns += (_turns(fine_lon[first] - near) - turns[first])[path]
    return paths._replace(lon=fine_lon - 360 * turns, lat=fine_lat, path=path)


def _turns(degrees: Numbers) -> Any:
    return np.floor(degrees / 360 + 0.5)


def length(given: Any, kind: int = LINE) -> Any:
    shapes, is_off = _on_earth(np.atleast_1d(given))
    paths = _paths(shapes)
    places, edges = _places(paths.lon, paths.lat), paths.edges
    part = paths.part[paths.path[edges]]
    lengths = _metres(places[:, edges], places[:, edges + 1]) * (paths.kind[part] == kind)
    return np.where(is_off, np.nan, np.bincount(paths.owner[part], lengths, len(shapes)))


def _zone(sine: Any) -> Any:
    return _SQUASH * (sine / (1 - (_ECCENTRICITY * sine) ** 2) + np.arctanh(_ECCENTRICITY * sine) / _ECCENTRICITY)


def area(given: Any) -> Any:
    shapes, is_off = _on_earth(np.atleast_1d(given))
    paths = _along_geodesics(_paths(shapes))
    sine, edges = _zone(np.sin(np.radians(paths.lat))) / _zone(1.0), paths.edges
    tangent = sine / (1 + np.sqrt(np.maximum(0, 1 - sine * sine)))
    t, u, across = tangent[edges], tangent[edges + 1], np.radians(paths.lon[edges + 1] - paths.lon[edges])
    strips = 2 * np.arctan2(np.tan(across / 2) * (t + u), 1 + t * u)
    sums = np.abs(np.bincount(paths.path[edges], strips, len(paths.part)))
    inside = np.abs(np.where(paths.goes_round, 2 * np.pi - sums, sums))
    signed = np.minimum(inside, 4 * np.pi - inside) * np.where(paths.is_hole, -1, 1)
    excess = np.bincount(paths.owner[paths.part], signed * (paths.kind[paths.part] == POLYGON), len(shapes))
    return np.where(is_off, np.nan, excess * _RADIUS**2 * _zone(1.0) / 2)


def _flat(paths: _Paths) -> tuple[Shapes, Indices]:
    """Each part on a flat map, once for each turn of the world that it reaches into, and the shape that it is from."""
    (first, last), round_ = paths.ends, np.flatnonzero(paths.goes_round)
    poles = np.where(np.bincount(paths.path, paths.lat)[round_] < 0, -90.0, 90.0)
    corners = np.column_stack([paths.lon[last[round_]], poles, paths.lon[first[round_]], poles]).reshape(-1, 2)
    at = np.repeat(last[round_] + 1, 2)
    xy = np.insert(np.column_stack([paths.lon, paths.lat]), at, corners, axis=0)
    path = np.insert(paths.path, at, np.repeat(round_, 2))
    part = paths.part[path]
    parts, kind = np.empty(len(paths.kind), object), paths.kind[part]
    parts[part[kind == POINT]] = shapely.points(xy[kind == POINT])
    if (is_line := (kind != POINT) & (kind != POLYGON)).any():
        shapely.linestrings(xy[is_line], indices=part[is_line], out=parts)
    if (is_ring := kind == POLYGON).any():
        rings, index = np.unique(path[is_ring], return_inverse=True)
        shapely.polygons(shapely.linearrings(xy[is_ring], indices=index), indices=paths.part[rings], out=parts)
    west, _, east, _ = shapely.bounds(parts).T
    moved = [shapely.transform(parts[west < -180], lambda xy: xy + np.array([360, 0]))]
    moved.append(shapely.transform(parts[east > 180], lambda xy: xy - np.array([360, 0])))
    owners = [paths.owner, paths.owner[west < -180], paths.owner[east > 180]]
    return np.concatenate([parts, *moved]), np.concatenate(owners)


def _segments(paths: _Paths) -> tuple[Numbers, Numbers, Indices]:
    """Their two ends and their shapes. A point is a segment of no length."""
    points, edges = np.flatnonzero(paths.kind[paths.part[paths.path]] == POINT), paths.edges
    places, starts = _places(paths.lon, paths.lat), np.concatenate([points, edges])
    return (
        places[:, starts],
        places[:, np.concatenate([points, edges + 1])],
        paths.owner[paths.part[paths.path[starts]]],
    )


class _Target:
    """One shape that is on the Earth and not empty, as a tree of balls. Ball `i` holds balls `2i` and `2i + 1`."""

    def __init__(self, shape: Any) -> None:
        paths = _along_geodesics(_paths(np.array([shape])))
        self.parts = _flat(paths)[0]
        a, b, _ = _segments(paths)
        order = np.arange(a.shape[1])
        self._levels: list[tuple[Any, Any]] = []
        for level in range(int(np.ceil(np.log2(len(order)))), -1, -1):
            starts, ball = np.arange(0, len(order), 1 << level), np.arange(len(order)) >> level
            spans = np.maximum.reduceat(a[:, order], starts, axis=1) - np.minimum.reduceat(a[:, order], starts, axis=1)
            order = order[np.lexsort([a[spans.argmax(axis=0)[ball], order], ball])]
            centres = a[:, order[np.minimum(starts + (1 << level >> 1), len(order) - 1)]]
            reach = np.maximum(_metres(centres[:, ball], a[:, order]), _metres(centres[:, ball], b[:, order]))
            self._levels.append((centres, _SLACK * np.maximum.reduceat(reach, starts)))
        self._a, self._b = a[:, order], b[:, order]

    def holds(self, lon: Numbers, lat: Numbers) -> Any:
        """Whether each point is in one of its polygons."""
        inside, parts = np.zeros(len(lon), np.bool_), self.parts
        x = lon - 360 * _turns(lon)
        for polygon in parts[shapely.get_type_id(parts) == POLYGON]:
            west, south, east, north = polygon.bounds
            near = np.flatnonzero((x >= west) & (x <= east) & (lat >= south) & (lat <= north))
            shapely.prepare(polygon)
            inside[near] |= shapely.intersects_xy(polygon, x[near], lat[near])
        return inside

    def nearest(self, p: Numbers, q: Numbers, beyond: Numbers) -> Any:
        """From each segment `p` to `q`. Where that is not below `beyond`, it may be any larger number."""
        best, bound, lengths = np.full(len(beyond), np.inf), beyond.astype(float), _metres(p, q) * _SLACK
        for start in range(0, len(best), _BATCH):
            rows: Any = np.arange(start, min(start + _BATCH, len(best)))
            balls: Any = np.zeros(len(rows), np.intp)
            for depth, (centres, radii) in enumerate(self._levels):
                if depth:
                    rows, balls = np.repeat(rows, 2), (2 * balls[:, None] + [0, 1]).ravel()
                    rows, balls = rows[balls < len(radii)], balls[balls < len(radii)]
                found = _metres(p[:, rows], centres[:, balls])
                slack = (found > _FAR) * _FAR_SLACK
                np.minimum.at(bound, rows, found * (1 + 1e-9) + slack)
                kept = found - slack - radii[balls] - lengths[rows] <= bound[rows]
                rows, balls = rows[kept], balls[kept]
            s, t = (p[:, rows], q[:, rows]), (self._a[:, balls], self._b[:, balls])
            pairs = [(s[0], t)] if p is q else [(s[0], t), (s[1], t), (t[0], s), (t[1], s)]
            for place, segment in pairs:
                np.minimum.at(best, rows, _to_segment(place, *segment))
        return best


@lru_cache(8)
def _target(shape: Any, thread: int) -> _Target | None:
    """Each thread has its own, since GEOS builds a prepared geometry's index as it is used."""
    [shape], _ = _on_earth(np.array([shape]))
    return None if shape is None or shape.is_empty else _Target(shape)


def from_points(lon: Numbers, lat: Numbers, shape: Any, beyond: Any = np.inf) -> Any:
    """Metres from each point to one shape. NaN where either is empty or off the Earth."""
    lon, lat, beyond = np.broadcast_arrays(np.atleast_1d(lon), lat, beyond)
    found = np.full(len(lon), np.nan)
    if target := _target(shape, get_ident()):
        rows = np.flatnonzero(np.isfinite(lon) & (np.abs(lat) <= 90))
        found[rows] = 0
        rows = rows[~target.holds(lon[rows], lat[rows])]
        places = _places(lon[rows], lat[rows])
        found[rows] = target.nearest(places, places, beyond[rows])
    return found


def from_shapes(given: Any, shape: Any, beyond: Any = np.inf) -> Any:
    """As `from_points`, from any shapes."""
    shapes, _ = _on_earth(np.atleast_1d(given))
    shapes, beyond = np.broadcast_arrays(shapes, beyond)
    found = np.full(len(shapes), np.nan)
    paths = _along_geodesics(_paths(shapes.copy()))
    if len(paths.part) and (target := _target(shape, get_ident())):
        p, q, owners = _segments(paths)
        np.fmin.at(found, owners, target.nearest(p, q, beyond[owners]))
        parts, owners = _flat(paths)
        found[owners[shapely.STRtree(parts).query(target.parts, "intersects")[1]]] = 0
    return found


def between_points(lon1: Numbers, lat1: Numbers, lon2: Numbers, lat2: Numbers, beyond: Any = np.inf) -> Any:
    """Infinity for some of those that are more than `beyond` apart."""
    lon1, lat1, lon2, lat2 = np.broadcast_arrays(np.atleast_1d(lon1), lat1, lon2, lat2)
    is_on_earth = (np.abs(lat1) <= 90) & (np.abs(lat2) <= 90) & np.isfinite(lon1) & np.isfinite(lon2)
    near = is_on_earth & ~(np.abs(lat1 - lat2) * _SHORT_OF_A_DEGREE > beyond)
    found = np.where(is_on_earth, np.inf, np.nan)
    found[near] = _metres(_places(lon1[near], lat1[near]), _places(lon2[near], lat2[near]))
    return found
