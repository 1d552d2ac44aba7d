import json

import geopandas as gpd
import numpy as np
import pyarrow as pa
import pytest
import shapely

import wheredeck as wd

pytestmark = pytest.mark.integration

SMALL = pa.table({"x": [0, 1, -5], "s": ["0", "1", "a" * 5000]})


def nest(levels, form, inner="x"):
    for _ in range(levels):
        inner = form.format(inner)
    return inner


def circle(vertices):
    angles = np.linspace(0, 2 * np.pi, vertices)
    return shapely.Polygon(np.column_stack([np.cos(angles), np.sin(angles)]))


LARGE = {
    "50,000 numbers": (f"x IN ({', '.join(map(str, range(50_000)))})", {}, 2),
    "50,000 texts": (f"s IN ({', '.join(repr(str(i)) for i in range(50_000))})", {}, 2),
    "50,000 in a parameter": ("x IN $p AND s IN $q", {"p": range(50_000), "q": list(map(str, range(50_000)))}, 2),
    "2,000 terms": (" OR ".join(f"x = {i} AND s = '{i}'" for i in range(2000)), {}, 2),
    "2,000 sums": (" OR ".join(f"x + {i} = {2 * i}" for i in range(2000)), {}, 2),
    "deep sums": (nest(195, "{} + x") + " = 196", {}, 1),
    "deep brackets": (nest(97, "x - (x - ({}))") + " = 1", {}, 1),
    "deep NOT": (nest(195, "NOT {}", "x = 1"), {}, 2),
    "deep joins": (nest(195, "{} || ''", "s") + " = '1'", {}, 1),
    "deep CASE": (nest(195, "CASE WHEN x = 7 THEN 0 ELSE {} END") + " = 1", {}, 1),
    "deep casts": (nest(97, "{}::DOUBLE::INTEGER") + " = 1", {}, 1),
    "deep calls": (nest(195, "abs({})") + " = 1", {}, 1),
    "deep logic": (nest(97, "x > 0 AND (x = 7 OR ({}))", "x = 1"), {}, 1),
    "nested BETWEEN": (nest(10, "({} BETWEEN 1 AND 2)::INTEGER"), {}, 1),
    "nested NULLIF": (nest(10, "nullif({}, 7)") + " = 1", {}, 1),
    "LIKE": (f"s LIKE '{'%a' * 40}%b' OR s LIKE '{'%_a' * 40}%b%'", {}, 0),
    "ILIKE": (f"s ILIKE '{'%a' * 40}%b' OR s ILIKE '{'%_a' * 40}%b%'", {}, 0),
    "regular expressions": ("s SIMILAR TO '(a+)+b' OR regexp_matches(s, '(.*a){30}b')", {}, 0),
}


@pytest.mark.parametrize("case", LARGE)
def test_a_large_clause_runs(case):
    where, params, count = LARGE[case]
    assert wd.explore(SMALL, where, params=params).count == count


@pytest.mark.parametrize(
    ("limit", "where"),
    [
        ("200 levels", nest(5000, "({})")),
        ("200 levels", nest(5000, "{} + 1")),
        ("10000 operations", nest(50, "({} BETWEEN 1 AND 2)::INTEGER")),
        ("100000 items", f"x IN ({'1,' * 100_001})"),
        ("2000000 characters", "x" * 2_000_001),
    ],
    ids=lambda text: text[:16],
)
def test_past_a_limit_the_refusal_names_it(limit, where):
    m = wd.explore(SMALL, "x = 1")
    with pytest.raises(wd.WhereError, match=limit):
        m.where = where
    assert m.count == 1


def test_500_columns_and_10000_chunks():
    wide = pa.table({f"c{i}": [i, -1] for i in range(500)})
    assert wd.explore(wide, " AND ".join(f"c{i} = {i}" for i in range(500))).count == 1
    rows = pa.table({"x": range(20_000), "s": list(map(str, range(20_000)))})
    chunked = pa.Table.from_batches(rows.to_batches(2))
    assert len(wd.explore(chunked, "x % 2 = 0 AND s = x::VARCHAR").filtered) == 10_000


def test_a_polygon_of_a_million_vertices(show):
    shape = circle(1_000_000)
    assert wd.explore(gpd.GeoDataFrame(geometry=[shape]), "ST_Contains(geometry, ST_Point(0, 0))").count == 1
    inside = "ST_Within(ST_Point(x, x), $p)"
    m, browser = show(SMALL, where=inside, params={"p": shape})
    assert (m.count, m.mask.tolist(), len(m.filtered)) == (1, [True, False, False], 1)
    sent = m.get_state()["params"]
    [(reply, [part])] = browser.send(type="param", digest=sent["p"]["held"], part=0)
    assert (len(json.dumps(sent)) < 100, len(part) < 4 << 20, reply["content"]["parts"] > 9) == (True, True, True)
    with pytest.raises(wd.WhereError, match="64 MiB"):
        m.params = {"p": ["x" * (65 << 20)]}


def test_a_large_parameter_outlasts_a_browsers_edit_of_another(show):
    shape = circle(50_000)
    m, browser = show(SMALL, where="ST_Within(ST_Point(x, x), $p) OR x = $n", params={"p": shape, "n": 9})
    sent = m.get_state()["params"]
    browser.edit(params=sent | {"n": 1})
    assert (m.count, m.params["p"] is shape) == (2, True)
    m.params |= {"p": circle(9)}
    assert browser.edit(params=sent)[-1]["state"]["params"]["n"] == 1
    assert browser.send(type="param", digest=sent["p"]["held"], part=0)[0][0]["content"]["type"] == "refused"
