"""Metres and made shapes, in the kernel and in the page, against pyproj and shapely."""

import json
import subprocess
from itertools import pairwise

import numpy as np
import pyarrow as pa
import pytest
import shapely
from node_cases import bundle
from pyproj import Geod

import wheredeck as wd

GEOD = Geod(ellps="WGS84")
FIXED = [
    "POINT (2.35 48.86)",
    "LINESTRING (2.3 48.8, 2.31 48.82, 2.4 48.83)",
    "LINESTRING (-74 40.7, -0.1 51.5)",
    "MULTILINESTRING ((179.5 -17, -179.5 -16.5), (10 80, 60 85))",
    "POLYGON ((10 50, 12 50, 12 52, 10 52, 10 50), (10.5 50.5, 11.5 50.5, 11 51.5, 10.5 50.5))",
    "POLYGON ((179 -18, -179 -18, -179 -16, 179 -16, 179 -18))",
    "POLYGON ((0 -80, 120 -80, -120 -80, 0 -80))",
    "GEOMETRYCOLLECTION (POINT (0 0), POLYGON ((1 1, 1.001 1, 1 1.001, 1 1)))",
]


def table_of(shapes):
    field = pa.field("geom", pa.binary(), metadata={"ARROW:extension:name": "geoarrow.wkb"})
    return pa.table([pa.array(shapely.to_wkb(shapes), pa.binary())], pa.schema([field]))


def values(table, expressions, tmp_path):
    """Each expression's values in the page. The kernel must keep every row when it is compared with them."""
    with pa.ipc.new_stream(file := str(tmp_path / "rows.arrows"), table.schema) as writer:
        writer.write(table)
    asked = json.dumps({"file": file, "values": expressions})
    found = json.loads(subprocess.check_output(["node", bundle("page-values")], input=asked, encoding="utf-8"))
    for expression, column in zip(expressions, found, strict=True):
        both = table.append_column("page", pa.array(column, pa.float64()))
        where = f"abs(({expression})::DOUBLE - page) <= 1e-6 + page * 1e-7 OR (({expression}) IS NULL AND page IS NULL)"
        assert wd.explore(both, where).count == len(table), expression
    return [np.array(column, float) for column in found]


def rings(shape):
    for part in shapely.get_parts(shape):
        yield from (shapely.get_rings(part) if part.geom_type == "Polygon" else [part])


def to_edge(lon, lat, start, end):
    """By narrowing in on the nearest point of the geodesic."""
    azimuth, _, length = GEOD.inv(*start, *end)
    low, high = 0, length
    for _ in range(6):
        along = np.linspace(low, high, 41)
        x, y, _ = GEOD.fwd(*(np.full(41, each) for each in (*start, azimuth)), along)
        found = GEOD.inv(np.full(41, lon), np.full(41, lat), x, y)[2]
        low, high = along[max(found.argmin() - 1, 0)], along[min(found.argmin() + 1, 40)]
    return found.min()


def to_boundary(lon, lat, shape):
    paths = [shapely.get_coordinates(ring) for ring in rings(shape)]
    edges = [edge for path in paths for edge in (pairwise(path) if len(path) > 1 else [[*path] * 2])]
    return min(to_edge(lon, lat, *edge) for edge in edges)


def test_distances_are_geographiclibs(tmp_path):
    random = np.random.default_rng(0)
    starts = np.concatenate([shapely.get_coordinates(shapely.from_wkt(wkt))[[0] * 6] for wkt in FIXED])
    reaches = np.tile([3, 500, 3e4, 1e6, 1.5e7, 1.999e7], len(FIXED))
    lon, lat, _ = GEOD.fwd(*starts.T, random.uniform(0, 360, len(starts)), reaches)
    inside = [(10.2, 51), (180, -17), (540.5, -17), (33, -89), (1.0001, 1.0001)]
    lon, lat = np.concatenate([np.column_stack([lon, lat]), [(11, 51)], inside]).T
    expressions = [f"ST_Distance_Spheroid(ST_Point(lon, lat), '{wkt}')" for wkt in FIXED]
    found = values(pa.table({"lon": lon, "lat": lat}), expressions, tmp_path)
    assert (np.min(found, axis=0)[-len(inside) :] == 0).all()
    assert found[4][-len(inside) - 1] > 0
    for wkt, distances in zip(FIXED, found, strict=True):
        expected = [to_boundary(*point, shapely.from_wkt(wkt)) for point in zip(lon, lat, strict=True)]
        outside = distances > 0
        assert outside.sum() > len(lon) - 8
        np.testing.assert_allclose(distances[outside], np.array(expected)[outside], rtol=1e-3)


