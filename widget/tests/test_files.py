import gzip
import json
import select
import socket
import zipfile
from datetime import UTC, date, datetime

import geopandas
import numpy as np
import pandas as pd
import pyarrow as pa
import pyogrio
import pytest
import shapely

import wheredeck as wd

NAMES = ["Zürich", None, "Łódź"]
SHAPES = [shapely.Point(530000, 180000), shapely.Point(430000.5, 280000), None]
KML = '<?xml version="1.0"?><kml xmlns="http://www.opengis.net/kml/2.2"><Document>{}</Document></kml>'
PLACEMARK = """<Placemark><name>Zürich</name>{}<ExtendedData><Data name="people"><value>421878</value></Data>
    </ExtendedData><Point><coordinates>8.5,47.4</coordinates></Point></Placemark>"""
POINT = {"type": "Point", "coordinates": [8.5, 47.4]}


@pytest.fixture
def places():
    columns = {"name": NAMES, "people": pd.array([2**53 + 1, None, 5], "Int64")}
    return geopandas.GeoDataFrame(columns, geometry=SHAPES, crs=27700)


def zipped(path, files, folder=""):
    with zipfile.ZipFile(path, "w") as archive:
        for file in files:
            archive.write(file, folder + file.name)
        archive.writestr("__MACOSX/._a.shp", "")
        archive.writestr("README.txt", "Read me.")
    return path


@pytest.mark.parametrize("suffix", [".shp", ".gpkg", ".geojson", ".fgb"])
def test_a_gis_file_plain_zipped_and_gzipped(tmp_path, places, suffix):
    (folder := tmp_path / "wow!;").mkdir()
    places.to_file(tmp_path / f"a{suffix}", **({"SPATIAL_INDEX": "NO"} if suffix == ".fgb" else {}))
    files = [file.rename(folder / file.name) for file in list(tmp_path.glob("a.*"))]
    paths = [folder / f"a{suffix}", folder, zipped(tmp_path / "A.ZIP", files, "data/")]
    if suffix != ".shp":
        paths.append(tmp_path / f"a{suffix}.gz")
        paths[-1].write_bytes(gzip.compress(paths[0].read_bytes()))
    for path in paths:
        read = geopandas.GeoDataFrame.from_arrow(wd.read(path))
        assert wd.read(path).select([0, 1]).to_pydict() == {"name": NAMES, "people": [2**53 + 1, None, 5]}
        assert (list(read.geometry), read.crs.to_epsg()) == (SHAPES, 27700)
        london = {"area": geopandas.GeoSeries([shapely.box(-1, 51, 1, 52)], crs=4326)}
        assert wd.explore(path, "ST_Intersects(geometry, $area)", params=london).count == 1


def test_layers(tmp_path, places):
    for name, rows in [("towns", places), ("Straßen", places[:1]), ("empty", places[:0])]:
        rows.to_file(path := tmp_path / "a.gpkg", layer=name)
    with pytest.raises(ValueError, match=r'a.gpkg: it has 2 layers: "towns", "Straßen". .*read\(path, layer="towns"\)'):
        wd.explore(path)
    with pytest.raises(ValueError, match=r"no layer 'roads', only: .*empty"):
        wd.read(path, layer="roads")
    assert [len(wd.read(path, layer=layer)) for layer in ("towns", "Straßen", 2)] == [3, 1, 0]
    assert len(wd.read(zipped(tmp_path / "one.zip", [path]), layer="Straßen")) == 1
    places.to_file(tmp_path / "b.shp")
    archive = zipped(tmp_path / "two.zip", [path, *tmp_path.glob("b.*")])
    with pytest.raises(ValueError, match=r'2 files: "a.gpkg", "b.shp"'):
        wd.explore(archive)
    assert [len(wd.read(archive, layer=layer)) for layer in ("b", "b.shp", "a.gpkg/Straßen")] == [3, 3, 1]


