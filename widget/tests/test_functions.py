"""Functions that take more than printed SQL, in memory and past the budget."""

import base64
import json
import re
from datetime import UTC, datetime, timedelta

import duckdb
import geopandas
import h3
import numpy as np
import pyarrow as pa
import pyarrow.parquet as pq
import pytest
import shapely

import wheredeck as wd
from wheredeck.sources.dataset import Dataset
from wheredeck.wire.column_server import ColumnServer


@pytest.fixture(params=["memory", "engine"])
def explore(request, tmp_path):
    def opened(table, where=None, **options):
        if request.param == "memory":
            return wd.explore(table, where, **options)
        pq.write_table(table, tmp_path / "rows.parquet")
        return wd.explore(tmp_path / "rows.parquet", where, budget=1, **options)

    return opened


def test_h3_cells(explore):
    random = np.random.default_rng(0)
    lat, lng = random.uniform(40, 42, 200).tolist(), random.uniform(-75, -73, 200).tolist()
    cells = [h3.latlng_to_cell(y, x, 4) for y, x in zip(lat, lng, strict=True)]
    m = explore(pa.table({"lat": [*lat, None, np.nan], "lng": [*lng, 0, 0]}))
    m.where = f"h3_latlng_to_cell_string(lat, lng, 4) = '{cells[0]}'"
    assert m.count == cells.count(cells[0]) > 1
    m.where = "h3_latlng_to_cell_string(lat, lng, 4) IS NULL"
    assert m.count == 2


PLACES = pa.table(
    {
        "names": pa.array(
            [{"primary": "Mill", "common": [("fr", "Moulin")]}, {"primary": "Ford"}, None],
            pa.struct([("primary", pa.string()), ("common", pa.map_(pa.string(), pa.string()))]),
        ),
        "sources": [[{"dataset": "OSM", "confidence": 0.5}], [{"dataset": "Meta", "confidence": None}], []],
        "tags": pa.array([[("highway", "path")], [], None], pa.map_(pa.string(), pa.string())),
        "extra": ['{"lanes": 2, "ref": {"a": "é"}}', "not JSON", None],
        "x": [0.0, 1.0, 2.0],
    }
)


@pytest.mark.parametrize(
    ("where", "count"),
    [
        ("names.primary = 'Mill'", 1),
        ("names.common['fr'] = 'Moulin' AND names.common.fr IS NOT NULL", 1),
        ("sources[1].dataset IN ('OSM', 'Meta')", 2),
        ("tags['highway'] IS NULL", 2),
        ("'highway' NOT IN tags", 1),
        ("(extra ->> 'lanes')::INT = 2 AND extra -> 'ref' ->> 'a' = 'é'", 1),
        ("levenshtein(extra ->> '$.ref.a', 'e') = 1", 1),
    ],
)
def test_nested_data(explore, where, count):
    assert explore(PLACES, where).count == count


def test_maps_can_be_appended_and_exported(tmp_path):
    m = wd.explore(PLACES, "tags['highway'] = 'path'")
    m.append(PLACES[:1])
    m.append([{**PLACES.to_pylist()[1], "tags": {"highway": "path", "kept": "yes"}}])
    assert m.count == 3
    m.where = "tags['kept'] IS NULL AND x = 0"
    m.to_html(tmp_path / "page.html", columns="all")
    assert exported(tmp_path / "page.html")["tags"].to_pylist() == [[("highway", "path")]] * 2


def exported(path):
    [layer] = json.loads(re.search(r'id="wheredeck-data">(.*?)</script>', path.read_text())[1])["layers"]
    return pa.ipc.open_stream(base64.b64decode(layer["arrow"])).read_all()


DELAYS = pa.table(
    {
        "delay": pa.array(np.random.default_rng(1).gamma(2, 10, 1000), mask=np.arange(1000) % 9 == 0),
        "n": np.arange(1000) ** 2,
        "at": pa.array(np.arange(1000) * 10**9, pa.timestamp("us", "Asia/Tokyo")),
    }
)


@pytest.mark.parametrize(
    "where",
    [
        "delay > avg(delay) OVER () + 2 * stddev(delay) OVER ()",
        "delay >= quantile_cont(delay, $share) OVER () OR n = max(n) OVER ()",
        "n < sum(n) OVER () / count(*) OVER () AND delay < median(delay) OVER ()",
        '"at" > max("at") OVER () - INTERVAL 1 DAY',
    ],
)
def test_aggregates_are_those_of_qualify(explore, where):
    qualified = f"FROM delays QUALIFY {where.replace('$share', '0.9')}"
    expected = len(duckdb.from_arrow(DELAYS).query("delays", qualified))
    m = explore(DELAYS, where, params={"share": 0.9})
    assert m.count == expected > 0
    assert len(duckdb.from_arrow(DELAYS).query("delays", m.sql("delays"))) == expected


