"""Parquet files are the same table within the budget and past it."""

import random
from datetime import UTC, date, datetime, time, timedelta
from decimal import Decimal
from struct import pack
from uuid import UUID

import duckdb
import geopandas
import pyarrow as pa
import pyarrow.parquet as pq
import pytest
import shapely

import wheredeck as wd

#: The files, each of two rows, and the rows that each clause keeps.
FOLDERS = {
    "order": ({"a": {"p": [1, 2], "q": [5, 6]}, "b": {"q": [7, 8], "p": [3, 4]}}, {"p > 1 AND q < 8": [1, 2]}),
    "added": ({"a": {"p": [1, 2]}, "b": {"q": [3, 4]}, "c": {"p": [1, 5]}}, {"q > 3": [3], "p = 1": [0, 4]}),
    "wider": ({"a": {"p": pa.array([1, 2], pa.int8())}, "b": {"p": [2.5, 400]}}, {"p > 2": [2, 3], "p = 2": [1]}),
    "nulls": ({"a": {"p": [None, None]}, "b": {"p": ["x", "y"]}}, {"p = 'x'": [2], "p IS NULL": [0, 1]}),
    "labels": ({"a": {"p": pa.array(["x", "y"]).dictionary_encode()}, "b": {"p": ["y", "z"]}}, {"p = 'y'": [1, 2]}),
    "units": (
        {"a": {"p": pa.array([1, 2], pa.duration("s"))}, "b": {"p": pa.array([5, 2000], pa.duration("ms"))}},
        {"p > INTERVAL 1 SECOND": [1, 3]},
    ),
    "instants": (
        {"a": {"p": pa.array([1, 2], pa.timestamp("ms", "UTC"))}}
        | {"b": {"p": pa.array([1, 10**6 + 1], pa.timestamp("ns", "UTC"))}},
        {"p > '1970-01-01 00:00:00.001'": [1, 3]},
    ),
    "structs": ({"a": {"p": [{"u": 1}, None]}, "b": {"p": [{"v": 1, "u": 2}] * 2}}, {"p.v = 1": [2, 3]}),
    "case": ({"a": {"p": [1, 2]}, "b": {"P": [3, 4]}}, {'"p" > 1': [1]}),
    "names": ({"a": {"": [1, 2], 'a"b': [3, 4], "file_index": [5, 6]}}, {'"a""b" = 3 AND file_index = 5': [0]}),
    "escaped": (
        {"k=NULL/a": {}, "k=__HIVE_DEFAULT_PARTITION__/a": {}, "k=it's%20so/a": {}},
        {"k = 'NULL'": [0, 1], "k IS NULL": [2, 3], "k = 'it''s so'": [4, 5]},
    ),
    "signs": ({"a%20k=/a": {}, "a%20k=b=c/a": {}}, {"\"a k\" = ''": [0, 1], "\"a k\" = 'b=c'": [2, 3]}),
    "stored": ({"y=1/z=1/a": {"y": [7, 8]}, "y=2/z=2/a": {"y": [9, 9]}}, {"y = 8 OR z = 2": [1, 2, 3]}),
    "decimals": ({"a": {"p": [Decimal("1.5"), None]}, "b": {"p": [2**63 - 1, 1]}}, {"p > 1": [0, 2]}),
    "unsigned": (
        {"a": {"p": pa.array([2**64 - 1, 0], pa.uint64())}, "b": {"p": [-1, 1]}},
        {"p = 18446744073709551615": [0], "p < 0": [2]},
    ),
    "floats": (
        {"a": {"p": pa.array([2**24 + 1, 2**24], pa.int32())}, "b": {"p": pa.array([0.5, 1], pa.float32())}},
        {"p > 16777216": [0]},
    ),
    "inner": ({"a": {"p": [[{"u": Decimal("0.5")}], None]}, "b": {"p": [[{"u": 2**62}], []]}}, {"len(p) = 1": [0, 2]}),
    "bytes": ({"a": {"p": ["é", "a"]}, "b": {"p": [b"a", b"b"]}}, {"p = 'a'::BLOB": [1, 2]}),
    "zeros": ({"zip=01234/a": {}, "zip=1234/a": {}}, {"zip = '01234'": [0, 1], "zip = 1234": [0, 1, 2, 3]}),
    "long": ({"k=10000000000/a": {}, "k=9/a": {}, "k=NULL/a": {}}, {"k > 10": [0, 1], "k IS NULL": [4, 5]}),
    "days": ({"day=2024-1-9/a": {}, "day=2024-11-01/a": {}}, {"day > '2024-2-1'": [2, 3], "month(day) = 1": [0, 1]}),
    "moments": ({"t=2024-01-01 09%3A30%3A00/a": {}, "t=2024-01-02/a": {}}, {"hour(t) = 9": [0, 1]}),
    "no days": ({"day=2024-02-30/a": {}, "day=2024-03-01/a": {}}, {"day LIKE '%30'": [0, 1]}),
    "uneven": ({"a": {}, "y=1/a": {}}, {"y = 1": [2, 3], "y IS NULL": [0, 1]}),
}


