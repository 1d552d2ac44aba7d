"""Ordered categories, far dates, struct fields and zones mean the same in the kernel, engines and exports."""

import json
import re
import subprocess
from base64 import b64decode
from datetime import UTC, date, datetime

import duckdb
import numpy as np
import pandas as pd
import polars as pl
import pyarrow as pa
import pyarrow.parquet as pq
import pytest
from node_cases import ROOT

import wheredeck as wd
from wheredeck.sources.zone_rules import rules_of

LEVELS = ["low", "medium", "high", "extreme"]
RISKS, BEFORE = ["low", "medium", "high", None], ["high", "low", "high", "medium"]


def risks():
    columns = {"risk": RISKS, "before": BEFORE}
    return pd.DataFrame({name: pd.Categorical(values, LEVELS, ordered=True) for name, values in columns.items()})


def relation():
    rows, enum = pa.table({"risk": RISKS, "before": BEFORE}), f"ENUM{tuple(LEVELS)}"
    return duckdb.connect().from_arrow(rows).project(f"risk::{enum} AS risk, before::{enum} AS before")


def exported(m, path, **options):
    m.to_html(path, **options)
    return json.loads(re.search(r'id="wheredeck-data">(.*?)</script>', path.read_text())[1])["layers"][0]["arrow"]


def count_in_page(arrow, where):
    script = (
        "import {DataFrame} from 'wheredeck'; const [arrow, where] = process.argv.slice(1);"
        "console.log(DataFrame.from(new Uint8Array(Buffer.from(arrow, 'base64'))).filter(where).count())"
    )
    return int(subprocess.check_output(["node", "--input-type=module", "-e", script, arrow, where], cwd=ROOT))


@pytest.mark.parametrize("source", ["pandas", "polars", "arrow", "file", "large file", "relation", "large relation"])
def test_ordered_categories_compare_in_their_order(source, tmp_path):
    risks().to_parquet(path := tmp_path / "a.parquet", row_group_size=1)
    data = {
        "pandas": risks,
        "polars": lambda: pl.DataFrame({"risk": RISKS, "before": BEFORE}).cast(pl.Enum(LEVELS)),
        "arrow": lambda: pa.table(risks()),
        "file": lambda: path,
        "relation": relation,
    }[source.removeprefix("large ")]()
    m = wd.explore(data, budget=0 if "large" in source else 10)
    for where, count in [("risk >= 'medium'", 2), ("risk < 'extreme'", 3), ("greatest(risk, before) = 'high'", 2)]:
        m.where = where
        assert m.count == count
    with pytest.raises(wd.WhereError, match="'hot' is not one of the ordered categories of risk"):
        m.where = "risk > 'hot'"


def test_categories_keep_their_order_as_numbers_bins_and_fields():
    frame = pd.DataFrame(
        {"grade": pd.Categorical([1, 2, 3], [3, 2, 1], True), "bin": pd.cut([1, 7, 20], [0, 5, 10, 50])}
    )
    assert wd.explore(frame, "grade > 2").mask.tolist() == [True, False, False]
    assert wd.explore(frame, "bin < '(10, 50]'").mask.tolist() == [True, True, False]
    nested = pa.table({"s": pa.table(risks()).to_struct_array()})
    assert wd.explore(nested, "s.risk > s.before").mask.tolist() == [False, True, False, False]


@pytest.mark.parametrize("budget", [1, 10])
def test_an_export_names_only_the_categories_of_its_rows_and_its_clause(budget, tmp_path):
    m = wd.explore(relation(), "risk > 'low' AND risk >= before AND before > 'medium'", budget=budget)
    arrow = exported(m, tmp_path / "a.html")
    assert b"extreme" not in b64decode(arrow)
    assert count_in_page(arrow, m.where) == m.count == 1


def test_an_export_leaves_out_the_value_that_kept_a_column_text(tmp_path):
    (path := tmp_path / "a.csv").write_text("id,seen\n1,2021-01-01\n2,2021-01-02\n3,private\n")
    m = wd.explore(path, "id = 1")
    arrow = b64decode(exported(m, tmp_path / "a.html", columns="all"))
    assert b"private" not in arrow + m._table["schema"]
    with pytest.raises(wd.WhereError, match="it is text because one is not"):
        wd.explore(pa.ipc.open_stream(arrow).read_all(), "seen > '2020'")


def test_widget_state_names_no_category():
    assert b"extreme" not in wd.explore(risks(), "risk > 'low'")._table["schema"]


@pytest.mark.parametrize("budget", [0, 10])
def test_far_dates_and_fields_that_differ_by_case(budget, tmp_path):
    seen = pa.array([datetime(2024, 1, 1)], pa.timestamp("ns"))
    table = pa.table({"seen": seen, "until": [date(9999, 12, 31)], "v": [{"a": 5, "A": {"b": 1, "B": 2}}]})
    pq.write_table(table, path := tmp_path / "a.parquet")
    m = wd.explore(path, budget=budget)
    for where in ("until > seen", "seen < '9999-12-31'", "v.a = 5", "v.A.B = 2", "v.A.b = 1 AND v.A.B > v.A.b"):
        m.where = where
        assert (m.count, len(m.filtered)) == (1, 1), where


def test_a_page_has_the_zone_rules_of_the_kernel(tmp_path):
    instants = [datetime(year, month, 1, 20, tzinfo=UTC) for year in (1883, 2025, 2027, 2500) for month in (1, 7)]
    m = wd.explore(pa.table({"t": pa.array(instants, pa.timestamp("us", "America/Vancouver"))}), "hour(t) = 13")
    assert count_in_page(exported(m, tmp_path / "a.html", rows="all"), m.where) == m.count > 0


@pytest.mark.parametrize("zone", ["Africa/Casablanca", "Australia/Lord_Howe", "Etc/GMT+5"])
def test_zone_rules_are_duckdbs_to_the_second(zone):
    changes, offsets = (np.array(part, np.int64) for part in rules_of(zone).values())
    seconds = np.concatenate([changes - 1, changes, np.random.default_rng(0).integers(-(2**33), 2**32, 1000)])
    wall = duckdb.from_arrow(pa.table({"s": seconds})).project(f"epoch(timezone('{zone}', to_timestamp(s))) - s")
    assert pa.table(wall).column(0).to_pylist() == offsets[np.searchsorted(changes, seconds, "right")].tolist()
