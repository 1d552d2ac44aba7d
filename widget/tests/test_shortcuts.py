"""The quick ways to large jobs give what the plain ways do."""

import json
import math
import time
from datetime import date, datetime, timedelta
from decimal import Decimal

import duckdb
import numpy as np
import pandas as pd
import pyarrow as pa
import pyarrow.parquet as pq
import pytest
import shapely

import wheredeck as wd
from wheredeck import aggregates, state
from wheredeck.geometry.text_shapes import from_geojson, from_geojson_objects
from wheredeck.sources import pandas_frame, parquet_reading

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


def with_one_odd(usual, odd):
    """The odd value is in no sample."""
    values = [usual] * 60_000
    values[1] = odd
    return pd.DataFrame({"n": np.arange(60_000), "v": pd.Series(values, dtype=object)})


def test_objects_that_nothing_uses_are_not_looked_at(monkeypatch):
    seen, convert = [], pandas_frame._to_arrow
    monkeypatch.setattr(pandas_frame, "_to_arrow", lambda values: seen.append(values.name) or convert(values))
    m = wd.explore(with_one_odd({"a": 1}, {"a": 2}), "n < 10")
    assert (m.count, len(m.filtered), "v" in seen) == (10, 10, False)
    m.where = "v.a = 2"
    assert m.count == 1


@pytest.mark.parametrize(
    ("usual", "odd", "where"),
    [
        (1, 1.5, "v = 1.5"),
        (1, 1.5, "v > avg(v) OVER ()"),
        ({"a": 1}, {"a": 1, "b": "x"}, "v.b = 'x'"),
        (date(2024, 1, 1), datetime(2024, 1, 1, 5), "hour(v) = 5"),
        (Decimal("1.5"), Decimal("1234.567"), "v = 1234.567"),
    ],
)
def test_a_value_that_no_sample_has_decides_the_type_of_its_column(usual, odd, where):
    frame = with_one_odd(usual, odd)
    assert wd.explore(frame, where).mask.nonzero()[0].tolist() == [1]
    m = wd.explore(frame, "n < 3")
    m.append(frame[1:2])
    m.where = where
    assert m.mask.nonzero()[0].tolist() == [1, 60_000]


def test_a_large_mixed_column_names_its_cause_wherever_it_is_used(show, tmp_path):
    frame, cause = with_one_odd("a", 5), "mixes values of the types int, str"
    for options in ({"where": "v = 'a'"}, {"color": "v", "x": "n", "y": "n"}, {"where": "max(v) OVER () = 'a'"}):
        with pytest.raises(wd.WhereError, match=cause):
            wd.explore(frame, **options)
    with pytest.raises(ValueError, match=f"v cannot be written, because it {cause}"):
        wd.explore(frame).to_file(tmp_path / "kept.csv")
    assert "v" in wd.explore(frame, "n < 3").to_html(tmp_path / "page.html", columns="all").rpartition("out")[2]
    for message in ({"type": "report"}, {"type": "pull", "column": "v"}):
        m, browser = show(frame, where="n < 3")
        browser.send(**message)
        [table] = [data["state"]["_table"] for data, _ in browser.heard if "_table" in data.get("state", {})]
        assert (table["problems"], m.count) == ([["v", f"it {cause}"]], 3)


def test_a_long_list_under_not_or_or_is_a_join_past_the_budget(tmp_path):
    table = pa.table(
        {
            "n": NUMBERS,
            "u": pa.array(each(lambda n: n + 2**63), pa.uint64()),
            "f": each(lambda n: float("nan") if n == 8 else n / -10),
            "t": each("é'{}".format),
            "d": each(lambda n: date(1970, 1, 1) + timedelta(n)),
            "at": pa.array(each(lambda n: n * 1001), pa.timestamp("ns")),
            "m": each(lambda n: Decimal(n) / 4),
        }
    )
    pq.write_table(table, path := tmp_path / "rows.parquet", row_group_size=16)
    held, left = wd.explore(table), wd.explore(path, budget=10)
    for name in table.column_names:
        listed = table[name].to_pylist()[:-1:2]
        items = ", ".join(f"$p{i}" for i in range(len(listed)))
        for where in (
            f"{name} NOT IN ({items})",
            f"{name} IN ({items}, NULL) OR n = 1",
            f"{name} NOT IN ({items}, NULL)",
        ):
            for m in (held, left):
                m.update(where=where, params={f"p{i}": value for i, value in enumerate(listed)})
            truth = duckdb.connect().from_arrow(table).project(f"coalesce({held.sql()}, false)").fetchall()
            kept = [n for n, (is_kept,) in zip(NUMBERS, truth, strict=True) if is_kept]
            assert sorted(pa.table(left.filtered)["n"].to_pylist()) == held.filtered["n"].to_pylist() == kept, where
            assert left.count == len(kept)
        assert "unnest" in left.explain()


