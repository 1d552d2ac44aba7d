import json
import subprocess
import sys
from concurrent.futures import ThreadPoolExecutor
from datetime import UTC, date, datetime, time, timedelta
from decimal import Decimal
from itertools import product
from uuid import UUID

import duckdb
import ipywidgets
import numpy as np
import pandas as pd
import pyarrow as pa
import pyarrow.parquet as pq
import pytest

import wheredeck as wd


def test_importing_loads_nothing_heavy():
    code = "import sys, wheredeck; print({'pyarrow', 'duckdb', 'ipywidgets', 'py_mini_racer'} & set(sys.modules))"
    assert subprocess.check_output([sys.executable, "-c", code], text=True).strip() == "set()"


def test_results_follow_each_assignment(towns):
    m = wd.explore(towns, where="people > $least", params={"least": 10_000})
    assert m.count == 2
    m.params = {"least": 100}
    assert m.count == 4
    m.slice = (1, 99)
    assert (m.count, m.mask.tolist()) == (3, [False, True, True, False, True])
    assert duckdb.sql(m.sql("towns")).fetchall() == [tuple(row.values()) for row in m.filtered.to_pylist()]
    assert len(duckdb.sql(f"FROM towns WHERE {m.sql()}")) == 4
    m.update(where="", slice=slice(-2, None))
    assert (m.slice, m.filtered) == ((3, 5), towns.slice(3))


def test_a_bad_clause_has_a_caret_and_changes_nothing(show, towns):
    m, browser = show(towns, where="people > 1")
    with pytest.raises(wd.WhereError) as raised:
        m.where = "lat > 0 AND\nname = '😀' OR peple > 2"
    assert str(raised.value).splitlines() == [
        "There is no column called peple. Did you mean people?",
        "  name = '😀' OR peple > 2",
        "                 ^^^^^",
    ]
    assert raised.value.clause[slice(*raised.value.span)] == "peple"
    assert (m.where, m.count, browser.heard) == ("people > 1", 4, [])


@pytest.mark.parametrize(
    ("options", "message"),
    [
        ({"colour": "name"}, "Did you mean color"),
        ({"color": "nme"}, "Did you mean name"),
        ({"x": "name", "y": "people", "x_scale": "log"}, "log scale needs numbers"),
        ({"slice": (3, 1)}, "start <= end"),
        ({"height": float("nan")}, "height cannot be nan"),
        ({"where": 5}, "where is a clause as text"),
        ({"where": "people > $n"}, r"\$n"),
        ({"params": {"n": object()}}, r"parameter \$n"),
        ({"params": [1]}, "params is a dict"),
        ({"params": {"n": "x" * (5 << 20)}}, "limit is 4 MiB"),
        ({"where": "TRUE; DROP TABLE source"}, None),
        ({"where": "read_text('a') IS NULL"}, "read_text"),
    ],
)
def test_bad_options(towns, options, message):
    with pytest.raises(wd.WhereError, match=message):
        wd.explore(towns, **options)


def test_text_stays_text():
    text, name = "'); DROP TABLE source; --", 'a" OR "b'
    m = wd.explore({name: [text, "x"]}, where='"a"" OR ""b" = $text', params={"text": text})
    assert m.mask.tolist() == [True, False]


@pytest.mark.parametrize(("before", "after"), [("(", ")"), ("abs(", ")"), ("coalesce(NULL, ", ")")])
def test_deep_nesting(towns, before, after):
    assert wd.explore(towns, where=f"{before * 195}people{after * 195} > 10000").count == 2
    with pytest.raises(wd.WhereError, match="200 levels"):
        wd.explore(towns, where=f"{before * 5000}people{after * 5000} > 0")


