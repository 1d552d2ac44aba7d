"""Geometry in a coordinate system of its own. The expected rows are GeoPandas'."""

import json
import re
import subprocess

import geopandas as gpd
import numpy as np
import pytest
import shapely
from node_cases import bundle

import wheredeck as wd
from wheredeck.geometry.geo_fields import spatial
from wheredeck.geometry.reprojection import to_degrees
from wheredeck.geometry.systems import describe_system

LASSO = gpd.GeoSeries([shapely.Polygon([(-0.3, 51.4), (0.1, 51.45), (-0.1, 51.6)])], crs=4326)
PLACE = gpd.GeoSeries([shapely.Point(-0.12, 51.5)], crs=4326)


def london(shapes):
    random = np.random.default_rng(1)
    points = gpd.points_from_xy(random.uniform(510e3, 550e3, 200), random.uniform(160e3, 200e3, 200), crs=27700)
    geometry = points if shapes == "points" else points.buffer(random.uniform(100, 900, 200), 2)
    return gpd.GeoDataFrame({"id": range(200)}, geometry=geometry)


def clauses(frame):
    """Each with its parameter, and the rows that it should keep."""
    own, degrees = frame.geometry, frame.to_crs(4326).geometry
    first, near = own.iloc[:1].buffer(6000), own.distance(PLACE.to_crs(27700)[0]) <= 9000
    lassoed, lasso_in_metres = degrees.intersects(LASSO[0]), LASSO.segmentize(0.001).to_crs(27700)[0]
    yield "ST_Within(geometry, $p)", first[0], own.within(first[0])
    yield "ST_Within(geometry, $p)", first[0].wkt, own.within(first[0])
    yield "ST_Within(geometry, $p)", first, own.within(first[0])
    yield "ST_Within(geometry, $p)", first.to_crs(3857), own.within(first[0])
    yield "ST_Equals(geometry, $p)", frame.iloc[3:4], frame["id"] == 3
    yield "ST_Intersects(geometry, $p)", LASSO[0].__geo_interface__, lassoed
    yield "NOT ST_Intersects($p, geometry)", LASSO, ~lassoed
    yield "ST_Intersects(geometry, $p)", json.loads(first.to_json()), own.intersects(first[0])
    yield "ST_Intersects(geometry, ST_SetCRS($p, 'EPSG:4326'))", LASSO[0], lassoed
    yield "ST_Intersects(ST_Transform(geometry, 'EPSG:4326'), $p)", LASSO[0], lassoed
    yield "ST_Intersects(geometry, $p)", f"SRID=4326;{LASSO[0].wkt}", lassoed
    yield "ST_Intersects(geometry, ST_MakeEnvelope(0, 0, $p, 1e6))", 530e3, own.bounds.minx <= 530e3
    yield "ST_DWithin(geometry, $p, 9000)", PLACE[0].__geo_interface__, near
    yield "ST_Distance($p, geometry) <= 9000", PLACE.to_crs(3857), near
    yield "ST_DWithin(geometry, ST_Transform($p, 'EPSG:4326', 'EPSG:27700', true), 9000)", PLACE[0], near
    yield "ST_DWithin(geometry, $p, 2000)", LASSO, own.distance(lasso_in_metres) <= 2000
    if own.geom_type[0] == "Point":
        yield "ST_X(geometry) > $p", 530e3, own.x > 530e3
        yield "ST_X(ST_Transform(geometry, 'EPSG:4326')) > $p", 0, degrees.x > 0
        for place in (PLACE, PLACE[0], PLACE.to_crs(27700), PLACE.to_crs(27700)[0]):
            yield "ST_Distance_Sphere(geometry, $p) <= 9000", place, near
    else:
        yield "ST_Area(geometry) > $p", 1e6, own.area > 1e6


@pytest.mark.parametrize("shapes", ["points", "polygons"])
def test_kernel_engine_and_exported_page_keep_the_same_rows(shapes, tmp_path):
    frame = london(shapes)
    frame.to_parquet(path := tmp_path / "london.parquet")
    here, engine = wd.explore(frame), wd.explore(path, budget=10)
    here.to_html(page := tmp_path / "page.html")
    [layer] = json.loads(re.search(r'id="wheredeck-data">(.*?)</script>', page.read_text())[1])["layers"]
    asked, wanted = [], []
    for where, value, kept in clauses(frame):
        expected = np.flatnonzero(kept).tolist()
        assert 0 < len(expected) < len(frame), where
        for m in (here, engine):
            m.update(where=where, params={"p": value})
        assert here.filtered["id"].tolist() == expected, where
        assert sorted(row for [row] in engine.filtered.project("id").fetchall()) == expected, where
        asked.append({**layer, "where": where, "params": here._state.params.encoded})
        wanted.append(expected)
    run = subprocess.run(["node", bundle("page-rows")], input=json.dumps(asked), text=True, capture_output=True)
    assert not run.stderr
    assert json.loads(run.stdout) == wanted


@pytest.mark.parametrize(
    ("crs", "where", "message"),
    [
        (27700, "ST_Within(geometry, ST_MakeEnvelope(-1, 51, 1, 52))", r"ST_Transform\(geometry, 'EPSG:4326'\)"),
        (27700, "ST_DWithin(geometry, 'POINT (0 51.5)', 100)", "looks like longitude and latitude"),
        (3857, "ST_Intersects($degrees, geometry)", "but geometry is in EPSG:3857"),
        (4326, "ST_Within(geometry, $metres)", "cannot be degrees.*GeoSeries"),
        (4277, "ST_Within(geometry, $metres)", "cannot be degrees"),
        (27700, "ST_Within(ST_Transform(geometry, 'EPSG:4326'), $metres)", "without ST_Transform"),
        (27700, "ST_Area(ST_Transform(geometry, 'EPSG:3035')) > 1", "goes to 'EPSG:4326'"),
        (27700, "ST_Within(geometry, ST_Transform($degrees, 'EPSG:3035'))", "goes to 'EPSG:4326'"),
        (27700, "ST_Distance(geometry, ST_Transform(geometry, 'EPSG:4326')) > 1", "needs one unit"),
    ],
)
def test_a_shape_in_the_wrong_units_is_refused(crs, where, message):
    with pytest.raises(wd.WhereError, match=message):
        wd.explore(london("points").to_crs(crs), where, params={"degrees": LASSO[0], "metres": LASSO.to_crs(27700)[0]})


