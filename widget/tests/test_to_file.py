import csv
import json
import random
from datetime import UTC, date, datetime, time, timedelta
from decimal import Decimal
from uuid import UUID

import duckdb
import geopandas
import numpy as np
import pandas as pd
import pyarrow as pa
import pyarrow.parquet as pq
import pyproj
import pytest
import shapely

import wheredeck as wd

SUFFIXES = [".parquet", ".gpkg", ".geojson", ".fgb", ".csv", ".arrow"]
VALUES = {
    "name": ["Zürich", None, 'Łódź, "the boat"\n東京', "=1+1", "left out"],
    "id": [2**53 + 1, None, -(2**63), 0, 1],
    "share": [0.1 + 0.2, None, 1e-300, 3.0, 1.0],
    "open": [True, None, False, True, True],
    "at": [
        datetime(2024, 2, 29, 1, 2, 3, 456000),
        None,
        datetime(1969, 7, 20, 20, 17, 40, 5000),
        *[datetime(2000, 1, 1)] * 2,
    ],
    "utc": [datetime(2024, 6, 1, 23, 30, tzinfo=UTC), None, *[datetime(1960, 1, 1, 0, 0, 0, 250000, UTC)] * 3],
    "fid": [7, 7, None, 7, 7],
}
SHAPES = [
    shapely.Point(530000.1234567891, 180000 + 1 / 3),
    None,
    shapely.box(0, 0, 1000, 1000).difference(shapely.box(10, 10, 20, 20)),
    shapely.MultiLineString([[(0, 0), (1, 1)], [(2, 2), (3, 5)]]),
    shapely.Point(0, 0),
]
KEPT = "name IS DISTINCT FROM 'left out'"


def with_shapes(columns, shapes, crs):
    field = pa.table(geopandas.GeoDataFrame(geometry=shapes, crs=crs).to_arrow()).schema.field(0)
    return pa.table(columns).append_column(field, pa.array(shapely.to_wkb(shapes, flavor="iso"), field.type))


def read_back(path):
    """The values, the shapes and their system."""
    table = wd.read(path)
    crs = json.loads(table.schema.field("geometry").metadata[b"ARROW:extension:metadata"]).get("crs")
    read = shapely.from_wkt if path.suffix == ".csv" else shapely.from_wkb
    return (
        table.drop_columns("geometry").to_pydict(),
        list(read(table["geometry"].to_pylist())),
        crs and pyproj.CRS(crs),
    )


@pytest.mark.parametrize("budget", [100, 2])
@pytest.mark.parametrize("suffix", SUFFIXES)
def test_round_trip(tmp_path, suffix, budget):
    pq.write_table(with_shapes(VALUES, SHAPES, 27700), tmp_path / "all.parquet")
    wd.explore(tmp_path / "all.parquet", KEPT, budget=budget).to_file(path := tmp_path / f"kept{suffix}")
    values, shapes, crs = read_back(path)
    assert values == {name: column[:4] for name, column in VALUES.items()}
    assert shapes == SHAPES[:4]
    assert crs.to_epsg() == 27700
    assert wd.explore(path, "ST_Area(geometry) = 999900").count == 1


@pytest.mark.parametrize("crs", ["EPSG:4326", "EPSG:4269", "ESRI:54009", "+proj=laea +lat_0=1 +lon_0=2 +ellps=GRS80"])
@pytest.mark.parametrize("suffix", [".parquet", ".gpkg", ".geojson", ".fgb"])
def test_geopandas_reads_it(tmp_path, suffix, crs):
    frame = geopandas.GeoDataFrame({"name": ["é", "ß"]}, geometry=shapely.points([[1, 2, 3], [4, 5, 6]]), crs=crs)
    wd.explore(frame).to_file(path := tmp_path / f"a!b{suffix}")
    path = path.rename(tmp_path / f"a{suffix}")
    read = geopandas.read_parquet(path) if suffix == ".parquet" else geopandas.read_file(path)
    assert (list(read.name), list(read.geometry)) == (list(frame.name), list(frame.geometry))
    assert read.crs.to_2d().equals(crs, ignore_axis_order=True)


@pytest.mark.parametrize("suffix", [".geoparquet", ".gpkg", ".geojson", ".fgb"])
def test_coordinates_become_geometry(tmp_path, suffix):
    rows = {"lon": ["1.5", "?"], "lat": [2, 3], "to_lon": [4, 5], "to_lat": [6, 7]}
    m, path = wd.explore(rows, lon="lon", lat="lat"), tmp_path / f"a{suffix}"
    m.to_file(path, columns=["lat"])
    assert read_back(path)[:2] == ({"lat": [2, 3]}, [shapely.Point(1.5, 2), None])
    m.update(lon2="to_lon", lat2="to_lat")
    m.to_file(path)
    assert read_back(path)[1] == [shapely.LineString([(1.5, 2), (4, 6)]), None]