@pytest.mark.parametrize(
    ("kind", "other", "stored", "value"),
    [
        (pa.int64(), 2**53, 2**53 + 1, 2**53 + 1),
        (pa.decimal128(30, 10), 0, Decimal("-2.5"), -2.5),
        (pa.uint64(), 2**64 - 2, 2**64 - 1, np.uint64(2**64 - 1)),
        (pa.float64(), 0.3, 0.1 + 0.2, 0.1 + 0.2),
        (pa.float64(), 1e299, 1e300, 1e300),
        (pa.float32(), 0.2, 0.1, np.float32(0.1)),
        (pa.float64(), 0, float("nan"), float("nan")),
        (pa.float64(), 0, float("-inf"), Decimal("-Infinity")),
        (pa.decimal128(22, 20), Decimal("0.1"), Decimal("0.10000000000000000001"), Decimal("0.10000000000000000001")),
        (pa.bool_(), False, True, np.True_),
        (pa.string(), "a", "b", np.str_("b")),
        (pa.string(), "a", str(UUID(int=10)), UUID(int=10)),
        (pa.binary(), b"a", b"\0\\'\xff", b"\0\\'\xff"),
        (pa.date32(), 0, 1, date(1970, 1, 2)),
        (pa.date32(), 0, 1, np.datetime64("1970-01-02")),
        (pa.time64("us"), 0, 1, time(microsecond=1)),
        (pa.timestamp("us"), 0, 1, datetime(1970, 1, 1, microsecond=1)),
        (pa.timestamp("s", "Asia/Tokyo"), 0, 1, datetime(1970, 1, 1, second=1, tzinfo=UTC)),
        (pa.timestamp("ns"), 0, 1, pd.Timestamp(1)),
        (pa.timestamp("ns"), 0, 1, np.datetime64(1, "ns")),
        (pa.timestamp("ns", "UTC"), 0, 1, pd.Timestamp(1, tz="Asia/Tokyo")),
        (pa.duration("us"), 0, -1, timedelta(microseconds=-1)),
        (pa.duration("ns"), 0, -1, pd.Timedelta(-1)),
        (pa.duration("ns"), 0, 1, np.timedelta64(1, "ns")),
        (pa.int8(), 0, None, pd.NA),
        (pa.timestamp("us"), 0, None, pd.NaT),
    ],
    ids=repr,
)
def test_parameter_values(kind, other, stored, value):
    m = wd.explore({"v": pa.array([other, stored], kind)}, where="v IS NOT DISTINCT FROM $p", params={"p": value})
    assert m.mask.tolist() == [False, True]
    assert m.params["p"] is value
    json.dumps(m.get_state("params"), allow_nan=False)


@pytest.mark.parametrize("chosen", [[8_000, 500], {500, 8_000}, np.array([500, 8_000]), pd.Series([500, 8_000])])
def test_list_parameters(towns, chosen):
    assert wd.explore(towns, where="people IN $chosen", params={"chosen": chosen}).count == 2


def test_a_whole_float_is_not_an_integer(show):
    m, browser = show({"n": [3]}, where="n // $d = 1", params={"d": 2})
    assert m.count == 1
    m.params = {"d": 2.0}
    assert (m.count, len(browser.heard)) == (0, 1)


def test_params_cannot_be_changed_in_place(towns):
    m = wd.explore(towns, where="people > $n", params={"n": 0})
    with pytest.raises(TypeError, match="Assign a new set"):
        m.params["n"] = 10_000
    m.params |= {"n": 10_000}
    assert (m.params, m.count) == ({"n": 10_000}, 2)


def test_observers(towns):
    m = wd.explore(towns)
    seen = []
    m.observe(lambda change: seen.append((change.name, change.new, m.count)), ["where", "params", "slice", "count"])
    m.update(where="people > $n", params={"n": 1000})
    m.slice = (0, 4)
    assert seen == [("params", {"n": 1000}, 3), ("where", "people > $n", 3), ("count", 3, 3), ("slice", (0, 4), 3)]


def test_a_slider_is_bound_both_ways(show, towns):
    slider = ipywidgets.IntSlider(10_000, max=50_000)
    m, browser = show(towns, where="people > $n", params={"n": slider})
    slider.value = 20_000
    assert (m.params, m.count) == ({"n": 20_000}, 1)
    browser.edit(params={"n": 99_000})
    assert (slider.value, m.params) == (50_000, {"n": 50_000})
    m.bind(n=ipywidgets.IntSlider(0))
    slider.value = 7
    assert (m.params, m.count) == ({"n": 0}, 4)


def test_two_explorers_share_a_clause(towns):
    a, b, c = wd.explore(towns), wd.explore(towns.slice(1)), wd.explore(towns)
    a.link(b)
    b.update(where="people > $n", params={"n": 10_000})
    assert (a.count, b.count) == (2, 1)
    a.update(where="people > 0", params={})
    ipywidgets.link((a, "where"), (c, "where"))
    c.where = "people > 20000"
    assert (a.count, b.count, c.count) == (1, 0, 1)


