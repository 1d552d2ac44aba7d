import csv
import json
import os
from pathlib import Path

import geopandas as gpd
import ipywidgets
import numpy as np
import pyarrow as pa
import pyproj
import pytest
import shapely
from conftest import Browser

import wheredeck as wd
from wheredeck.geometry.shapes import to_wkb
from wheredeck.sources.dataset import Dataset

CORPUS = Path(__file__).parents[3] / "shared/corpus"
FILES = sorted(
    path for folder in CORPUS.glob("geo*") for path in folder.rglob("*") if path.suffix in (".parquet", ".arrows")
)
needs_corpus = pytest.mark.skipif(
    not FILES and os.environ.get("CI") != "true", reason="There is no corpus at ../shared/corpus."
)


def expected_wkt(path, dataset):
    if "wkt" in dataset.positions:
        return dataset.column("wkt").to_pylist()
    if path.parent.name == "example":
        stem = path.stem.removesuffix("_wkb").removesuffix("_wkt").removesuffix("_interleaved")
        return [line or None for line in path.with_name(f"{stem}.tsv").read_text().splitlines()[1:]]
    if path.parent.name == "test_data":
        with path.with_name(f"{path.stem.partition('-encoding')[0]}-wkt.csv").open() as file:
            return [row["geometry"] or None for row in csv.DictReader(file)]
    return None


@needs_corpus
@pytest.mark.filterwarnings("ignore:invalid value:RuntimeWarning:shapely")
def test_every_file_opens_in_degrees_with_its_expected_coordinates():
    compared = 0
    for path in FILES:
        m = wd.explore(path)
        dataset = m._state.dataset
        [name] = dataset.spatial
        shapes = dataset.shapes(name, in_degrees=True)
        m.where = f'ST_IsEmpty("{name}") IS NOT NULL'
        assert len(m.filtered) == np.count_nonzero(~shapely.is_missing(shapes)), path
        assert len(Browser(m).column(name)) == len(shapes)
        if "crs" in path.name:
            assert np.abs(shapely.get_coordinates(shapes)).max() < 180, path
        if "vermont" in path.name:
            assert shapes[0].contains(shapely.Point(-72.6, 44)), path
        if "geography" in path.name:
            assert dataset.spatial[name].edges == "spherical", path
        if (expected := expected_wkt(path, dataset)) and "crs" not in path.name:
            compared += 1
            outline = [shapely.to_wkt(shapely.force_2d(each)).tolist() for each in (shapes, shapely.from_wkt(expected))]
            assert outline[0] == outline[1], path
    assert compared > 130


@pytest.fixture
def plots():
    boxes = [shapely.box(2, 48, 3, 49), shapely.box(5, 45, 6, 46), None]
    return gpd.GeoDataFrame({"n": [1, 2, 3]}, geometry=boxes, crs=4326, index=["a", "b", "c"]).to_crs(2154)


PLACE = {"place": {"type": "Point", "coordinates": [5.5, 45.5]}}


def test_filtered_and_the_page_keep_the_system_and_the_map_gets_degrees(plots):
    m = wd.explore(plots, "ST_Contains(geometry, $place)", params=PLACE)
    assert isinstance(m.filtered, gpd.GeoDataFrame)
    assert m.filtered.equals(plots.iloc[1:2])
    assert m.filtered.crs == plots.crs
    assert "ST_Contains(ST_Transform(\"geometry\", 'EPSG:2154', 'OGC:CRS84', true), ST_GeomFromText(" in m.sql()
    browser = Browser(m)
    assert shapely.from_wkb(browser.column("geometry")[0].as_py()) == plots.geometry["a"]
    header, payload = browser.chunk("geometry", 0, 3, drawn=True)
    drawn = shapely.from_wkb(pa.ipc.open_stream(payload).read_all().column(0).to_numpy())
    assert not header["exact"]
    assert drawn[0].bounds == pytest.approx((2, 48, 3, 49), abs=0.002)


@pytest.mark.parametrize("crs", [2154, 4326, 4269, None])
def test_the_schema_that_the_page_downloads_states_the_system(plots, crs):
    frame = plots.to_crs(crs) if crs else plots.set_crs(None, allow_override=True)
    dataset = Dataset(frame)
    table = pa.table([dataset.column("geometry")], pa.schema([dataset.schema.field("geometry")]))
    found = gpd.GeoDataFrame.from_arrow(table).crs
    assert found.equals(frame.crs, ignore_axis_order=True) if crs else found is None