@pytest.mark.parametrize("budget", [100, 1])
@pytest.mark.parametrize("suffix", SUFFIXES)
def test_no_matching_rows(tmp_path, towns, suffix, budget):
    pq.write_table(towns, tmp_path / "all.parquet")
    wd.explore(tmp_path / "all.parquet", "people < 0", budget=budget).to_file(tmp_path / f"a{suffix}")
    assert wd.explore(tmp_path / f"a{suffix}").count == 0


@pytest.mark.parametrize(
    ("suffix", "values", "cause"),
    [
        (".gpkg", pa.array([1], pa.timestamp("us")), "finer than a millisecond"),
        (".fgb", pa.array([1], pa.timestamp("ns", "UTC")), "finer than a millisecond"),
        (".gpkg", pa.array([2**63], pa.uint64()), "beyond 64 signed bits"),
        (".fgb", pa.array([Decimal("0.12345678901234567890")]), "more digits"),
        (".gpkg", pa.array([float("nan")]), "'nan'"),
        (".gpkg", pa.array(["a\0b"]), "the value 'a"),
        (".gpkg", pa.array([3_000_000], pa.date32()), ""),
        (".geojson", pa.array([float("inf")]), "infinity"),
        (".csv", pa.array([2**31 - 1], pa.date32()), "infinite"),
    ],
)
def test_a_value_that_would_be_cut_is_refused(tmp_path, suffix, values, cause):
    (path := tmp_path / f"a{suffix}").write_text("old")
    m = wd.explore(pa.table({"lon": [1], "lat": [2], "odd": values}))
    with pytest.raises(ValueError, match=f"Cannot write a{suffix}: the column odd has .*{cause}"):
        m.to_file(path)
    assert (list(tmp_path.iterdir()), path.read_text()) == ([path], "old")
    m.to_file(path, columns="lat")
    assert wd.read(path)["lat"].to_pylist() == [2]


@pytest.mark.parametrize("suffix", SUFFIXES)
@pytest.mark.parametrize("texts", [["POINT Z (1 2 3)", "LINESTRING (0 0, 1 1)"], ["POINT M (1 2 3)"], ["POINT EMPTY"]])
def test_a_shape_is_kept_whole_or_refused(tmp_path, suffix, texts):
    shapes = shapely.from_wkt(texts)
    try:
        wd.explore(with_shapes({"n": range(len(texts))}, shapes, 3857)).to_file(tmp_path / f"a{suffix}")
    except ValueError as error:
        assert suffix in (".fgb", ".gpkg", ".geojson"), error  # noqa: PT017
        assert "the column geometry has" in str(error)  # noqa: PT017
    else:
        assert [shape.wkt if shape else "POINT EMPTY" for shape in read_back(tmp_path / f"a{suffix}")[1]] == texts


RICH = pa.table(
    {
        "lon": [1.0, 2.0],
        "lat": pa.array([0.1, 2.0], pa.float32()),
        "ns": pa.array([1_700_000_000_123_456_789, None], pa.timestamp("ns", "Asia/Tokyo")),
        "day": [date(2024, 1, 2), None],
        "clock": [time(1, 2, 3, 4), None],
        "took": [-timedelta(days=2, microseconds=5), None],
        "price": [Decimal("0.00000010"), None],
        "raw": [b"\0\xff", None],
        "tags": [[{"k": 'a"\n', "v": 1.0}, None], None],
        "pairs": pa.array([[("a", 1)], None], pa.map_(pa.string(), pa.int64())),
        "key": pa.array([UUID(int=5).bytes, None], pa.uuid()),
    }
)


@pytest.mark.parametrize("budget", [100, 1])
@pytest.mark.parametrize("suffix", [".parquet", ".arrow"])
def test_every_type_is_kept(tmp_path, suffix, budget):
    pq.write_table(RICH, tmp_path / "all.parquet")
    wd.explore(tmp_path / "all.parquet", budget=budget).to_file(tmp_path / f"a{suffix}")
    read, expected = wd.read(tmp_path / f"a{suffix}"), RICH.drop_columns("key")
    assert read.drop_columns("key").to_pydict() == expected.to_pydict()
    assert str(read["key"][0].as_py()) == str(UUID(int=5))