def write(folder, files):
    for number, (name, columns) in enumerate(files.items()):
        (path := folder / f"{name}.parquet").parent.mkdir(parents=True, exist_ok=True)
        pq.write_table(pa.table({"id": [2 * number, 2 * number + 1], **columns}), path)


def kept(m):
    return sorted(pa.table(m.filtered.select("id") if m.budget == 1 else m.filtered)["id"].to_pylist())


@pytest.mark.parametrize("budget", [1, 100])
@pytest.mark.parametrize("case", FOLDERS)
def test_files_that_differ_are_one_table(show, tmp_path, case, budget):
    files, clauses = FOLDERS[case]
    write(tmp_path, files)
    m = wd.explore(tmp_path, budget=budget)
    for where, rows in clauses.items():
        m.update(where=where, slice=None)
        assert (m.count, kept(m)) == (len(rows), rows), where
        m.slice = (1, 5)
        assert kept(m) == [row for row in rows if 1 <= row < 5], where
    m.update(where="id = 1", slice=None)
    m.to_html(tmp_path / "_all.html", columns="all")


@pytest.mark.parametrize("budget", [1, 100])
def test_files_that_cannot_be_one_table_are_named(tmp_path, budget):
    write(tmp_path, {"a": {"p": [1, 2]}, "b": {"p": ["x", "y"]}})
    with pytest.raises(ValueError, match=r"p is int64 in .*a\.parquet, but string in .*b\.parquet"):
        wd.explore(tmp_path, budget=budget)
    for name, crs in (("a", 4326), ("b", 3857)):
        geopandas.GeoDataFrame(geometry=[shapely.Point(1, 1)], crs=crs).to_parquet(tmp_path / f"{name}.parquet")
    with pytest.raises(ValueError, match=r"coordinate system in .*b\.parquet"):
        wd.explore(tmp_path, budget=budget)
    (tmp_path / "notes.txt").write_text("Not a table.")
    with pytest.raises(ValueError, match=r"Cannot read .*notes\.txt"):
        wd.explore(tmp_path, budget=budget)


@pytest.mark.parametrize("budget", [1, 100])
@pytest.mark.parametrize("statistics", [True, False])
@pytest.mark.parametrize(
    ("first", "second"),
    [([2**53 + 1, 0], [0.5, 1]), ([datetime(9999, 12, 31), None], pa.array([1, 2], pa.timestamp("ns")))],
)
def test_values_that_do_not_fit_the_other_files_type_are_refused(tmp_path, first, second, statistics, budget):
    for name, values in (("a", first), ("b", second)):
        pq.write_table(pa.table({"p": values}), tmp_path / f"{name}.parquet", write_statistics=statistics)
    with pytest.raises(ValueError, match=r"p is .* in .*a\.parquet, with values that do not fit"):
        wd.explore(tmp_path, budget=budget)


def change_footer(path, old, new):
    data = path.read_bytes()
    start = data.index(old, len(data) - 8 - int.from_bytes(data[-8:-4], "little"))
    path.write_bytes(data[:start] + new + data[start + len(old) :])


@pytest.mark.parametrize("budget", [1, 100])
@pytest.mark.parametrize("total", [0, 5])
def test_a_false_total_in_the_footer_is_not_believed(tmp_path, budget, total):
    pq.write_table(pa.table({"id": [0, 1, 2]}), path := tmp_path / "a.parquet")
    change_footer(path, b"\x16\x06\x19", bytes([0x16, 2 * total, 0x19]))
    assert pq.read_metadata(path).num_rows == total
    for source in (path, tmp_path):
        m = wd.explore(source, budget=budget)
        assert (m.count, kept(m), "engine" in m._table) == (3, [0, 1, 2], budget == 1)