@pytest.mark.parametrize("kind", [lambda frame: frame, lambda frame: pa.table(frame.to_arrow(index=False))])
def test_appended_geometry_stays_in_its_own_system(plots, kind):
    m = wd.explore(kind(plots), "ST_Contains(geometry, $place)", params=PLACE)
    assert m.count == 1
    m.append(kind(plots.astype({"n": "int32"})))
    found = m.filtered if isinstance(m.filtered, gpd.GeoDataFrame) else gpd.GeoDataFrame.from_arrow(m.filtered)
    assert found.geometry.tolist() == [plots.geometry["b"]] * 2
    with pytest.raises(ValueError, match="same encoding and coordinate system"):
        m.append(kind(plots.to_crs(3857)))


def test_points_and_duckdb_geometry():
    import duckdb

    points = gpd.GeoDataFrame(geometry=gpd.points_from_xy([1, 5], [1, 5]))
    relation = duckdb.sql("SELECT g::GEOMETRY AS geometry FROM (VALUES ('POINT (1 1)'), ('POINT (5 5)')) t(g)")
    for data in (points, relation):
        m = wd.explore(data, "ST_Within(geometry, ST_MakeEnvelope(0, 0, 2, 2))")
        assert m.mask.tolist() == [True, False]
        assert Dataset(m.filtered).shapes("geometry").tolist() == [shapely.Point(1, 1)]


def test_polars_keeps_geoarrow(plots):
    polars = pytest.importorskip("polars", "2", "Polars 1 drops Arrow extension types.")

    m = wd.explore(polars.DataFrame(plots.to_arrow()), "ST_Contains(geometry, $place)", params=PLACE)
    assert m.filtered["n"].to_list() == [2]


def test_malformed_wkb_names_its_row():
    field = pa.field("g", pa.binary(), metadata={"ARROW:extension:name": "geoarrow.wkb"})
    m = wd.explore(pa.table([[shapely.Point(1, 1).wkb, b"\x01\x02"]], pa.schema([field])), "ST_IsEmpty(g)")
    with pytest.raises(ValueError, match="Row 1 of g is malformed WKB"):
        _ = m.count


def test_layers_have_their_own_clauses_and_share_parameters(plots, towns):
    slider = ipywidgets.IntSlider(1, max=50_000)
    m = wd.explore([wd.layer(plots, "n > $min"), wd.layer(towns, where="people > $min")], params={"min": slider})
    assert [each.count for each in m.layers] == [2, 4]
    slider.value = 10_000
    assert [len(each.filtered) for each in m.layers] == [0, 2]
    m.layers[1].params = {"min": 2}
    assert (m.count, m.params, slider.value) == (1, {"min": 2}, 2)
    with pytest.raises(wd.WhereError, match="no value"):
        m.update(where="", params={})
    assert (m.where, m.params) == ("n > $min", {"min": 2})
    with pytest.raises(wd.WhereError, match="layer 2 needs a geometry column"):
        wd.explore([wd.layer(plots), wd.layer(towns, x="people", y="lat")])


@pytest.mark.parametrize("rows", [slice(0), slice(3), slice(3, None), slice(None, None, -1)])
def test_wkb_is_what_geos_writes(rows):
    plain = ["POINT (1 2)", "LINESTRING (0 0, 1 1, 2 0)", "POLYGON ((0 0, 1 0, 1 1, 0 0))"]
    others = [None, "POINT EMPTY", "POINT Z (1 2 3)", "POINT M (1 2 3)", "MULTIPOINT ((1 2))", "POLYGON EMPTY"]
    holed = "POLYGON ((0 0, 9 0, 9 9, 0 0), (5 1, 6 1, 6 2, 5 1))"
    shapes = shapely.from_wkt([*plain, *others, holed])[rows]
    assert to_wkb(shapes).to_pylist() == shapely.to_wkb(shapes, flavor="iso").tolist()


def test_the_active_geometry_is_drawn(plots, tmp_path):
    frame = plots.assign(middle=plots.centroid).set_geometry("middle")
    frame.to_parquet(path := tmp_path / "plots.parquet")
    for data, budget in [(frame, 9), (path, 9), (path, 2)]:
        assert wd.explore(data, budget=budget)._state.uses["columns"] == ["middle"]


