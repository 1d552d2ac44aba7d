"""Tables that stay in DuckDB."""

import json
import math
import time
from datetime import timedelta
from itertools import count

import duckdb
import numpy as np
import pyarrow as pa
import pyarrow.parquet as pq
import pytest
import shapely

import wheredeck as wd

ROWS = 6000
MAP = {"position": {"lon": "lon", "lat": "lat"}}
ids = map(str, count())


@pytest.fixture(scope="module")
def trips():
    random = np.random.default_rng(0)
    return pa.table(
        {
            "id": np.arange(ROWS),
            "lon": pa.array(random.uniform(-20, 40, ROWS), mask=np.arange(ROWS) % 500 == 0),
            "lat": random.uniform(30, 60, ROWS),
            "fare": np.where(np.arange(ROWS) % 100 == 7, np.nan, random.uniform(0, 100, ROWS)),
            "kind": pa.array(random.choice(["bus", "cab", "van"], ROWS)).dictionary_encode(),
            "at": pa.array(np.arange(ROWS) * 10**12 + 1, pa.timestamp("ns", "Asia/Tokyo")),
            "took": pa.array(np.arange(ROWS), pa.duration("s")),
        }
    )


@pytest.fixture(scope="module")
def folder(trips, tmp_path_factory):
    folder = tmp_path_factory.mktemp("trips")
    for part in range(3):
        pq.write_table(trips.slice(part * 2000, 2000), folder / f"part [{part}]'s.parquet", row_group_size=500)
    return folder


def start(browser, **question):
    name = next(ids)
    asked = {"table": browser.explorer._table["id"], "id": name}
    [(reply, buffers)] = browser.send(type="ask", text=json.dumps(question), piece=0, pieces=1, **asked)
    return asked, reply["content"], buffers


def ask(browser, **question):
    asked, header, buffers = start(browser, **question)
    while header.get("running"):
        [(reply, buffers)] = browser.send(type="poll", part=0, **asked)
        header = reply["content"]
    return header, b"".join(buffers)


def answer(browser, **question):
    header, payload = ask(browser, **question)
    assert header["type"] == "chunk", header
    return [column.to_pylist() for column in pa.ipc.open_stream(payload).read_all().columns]


def kept_ids(m):
    return [row[0] for row in m.filtered.select("id").fetchall()]


CLAUSES = [
    "",
    "fare > 100",
    "NOT fare < 50 AND kind < 'cab'",
    'hour("at") = 9 AND "at" > TIMESTAMP \'1970-01-01 09:00:00\'',
    "ST_Intersects(ST_Point(lon, lat), 'POLYGON ((0 40, 20 40, 5 55, 0 40))')",
    "NOT ST_Within(ST_Point(lon, lat), 'POLYGON ((0 40, 20 40, 5 55, 0 40))') OR fare < 1",
    "NOT ST_Intersects(ST_Point(lon, lat), ST_MakeEnvelope(0, 40, 10, 50))",
    "ST_DWithin(ST_Point(lon, lat), 'POINT (3 44)', 4) AND ST_Distance_Sphere(ST_Point(lon, lat), 'POINT (3 4)') > 1",
]


@pytest.mark.parametrize("kind", ["folder", "glob", "relation", "temporary", "arrow"])
def test_each_source_gives_the_rows_that_memory_does(trips, folder, kind):
    connection = duckdb.connect()
    files = connection.sql(f"FROM '{folder}/*.parquet'")
    connection.execute("CREATE TABLE t AS SELECT 1 AS id; CREATE TEMPORARY TABLE t AS FROM files")
    others = {"relation": files, "temporary": connection.sql("FROM t"), "arrow": connection.from_arrow(trips)}
    source = {"folder": folder, "glob": f"{folder}/part*.parquet", **others}[kind]
    large, small = wd.explore(source, budget=ROWS - 1), wd.explore(source, budget=ROWS)
    assert ("engine" in large._table, "engine" in small._table) == (True, False)
    for where in CLAUSES:
        large.where = small.where = where
        assert (large.count, kept_ids(large)) == (small.count, np.flatnonzero(small.mask).tolist()), where
    assert large.filtered.columns == trips.column_names


