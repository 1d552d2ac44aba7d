"""Parameters, bound widgets and assignments: nothing is lost, and what raises has changed nothing."""

import itertools
import os
import stat
from datetime import UTC, date, datetime, time, timedelta
from decimal import Decimal
from zoneinfo import ZoneInfo

import ipywidgets
import numpy as np
import pandas as pd
import pyarrow as pa
import pytest

import wheredeck as wd
from wheredeck.atomic_write import replacing


def typed(kind, text):
    return {"type": kind, "value": text}


@pytest.mark.parametrize(
    ("sent", "expected"),
    [
        (typed("TIMESTAMP", "2024-01-02"), datetime(2024, 1, 2)),
        (typed("TIMESTAMP", "2024/1/2 3:04:05.5"), datetime(2024, 1, 2, 3, 4, 5, 500_000)),
        (typed("TIMESTAMP", "infinity"), datetime.max),
        (typed("TIMESTAMP", "12000-01-01"), np.datetime64("12000-01-01", "us")),
        (typed("TIMESTAMPTZ", "2024-01-02T09:00:00.000Z"), datetime(2024, 1, 2, 9, tzinfo=UTC)),
        (typed("TIMESTAMPTZ", "2024-01-02 09:00 Asia/Tokyo"), datetime(2024, 1, 2, tzinfo=UTC)),
        (typed("TIMESTAMP_NS", "1970-01-01 00:00:00.000000001"), pd.Timestamp(1)),
        (typed("DATE", "2024-1-2"), date(2024, 1, 2)),
        (typed("DATE", "-infinity"), date.min),
        (typed("TIME", "8:30"), time(8, 30)),
        (typed("TIME", "24:00:00"), time.max),
        (typed("INTERVAL", "90 minutes"), timedelta(minutes=90)),
        (typed("INTERVAL", "-2 days"), timedelta(days=-2)),
        (typed("INTERVAL", "5 nanoseconds"), np.timedelta64(5, "ns")),
        (typed("INTERVAL", "1 year 2 days"), pa.MonthDayNano([12, 2, 0])),
        (typed("NUMBER", "9007199254740993"), 2**53 + 1),
        (typed("NUMBER", "1" + "0" * 45), 10**45),
        (typed("NUMBER", "0.10000000000000000001"), Decimal("0.10000000000000000001")),
        (typed("NUMBER", "2.0"), 2.0),
        (typed("DOUBLE", "-Infinity"), float("-inf")),
        (typed("BLOB", r"a\x00\xFF"), b"a\0\xff"),
        ([typed("DATE", "2024-01-02"), None, typed("DATE", "2024-01-03")], [date(2024, 1, 2), None, date(2024, 1, 3)]),
    ],
    ids=str,
)
def test_a_controls_value_is_a_python_object(show, sent, expected):
    m, browser = show({"n": [1]})
    browser.edit(params={"p": sent})
    assert (m.params["p"], type(m.params["p"])) == (expected, type(expected))
    assert m.get_state()["params"] == {"p": sent}
    assert (
        wd.explore(
            {"n": [1]}, "$p IS NOT NULL" if isinstance(sent, dict) else "n NOT IN (2)", params=dict(m.params)
        ).count
        == 1
    )


def test_a_zoned_parameter_stays_zoned(show):
    paris = ZoneInfo("Europe/Paris")
    times = pa.array([datetime(2024, 10, 27, hour, 30, tzinfo=UTC) for hour in range(4)], pa.timestamp("s", paris.key))
    m, browser = show({"t": times}, where="t >= $since", params={"since": datetime(2024, 1, 1, tzinfo=UTC)})
    # The clocks showed this time twice.
    browser.edit(params={"since": typed("TIMESTAMP", "2024-10-27 02:30:00")})
    assert m.params["since"].tzinfo == paris
    assert m.count == wd.explore({"t": times}, m.where, params=dict(m.params)).count == 3


def test_a_controls_day_stays_a_calendar_day(show):
    noon = pa.array([datetime(2024, 3, 30, 11, tzinfo=UTC)], pa.timestamp("s", "Europe/Paris"))
    m, browser = show({"t": noon}, where="hour(t + $d) = 12", params={"d": timedelta(0)})
    browser.edit(params={"d": typed("INTERVAL", "1 days")})
    m.params |= {"other": 1}
    assert (m.params["d"], m.count) == (timedelta(days=1), 1)


def test_an_iterator_is_read_once_and_kept(show, towns):
    m, browser = show(towns, where="people IN $x", params={"x": map(int, ["500", "8000"])})
    m.params |= {"y": (n for n in [1])}
    browser.edit(params=m.get_state()["params"] | {"z": 2})
    assert (m.count, m.params) == (2, {"x": [500, 8000], "y": [1], "z": 2})
    with pytest.raises(wd.WhereError, match="gives more"):
        m.params = {"x": itertools.repeat(1)}


@pytest.mark.parametrize("layers", [1, 2])
def test_binding_a_second_widget_unbinds_the_first(towns, layers):
    first, second = ipywidgets.IntSlider(1), ipywidgets.IntSlider(2)
    m = wd.explore([wd.layer(towns, "people > $n")] * layers, params={"n": first})
    m.layers[-1].bind(n=second)
    assert (first.value, m.params) == (1, {"n": 2})
    first.value = 3
    assert m.params == {"n": 2}
    m.params = {"n": 4}
    second.value += 1
    assert (first.value, m.layers[-1].params) == (3, {"n": 5})