def test_every_type_as_text(tmp_path):
    wd.explore(RICH).to_file(tmp_path / "a.geojson")
    assert json.loads((tmp_path / "a.geojson").read_text())["features"][0]["properties"] == {
        "lon": 1.0,
        "lat": RICH["lat"][0].as_py(),
        "ns": "2023-11-14T22:13:20.123456789Z",
        "day": "2024-01-02",
        "clock": "01:02:03.000004",
        "took": "-48:00:00.000005",
        "price": 1e-7,
        "raw": "00ff",
        "tags": [{"k": 'a"\n', "v": 1.0}, None],
        "pairs": [{"key": "a", "value": 1}],
        "key": str(UUID(int=5)),
    }
    wd.explore(RICH).to_file(tmp_path / "a.gpkg", columns=["price", "day", "took", "raw", "key"])
    assert list(wd.read(tmp_path / "a.gpkg").to_pylist()[0].values())[:4] == [
        1e-7,
        date(2024, 1, 2),
        "-48:00:00.000005",
        b"\0\xff",
    ]


def test_text_stays_text_in_a_spreadsheet(tmp_path):
    texts = ["=1+1", "+1", "-x", "@SUM(A1)", "'=kept", "it's"]
    wd.explore({"=name": texts, "n": range(-6, 0)}).to_file(tmp_path / "a.csv")
    with (tmp_path / "a.csv").open(encoding="utf-8-sig", newline="") as file:
        names, numbers = zip(*csv.reader(file), strict=True)
    assert names == ("'=name", "'=1+1", "'+1", "'-x", "'@SUM(A1)", "''=kept", "it's")
    assert numbers[1] == "-6"
    assert wd.read(tmp_path / "a.csv")["=name"].to_pylist() == texts


@pytest.mark.parametrize("suffix", SUFFIXES)
def test_random_doubles_and_text(tmp_path, suffix):
    rng = random.Random(suffix)
    doubles = [rng.uniform(-1, 1) * 10 ** rng.randint(-12, 18) for _ in range(300)]
    texts = ["x" + "".join(rng.choices("ab\"',;\\\t\n é😀=", k=rng.randint(0, 6))) + "y" for _ in doubles]
    shapes = list(shapely.points(doubles, doubles[::-1]))
    wd.explore(with_shapes({"v": doubles, "t": texts}, shapes, 3857)).to_file(tmp_path / f"a{suffix}")
    assert read_back(tmp_path / f"a{suffix}")[:2] == ({"v": doubles, "t": texts}, shapes)


def test_nothing_of_other_rows_is_written(tmp_path):
    frame = pd.DataFrame({"n": [1, 2], "risk": pd.Categorical(["low", "secret"], ["secret", "low"], ordered=True)})
    wd.explore(frame, "n = 1").to_file(tmp_path / "a.arrow")
    assert b"secret" not in (tmp_path / "a.arrow").read_bytes()
    assert wd.read(tmp_path / "a.arrow")["risk"].type.ordered


def test_a_relation_is_streamed_in_order_and_a_source_can_be_replaced(tmp_path):
    rows = duckdb.sql("SELECT range AS n, range % 90 AS lat, 0 AS lon FROM range(300000)")
    wd.explore(rows, "n % 2 = 0", budget=10).to_file(path := tmp_path / "a.parquet")
    assert pq.ParquetFile(path).num_row_groups > 1
    wd.explore(path, "n >= 10", slice=(0, 8), budget=10).to_file(path)
    assert pq.read_table(path)["n"].to_pylist() == [10, 12, 14]


def test_a_prj_file_is_kept_true(tmp_path):
    frame = geopandas.GeoDataFrame({"n": [1]}, geometry=[shapely.Point(1, 2)], crs=27700)
    wd.explore(frame).to_file(tmp_path / "a.csv")
    wd.explore(frame.to_crs(4326)).to_file(tmp_path / "a.csv")
    assert read_back(tmp_path / "a.csv")[2] == pyproj.CRS("OGC:CRS84")
    frame.to_file(tmp_path / "b.shp")
    m = wd.explore(frame.to_crs(3857))
    with pytest.warns(UserWarning, match="belongs to a Shapefile"):
        m.to_file(tmp_path / "b.csv")
    assert geopandas.read_file(tmp_path / "b.shp").crs.to_epsg() == 27700


def test_mistakes(tmp_path):
    m = wd.explore(pd.DataFrame({"a": [1, 2], "A": [3, 4], "mixed": [1, "x"]}))
    for name, columns, cause in [
        ("a.shp", None, "must end in one of .parquet"),
        ("a.csv", None, "mixed cannot be written, because it mixes"),
        ("a.csv", ["b"], "no column called b"),
        ("a.geojson", ["a"], "rows that have geometry"),
        ("a.gpkg", ["a", "A"], "cannot tell a from A"),
    ]:
        with pytest.raises(ValueError, match=cause):
            m.to_file(tmp_path / name, columns)
    assert list(tmp_path.iterdir()) == []


def test_parquet_of_distinct_numbers_is_no_larger_than_the_numbers(tmp_path):
    values = np.random.default_rng(0).random(250_000)
    wd.explore(pa.table({"value": values})).to_file(path := tmp_path / "values.parquet")
    assert path.stat().st_size < 1.02 * values.nbytes
