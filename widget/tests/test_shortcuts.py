"""The quick ways to large jobs give what the plain ways do."""

import time
from datetime import date, timedelta

import duckdb
import numpy as np
import pandas as pd
import pyarrow as pa
import pyarrow.parquet as pq
import pytest
import shapely

import wheredeck as wd
from wheredeck import state
from wheredeck.sources import parquet_reading

NUMBERS = [*range(-50, 50), None]
LISTED = range(-40, 40, 2)


def each(make, values=NUMBERS):
    return [None if value is None else make(value) for value in values]


@pytest.mark.parametrize(
    ("kind", "make"),
    [
        (pa.int8(), int),
        (pa.int64(), lambda n: n + 2**60),
        (pa.uint64(), lambda n: n + 2**63),
        (pa.float32(), lambda n: n / -4),
        (pa.float64(), lambda n: float("nan") if n == 7 else n / -10),
        (pa.string(), "é'{}".format),
        (pa.dictionary(pa.int8(), pa.string()), str),
        (pa.date32(), lambda n: date(1970, 1, 1) + timedelta(n)),
    ],
)
@pytest.mark.parametrize("extra", [[], [None]])
def test_a_long_list_keeps_the_rows_that_duckdb_does(kind, make, extra):
    table = pa.table({"x": pa.array(each(make), kind)})
    params = {f"p{i}": value for i, value in enumerate([*each(make, LISTED), *extra])}
    items = ", ".join(f"${name}" for name in params)
    for where in (f"x IN ({items})", f"x NOT IN ({items})", f"(coalesce(x, $p1) IN ({items})) IS NULL OR x = $p0"):
        m = wd.explore(table, where, params=params)
        assert m._state._runnable["steps"]
        truth = duckdb.connect().from_arrow(table).project(f"coalesce({m.sql()}, false)").fetchall()
        assert (m.count, m.mask.tolist()) == (sum(row[0] for row in truth), [row[0] for row in truth]), where


@pytest.mark.parametrize("rows", [None, (2, 9), (8, 100)])
def test_an_observed_count_tests_only_the_rows_that_are_appended(rows, monkeypatch):
    m = wd.explore({"n": [0, 1, 2, 3]}, "n % 3 > 0")
    m.slice = rows
    m.observe(lambda _: None, "count")
    assert m.count == m.mask.sum()
    tested, count = [], state.count_matches
    monkeypatch.setattr(state, "count_matches", lambda *args: tested.append(args[1]) or count(*args))
    for start in range(4, 16, 3):
        m.append({"n": list(range(start, start + 3))})
        assert m.count == sum(n % 3 > 0 for n in range(start + 3)[slice(*rows or [None])])
    assert max(part.stop - part.start for part in tested) == 3
    assert m.count == m.mask.sum()


def test_a_large_parquet_file_is_read_in_place_and_then_copied(tmp_path, monkeypatch):
    monkeypatch.setattr(parquet_reading, "_COPIED_AT_ONCE", 0)
    pq.write_table(pa.table({"a": [1, 2], "b": [3, 4], "c": [5, 6]}), path := tmp_path / "a.parquet")
    monkeypatch.setattr(parquet_reading, "_COPY_DELAY_SECONDS", 60)
    early = wd.explore(path, "a > 1")
    monkeypatch.setattr(parquet_reading, "_COPY_DELAY_SECONDS", 0)
    late = wd.explore(path, "a > 1")
    assert (early.count, late.count) == (1, 1)
    while not late._state.dataset.frame._is_copied:
        time.sleep(0.01)
    pq.write_table(pa.table({"z": range(100)}), path)
    early.where = late.where = "c > 0"
    assert late.count == 2
    with pytest.raises(OSError, match=r"a\.parquet has changed"):
        _ = early.count


def test_many_objects_are_text_or_say_why_not():
    names = pd.Series(["a", None, np.nan, pd.NA, "b"] * 20_000, dtype=object)
    frame = pd.DataFrame({"name": names, "mixed": names.copy(), "broken": names.copy()})
    frame.loc[99_999, ["mixed", "broken"]] = [1, "\ud800"]
    m = wd.explore(frame, "name IS NULL OR name = 'b'")
    assert m.count == 80_000
    with pytest.raises(wd.WhereError, match="mixes values"):
        m.where = "mixed = 'a'"
    m.where = "broken = 'a'"
    with pytest.raises(ValueError, match="broken: some of its text"):
        _ = m.count


def test_a_geodataframes_own_shapes_are_tested_as_their_wkb_is():
    geopandas = pytest.importorskip("geopandas")
    ring = shapely.LinearRing([(0, 0), (1, 0), (1, 1)])
    frame = geopandas.GeoDataFrame(geometry=[ring, None, shapely.from_wkt("MULTIPOINT (EMPTY, (1 1))")])
    m = wd.explore(frame, "ST_GeometryType(geometry) = 'LINESTRING' OR ST_Distance(geometry, ST_Point(1, 2)) = 1")
    m.append(frame)
    assert m.mask.tolist() == [True, False, True] * 2
    m.where = "ST_GeometryType(geometry) = 'LINESTRING'"
    assert (m.count, frame.geom_type[0]) == (2, "LinearRing")