def test_a_slider_at_its_end_still_clamps(towns):
    m = wd.explore(towns, "people > $n", params={"n": ipywidgets.IntSlider(600, max=600)})
    m.params = {"n": 99_000}
    assert (m.params, m.count) == ({"n": 600}, 3)


def test_a_value_that_a_bound_widget_refuses_changes_nothing(show, towns):
    slider, menu = ipywidgets.IntSlider(1), ipywidgets.Dropdown(options=["Ayr", "Bex"])
    m, browser = show(towns, where="people > $n AND name = $name", params={"n": slider, "name": menu})
    with pytest.raises(wd.WhereError, match=r"Dropdown that \$name is bound to"):
        m.update(size=3, params={"n": 2, "name": "Cham"})
    assert (m.size, m.params, slider.value, browser.heard) == (None, {"n": 1, "name": "Ayr"}, 1, [])
    assert browser.edit(params={"n": 2, "name": "Cham"})[-1]["state"] == {"params": {"n": 1, "name": "Ayr"}}


@pytest.fixture
def counting_fails(monkeypatch):
    def fail(*_):
        raise wd.WhereError("The file has gone.")

    monkeypatch.setattr("wheredeck.state.State.count", fail)


def test_a_count_that_fails_in_one_layer_changes_no_layer(show, towns, counting_fails):
    m, browser = show([wd.layer(towns, "people > $n")] * 2, params={"n": 1})
    m.layers[1].observe(lambda _: None, "count")
    with pytest.raises(wd.WhereError, match="gone"):
        m.params = {"n": 2}
    assert ([layer.params for layer in m.layers], browser.heard) == ([{"n": 1}] * 2, [])


def test_a_clause_that_a_linked_explorer_refuses_changes_nothing(towns):
    a, b, c = wd.explore(towns), wd.explore(towns), wd.explore(towns.drop_columns("people"))
    a.link(b)
    a.link(c)
    with pytest.raises(wd.WhereError, match="no column called people"):
        a.where = "people > 1"
    assert (a.where, b.where, c.where) == ("", "", "")


def test_an_observer_that_raises_undoes_the_change(show, towns):
    old, new = ipywidgets.IntSlider(1), ipywidgets.IntSlider(2)
    m, browser = show(towns, where="people > $n", params={"n": old}, budget=50)
    m.observe(lambda change: 1 / (change.new == 4), "count")
    table = m.get_state()["_table"]
    with pytest.raises(ZeroDivisionError):
        m.append(towns)
    # A page that has taken the appended rows must not keep them.
    assert (len(m.data), browser.heard[-1][0]["state"]["_table"]["id"] != table["id"]) == (5, True)
    with pytest.raises(ZeroDivisionError):
        m.update(data=towns.slice(1), budget=9, params={"n": new})
    new.value, old.value = 4, 3
    assert (len(m.data), m.budget, m.params, m.count) == (5, 50, {"n": 3}, 4)


def test_the_count_is_not_worked_out_once_nobody_observes_it(towns, counting_fails):
    m, handler = wd.explore(towns), [].append
    m.observe(handler, ["where", "count"])
    m.unobserve(handler, "count")
    m.observe(handler)
    m.unobserve_all()
    m.where = "people > 0"
    m.observe(handler)
    with pytest.raises(wd.WhereError, match="gone"):
        m.where = "people > 1"


@pytest.mark.parametrize(
    ("name", "message"),
    [("colour", "Did you mean color"), ("zzz", "no option called zzz"), ("layers", "new list"), ("sql", "method")],
)
def test_assigning_what_is_not_an_option_raises(towns, name, message):
    with pytest.raises(AttributeError, match=message):
        setattr(wd.explore(towns), name, "name")


def test_to_html_expands_the_home_folder(towns, tmp_path, monkeypatch):
    for name in ("HOME", "USERPROFILE"):
        monkeypatch.setenv(name, str(tmp_path))
    wd.explore(towns).to_html("~/map.html")
    assert [path.name for path in tmp_path.iterdir()] == ["map.html"]
    with pytest.raises(FileNotFoundError, match="no such folder"):
        wd.explore(towns).to_html("~/missing/map.html")


def test_a_failed_write_leaves_the_old_file_whole(tmp_path):
    (path := tmp_path / "a.txt").write_text("old")
    with pytest.raises(UnicodeError), replacing(path) as draft, draft.open("w") as file:
        file.writelines(["new", "\ud800"])
    assert (path.read_text(), list(tmp_path.iterdir())) == ("old", [path])


@pytest.mark.skipif(os.name == "nt", reason="needs links and modes")
def test_a_replaced_file_keeps_its_links_and_its_mode(tmp_path):
    (path := tmp_path / "a.txt").touch(0o600)
    (link := tmp_path / "link.txt").symlink_to(path)
    with replacing(link) as draft:
        draft.write_text("new")
    assert (path.read_text(), stat.S_IMODE(path.stat().st_mode), link.is_symlink()) == ("new", 0o600, True)