def test_rows_of_any_shape(tmp_path):
    shapes = shapely.from_wkt([*FIXED, "POINT EMPTY", None, "POINT (0 91)"])
    expressions = [f"ST_{name}_Spheroid(geom)" for name in ("Area", "Length", "Perimeter")]
    expressions += [f"ST_Distance_Spheroid('{wkt}', geom)" for wkt in FIXED]
    expressions += ["ST_DWithin_Spheroid(geom, ST_Point(2.35, 48.86), 5000)", "ST_Distance_Spheroid(geom, geom)"]
    area, length, perimeter, *distances, near, to_itself = values(table_of(shapes), expressions, tmp_path)
    for row, shape in enumerate(shapes[: len(FIXED)]):
        measured = [GEOD.polygon_area_perimeter(*ring.xy) for ring in rings(shape) if ring.geom_type == "LinearRing"]
        areas = [abs(each) for each, _ in measured]
        assert area[row] == pytest.approx(sum(areas[:1]) - sum(areas[1:]), rel=1e-4)
        assert perimeter[row] == pytest.approx(sum(each for _, each in measured), rel=1e-4)
        assert length[row] == pytest.approx(GEOD.geometry_length(shape) * ("LINE" in FIXED[row]), rel=1e-4)
        assert distances[0][row] == pytest.approx(to_boundary(2.35, 48.86, shape), rel=1e-3)
    pairs = np.array(distances)[:, : len(FIXED)]
    np.testing.assert_allclose(pairs, pairs.T, rtol=1e-9)
    assert pairs[3, 5] == 0
    assert np.flatnonzero(near == 1).tolist() == [0, 1]
    np.testing.assert_array_equal(to_itself, [0] * len(FIXED) + [np.nan] * 3)


def test_a_part_with_no_area_still_counts(tmp_path):
    sliver = "'MULTIPOLYGON (((0 0, 1 0, 1 1, 0 0)), ((5 5, 5 6, 5 5, 5 5)))'"
    measures = [f"{name}(ST_Point(lon, lat), {sliver})" for name in ("ST_Distance", "ST_Distance_Spheroid")]
    degrees, metres = values(pa.table({"lon": [5.0], "lat": [7.0]}), measures, tmp_path)
    assert (degrees[0], metres[0]) == pytest.approx((1, GEOD.inv(5, 6, 5, 7)[2]), rel=1e-4)


def test_made_shapes_are_shapelys(tmp_path):
    shapes = shapely.from_wkt([*FIXED, "POLYGON ((0 0, 2 2, 2 0, 0 1, 0 0))"])
    box = shapely.box(0, 0, 12, 52)
    expected = {
        "ST_X(ST_Centroid(geom)) + 200": shapely.get_x(shapely.centroid(shapes)) + 200,
        "ST_Area(ST_Buffer(geom, 0.5))": shapely.area(shapely.buffer(shapes, 0.5, quad_segs=8)),
        "ST_NPoints(ST_Buffer(ST_Centroid(geom), 1, 2))": [9] * len(shapes),
        "ST_IsValid(geom)": shapely.is_valid(shapes),
        "ST_NPoints(geom)": shapely.get_num_coordinates(shapes),
        "ST_YMax(geom) - ST_YMin(geom)": np.diff(shapely.bounds(shapes)[:, 1::2]).ravel(),
        "ST_CoveredBy(geom, ST_MakeEnvelope(0, 0, 12, 52, 4326))": shapely.covered_by(shapely.make_valid(shapes), box),
        "ST_Covers(geom, ST_MakePoint(10, 50))": shapely.covers(shapes, shapely.Point(10, 50)),
        "geom && ST_MakeEnvelope(0, 0, 12, 52)": shapely.intersects(shapely.envelope(shapes), box),
    }
    for found, wanted in zip(values(table_of(shapes), list(expected), tmp_path), expected.values(), strict=True):
        np.testing.assert_allclose(found, np.array(wanted, float), rtol=1e-7)


def test_a_projected_column_is_measured_on_the_spheroid():
    import geopandas

    plots = geopandas.GeoDataFrame(geometry=[shapely.box(530000, 180000, 530100, 180100)], crs=27700)
    centre = plots.centroid.to_crs(4326)
    assert wd.explore(plots, "ST_Area_Spheroid(geometry) BETWEEN 9990 AND 10010").count == 1
    assert wd.explore(plots, "ST_DWithin_Spheroid(geometry, $p, 1)", params={"p": centre}).count == 1
    around = centre[0].buffer(1e-4).__geo_interface__
    assert wd.explore(plots, "ST_Within(ST_Centroid(geometry), $p)", params={"p": around}).count == 1
    with pytest.raises(wd.WhereError, match="Make it from ST_Transform"):
        wd.explore(plots, "ST_Area_Spheroid(ST_Buffer(geometry, 5)) > 1")