BRITISH = pyproj.CRS(27700).to_json_dict()


@pytest.mark.parametrize(
    ("details", "listed", "stored", "expected"),
    [
        (None, {"crs": BRITISH}, {}, "EPSG:27700"),
        ({}, {"crs": BRITISH}, {}, "EPSG:27700"),
        ({"crs": "srid:0"}, {"crs": BRITISH}, {}, "EPSG:27700"),
        ({"crs": "EPSG:3857"}, {"crs": BRITISH}, {}, "EPSG:3857"),
        ({"crs": "27700", "crs_type": "srid"}, None, {}, "EPSG:27700"),
        ({"crs": "projjson:grid"}, None, {"grid": json.dumps(BRITISH)}, "EPSG:27700"),
        ({"crs": pyproj.CRS(27700).to_wkt()}, None, {}, "EPSG:27700"),
        (None, {}, {}, "OGC:CRS84"),
        (None, {"crs": None}, {}, None),
        ({"crs": "srid:0"}, None, {}, None),
        ({"crs": "0", "crs_type": "srid"}, None, {}, None),
    ],
)
def test_the_system_is_read_wherever_it_is_stated(details, listed, stored, expected):
    metadata = {"ARROW:extension:name": "geoarrow.wkb", "ARROW:extension:metadata": json.dumps(details)}
    geo = {} if listed is None else {"geo": json.dumps({"columns": {"g": {"encoding": "WKB", **listed}}})}
    schema = pa.schema([pa.field("g", pa.binary(), metadata=None if details is None else metadata)], geo | stored)
    crs = Dataset(pa.table([[shapely.Point(1, 1).wkb]], schema)).spatial["g"].stated_crs
    assert (crs and ":".join(pyproj.CRS(crs).to_authority())) == expected


def test_a_system_that_is_not_on_the_earth_is_still_tested():
    site = 'ENGCRS["site",EDATUM["gate"],CS[Cartesian,2],AXIS["x",east],AXIS["y",north],LENGTHUNIT["metre",1]]'
    m = wd.explore(gpd.GeoDataFrame(geometry=[shapely.box(0, 0, 30, 40)], crs=site), "ST_Area(geometry) = 1200")
    assert m.count == 1
    with pytest.raises(wd.WhereError, match="needs longitude and latitude, but geometry is in site"):
        m.update(where="ST_Contains(geometry, $place)", params=PLACE)


@pytest.mark.parametrize("kind", [lambda frame: frame, lambda frame: pa.table(frame.to_arrow(index=False))])
def test_a_function_of_points_is_refused_until_the_column_has_one(plots, kind):
    m = wd.explore(kind(plots))
    for where in ["ST_X(geometry) > 0", "ST_Distance_Sphere(geometry, ST_Point(2, 48)) > 0"]:
        with pytest.raises(wd.WhereError, match="takes points, but this column has none"):
            m.where = where
    m.append(kind(plots.set_geometry(plots.centroid)))
    m.where = where
    assert m.count == 2


@pytest.mark.parametrize("crs", [4326, 2154, None])
def test_invalid_polygons_and_empty_members_work_as_parameters(crs):
    bow_tie = "POLYGON ((2 46, 4 48, 4 46, 2 48, 2 46))"
    shapes = gpd.GeoSeries.from_wkt(
        [bow_tie, "POLYGON ((3.5 46.5, 5 46.5, 5 47, 3.5 46.5))", None, "POINT EMPTY"], crs=4326
    )
    points = gpd.GeoDataFrame(geometry=gpd.points_from_xy([2.2, 3, 3.8, 4.8], [47, 47.8, 47, 46.6]), crs=4326)
    area = shapes.to_crs(crs) if crs else shapes.set_crs(None, allow_override=True)
    m = wd.explore(points, "ST_Within(geometry, $area)", params={"area": area})
    assert m.mask.tolist() == [True, False, True, True]
    for wkt in ["MULTIPOINT (EMPTY, (2.2 47))", "GEOMETRYCOLLECTION (POLYGON EMPTY, MULTIPOINT (EMPTY, (2.2 47)))"]:
        for area in (shapely.from_wkt(wkt), gpd.GeoSeries.from_wkt([wkt], crs=4326), wkt):
            m.params = {"area": area}
            assert m.mask.tolist() == [True, False, False, False]