@pytest.mark.parametrize("encoding", ["utf-8", "cp1252"])
def test_a_shapefile_that_does_not_name_its_encoding(tmp_path, places, encoding):
    places[:1].to_file(path := tmp_path / "a.shp", encoding=encoding)
    assert wd.read(path)["name"].to_pylist() == ["Zürich"]
    (tmp_path / "a.cpg").unlink()
    assert wd.read(path, encoding=encoding)["name"].to_pylist() == ["Zürich"]
    if encoding == "utf-8":
        assert wd.read(path)["name"].to_pylist() == ["Zürich"]
    else:
        with pytest.raises(ValueError, match=r"read\(path, encoding="):
            wd.read(path)
    (tmp_path / "a.dbf").unlink()
    with pytest.raises(ValueError, match=r"a\.dbf is not beside it"):
        wd.read(path)


def test_curves_become_lines(tmp_path):
    arc = b"\1" + np.array([8, 3], "<u4").tobytes() + np.array([0, 0, 1, 1, 2, 0], "<f8").tobytes()
    pyogrio.write_arrow(pa.table({"g": [arc]}), tmp_path / "a.gpkg", "a", "GPKG", "g", "Unknown", "EPSG:3857")
    assert wd.explore(tmp_path / "a.gpkg", "ST_Length(geometry) BETWEEN 3.1 AND 3.2").count == 1


def test_kml_and_gpx(tmp_path):
    (path := tmp_path / "doc.kml").write_text(KML.format(PLACEMARK.format("")), "utf-8")
    for each in path, zipped(tmp_path / "a.kmz", [path]):
        m = wd.explore(each, "people > 5 AND ST_X(geometry) = 8.5")
        assert m.filtered.drop_columns("geometry").to_pylist() == [{"Name": "Zürich", "people": 421878}]
    point = '<{0} lat="47.4" lon="8.5"><ele>408</ele><time>2024-05-01T10:00:00+02:00</time></{0}>'
    gpx = '<gpx version="1.1" creator="a" xmlns="http://www.topografix.com/GPX/1/1">{}</gpx>'
    (path := tmp_path / "a.gpx").write_text(gpx.format(point.format("wpt")))
    assert wd.read(path).drop_columns("geometry").to_pylist() == [
        {"ele": 408, "time": datetime(2024, 5, 1, 8, tzinfo=UTC)}
    ]
    path.write_text(gpx.format(f"<trk><trkseg>{point.format('trkpt') * 2}</trkseg></trk>"))
    with pytest.raises(ValueError, match='2 layers: "tracks", "track_points"'):
        wd.explore(path)
    assert len(wd.read(path, layer="track_points")) == 2


def test_topojson_and_esri_json(tmp_path):
    line = {"type": "LineString", "arcs": [0], "properties": {"n": 1}}
    objects = {"roads": {"type": "GeometryCollection", "geometries": [line]}}
    (tmp_path / "a.json").write_text(json.dumps({"type": "Topology", "objects": objects, "arcs": [[[0, 0], [3, 4]]]}))
    assert wd.explore(tmp_path / "a.json", "n = 1 AND ST_Length(geometry) = 5").count == 1
    features = [{"attributes": {"n": 1}, "geometry": {"x": 5e5, "y": 2e5}}]
    fields = [{"name": "n", "type": "esriFieldTypeInteger"}]
    esri = {"geometryType": "esriGeometryPoint", "spatialReference": {"wkid": 27700}, "fields": fields}
    (tmp_path / "b.json").write_text(json.dumps(esri | {"features": features}))
    assert wd.explore(tmp_path / "b.json", "ST_Y(ST_Transform(geometry, 'EPSG:4326')) BETWEEN 51 AND 52").count == 1


@pytest.fixture
def address(monkeypatch):
    """Of a server on this machine, which must hear nothing."""
    monkeypatch.setenv("no_proxy", "127.0.0.1")
    monkeypatch.setenv("GDAL_HTTP_TIMEOUT", "1")
    with socket.create_server(("127.0.0.1", 0)) as server:
        yield f"http://127.0.0.1:{server.getsockname()[1]}/a.geojson"
        assert select.select([server], [], [], 0)[0] == []


