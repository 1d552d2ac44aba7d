"""Columns that are read as geometry, though their types do not say so."""

import json
import re

import geopandas
import h3
import pandas as pd
import polars as pl
import pyarrow as pa
import pyarrow.parquet as pq
import pyproj
import pytest
import shapely

import wheredeck as wd

SHAPES = [shapely.Point(2, 48), None, shapely.box(10, 40, 12, 42)]
FORMS = {
    "wkt": shapely.to_wkt(SHAPES),
    "ewkt": [shape and f"SRID=4326;{shape.wkt}" for shape in SHAPES],
    "wkb": shapely.to_wkb(SHAPES),
    "hex": shapely.to_wkb(SHAPES, hex=True),
    "big-endian hex": shapely.to_wkb(shapely.set_srid(SHAPES, 4326), hex=True, byte_order=0, include_srid=True),
    "geojson": shapely.to_geojson(SHAPES),
    "categories": pa.array(shapely.to_wkt(SHAPES)).dictionary_encode(),
}
LONDON = {"area": shapely.geometry.mapping(shapely.box(-1, 51, 1, 52))}
IN_AREA = "ST_Intersects(geometry, $area)"


@pytest.fixture(params=[100, 1], ids=["within the budget", "past it"])
def explore(request, tmp_path):
    def explore_file(columns, *where, **options):
        pq.write_table(pa.table(columns), tmp_path / "a.parquet")
        return wd.explore(tmp_path / "a.parquet", *where, budget=request.param, **options)

    return explore_file


def drawn(m, tmp_path):
    m.to_html(tmp_path / "a.html")
    return re.search(r"these columns: (.*?)\.", (tmp_path / "a.html").read_text("utf-8"))[1]


def saved(m, tmp_path):
    m.to_file(tmp_path / "out.gpkg")
    return geopandas.read_file(tmp_path / "out.gpkg")


@pytest.mark.parametrize("form", FORMS)
def test_each_form_is_found_or_named(explore, tmp_path, form):
    for name, options in [("the_geom", {}), ("odd", {"geometry": "odd"})]:
        m = explore({"n": [1, 2, 3], name: FORMS[form]}, f"ST_Area({name}) = 4", **options)
        assert (m.count, drawn(m, tmp_path)) == (1, name)
        assert pa.table(m.filtered)[name].to_pylist() == pa.array(FORMS[form]).to_pylist()[2:]
    m.where = ""
    assert list(saved(m, tmp_path).geometry) == SHAPES


def test_objects_and_other_frames(show):
    dicts = [shape and shapely.geometry.mapping(shape) for shape in (SHAPES[0], None, SHAPES[0])]
    for data in (
        pd.DataFrame({"shape": SHAPES}),
        pl.DataFrame({"shape": list(FORMS["wkt"])}),
        pd.DataFrame({"shape": dicts}),
    ):
        m, browser = show(data, where="ST_X(shape) = 2", slice=(0, 2))
        assert list(m.filtered["shape"]) == list(data["shape"])[:1]
        assert shapely.from_wkb(browser.column("shape").to_pylist()[:2]).tolist() == SHAPES[:2]
        m.append(data)
        m.slice = (3, 5)
        assert m.count == 1


def test_what_leaves_doubt_stays_as_it_is(explore):
    columns = {
        "shape": ["POINT (1 2)", "round"],
        "note": ["POINT (1 2)"] * 2,
        "cell": [1, 2],
        "location": ["POINT (1 2)"] * 2,
    }
    m = explore(columns | {"lon": [1, 2], "lat": [1, 2]}, "shape = 'round' AND note || location LIKE 'P%'")
    assert m.count == 1
    m.update(where="ST_X(note) = 1", geometry="note")
    assert m.count == 2


def test_projected_columns(explore, tmp_path):
    columns = {"easting": [530000, 330000, None], "northing": [180000.5, 680000, 0]}
    for options in {"crs": 27700}, {"crs": pyproj.CRS(27700), "x": "EASTING", "y": "northing"}:
        m = explore(columns, IN_AREA, params=LONDON, **options)
        assert pa.table(m.filtered).to_pydict() == {"easting": [530000], "northing": [180000.5]}
        assert drawn(m, tmp_path) == "geometry"
    written = saved(m, tmp_path)
    assert (list(written.geometry), written.crs.to_epsg()) == ([shapely.Point(530000, 180000.5)], 27700)
    m.where = "geometry IS NULL"
    assert m.count == 1
    m.update(where="easting > 5e5", crs=None)
    assert drawn(m, tmp_path) == "easting, northing"