def test_new_data_keeps_the_clause_or_is_refused(towns):
    m = wd.explore(towns, where="people > 10000")
    m.data = towns.slice(1).to_pandas()
    assert m.filtered.name.tolist() == ["Cham"]
    with pytest.raises(wd.WhereError, match="no column called people"):
        m.data = {"n": [1]}
    assert len(m.data) == 4
    m.update(data={"n": [1]}, where="n = 1")
    assert m.count == 1


def test_a_browsers_edit_keeps_unchanged_objects(show, towns):
    day = pd.Timestamp("2024-01-02")
    m, browser = show(towns, params={"day": day, "n": 1})
    params = m.get_state("params")["params"] | {"n": {"type": "NUMBER", "value": "9007199254740993"}}
    answers = browser.edit(where="people < $n", params=params, slice=[0, 2])
    assert [answer["method"] for answer in answers] == ["echo_update"]
    assert m.params["day"] is day
    assert (m.params["n"], m.slice, m.count) == (2**53 + 1, (0, 2), 2)


@pytest.mark.parametrize(
    "edit",
    [{"where": "nothing > 1"}, {"where": ["a"]}, {"params": 3}, {"params": {"a": {"type": 1}}}, {"slice": {"a": 1}}],
)
def test_a_bad_edit_is_undone(show, towns, edit):
    m, browser = show(towns, where="people > 10000")
    before = m.get_state()
    answer = browser.edit(**edit, _table={"rows": 1})[-1]
    assert (answer["method"], answer["state"]) == ("update", {name: before[name] for name in edit})
    assert (m.get_state(), m.count) == (before, 2)


def test_explain_has_figures_only_for_the_current_clause(show, towns):
    m, browser = show(towns, where="people > 10000")
    assert "people" in m.explain()
    assert m.explain(analyze=True).startswith(f"{m.explain()}\nNo figures yet")
    browser.send(type="report", table=m._table["id"], rows=5, where=m.where, params={}, slice=None, plan="figures")
    assert m.explain(analyze=True) == "figures"
    m.where = "people > 5"
    assert "No figures yet" in m.explain(analyze=True)


def test_threads(towns):
    m = wd.explore(towns, where="people > 10000")
    with ThreadPoolExecutor(4) as pool:
        list(pool.map(lambda _: (m.append(towns), m.count), range(12)))
    assert m.count == 26


def test_edits_from_both_sides_end_in_the_same_state(show, towns):
    m, browser = show(towns)

    def edit(n):
        if n % 2:
            m.where = f"people > {n}"
        else:
            browser.edit(where=f"people > {n}")

    for start in range(0, 200, 8):
        with ThreadPoolExecutor(8) as pool:
            list(pool.map(edit, range(start, start + 8)))
        assert browser.heard[-1][0]["state"] == {"where": m.where}


@pytest.mark.parametrize("budget", [2, 100])
def test_no_message_harms_the_kernel(show, towns, tmp_path, capsys, budget):
    pq.write_table(towns, tmp_path / "towns.parquet")
    m, browser = show(tmp_path / "towns.parquet", where="people > 10000", budget=budget)
    deep = json.loads("[" * 400 + "]" * 400)
    odd = [
        None,
        True,
        -1,
        2**70,
        1e308,
        "",
        "\ud800",
        [],
        [2**70, 1],
        {},
        {"type": []},
        {"a": {"type": "Polygon"}},
        deep,
    ]
    before = m.get_state()
    for value, name in product(odd, m._options.values()):
        browser.edit(**{name: value})
        json.dumps(m.get_state(name), allow_nan=False)
        assert m.count >= 0
        browser.edit(**{name: before[name]})
    good = {"table": m._table["id"], "column": "lon", "start": 0, "end": 5, "part": 0, "id": "a", "text": "{}"}
    good |= {"piece": 0, "pieces": 1, "at": 0, "size": 2, "name": "a", "plan": ""}
    for kind, name, value in product(["pull", "code", "ask", "poll", "forget", "edit", "report"], good, odd):
        replies = browser.send([b"[["], **good | {"type": kind, name: value})
        assert kind in ("edit", "report") or replies[0][0]["content"]["type"] in ("chunk", "refused")
    for value in odd:
        browser.send(type=value)
        browser.tell({"method": "custom", "content": value})
    assert (m.get_state(), m.count, capsys.readouterr().err) == (before, 2, "")