def test_a_relation_keeps_its_own_rows(trips):
    connection = duckdb.connect()
    assert wd.explore(connection.from_arrow(trips.to_reader(100)), budget=10).mask.sum() == ROWS
    connection.execute("CREATE TABLE t AS FROM range(9); BEGIN; DELETE FROM t WHERE range = 3")
    assert wd.explore(connection.table("t"), where="range < 5", budget=1).count == 4


def test_a_relation_works_without_duckdbs_private_way_to_its_connection(show, trips, monkeypatch):
    from wheredeck.engines import relation

    connection = duckdb.connect()
    assert relation._connection_of(connection.sql("SELECT 1")) is connection
    monkeypatch.setattr(relation, "_connection_of", lambda _: None)
    assert wd.explore(connection.from_arrow(trips.to_reader(100)), budget=10).count == ROWS
    connection.from_arrow(trips).create("t")
    m, browser = show(connection.table("t"), where="id < 3", budget=10)
    assert (m.count, kept_ids(m)) == (3, [0, 1, 2])
    assert sum(answer(browser, kind="density", placing=MAP, area=[0, 0, 512, 512], cells=[4, 4])[1]) == ROWS
    m.where = CLAUSES[4]
    with pytest.raises(wd.WhereError, match="Write it to Parquet"):
        m.count  # noqa: B018


def test_the_budget_can_be_moved(trips, folder):
    m = wd.explore(folder, where="took < $most", params={"most": timedelta(seconds=10)})
    assert (m.budget, type(m.filtered)) == (20_000_000, pa.Table)
    m.budget = 100
    assert (type(m.filtered), m.count, len(m.data)) == (duckdb.DuckDBPyRelation, 10, ROWS)
    m.budget = 1e4
    assert m.mask.sum() == 10
    assert wd.explore(trips, budget=1).mask.all()
    with pytest.raises(wd.WhereError, match="budget is a number"):
        m.budget = "many"


def test_filters_and_pruning_reach_the_scan(folder):
    m = wd.explore(folder, where=f"fare > 50 AND kind = 'van' AND {CLAUSES[4]}", budget=10)
    scan = m.explain().partition("Read Parquet")[2]
    assert all(word in scan for word in ("Filters", "fare", "kind = 'van'", "lon", "lat", "55.0"))
    assert "took" not in scan
    assert "stay in DuckDB" in m.explain()


def test_a_slice_needs_a_row_order(folder):
    m = wd.explore(folder, where="id % 2 = 0", slice=(1995, 4003), budget=10)
    assert kept_ids(m) == list(range(1996, 4003, 2))
    m.slice = (ROWS, ROWS + 5)
    assert m.count == 0
    with pytest.raises(wd.WhereError, match="no row order"):
        wd.explore(duckdb.sql("FROM range(100)"), slice=(0, 5), budget=10)


def test_partitions_are_columns(trips, tmp_path):
    table = trips.select(["id", "kind"]).append_column("day", pa.array(np.arange(ROWS) % 12))
    pq.write_to_dataset(table, tmp_path, partition_cols=["kind", "day"])
    large, small = (wd.explore(tmp_path, where="kind = 'van' AND day > 9", budget=budget) for budget in (10, ROWS))
    assert kept_ids(large) == small.filtered["id"].to_pylist() != []


def test_geometry_columns(show, tmp_path):
    import geopandas

    shapes = [shapely.Point(1, 1), shapely.Point(9, 9), shapely.box(0, 0, 4, 2), None, shapely.Point()] * 3
    frame = geopandas.GeoDataFrame({"id": range(15)}, geometry=shapes, crs=4326)
    frame[frame.geom_type != "Polygon"].to_parquet(tmp_path / "pairs.parquet", geometry_encoding="geoarrow")
    _, browser = show(tmp_path / "pairs.parquet", budget=11)
    assert ask(browser, kind="rows", columns=["geometry"], where="id > 0")[0]["manifest"]["rows"] == 11
    for crs in (4326, 3857):
        frame.to_crs(crs).to_parquet(path := tmp_path / f"{crs}.parquet")
        where = "ST_Intersects(ST_Transform(geometry, 'EPSG:4326'), ST_MakeEnvelope(0.5, 0.5, 3, 3))"
        m, browser = show(path, where=where, budget=6)
        assert kept_ids(m) == [0, 2, 5, 7, 10, 12]
        extent = answer(browser, kind="extent", placing={"position": {}})
        assert [side for [side] in extent] == pytest.approx([1, 1, 9, 9, 9, 9, 9, None, 1])
        header, _ = ask(browser, kind="rows", columns=["geometry"], where=m.where)
        assert header["manifest"]["rows"] == 6