def test_geometry_that_states_no_system(explore):
    point = shapely.Point(530000, 180000)
    bare = pa.table(geopandas.GeoDataFrame(geometry=[point, None]).to_arrow())
    for columns in bare, {"geometry": [point.wkt, ""]}:
        assert explore(columns, IN_AREA, params=LONDON, crs="EPSG:27700").count == 1
    ewkb = shapely.to_wkb(shapely.set_srid(point, 27700), hex=True, include_srid=True)
    assert explore({"geometry": [ewkb, None]}, IN_AREA, params=LONDON).count == 1


@pytest.mark.parametrize("as_stored", [str, h3.str_to_int, lambda cell: str(h3.str_to_int(cell))])
def test_h3_ids(explore, tmp_path, as_stored):
    places = [(51.5, 0, 7), (0, 180, 2), (90, 0, 1)]
    ids = [*(as_stored(h3.latlng_to_cell(*place)) for place in places), None]
    for name, options in [("hex_id", {}), ("odd", {"h3": "odd"}), ("odd", {"geometry": "odd"})]:
        m = explore({name: ids}, f"{IN_AREA} AND {name} = $id", params=LONDON | {"id": ids[0]}, **options)
        assert pa.table(m.filtered).to_pydict() == {name: ids[:1]}
    m.where = ""
    cell, cut, polar, none = saved(m, tmp_path).geometry
    assert cell.equals(shapely.Polygon([(lon, lat) for lat, lon in h3.cell_to_boundary(h3.latlng_to_cell(*places[0]))]))
    assert shapely.intersects_xy(cut, [-179.99, 179.99, 0], 0).tolist() == [True, True, False]
    assert shapely.intersects_xy(polar, [-170, 0, 170], 89.9).all()
    assert none is None


def test_an_engine_places_and_counts_them_for_a_page(tmp_path):
    pq.write_table(pa.table({"x": [0, 1e6, 2e6], "y": [0, 1e6, None]}), tmp_path / "a.parquet")
    m = wd.explore(tmp_path / "a.parquet", "ST_X(geometry) >= avg(ST_X(geometry)) OVER ()", crs=3857, budget=2)
    assert m.count == 1
    question = {"kind": "extent", "where": "", "placing": {"position": {"geometry": "geometry"}}}
    sides = [column[0].as_py() for column in m._state.pushdown.run(question).columns[:4]]
    assert sides == pytest.approx([0, 0, 8.983153, 8.946574], abs=1e-6)


def test_coordinates_come_before_h3_ids(tmp_path):
    m = wd.explore({"h3": [h3.latlng_to_cell(1, 2, 3)], "x_lon": [2], "y_lat": [1]})
    assert drawn(m, tmp_path) == "x_lon, y_lat"


def test_a_page_is_told_of_the_new_schema_with_the_option(show):
    m, browser = show({"a": [530000], "b": [180000]})
    m.update(x="a", y="b", crs=27700)
    [(message, _)] = browser.heard
    assert {"crs", "_table"} <= message["state"].keys()
    table = m._table["id"]
    m.where = "a > 1"
    m.append({"a": [1], "b": [2]})
    assert (m._table["id"], browser.column("geometry").to_pylist()[1]) == (table, {"x": 1, "y": 2})


def test_json_rows_that_hold_geometry(tmp_path):
    rows = [{"the_geom": shape and shapely.geometry.mapping(shape)} for shape in SHAPES]
    (tmp_path / "a.json").write_text(json.dumps(rows))
    assert wd.explore(tmp_path / "a.json", "ST_Area(the_geom) = 4").count == 1


@pytest.mark.parametrize(
    ("columns", "options", "cause"),
    [
        ({"a": ["x"]}, {"geometry": "a"}, "a does not hold WKT, WKB or GeoJSON"),
        ({"a": [1]}, {"h3": "a"}, "a does not hold H3 ids"),
        ({"a": [1.5]}, {"geometry": "a"}, "geometry needs geometry"),
        ({"a": [1], "b": [1]}, {"crs": 27700}, "crs needs x and y"),
        ({"x": [1], "y": [1]}, {"crs": "nowhere"}, "crs is a code such as"),
        ({"x": [1], "y": [1]}, {"crs": 5703}, "not a system of positions"),
        ({"wkt": ["SRID=3857;POINT (1 2)"]}, {"crs": 27700}, "wkt is in EPSG:3857"),
        ({"wkt": ["SRID=3857;POINT (1 2)", "SRID=4326;POINT (1 2)"]}, {}, "mixes the SRIDs"),
    ],
)
def test_mistakes(columns, options, cause):
    with pytest.raises(wd.WhereError, match=cause):
        wd.explore(columns, **options)


def test_a_malformed_value_is_named_and_spoils_no_other_column():
    m = wd.explore({"n": [1, 2], "wkt": ["POINT (1 2)", "POINT (1"]}, "n = 2")
    assert m.count == 1
    m.where = "ST_X(wkt) = 1"
    with pytest.raises(ValueError, match="Row 1 of wkt is malformed WKT"):
        _ = m.count