@pytest.mark.parametrize("suffix", [".vrt", ".shp", ".gpkg", ".fgb", ".geojson", ".json", ".kml", ".gpx"])
def test_a_virtual_layer_is_not_followed_under_any_name(tmp_path, places, address, suffix):
    places.to_file(other := tmp_path / "other.geojson")
    for source in other, f"/vsicurl/{address}":
        layer = f'<OGRVRTLayer name="other"><SrcDataSource>{source}</SrcDataSource></OGRVRTLayer>'
        for start in "", "fgb\3fgb\1":
            (path := tmp_path / f"a{suffix}").write_text(f"{start}<OGRVRTDataSource>{layer}</OGRVRTDataSource>")
            for each in path, zipped(tmp_path / "a.zip", [path]):
                with pytest.raises(ValueError, match="Cannot read a"):
                    wd.explore(each)


def test_links_are_not_followed(tmp_path, address):
    for path in address, f"/vsicurl/{address}":
        with pytest.raises(FileNotFoundError, match="only local files"):
            wd.explore(path)
    (tmp_path / "other.kml").write_text(KML.format(PLACEMARK.format("")), "utf-8")
    links = "".join(f"<NetworkLink><Link><href>{to}</href></Link></NetworkLink>" for to in (address, "other.kml"))
    (path := tmp_path / "a.kml").write_text(KML.format(links))
    with pytest.raises(ValueError, match="links are not followed"):
        wd.explore(path)
    path.write_text(KML.format(links + PLACEMARK.format(f"<styleUrl>{address}#a</styleUrl>")), "utf-8")
    with pytest.warns(UserWarning, match="not followed"):
        assert len(wd.read(path)) == 1
    link = {"crs": {"type": "link", "properties": {"href": address, "type": "proj4"}}}
    (path := tmp_path / "a.geojson").write_text(json.dumps(POINT | link))
    with pytest.warns(UserWarning, match="not followed"):
        assert len(wd.read(path)) == 1
    objects = {"a": {"type": "GeometryCollection", "geometries": [POINT]}}
    path.write_text(json.dumps({"type": "Topology", "arcs": [], "objects": objects} | link))
    assert wd.explore(path).count == 1


def test_an_archive_writes_nothing_outside_its_folder(tmp_path):
    with zipfile.ZipFile(tmp_path / "a.zip", "w") as archive:
        archive.writestr(f"{tmp_path}/escaped.csv", "a,b\n1,2\n")
    assert wd.explore(tmp_path / "a.zip").count == 1
    assert not (tmp_path / "escaped.csv").exists()