@pytest.mark.parametrize("budget", [1, 100])
def test_avros_enums_are_text(tmp_path, budget):
    pq.write_table(pa.table({"id": [0, 1], "e": ["lo", "hi"]}), path := tmp_path / "a.parquet", store_schema=False)
    # The converted type UTF8 and the logical type STRING both become ENUM.
    change_footer(path, b"\x25\x00\x4c\x1c", b"\x25\x08\x4c\x4c")
    assert str(pq.read_metadata(path).schema.column(1).logical_type) == "Enum"
    assert [kept(wd.explore(source, "upper(e) = 'HI'", budget=budget)) for source in (path, tmp_path)] == [[1], [1]]


@pytest.mark.parametrize("budget", [1, 100])
def test_int96_before_1970_as_older_pyarrow_wrote_it(tmp_path, budget):
    moments = [datetime(1969, 12, 31, 23, 59, 59), datetime(2500, 1, 1, 12)]
    options = {"use_deprecated_int96_timestamps": True, "compression": None, "use_dictionary": False}
    pq.write_table(
        pa.table({"id": [0, 1], "v": moments, "l": [moments, []]}), path := tmp_path / "a.parquet", **options
    )
    # The last second of a day becomes minus one second of the next. A day is its Julian number.
    usual, older = pack("<qi", 86_399 * 10**9, 2_440_587), pack("<qi", -(10**9), 2_440_588)
    path.write_bytes(path.read_bytes().replace(usual, older))
    assert older in path.read_bytes()
    for source in (path, tmp_path):
        m = wd.explore(source, "year(v) = 1969 AND l[1] = v AND year(l[2]) = 2500", budget=budget)
        assert kept(m) == [0]
        assert pa.table(m.data)["v"].to_pylist() == moments


MOMENTS = [datetime(1, 1, 1), datetime(1969, 12, 31, 23, 59, 59), datetime(2024, 2, 29, 15, 30), datetime(9999, 12, 31)]
#: For each type, some values in ascending order.
ASCENDING = {
    pa.bool_(): [False, True],
    pa.int8(): [-128, 0, 127],
    pa.uint32(): [0, 2**31, 2**32 - 1],
    pa.int64(): [-(2**63) + 1, 2**53, 2**53 + 1],
    pa.uint64(): [0, 2**63, 2**64 - 1],
    pa.float32(): [-1.5, 0.0, 2.5],
    pa.float64(): [-1e300, 0.1, 1e300],
    pa.decimal128(4, 2): [Decimal("-1.25"), Decimal("0.01"), Decimal("99.99")],
    pa.decimal128(38, 9): [Decimal(-(10**25)), Decimal("0.000000001"), Decimal(10**25)],
    pa.string(): ["", "B", "a", "é"],
    pa.large_string(): ["01", "1"],
    pa.binary(): [b"", b"a", b"\xff"],
    pa.binary(2): [b"ab", b"\x80a"],
    pa.date32(): [date(1, 1, 1), date(2024, 2, 29), date(9999, 12, 31)],
    pa.time32("ms"): [time(0), time(12, 0, 0, 1000)],
    pa.time64("us"): [time(0), time(23, 59, 59, 999999)],
    pa.timestamp("ms"): MOMENTS,
    pa.timestamp("us"): MOMENTS,
    pa.timestamp("ns"): MOMENTS[1:3],
    pa.timestamp("us", "UTC"): [each.replace(tzinfo=UTC) for each in MOMENTS],
    pa.duration("ms"): [timedelta(-1), timedelta(0, 1), timedelta(400)],
}