def test_what_needs_every_row_is_refused(trips, folder, tmp_path):
    m = wd.explore(folder, budget=100)
    with pytest.raises(ValueError, match="no mask"):
        m.mask  # noqa: B018
    with pytest.raises(ValueError, match="stays in DuckDB"):
        m.append(trips)
    with pytest.raises(ValueError, match="more than the budget of 100"):
        m.to_html(tmp_path / "a.html")
    m.where = "id < 50"
    m.to_html(tmp_path / "a.html", columns="took")
    assert "only the 50 rows that matched, and these columns: id, lon, lat, took" in (tmp_path / "a.html").read_text()


def test_density_counts_every_row_once(show, trips, folder):
    _, browser = show(folder, budget=10)
    area, across, up = [250, 310, 290, 350], 10, 20
    cells, counts = answer(browser, kind="density", where="fare > 20", placing=MAP, area=area, cells=[across, up])
    lon, lat, fare = (trips[name].to_numpy() for name in ("lon", "lat", "fare"))
    x, y = (lon / 360 + 0.5) * 512, (np.arcsinh(np.tan(np.radians(lat))) / 2 / math.pi + 0.5) * 512
    kept = ~(fare <= 20)
    expected = np.histogram2d(y[kept], x[kept], [up, across], [area[1::2], area[0::2]])[0]
    found = dict(zip(cells, counts, strict=True))
    grid = [[found.get((row + 1) * (across + 2) + column + 1, 0) for column in range(across)] for row in range(up)]
    assert (grid, sum(counts), found[-2]) == (expected.tolist(), kept.sum(), (kept & np.isnan(lon)).sum())


def test_charts(show, trips, folder):
    _, browser = show(folder, budget=10)
    tally = dict(zip(*answer(browser, kind="histogram", subject="fare", limits=[10, 50]), strict=True))
    fare = trips["fare"].to_numpy()
    assert tally == {**dict(enumerate(np.histogram(fare[~np.isnan(fare)], [0, 10, 50, 100])[0])), 255: 60}
    assert answer(browser, kind="range", subject="took") == [[0], [(ROWS - 1) * 1000]]
    labels, counts = answer(browser, kind="categories", subject="kind", share=1)
    assert (sorted(labels), counts) == (["bus", "cab", "van"], sorted(counts, reverse=True))
    tally = dict(zip(*answer(browser, kind="tally", subject="kind", values=labels[:1]), strict=True))
    assert tally == {0: counts[0], 254: ROWS - counts[0]}


def test_a_columns_figures_and_the_first_rows_in_its_order(show, trips, folder):
    _, browser = show(folder, budget=100)
    fares = trips["fare"].to_numpy()[:300]
    figures = answer(browser, kind="stats", subject="fare", where="id < 300")
    expected = [300, np.count_nonzero(~np.isnan(fares)), np.nansum(fares), np.nanmin(fares), np.nanmax(fares)]
    assert [value for [value] in figures] == pytest.approx(expected)
    header, _ = ask(browser, kind="rows", columns=["id"], sort={"column": "at", "descending": True})
    assert header["manifest"]["rows"] == 100


def test_rows_keep_their_types_and_never_pass_the_budget(show, trips, folder):
    _, browser = show(folder, budget=100)
    question = {"kind": "rows", "columns": ["at", "took"], "where": "id < 100 AND fare > $f", "params": {"f": 90}}
    header, schema = ask(browser, **question, scope={"without": ["f"]})
    assert pa.ipc.read_schema(pa.py_buffer(schema)).types == [trips["at"].type, trips["took"].type]
    rows = pa.ipc.open_stream(browser.chunk("at", 0, 100, table=header["manifest"]["id"])[1]).read_all()
    assert rows.column(0) == trips["at"][:100]
    assert "manifest" not in ask(browser, kind="rows", columns=["id"], where="id <= 100")[0]
    assert browser.pull("id", 0, 10)[0]["type"] == "refused"