@pytest.mark.parametrize(
    ("crs", "shape"),
    [
        (None, "ST_MakeEnvelope(5e5, 1e5, 6e5, 3e5)"),
        (4326, "ST_MakeEnvelope(-1e9, -1e9, 1e9, 1e9)"),
        (4277, "ST_MakeEnvelope(-1, 51, 1, 52)"),
    ],
)
def test_a_shape_that_may_be_in_the_columns_units_is_not(crs, shape):
    frame = london("points").to_crs(crs) if crs else london("points").set_crs(None, allow_override=True)
    assert wd.explore(frame, f"ST_Within(geometry, {shape})").count == 200


@pytest.mark.parametrize(
    "crs", [3857, 5070, 2263, 28992, 2056, 3031, 3035, 27572, 31467, 32760, 7405, "ESRI:54009", "+proj=laea +lon_0=20"]
)
def test_a_point_in_degrees_is_placed_where_proj_places_it(crs):
    crs = gpd.GeoSeries(crs=crs).crs
    lon, lat, *_ = describe_system(crs.to_json())["system"]["definition"]["check"]
    place = gpd.GeoSeries([shapely.Point(lon + 0.05, lat - 0.05)], crs=4326)
    m = wd.explore(gpd.GeoDataFrame(geometry=place.to_crs(crs)), "ST_DWithin(geometry, $p, 0.05)", params={"p": place})
    assert m.count == 1


def ring(radius):
    return shapely.Point(0, 0).buffer(radius, 2)


@pytest.mark.parametrize(
    ("crs", "shape"),
    [
        (32760, shapely.box(780e3, 8090e3, 880e3, 8190e3)),
        (32760, shapely.box(700e3, 8000e3, 950e3, 8300e3).difference(shapely.box(780e3, 8090e3, 880e3, 8190e3))),
        (3832, shapely.MultiPolygon([shapely.box(2e6, -1e6, 5e6, 1e6), shapely.box(-1e6, 0, 0, 1e6)])),
        (3857, shapely.box(-19e6, -5e6, 19e6, 5e6)),
        (3857, shapely.box(-20037508.342789244, -5e6, 20037508.342789244, 5e6)),
        (3031, shapely.box(-1e6, -1e6, 1e6, 1e6)),
        (3031, ring(2e6).difference(ring(1e6))),
        (3031, shapely.box(0, 0, 1e6, 1e6)),
        (3031, shapely.box(-1e6, -1e6, 1e6, 0)),
        (3413, shapely.GeometryCollection([shapely.box(-3e6, -1e6, 1e6, 2e6), shapely.Point(4e6, 4e6)])),
        (3413, ring(15e6)),
        (5070, shapely.box(-2e6, 1e6, 2e6, 3e6)),
    ],
)
def test_a_reprojected_polygon_covers_the_same_places(crs, shape):
    [moved] = to_degrees(np.array([shape]), spatial("wkb", crs))
    random = np.random.default_rng(2)
    west, south, east, north = moved.bounds
    assert -180 <= west < east <= 180
    assert moved.is_valid
    # Half of the places are near the antimeridian.
    lon, lat = (
        (random.uniform(-1, 1, 4000) * np.tile([180, 3], 2000)) % 360 - 180,
        random.uniform(max(south - 5, -90), min(north + 5, 90), 4000),
    )
    points = gpd.GeoSeries.from_xy(lon, lat, crs=4326).to_crs(crs)
    clear = points.distance(shapely.union_all(shapely.boundary(shapely.get_parts(shape)))) > 5000
    inside = points.within(shape)
    assert inside[clear].any()
    assert shapely.contains_xy(moved, lon, lat)[clear].tolist() == inside[clear].tolist()


def test_a_line_is_cut_at_the_antimeridian():
    [moved] = to_degrees(np.array([shapely.LineString([(780e3, 8090e3), (880e3, 8190e3)])]), spatial("wkb", 32760))
    assert sorted(round(side) for part in moved.geoms for side in part.bounds[::2]) == [-180, -179, 180, 180]
    assert moved.length < 2


def test_a_vertex_on_the_outline_is_kept_and_one_beyond_it_is_announced():
    island = gpd.GeoSeries([shapely.box(-180, -17, -178, -16)], crs=4326).to_crs("ESRI:54009")
    beyond = gpd.GeoSeries([shapely.box(17e6, 8e6, 18e6, 9e6)], crs=island.crs)
    frame = gpd.GeoDataFrame(geometry=[*island, *beyond], crs=island.crs)
    m = wd.explore(frame, "ST_Intersects(geometry, $p)", params={"p": {"type": "Point", "coordinates": [-179, -16.5]}})
    with pytest.warns(UserWarning, match="off the Earth in 1 of its rows, first in row 1"):
        assert m.mask.tolist() == [True, False]
    m.update(where="NOT ST_Intersects(geometry, $p)", params={"p": {"type": "Point", "coordinates": [-100, 68]}})
    assert m.mask.tolist() == [True, False]
    with pytest.raises(wd.WhereError, match="off the Earth"):
        m.params = {"p": beyond}