@pytest.mark.parametrize("suffix", [".shp", ".gpkg", ".fgb", ".geojson"])
def test_a_file_that_is_cut_short_is_refused(tmp_path, suffix):
    rows = geopandas.GeoDataFrame({"n": range(300)}, geometry=shapely.points(range(300), 0), crs=3857)
    rows.to_file(path := tmp_path / f"a{suffix}")
    path.write_bytes(path.read_bytes()[: path.stat().st_size * 4 // 5])
    with pytest.raises(ValueError, match="Cannot read a"):
        wd.read(path)


ROWS = [
    {"name": "Zürich", "zip": "08001", "id": 2**53 + 1, "area": 87.88, "since": date(2024, 1, 15)},
    {"name": None, "zip": "10001", "id": 2, "area": None, "since": date(2023, 3, 4)},
]
COLUMNS = {name: [row[name] for row in ROWS] for name in ROWS[0]}
LISTS = [list(row.values()) for row in ROWS]


def dumps(value, **options):
    return json.dumps(value, default=str, ensure_ascii=False, **options)


@pytest.mark.parametrize(
    "text",
    [
        dumps(ROWS, indent=2),
        "\ufeff" + "\r\n\r\n".join(map(dumps, ROWS)),
        dumps(COLUMNS),
        dumps([list(COLUMNS), *LISTS]),
        dumps({"meta": {"page": 1, "links": [{"rel": "next"}]}, "result": {"records": ROWS}}),
        dumps(ROWS).replace('"area": null', '"area": NaN'),
        dumps(ROWS).replace('"area": null', '"area": "N/A"').replace('"id": 2,', '"id": "2",'),
        dumps([{name: value and str(value) for name, value in row.items()} for row in ROWS]),
        *(
            pd.DataFrame(json.loads(dumps(ROWS))).to_json(
                orient=orient, **({"index": False} if orient == "table" else {})
            )
            for orient in ("columns", "index", "split", "table")
        ),
    ],
)
def test_each_layout_of_json(tmp_path, text):
    (tmp_path / "a.json").write_text(text, "utf-8")
    assert wd.read(tmp_path / "a.json").to_pylist() == ROWS


@pytest.mark.parametrize(
    ("text", "cause"),
    [
        ('[{"a": 1},\n{"a": 2,}]', "line 2 is not JSON"),
        ('[{"a": 1, "a": 2}]', 'the key "a" twice'),
        ('[{"a": 1}, 7]', "item 2 is 7"),
        ('{"x": [{"a": 1}], "y": [{"b": 2}]}', '2 tables: "x", "y"'),
        ('{"nodes": [{"a": 1}], "links": [{"b": 2}]}', "2 tables"),
        ('{"x": {"a": 1, "b": 2}, "y": {"a": 3, "b": 4}}', '2 readings: "rows", "columns"'),
        ('[{"n": 1, "day": "01/02/2024"}]', r"wheredeck.read\(path, dayfirst=True"),
        ('{"type": "Point", "coordinates": "here"}', "malformed GeoJSON"),
        ("[" * 100_000, "recursion"),
        ("", "it is empty"),
    ],
    ids=range(10),
)
def test_json_that_is_refused(tmp_path, text, cause):
    (tmp_path / "a.json").write_text(text)
    with pytest.raises(ValueError, match=f"Cannot read a.json: .*{cause}"):
        wd.explore(tmp_path / "a.json")


def test_json_keeps_text_and_nested_values(tmp_path):
    rows = [
        {"code": "12", "version": "1.2.10", "at": {"n": 1}, "tags": ["a"], "any": [1]},
        {"code": "7", "n": 1, "any": "x"},
    ]
    (tmp_path / "a.jsonl").write_text("\n".join(map(dumps, rows)))
    m = wd.explore(tmp_path / "a.jsonl", "at.n = 1")
    assert m.filtered.to_pylist() == [rows[0] | {"any": "[1]", "n": None}]


def test_geojson_in_memory_and_line_by_line(tmp_path):
    ring = {"type": "Polygon", "coordinates": [[[0, 0], [1, 0], [1, 1]]]}
    features = [
        {"type": "Feature", "id": 7, "properties": {"name": "Zürich"}, "geometry": POINT},
        {"type": "Feature", "properties": None, "geometry": None},
        {"type": "Feature", "properties": {"name": "open ring"}, "geometry": ring},
    ]
    collection = {"type": "FeatureCollection", "features": features}
    (tmp_path / "a.geojsonl").write_text("".join(f"\x1e{dumps(each)}\n" for each in features), "utf-8")
    for data in collection, features, type("Any", (), {"__geo_interface__": collection})(), tmp_path / "a.geojsonl":
        m = wd.explore(data, "ST_Intersects(geometry, 'POINT(8.5 47.4)') OR ST_Area(geometry) = 0.5")
        assert m.filtered.select(["id", "name"]).to_pydict() == {"id": [7, None], "name": ["Zürich", "open ring"]}
    point = shapely.Point(8.5, 47.4)
    for data in POINT, point, [point], geopandas.GeoSeries([point], crs=4326), {"geometry": [point, None]}:
        assert wd.explore(data, "ST_X(geometry) = 8.5").count == 1


def test_rows_that_only_resemble_geojson_keep_their_columns():
    for row in {"type": "Feature", "minutes": 90}, POINT | {"name": "Zürich"}:
        assert wd.explore([row]).filtered.to_pylist() == [row]


def test_a_pattern_joins_files_of_any_format(tmp_path):
    (tmp_path / "a.csv").write_text("n,v\n1,2\n")
    (tmp_path / "b.json").write_text('[{"n": 2, "v": 0.5}]')
    for budget in 1, 10:
        assert wd.explore(tmp_path / "*", "v > 0.1", budget=budget).count == 2


def test_an_option_that_has_no_meaning_is_refused(tmp_path):
    (tmp_path / "a.json").write_text("[]")
    with pytest.raises(ValueError, match="delimiter has no meaning"):
        wd.read(tmp_path / "a.json", delimiter=";")
    with pytest.raises(TypeError, match="no option called sheet"):
        wd.read(tmp_path / "a.json", sheet=1)