def test_rows_that_a_closed_page_left_are_let_go(show, folder, monkeypatch):
    _, browser = show(folder, budget=100)
    monkeypatch.setattr("wheredeck.wire.query_server._KEPT_BYTES", 2000)

    def fetch():
        return ask(browser, kind="rows", columns=["id"], where="id < 100")[0]["manifest"]["id"]

    def held(tables):
        return [browser.pull("id", 0, 100, table=table)[0]["type"] == "chunk" for table in tables]

    tables = [fetch() for _ in range(3)]
    assert held(tables) == [True, True, True]
    monkeypatch.setattr("wheredeck.wire.query_server._IN_USE_SECONDS", -1)
    assert held([*tables, fetch()]) == [False, False, True, True]


@pytest.mark.parametrize(
    "question",
    [
        {"kind": "filter"},
        {"kind": "toString"},
        {"kind": "counts", "scopes": [{}], "where": "TRUE; DROP TABLE source"},
        {"kind": "counts", "scopes": [{"area": [0, 0, 1, 1]}]},
        {"kind": "counts", "scopes": [{}], "slice": ["0 OR 1", 2]},
        {"kind": "rows", "columns": ["id FROM read_text('a')"]},
        {"kind": "range", "subject": "(SELECT 1)"},
        {"kind": "histogram", "subject": "id", "limits": ["1) OR (1"]},
        {"kind": "density", "placing": MAP, "area": [0, 0, 1, 1], "cells": [10**6, 10**6]},
        {"kind": "density", "placing": {"position": {"lon": 5}}, "area": [0, 0, 1, 1], "cells": [1, 1]},
    ],
)
def test_a_bad_question_never_reaches_the_engine(show, folder, monkeypatch, question):
    m, browser = show(folder, budget=10)
    ran = []
    monkeypatch.setattr(m._state.dataset.engine, "run", lambda *given: ran.append(given))
    assert (ask(browser, **question)[0]["type"], ran) == ("refused", [])


def test_a_query_runs_beside_the_users_own_and_can_be_cancelled(show):
    connection = duckdb.connect()
    m, browser = show(connection.sql("SELECT range AS n FROM range(2e8::BIGINT)"), budget=10)
    asked, header, _ = start(browser, kind="counts", scopes=[{}], where="regexp_matches(n::VARCHAR, '1.*2.*3')")
    while not header["progress"]:
        header = browser.send(type="poll", **asked)[0][0]["content"]
    assert connection.sql("SELECT 1").fetchall() == [(1,)]
    future = m._server._open[asked["id"]].future
    browser.send(type="forget", **asked)
    assert "Interrupted" in str(future.exception())


def test_an_engines_error_names_the_cause(show, trips, tmp_path):
    pq.write_table(trips, path := tmp_path / "gone.parquet")
    m, browser = show(path, where="fare > 1", budget=10)
    path.unlink()
    assert "gone.parquet" in ask(browser, kind="counts", scopes=[{}], where="id > 5")[0]["reason"]
    with pytest.raises(wd.WhereError, match="DuckDB could not run"):
        m.count  # noqa: B018


def test_observers_hear_of_a_browsers_edit_once_it_is_counted(show, folder):
    m, browser = show(folder, budget=10)
    heard = []
    m.observe(lambda change: heard.append(change.new), "count")
    m.where = "id < 7"
    browser.edit(where="id < 3")
    for _ in range(1000):
        time.sleep(0.01 * (len(heard) < 2))
    assert heard == [7, 3]


def test_the_kernel_says_when_an_answer_is_ready(show, towns, tmp_path):
    pq.write_table(towns, tmp_path / "towns.parquet")
    _, browser = show(tmp_path / "towns.parquet", budget=2)
    asked, _, _ = start(browser, kind="counts", scopes=[{}], where="people > 10000")
    assert browser.ready.get(timeout=30) == asked["id"]
    [(_, buffers)] = browser.send(type="poll", part=0, **asked)
    assert pa.ipc.open_stream(b"".join(buffers)).read_all().column(0).to_pylist() == [2]
