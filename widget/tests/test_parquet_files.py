"""Several Parquet files are the same table within the budget and past it."""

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
