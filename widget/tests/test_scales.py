"""An exported page keeps the scales of the whole table."""

import json

import numpy as np
import pyarrow as pa
import pyarrow.parquet as pq
import pytest
from test_export import stored

import wheredeck as wd

ROWS = 40_000


@pytest.fixture(params=["memory", "engine"])
def source(request, tmp_path):
    n = np.arange(ROWS)
    table = pa.table({"lon": n % 90, "lat": n % 80, "n": n, "kind": np.array(["bus", "cab", "van"])[n % 3]})
    table = table.append_column("late", pa.array(n * 0 + 987_654, mask=n < 100))
    if request.param == "memory":
        return table
    pq.write_table(table, tmp_path / "trips.parquet")
    return tmp_path / "trips.parquet"


def scales_in(m, path):
    m.to_html(path)
    return {key.split()[0]: scale for key, scale in stored(path)[0]["layers"][0]["scales"].items()}


def test_a_ramp_is_the_same_whichever_rows_are_exported(source, tmp_path):
    m = wd.explore(source, "n < 100", color="n", size="n * 2", budget=1000)
    low = scales_in(m, tmp_path / "low.html")
    m.where = f"n > {ROWS - 100}"
    assert scales_in(m, tmp_path / "high.html") == low
    assert low["color"]["domain"] == pytest.approx([0, ROWS], abs=ROWS * 0.02)
    assert low["size"]["domain"][1] == pytest.approx(2 * ROWS, rel=0.02)


def test_a_category_keeps_its_place_and_nothing_else_is_named(source, tmp_path):
    m = wd.explore(source, "n % 3 = 2 AND n < 100", color="kind", size="late", budget=1000)
    scales = scales_in(m, tmp_path / "page.html")
    assert scales == {"color": {"type": "ordinal", "domain": [None, None, "van"], "slots": 12, "isRamp": False}}
    assert "987" not in json.dumps(scales)
