"""Functions that take more than printed SQL, in memory and past the budget."""

import h3
import numpy as np
import pyarrow as pa
import pyarrow.parquet as pq
import pytest

import wheredeck as wd


@pytest.fixture(params=["memory", "engine"])
def explore(request, tmp_path):
    def opened(table, where=None, **options):
        if request.param == "memory":
            return wd.explore(table, where, **options)
        pq.write_table(table, tmp_path / "rows.parquet")
        return wd.explore(tmp_path / "rows.parquet", where, budget=1, **options)

    return opened


def test_h3_cells(explore):
    random = np.random.default_rng(0)
    lat, lng = random.uniform(40, 42, 200).tolist(), random.uniform(-75, -73, 200).tolist()
    cells = [h3.latlng_to_cell(y, x, 4) for y, x in zip(lat, lng, strict=True)]
    m = explore(pa.table({"lat": [*lat, None, np.nan], "lng": [*lng, 0, 0]}))
    m.where = f"h3_latlng_to_cell_string(lat, lng, 4) = '{cells[0]}'"
    assert m.count == cells.count(cells[0]) > 1
    m.where = "h3_latlng_to_cell_string(lat, lng, 4) IS NULL"
    assert m.count == 2