def test_a_sum_of_many_floats_is_rounded_once():
    random = np.random.default_rng(0)
    for spread in (0, 10, 80, 1000):
        numbers = random.normal(size=70_000) * 2.0 ** random.uniform(-spread, spread, 70_000)
        numbers = np.concatenate([numbers, -numbers[:60_000]])
        assert aggregates._exact_sum(pa.chunked_array([numbers])) == math.fsum(numbers)


def test_geojson_that_is_read_in_bulk_gives_the_shapes_that_its_text_does():
    ring, inner = [[0, 0], [4, 0], [4, 4.5], [0, 0]], [[2, 1], [3, 1], [3, 2], [2, 1]]
    kinds = {
        "Point": [[1, 2], [1, 2, 3], [1, 2, 3, 4], [], [None, 1], None],
        "MultiPoint": [ring, [], [[1, 2], [1, 2, 3]]],
        "LineString": [ring, [[0, 0, 1], [1, 1, 2]], []],
        "MultiLineString": [[ring, inner], [ring, []]],
        "Polygon": [[ring], [ring, inner], [ring[:3]], [[*ring[:3], [0, 4]]], [[[*xy, 7] for xy in ring]], []],
        "MultiPolygon": [[[ring, inner], [inner]], [[ring], []], []],
    }
    geometries = [{"type": kind, "coordinates": each} for kind, all in kinds.items() for each in all]
    for some in [*([each, None, each] for each in geometries), geometries]:
        texts = [each and json.dumps(each) for each in some]
        expected, found = from_geojson(texts, "geometry"), from_geojson_objects(some, "geometry")
        assert shapely.to_wkb(found).tolist() == shapely.to_wkb(expected).tolist(), some
    with pytest.raises(ValueError, match="Row 5000 of geometry is malformed"):
        from_geojson_objects([geometries[0]] * 5000 + [{"type": "LineString", "coordinates": [[1, 2]]}], "geometry")


@pytest.mark.parametrize(
    ("last", "value"),
    [
        ("-5e-06", -5e-06),
        ("1E+3", 1000.0),
        ("+2.5", 2.5),
        ("NA", None),
        ("-", None),
        ("2.5-", -2.5),
        ("1e", "1e"),
        ("1/2", "1/2"),
    ],
)
def test_one_unusual_value_among_plain_numbers_is_read_as_it_would_be_alone(last, value, tmp_path):
    (path := tmp_path / "rows.csv").write_text("n,x\n" + "1,0.25\n" * 300 + f"2,{last}\n")
    assert wd.read_csv(path)["x"].to_pylist()[-2:] == ["0.25" if isinstance(value, str) else 0.25, value]


def test_a_distance_between_points_is_within_a_limit_exactly_when_it_is_no_greater():
    lon, lat = np.random.default_rng(0).uniform(-1, 1, (2, 2000))
    lon[:3], lat[3:6] = (np.inf, np.nan, 0), (91, np.nan, -90)
    m, ends = wd.explore({"x": lon, "y": lat}), "ST_Point(x, y), ST_Point(0.1, 0)"
    for negation in ("", "NOT"):
        m.where = f"{negation} coalesce(ST_Distance_Spheroid({ends}) <= 60000, false)"
        expected = m.mask.tolist()
        m.where = f"{negation} ST_DWithin_Spheroid({ends}, 60000)"
        assert m.mask.tolist() == expected
        assert 0 < m.count < 2000
