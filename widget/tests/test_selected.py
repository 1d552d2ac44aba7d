import pyarrow as pa
import pyarrow.parquet as pq
import pytest
from conftest import Browser
from test_export import stored

import wheredeck as wd

TABLE = pa.table({"lon": [1.0, 2.0, 3.0], "lat": [1.0, 2.0, 3.0]})


def test_it_is_observed_checked_and_cleared_by_new_data():
    m, seen = wd.explore(TABLE), []
    m.observe(lambda change: seen.append(change.new), "selected")
    Browser(m).edit(selected=2)
    for bad in (3, -1, 1.5, "1"):
        with pytest.raises(wd.WhereError, match="selected is"):
            m.selected = bad
    m.append(TABLE)
    m.selected = 5
    m.data = TABLE
    assert seen == [2, 5, None]


@pytest.mark.parametrize(("row", "exported"), [(2, 1), (0, None)])
def test_an_export_selects_the_same_row_or_none(tmp_path, row, exported):
    wd.explore(TABLE, "lon > 1", selected=row).to_html(tmp_path / "page.html")
    assert stored(tmp_path / "page.html")[0]["layers"][0]["options"]["selected"] == exported


def test_rows_in_an_engine_have_no_position(tmp_path):
    pq.write_table(TABLE, tmp_path / "rows.parquet")
    with pytest.raises(wd.WhereError, match="stay in an engine"):
        wd.explore(tmp_path / "rows.parquet", budget=2, selected=0)