def test_an_aggregate_follows_appended_rows():
    m = wd.explore(pa.table({"n": [1, 2, 3]}), "n = max(n) OVER ()")
    m.append(pa.table({"n": [9, 9]}))
    assert m.mask.tolist() == [False, False, False, True, True]


def test_an_export_has_the_aggregates_that_it_uses_and_no_others(explore, tmp_path):
    m = explore(DELAYS, "n = min(n) OVER ()")
    m.where = "n = max(n) OVER ()"
    m.to_html(tmp_path / "page.html")
    assert list(json.loads(exported(tmp_path / "page.html").field("n").metadata[b"wheredeck:aggregates"]).values()) == [
        str(999**2)
    ]


def test_only_the_parts_in_use_travel():
    server = ColumnServer(Dataset(pa.concat_tables([PLACES, PLACES]).slice(1)))

    def pulled(column, *paths):
        request = {"table": server.dataset.id, "column": column, "start": 1, "end": 4, "part": 0, "paths": list(paths)}
        return pa.ipc.open_stream(server.chunk(request)[1]).read_all().column(0).to_pylist()

    assert pulled("names", ["primary"]) == [None, *({"primary": name, "common": None} for name in ("Mill", "Ford"))]
    assert pulled("names", ["common", "fr"])[1] == {"primary": None, "common": [("fr", "Moulin")]}
    assert pulled("sources", ["dataset"])[:2] == [[], [{"dataset": "OSM", "confidence": None}]]
    assert pulled("tags", ["other"]) == [None, [], []]
    with pytest.raises(ValueError, match="lists of names"):
        pulled("tags", "highway")


def test_now_is_fixed_when_the_clause_is_set(explore):
    now = datetime.now(UTC)
    seen = pa.table({"seen": [now - timedelta(days=2), now - timedelta(hours=1), now + timedelta(days=2)]})
    m = explore(seen, "seen BETWEEN now() - INTERVAL 1 DAY AND current_timestamp")
    first = m.now
    m.params = {"other": 1}
    assert (m.count, m.now) == (1, first)
    m.now = "2000-01-01 00:00Z"
    assert m.count == 0
    m.where = m.where
    assert (m.count, m.now >= first) == (1, True)
    m.where = "seen::DATE > current_date"
    assert m.count == 1
    m.where = ""
    assert m.now is None


def test_a_layer_follows_another(explore, tmp_path):
    boxes = [shapely.box(x, 0, x + 2, 2) for x in (0, 2, 10)]
    states = geopandas.GeoDataFrame({"id": [0, 1, 2]}, geometry=boxes, crs=4326).to_crs(3857)
    places = explore(pa.table({"lon": [1.0, 2.0, 3.0, 11.0, 20.0], "lat": [1.0] * 5}))
    data = tmp_path / "rows.parquet" if places.budget == 1 else places.data
    inside = "ST_Within(ST_Point(lon, lat), $states)"
    m = wd.explore(
        [wd.layer(data, inside, name="places", budget=places.budget), wd.layer(states, "id < $n", name="states")],
        params={"n": 2},
    )
    counts = []
    m.observe(lambda change: counts.append(change.new), "count")
    assert m.count == 3
    m.params = {"n": 3}
    m.layers[1].where = "id = 2"
    m.layers[1].append(states[1:])
    m.layers[1].where = "false"
    assert counts == [4, 1, 0]
    assert dict(m.params) == {"n": 3}
    with pytest.raises(wd.WhereError, match=r"depends on this layer|stay in an engine"):
        m.layers[1].where = "ST_Intersects(geometry, $places)"
    with pytest.raises(wd.WhereError, match="no other layer has that name"):
        m.layers[1].name = "regions"
    m.layers[1].where = "id = 0"
    m.to_html(tmp_path / "page.html")


def test_a_layer_of_points_can_be_named():
    stations = pa.table({"lon": ["2,35", "n/a", "9"], "lat": [48.86, 1, 9]})
    shops = pa.table({"lon": [2.351, 2.4, 9], "lat": [48.86, 48.86, 9]})
    near = "ST_DWithin_Spheroid(ST_Point(lon, lat), $stations, 500)"
    m = wd.explore([wd.layer(stations, "lat <> 9", name="stations"), wd.layer(shops, near)])
    assert m.layers[1].mask.tolist() == [True, False, False]
