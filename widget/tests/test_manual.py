import re
from pathlib import Path

import geopandas
import ipywidgets
import pandas as pd
import pytest
import shapely

import wheredeck as wd

PAGE = (Path(__file__).parents[2] / "docs" / "python.md").read_text(encoding="utf-8")
EXAMPLES = re.findall(r"```python\n(.*?)```", PAGE, re.DOTALL)


@pytest.fixture
def names(tmp_path, monkeypatch):
    """What the examples take for granted."""
    monkeypatch.chdir(tmp_path)
    df = pd.DataFrame(
        {"name": ["San José", "Ayr", "Lima"], "population": [3e5, 4e4, 9e6], "country": ["CR", "GB", "PE"]}
    )
    df = df.assign(lon=[-84.1, -4.6, -77.0], lat=[9.9, 55.5, -12.0])
    return {
        "wd": wd,
        "ipywidgets": ipywidgets,
        "df": df,
        "m": wd.explore(df, "population > $min", params={"min": 0}),
        "other": wd.explore(df),
        "slider": ipywidgets.IntSlider(50_000, max=10**6),
        "text": ipywidgets.Text(),
        "counties": geopandas.GeoDataFrame({"income": [1]}, geometry=[shapely.box(0, 0, 1, 1)], crs=4326),
        "stores": df.assign(sales=[50, 150, 250]),
    }


#: For each example, the index of the rows that each of its layers keeps.
KEPT = [[[0]], [[0, 2]], [[0], [1, 2]], [[0, 1, 2]]]


@pytest.mark.parametrize(("code", "kept"), list(zip(EXAMPLES, KEPT, strict=True)), ids=range(len(EXAMPLES)))
def test_an_example_keeps_the_rows_that_it_should(names, code, kept):
    exec(code, names)
    assert [list(layer.filtered.index) for layer in names["m"].layers] == kept


def test_the_error_is_the_one_that_is_shown(names):
    [(line, shown)] = re.findall(r"```\n>>> (.*?)\nWhereError: (.*?)\n```", PAGE, re.DOTALL)
    with pytest.raises(wd.WhereError) as raised:
        exec(line, names)
    assert str(raised.value) == shown