@pytest.mark.parametrize("writer", ["pyarrow", "int96", "no arrow schema", "duckdb"])
def test_each_type_gives_its_own_rows_within_the_budget_and_past_it(tmp_path, writer):
    rng = random.Random(writer)
    chosen = {
        kind: values
        for kind, values in ASCENDING.items()
        if (writer != "int96" or (pa.types.is_timestamp(kind) and not kind.tz))
        and (writer == "pyarrow" or not pa.types.is_duration(kind))
    }
    columns = [[rng.choice([None, *values]) for _ in range(24)] for values in chosen.values()]
    arrays = {f"c{i}": pa.array(column, kind) for i, (kind, column) in enumerate(zip(chosen, columns, strict=True))}
    table = pa.table({"id": range(24), **arrays, "s": pa.StructArray.from_arrays(arrays.values(), list(arrays))})
    path = tmp_path / "a.parquet"
    if writer == "duckdb":
        duckdb.connect().from_arrow(table).write_parquet(str(path))
    else:
        options = {"use_deprecated_int96_timestamps": writer == "int96", "store_schema": writer != "no arrow schema"}
        pq.write_table(table, path, row_group_size=5, **options)
    explorers = [wd.explore(path), wd.explore(tmp_path), wd.explore(path, budget=1)]
    for name, values, column in zip(arrays, chosen.values(), columns, strict=True):
        limit, subject = rng.choice(values[1:]), rng.choice([name, f"s.{name}"])
        rows = [row for row, value in enumerate(column) if value is not None and value >= limit]
        for m in explorers:
            m.update(where=f"{subject} >= $limit", params={"limit": limit})
            assert kept(m) == rows, (m.sql(), m.budget)


@pytest.mark.parametrize("budget", [1, 100])
def test_types_that_pyarrow_reads_as_bytes(tmp_path, budget):
    texts = [str(UUID(int=number)) for number in (10, 2**127)]
    duckdb.connect().sql(
        f"SELECT id, t::UUID AS u, [u] AS l, {{'u': u}} AS s, INTERVAL 1 MONTH AS i, "
        f"(id || '1:00:00+00')::TIMETZ AS z FROM (VALUES (0, '{texts[0]}'), (1, '{texts[1]}')) AS given(id, t)"
    ).write_parquet(str(path := tmp_path / "a.parquet"))
    for source in (path, tmp_path):
        m = wd.explore(source, budget=budget)
        for where in (
            f"u > '{texts[0]}'",
            "u LIKE '8%'",
            f"list_contains(l, '{texts[1]}')",
            "s.u LIKE '8%'",
            "z > '02:00:00'",
        ):
            m.where = where
            assert kept(m) == [1], where
        with pytest.raises(wd.WhereError, match="i cannot be used: its type is INTERVAL"):
            m.where = "i IS NULL"
        held = m._state.collected("matching", set("ulsz")).dataset
        assert [held.column(name).to_pylist()[-1] for name in "ulsz"] == [
            texts[1],
            [texts[1]],
            {"u": texts[1]},
            time(11),
        ]


def test_a_source_that_has_changed_gives_no_wrong_rows(tmp_path):
    write(tmp_path, {"a": {"p": [1, 2], "q": [8, 9]}})
    m = wd.explore(tmp_path, "p > 1", budget=1)
    write(tmp_path, {"a": {"q": [8, 9], "p": [1, 2], "r": [0, 0]}})
    with pytest.raises(wd.WhereError, match=r"a\.parquet has changed"):
        m.count  # noqa: B018
    m.data = tmp_path
    assert kept(m) == [1]
    connection = duckdb.connect()
    connection.execute("CREATE TABLE t AS SELECT range AS p, 9 AS q FROM range(3)")
    m.data = connection.sql("FROM t")
    connection.execute("CREATE OR REPLACE TABLE t AS SELECT q, p FROM t")
    with pytest.raises(wd.WhereError, match="columns have changed"):
        m.count  # noqa: B018


def test_a_function_of_points_is_refused_past_the_budget_if_no_file_has_one(tmp_path):
    import geopandas

    geopandas.GeoDataFrame(geometry=[shapely.box(0, 0, 1, 1)] * 2).to_parquet(tmp_path / "a.parquet")
    with pytest.raises(wd.WhereError, match="this column has none"):
        wd.explore(tmp_path, "ST_X(geometry) > 0", budget=1)
    geopandas.GeoDataFrame(geometry=[shapely.Point(1, 1)]).to_parquet(tmp_path / "b.parquet")
    assert wd.explore(tmp_path, "ST_X(geometry) > 0", budget=1).count == 1
