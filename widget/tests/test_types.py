"""Python objects and a relation's columns keep their meaning, or are refused by name and stay whole."""

from datetime import UTC, date, datetime, time, timedelta, timezone
from uuid import UUID

import duckdb
import pandas as pd
import pytest

import wheredeck as wd

NOON = datetime(2024, 1, 1, 12)
HOLDERS = {
    "pandas": lambda values: pd.DataFrame({"v": pd.Series(values, dtype=object), "n": range(len(values))}),
    "columns": lambda values: {"v": values, "n": range(len(values))},
    "records": lambda values: [{"v": value, "n": n} for n, value in enumerate(values)],
}


@pytest.mark.parametrize("holder", HOLDERS)
@pytest.mark.parametrize(
    ("values", "where"),
    [
        ([NOON.date(), NOON], "hour(v) = 12"),
        ([NOON, NOON.date()], "hour(v) = 0"),
        ([[NOON.date()], [NOON]], "hour(v[1]) = 12"),
        ([{"t": NOON.date()}, {"t": NOON}], "hour(v.t) = 12"),
        ([pd.NaT, date(9999, 12, 31)], "v IS NOT NULL"),
        ([pd.Timestamp(0), pd.Timestamp(1)], "v > '1970-01-01'"),
        ([pd.Timedelta(1000), pd.Timedelta(1001)], "v > INTERVAL '1 microsecond'"),
        ([NOON.replace(tzinfo=timezone(timedelta(hours=2))), NOON.replace(tzinfo=UTC)], "hour(v) = 12"),
        ([float("nan"), "x"], "v IS NOT NULL"),
        ([1, 2**64 - 1], "v = 18446744073709551615"),
        ([-1, 10**30], "v > 0"),
        ([None, UUID(int=10)], f"v = '{UUID(int=10)}'"),
        ([[], [UUID(int=10)]], f"list_contains(v, '{UUID(int=10)}')"),
    ],
)
def test_objects_keep_their_values(holder, values, where):
    assert wd.explore(HOLDERS[holder](values), where).mask.tolist() == [False, True]


@pytest.mark.parametrize("holder", HOLDERS)
@pytest.mark.parametrize(
    ("values", "cause"),
    [
        ([1, "x", None], "mixes values of the types int, str"),
        (["a", b"a"], "mixes values of the types bytes, str"),
        ([NOON, 5], "mixes values of the types datetime, int"),
        ([NOON, NOON.replace(tzinfo=UTC)], "times that have a zone with times that have none"),
        ([{"k": 1}, {"k": "x"}], "mixes values of the types int, str"),
        ([[1, "x"], "y", {"k": 2}], "mixes values of the types dict, list, str"),
        ([2**53 + 1, 0.5], "mixes values of the types float, int"),
    ],
)
def test_mixed_objects_are_refused_by_name_and_stay_whole(holder, values, cause):
    m = wd.explore(HOLDERS[holder](values), "n >= 0")
    kept = m.filtered["v"]
    assert (kept.tolist() if holder == "pandas" else kept.to_pylist()) == values
    with pytest.raises(wd.WhereError, match=f"v cannot be used: .*{cause}"):
        m.where = "v IS NULL"


def test_records_keep_as_text_what_arrow_has_no_type_for():
    m = wd.explore([{"v": time(1, tzinfo=UTC), "w": 1j}])
    assert m.data.to_pylist() == [{"v": "01:00:00+00:00", "w": "1j"}]
    with pytest.raises(wd.WhereError, match="times of day that have a zone"):
        m.where = "v IS NULL"
    with pytest.raises(ValueError, match="The column b has 2 values, but a has 1"):
        wd.explore({"a": [1], "b": [1, 2]})


