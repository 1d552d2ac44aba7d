import csv
import os
from pathlib import Path

import geopandas as gpd
import ipywidgets
import numpy as np
import pyarrow as pa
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
        shapes = dataset.shapes(name)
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


def test_a_clause_speaks_in_degrees_and_filtered_keeps_its_own_system(plots):
    m = wd.explore(plots, "ST_Contains(geometry, $place)", params={"place": shapely.Point(2.35, 48.86)})
    assert isinstance(m.filtered, gpd.GeoDataFrame)
    assert m.filtered.equals(plots.iloc[:1])
    assert m.filtered.crs == plots.crs
    assert "ST_Contains(\"geometry\", ST_GeomFromText('POINT (2.35 48.86)'))" in m.sql()
    assert shapely.from_wkb(Browser(m).column("geometry")[0].as_py()).bounds == pytest.approx((2, 48, 3, 49))
    m.params = {"place": {"type": "Point", "coordinates": [5.5, 45.5]}}
    assert m.filtered.index.tolist() == ["b"]
    m.update(where="ST_Intersects(geometry, $place)", params={"place": plots.iloc[:1]})
    assert m.filtered.index.tolist() == ["a"]


@pytest.mark.parametrize("kind", [lambda frame: frame, lambda frame: pa.table(frame.to_arrow(index=False))])
def test_appended_geometry_stays_in_its_own_system(plots, kind):
    m = wd.explore(kind(plots), "ST_Contains(geometry, ST_Point(5.5, 45.5))")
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
    import polars

    m = wd.explore(polars.DataFrame(plots.to_arrow()), "ST_Contains(geometry, ST_Point(5.5, 45.5))")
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
