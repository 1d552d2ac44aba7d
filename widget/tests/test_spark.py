"""Exploring a Spark DataFrame, classic and Connect."""

import datetime as dt
import math
import signal
import subprocess
import sys
import threading
import time
from concurrent.futures import ThreadPoolExecutor

import pyarrow as pa
import pyarrow.parquet as pq
import pytest
import shapely
from prepared_moves import CASES, awkward_table, check_moves
from spark_sessions import VERSION, needs_spark, session

import wheredeck as wd
from wheredeck.engines import Function, Job, Query

pytestmark = [*needs_spark, pytest.mark.integration]

ROWS = 1000
TRIANGLE = "'POLYGON ((0 0, 9 0, 0 9, 0 0))'"
PLACING = {"position": {"lon": "lon", "lat": "lat"}}
WORLD = [0, 0, 2**32, 2**32]


@pytest.fixture(params=["classic", "connect"])
def spark(request):
    return session(request.param)


@pytest.fixture(scope="module")
def file(tmp_path_factory):
    ids = range(ROWS)
    columns = {
        "id": ids,
        "lon": [i % 40 - 10.0 for i in ids],
        "lat": [i // 40 - 5.0 for i in ids],
        "score": [math.nan if i == 7 else -0.0 if i < 100 else float(i) for i in ids],
        "kind": [["bus", "Bus", "{tram}", None][i % 4] for i in ids],
        "seen": [dt.datetime(2024, 3, 10, tzinfo=dt.UTC) + dt.timedelta(minutes=i) for i in ids],
    }
    pq.write_table(pa.table(columns), path := tmp_path_factory.mktemp("spark") / "trips.parquet", row_group_size=100)
    return str(path)


def ids(frame):
    return sorted(frame.toArrow()["id"].to_pylist())


def test_prepared_answers_are_those_of_queries(show, tmp_path):
    pq.write_table(awkward_table(2).drop_columns(["nanos", "millis", "took", "clock"]), tmp_path / "rows.parquet")
    _, browser = show(session().read.parquet(str(tmp_path / "rows.parquet")), budget=10)
    check_moves(browser, CASES[1::2], seed=2, moves=2)


def test_importing_loads_no_pyspark():
    code = "import sys, wheredeck; wheredeck.explore({'a': [1]}).count; sys.exit('pyspark' in sys.modules)"
    subprocess.run([sys.executable, "-c", code], check=True)


@pytest.mark.parametrize("budget", [10, ROWS])
def test_count_filtered_and_sql(spark, file, budget):
    frame = spark.read.parquet(file)
    settings = spark.conf.getAll
    m = wd.explore(frame, where="kind = '{tram}' AND hour(seen) < $hour", params={"hour": 1}, budget=budget)
    assert ("engine" in m._table) == (budget < ROWS)
    assert m.count == 15
    assert type(m.filtered) is type(frame)
    assert m.filtered.schema == frame.schema
    assert ids(m.filtered) == ids(frame.filter(m.sql())) == list(range(2, 60, 4))
    assert spark.conf.getAll == settings
    assert spark.catalog.listTables() == []


def test_no_rows(spark):
    frame = spark.range(3).selectExpr("id", "array(id) AS ids")
    assert wd.explore(frame, where="id < 0").filtered.count() == wd.explore(frame.limit(0)).count == 0


def test_many_rows_come_in_parts_and_never_past_the_budget(spark, monkeypatch):
    monkeypatch.setattr("wheredeck.engines.spark._TASK_ROWS", 10)
    pushdown = wd.explore(spark.range(100), budget=30)._state.pushdown
    found = {end: pushdown.rows({"kind": "rows", "columns": ["id"], "where": f"id < {end}"}) for end in (9, 30, 31)}
    assert found.pop(31) is None
    for end, rows in found.items():
        assert sorted(rows.column("id").to_pylist()) == list(range(end))


def test_tests_reach_the_scan_and_lose_no_nan_or_negative_zero(file):
    m = wd.explore(session("odd").read.parquet(file), budget=0)
    for where, count in {"score > 900": 100, "NOT score < 900": 101, "score = 0": 99, "score >= 0": ROWS}.items():
        m.where = where
        assert m.count == count, where
    m.where = f"seen >= '2024-03-10 02:30' AND kind LIKE 'b%' AND ST_Within(ST_Point(lon, lat), {TRIANGLE})"
    lines = {line.partition(":")[0]: line for line in m.explain().splitlines()}
    for test in ("GreaterThanOrEqual(seen,", "StringStartsWith(kind,b)", "LessThanOrEqual(lon,9.0)"):
        assert test in lines["PushedFilters"]
    assert "score" not in lines["ReadSchema"]


def test_every_question_has_duckdbs_answer(spark, file):
    questions = [
        {"kind": "counts", "scopes": [{}, {"area": [2**31, 2**31, 2**32, 2**32]}], "placing": PLACING},
        {"kind": "extent", "placing": PLACING},
        {"kind": "density", "placing": PLACING, "area": WORLD, "cells": [50, 50]},
        {"kind": "rows", "columns": ["id", "kind"], "where": "id < 5"},
        {"kind": "range", "subject": "seen"},
        {"kind": "sample", "subject": "score", "share": 1},
        {"kind": "categories", "subject": "kind", "share": 1},
        {"kind": "histogram", "subject": "score", "limits": [0, 500]},
        {"kind": "tally", "subject": "kind", "values": ["bus"]},
    ]
    engines = [wd.explore(data, budget=10)._state.pushdown for data in (spark.read.parquet(file), file)]
    for question in questions:
        tables = (engine.run({"where": "id % 3 > 0", **question}) for engine in engines)
        ours, theirs = (sorted(tuple(map(str, row.values())) for row in table.to_pylist()) for table in tables)
        assert ours == theirs, question


def test_names_and_collations(file):
    names = ["a", "A", "x.y `${z}`", "a"]
    texts = ["collate(kind, 'UTF8_LCASE')", "id", "id", "array(collate(kind, 'UNICODE_CI'))"]
    frame = session().read.parquet(file).selectExpr(*texts).toDF(*names)
    for budget in (0, ROWS):
        m = wd.explore(frame, where='"a" = \'bus\' AND "A" < 100 AND "x.y `${z}`" > 0', budget=budget)
        assert m.count == m.filtered.count() == 24
        assert m.filtered.dtypes == frame.dtypes
    alone = frame.toDF("a", "b", "c", "d")
    m = wd.explore(alone, where="a = 'bus' OR 'BUS' IN d", budget=0)
    assert m.count == alone.filter(m.sql()).count() == 250
    alone.createTempView("`my rows`")
    assert session().sql(m.sql("my rows")).count() == 250
    session().catalog.dropTempView("my rows")


def test_a_column_with_no_arrow_form_passes_through(spark):
    frame = spark.range(3).selectExpr("id", "make_ym_interval(1, 2) AS age", "parse_json('1') AS v")
    m = wd.explore(frame, where="id > 0")
    assert m.filtered.schema == frame.schema
    assert m.filtered.where("age = INTERVAL 14 MONTHS").count() == m.count == 2
    with pytest.raises(wd.WhereError, match="interval year to month"):
        m.where = "age IS NULL"


def test_refusals_change_nothing(file):
    m = wd.explore(session().read.parquet(file), where="id < 5", budget=10)
    with pytest.raises(wd.WhereError, match=r"Spark cannot .* a cast from float64 to text") as caught:
        m.where = "score::VARCHAR = '1.0'"
    assert caught.value.code == "unsupported"
    with pytest.raises(wd.WhereError, match="no row order"):
        m.slice = (0, 3)
    assert m.count == 5
    with pytest.raises(TypeError, match="streaming"):
        wd.explore(session().readStream.format("rate").load())


def test_a_cached_frame_stays_cached():
    frame = session().range(20).cache()
    assert wd.explore(frame, where="id > 4", budget=0).count == 15
    assert frame.storageLevel.useMemory


def test_spatial_tests_are_exact_and_leave_no_function(spark, file):
    where = f"ST_Within(ST_Point(lon, lat), {TRIANGLE}) OR id = 0"
    m = wd.explore(spark.read.parquet(file), where=where, budget=0)
    functions = spark.sql("SHOW USER FUNCTIONS").count()
    assert m.count == 29
    assert spark.sql("SHOW USER FUNCTIONS").count() == functions
    assert ids(m.filtered) == wd.explore(file, where=where).filtered["id"].to_pylist()


def test_executors_need_no_wheredeck(file):
    from wheredeck.engines.spark_functions import packed

    pushdown = wd.explore(file, budget=0)._state.pushdown
    [function] = pushdown.query({"kind": "filter", "where": f"ST_Within(ST_Point(lon, lat), {TRIANGLE})"}).functions
    code = (
        "import pickle, sys, pyarrow as pa; sys.modules['wheredeck'] = None; xy = pa.array([1.0, 8.0]);"
        "print(pickle.load(sys.stdin.buffer)(xy, xy).to_pylist())"
    )
    assert subprocess.check_output([sys.executable, "-c", code], input=packed(function)).strip() == b"[True, False]"


def test_a_function_tells_null_from_nan(spark):
    engine = wd.explore(spark.range(3), budget=0)._state.pushdown.engine
    same = Function("wheredeck_same", [pa.string(), pa.float64()], pa.float64(), lambda _, x: x)
    sql = "SELECT wheredeck_same(concat('),', c0), array(1D, double('NaN'), NULL)[int(c0)]) FROM source ORDER BY c0"
    assert str(engine.run(Query(sql, [0], [same]), Job()).column(0).to_pylist()) == "[1.0, nan, None]"


@pytest.mark.skipif(VERSION < (4, 2), reason="Spark has geometry types from 4.2.")
@pytest.mark.parametrize("budget", [0, 10])
def test_geometry_and_geography(spark, budget):
    def wkb(*texts):
        return [*shapely.to_wkb(shapely.from_wkt(texts)), None]

    degrees = wkb("POINT (1 1)", "LINESTRING (8 8, 9 9)")
    table = pa.table({"id": [0, 1, 2], "d": degrees, "m": wkb("POINT (111319 111325)", "POINT (2e6 0)")})
    columns = ["st_geomfromwkb(d) AS geom", "st_geogfromwkb(d) AS geog", "st_setsrid(st_geomfromwkb(m), 3857) AS web"]
    frame = spark.createDataFrame(table).selectExpr("id", *columns)
    m = wd.explore(frame, budget=budget, geometry="geom")
    web = "ST_Transform(web, 'EPSG:4326')"
    m.where = f"ST_Within(geom, {TRIANGLE}) AND ST_Within({web}, {TRIANGLE}) AND ST_Distance_Sphere(geog, {web}) < 10"
    assert m.count == 1
    assert m.filtered.dtypes == frame.dtypes
    assert m.filtered.selectExpr("st_asbinary(geog)", "st_srid(web)").first() == (degrees[0], 3857)
    with pytest.raises(wd.WhereError, match="geography"):
        m.where = f"ST_Within(geog, {TRIANGLE})"


def test_an_error_names_its_cause_without_a_stack(spark):
    m = wd.explore(spark.range(20).selectExpr("id", "1 / (id - 3) AS ratio"), where="ratio > 0", budget=0)
    with pytest.raises(wd.WhereError, match=r"Spark could not run the query: .*DIVIDE_BY_ZERO") as caught:
        _ = m.count
    assert "\tat " not in caught.value.message
    m.where = "id > 0"
    assert m.count == 19


def test_a_query_shows_progress_and_can_be_cancelled(spark):
    slow = "reflect('java.lang.Thread', 'sleep', 10L) AS slow"
    pushdown = wd.explore(spark.range(0, 4000, 1, 100).selectExpr("id", slow), budget=0)._state.pushdown
    job = Job()
    with ThreadPoolExecutor() as threads:
        counted = threads.submit(pushdown.count, {"where": "slow = 'null'"}, job)
        while not job.progress and not counted.done():
            time.sleep(0.05)
        assert 0 < job.progress < 1
        job.cancel()
        with pytest.raises(wd.WhereError, match=r"(?i)cancel"):
            counted.result()
    assert spark.range(3).count() == 3


@pytest.mark.skipif(sys.platform == "win32", reason="needs signals")
def test_ctrl_c_is_a_keyboard_interrupt_and_stops_the_job(spark):
    slow = "reflect('java.lang.Thread', 'sleep', 20L) AS slow"
    m = wd.explore(spark.range(0, 10_000, 1, 100).selectExpr("id", slow), where="slow = 'null'", budget=0)
    running = session().sparkContext.statusTracker().getActiveStageIds

    def until(condition):
        deadline = time.monotonic() + 45
        while not condition():
            assert time.monotonic() < deadline
            time.sleep(0.05)

    def press():
        until(running)
        signal.pthread_kill(threading.main_thread().ident, signal.SIGINT)

    until(lambda: not running())
    # As in a notebook. In a script, PySpark's own handler cancels every job of the context.
    theirs = signal.signal(signal.SIGINT, signal.default_int_handler)
    try:
        threading.Thread(target=press).start()
        with pytest.raises(KeyboardInterrupt):
            _ = m.count
    finally:
        signal.signal(signal.SIGINT, theirs)
    until(lambda: not running())
    assert spark.range(3).count() == 3


def test_an_old_spark_is_refused_by_its_version(spark, monkeypatch):
    frame = spark.range(3)
    monkeypatch.setattr(type(spark), "version", property(lambda _: "3.5.1-amzn-0"))
    with pytest.raises(TypeError, match=r"Spark 4\.0 or later, and this is Spark 3\.5\. .*toPandas"):
        wd.explore(frame)


def test_rows_past_the_budget_are_placed_and_streamed_to_a_file(spark, file, tmp_path):
    frame = spark.read.parquet(file).selectExpr("id", "seen", "id * 10 AS x", "lat AS y")
    m = wd.explore(frame, "ST_X(geometry) < 300", crs=3857, budget=10)
    assert m.filtered.columns == ["id", "seen", "x", "y"]
    m.to_file(tmp_path / "kept.geoparquet")
    kept = wd.read(tmp_path / "kept.geoparquet").sort_by("id")
    assert kept.select(["id", "seen"]).to_pylist() == pq.read_table(file, columns=["id", "seen"])[:30].to_pylist()
    assert shapely.from_wkb(kept["geometry"][29].as_py()) == shapely.Point(290, -5)


def test_aggregates_metres_and_cells(file):
    frame = session("classic").read.parquet(str(file))
    for where in [
        "lon > avg(lon) OVER () + stddev(lat) OVER () OR seen >= quantile_cont(seen, 0.9) OVER ()",
        "ST_DWithin_Spheroid(ST_Point(lon, lat), 'LINESTRING (0 0, 9 9)', 200000) AND kind = max(kind) OVER ()",
        "h3_latlng_to_cell_string(lat, lon, 0) = '8075fffffffffff'",
    ]:
        assert wd.explore(frame, where, budget=0).count == wd.explore(file, where).count > 0


@pytest.mark.parametrize(
    "options",
    [
        {"mark": "hexagon", "cell": "400 km", "color": "kind", "elevation": "max(score) + sum(id) / count(*)"},
        {"mark": "h3", "cell": 1, "color": "score"},
        {"mark": "region", "color": "min(seen)"},
        {"mark": "flow", "lon2": "score", "lat2": "id"},
    ],
    ids=lambda options: options["mark"],
)
def test_spark_groups_rows_as_the_kernel_does(file, options):
    regions = pa.table({"geometry": shapely.to_wkt([shapely.box(0, 0, 9, 9), shapely.box(5, -5, 20, 5)])})

    def cells(data, budget):
        m = wd.explore([wd.layer(regions), wd.layer(data, "id % 3 > 0", **options)], budget=budget)
        return sorted(m.layers[1].cells.to_pylist(), key=lambda cell: cell["geometry"])

    found, expected = cells(session("classic").read.parquet(file), 10), cells(pq.read_table(file), ROWS)
    assert len(found) > 1
    assert found == [
        {name: pytest.approx(value) if isinstance(value, float) else value for name, value in cell.items()}
        for cell in expected
    ]