@pytest.mark.parametrize("budget", [0, 10])
@pytest.mark.parametrize(
    ("value", "kind"),
    [
        ("'12:00:00+05'::TIMETZ", "TIME WITH TIME ZONE"),
        ("'101'::BIT", "BIT"),
        (f"{2**128 - 1}::UHUGEINT", "UHUGEINT"),
        (f"'{10**50}'::BIGNUM", "BIGNUM"),
        ("1::VARIANT", "VARIANT"),
        ("{'a': ['101'::BIT], 'b': 'it''s, [so]'}", "STRUCT OF BIT"),
        ("union_value(a := '1'::BIT)::UNION(a BIT, b VARCHAR)", "UNION OF BIT"),
        ("row(['1'::BIT]::BIT[1], 2)", "TUPLE OF BIT"),
        ("MAP {'a': '12:00:00+05'::TIMETZ}", "MAP OF TIME WITH TIME ZONE"),
    ],
)
def test_what_arrow_cannot_hold_of_a_relation_is_refused_by_name_and_stays_whole(value, kind, budget):
    relation = duckdb.connect().sql(f"SELECT {value} AS v, 1 AS n")
    m = wd.explore(relation, "n = 1", budget=budget)
    if budget:
        m.append(relation)
    assert m.filtered.types == relation.types
    assert set(m.filtered.select("v::VARCHAR").fetchall()) == set(relation.select("v::VARCHAR").fetchall())
    with pytest.raises(wd.WhereError, match=f"v cannot be used: its type is {kind}"):
        m.where = "v IS NULL"


@pytest.fixture(scope="module")
def collated():
    connection = duckdb.connect()
    connection.execute(
        "CREATE TABLE t(n INT, v VARCHAR COLLATE NOCASE, w VARCHAR COLLATE NOACCENT.NOCASE, de VARCHAR COLLATE de, "
        "plain VARCHAR, u UUID)"
    )
    for n, text in enumerate(["a", "A", "á", "B", "ab", "_", None]):
        connection.execute(
            "INSERT INTO t VALUES (?, ?, ?, ?, 'a', ?)", [n, text, text, text, UUID(int=(n * 40 + 10) << 120)]
        )
    return connection.sql("SELECT *, {'v': v, 'u': u} AS s, [v] AS l FROM t")


@pytest.mark.parametrize("budget", [0, 10])
def test_collations_and_uuids_compare_as_in_duckdb(collated, budget):
    m, second = wd.explore(collated, budget=budget), UUID(int=50 << 120)
    for where in [
        *("v = 'a'", "v <> 'A'", "v < 'b'", "v BETWEEN 'A' AND 'AB'", "v IN ('A', 'b')", "v IN ['A']", "v = plain"),
        *("v LIKE 'A%'", "contains(v, 'B')", "starts_with(v, 'A')", "ends_with(v, 'B')", "regexp_matches(v, 'A')"),
        *("upper(v) = 'a'", "v || 'x' = 'AX'", "v::VARCHAR = 'A'", "coalesce(v, 'A') = 'a'", "length(v) = 1"),
        *("v IS DISTINCT FROM 'A'", "CASE v WHEN 'b' THEN TRUE END", "s.v = 'A'", "l[1] = 'A'", "de IS NULL"),
        *("w = 'A'", "w LIKE 'Á%'", "w > 'a'", "plain = 'A'"),
        *(
            f"u = '{second.hex}'",
            f"u = '{{{UUID(int=10 << 120)}}}'".upper(),
            f"u > '{second}'",
            f"s.u = '{second.hex}'",
        ),
        *(f"u IN ('{second.hex}', NULL)", "u::VARCHAR < 'a'"),
    ]:
        m.where = where
        assert sorted(m.filtered.select("n").fetchall()) == sorted(collated.filter(where).select("n").fetchall()), where
    m.where = ""
    assert len(m.filtered.filter("v = 'a'")) == 2
    for where, cause in {
        "de < 'b'": "locale collation",
        "list_contains(l, 'a')": "nocase collation",
        "greatest(v, 'B') = 'b'": "nocase collation",
        "u = 'abc'": "'abc' is not a UUID",
    }.items():
        with pytest.raises(wd.WhereError, match=cause):
            m.where = where
