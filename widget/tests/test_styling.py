"""Styling options, with no browser. mapclassify and matplotlib are the judges."""

import datetime

import geopandas
import ipywidgets
import numpy as np
import pandas as pd
import pyarrow as pa
import pyarrow.parquet as pq
import pytest
import shapely
from test_export import stored

import wheredeck as wd

RANDOM = np.random.default_rng(3)
COLUMNS = {
    "skewed": RANDOM.lognormal(0, 2, 30_011),
    "tied": RANDOM.poisson(1.2, 30_011).astype(float),
    "wild": np.r_[RANDOM.normal(size=30_009), 1e300, -1e12],
}


@pytest.fixture(params=["memory", "engine"])
def explore(request, tmp_path):
    """Explores some values, with a NULL, a NaN and an infinity added."""

    def with_values(values, **options):
        column = pa.array([*values, None, np.nan, np.inf])
        table = pa.table({"v": column, "lon": np.zeros(len(column)), "lat": np.zeros(len(column))})
        if request.param == "memory":
            return wd.explore(table, "v > 1", color="v", **options)
        pq.write_table(table, tmp_path / "values.parquet")
        return wd.explore(tmp_path / "values.parquet", "v > 1", color="v", budget=10, **options)

    return with_values


@pytest.mark.filterwarnings("ignore")
@pytest.mark.parametrize("name", COLUMNS)
@pytest.mark.parametrize(("scheme", "k"), [("Quantiles", 5), ("Quantiles", 16), ("EqualInterval", 7)])
def test_classes_are_those_of_mapclassify(explore, name, scheme, k):
    expected = getattr(pytest.importorskip("mapclassify"), scheme)(COLUMNS[name], k=k).bins
    scale = explore(COLUMNS[name], scheme=scheme, k=k).scale("color")
    assert scale["domain"] == pytest.approx(list(expected[:-1]), rel=1e-9)
    assert len(set(scale["range"])) == len(expected)


@pytest.mark.filterwarnings("ignore")
def test_natural_breaks_are_those_of_fisher_jenks(explore):
    values = COLUMNS["skewed"][:300]
    expected = pytest.importorskip("mapclassify").FisherJenks(values, k=5).bins
    assert explore(values, scheme="natural_breaks").scale("color")["domain"] == list(expected[:-1])


def test_values_past_the_last_bin_make_another_class(explore):
    assert explore([1.0, 5.0, 9.0], bins=np.array([2, 6])).scale("color")["domain"] == [2, 6]
    assert explore([1.0, 5.0, 9.0], bins=[2, 9], cmap=["red", "blue"]).scale("color") == {
        "type": "bins",
        "domain": [2],
        "range": ["#ff0000", "#0000ff"],
    }


def test_every_colormap_of_matplotlib_has_its_colours():
    matplotlib = pytest.importorskip("matplotlib")
    m = wd.explore(pa.table({"v": np.arange(100.0), "w": np.arange(100)}), color="v", scheme="equal_interval", k=3)
    for name in matplotlib.colormaps:
        colormap = matplotlib.colormaps[name]
        expected = colormap([0, 1, 2] if colormap.N <= 20 else [0, 0.5, 1.0])[:, :3] * 255
        for given in [name, colormap] if colormap.N > 20 else [name]:
            m.cmap = given
            found = [list(bytes.fromhex(color[1:])) for color in m.scale("color")["range"]]
            # These two change colour faster than their stops do.
            assert name.startswith(("flag", "prism")) or np.abs(found - expected).max() < 12, name


def test_an_ordered_category_gets_a_ramp_in_its_order(towns):
    frame = towns.to_pandas().assign(band=lambda df: pd.cut(df["people"], [0, 900, 10_000, 1e5], labels=list("zma")))
    scale = wd.explore(frame, color="band", cmap="Greys").scale("color")
    assert (scale["domain"], scale["range"]) == (list("zma"), ["#ffffff", "#969696", "#000000"])


def test_options_take_python_values(towns):
    towns = towns.append_column("day", pa.array([datetime.date(2020, 1, day) for day in range(1, 6)]))
    m = wd.explore(towns, color="people > 9000", cmap={True: (255, 0, 0), False: (0, 0, 1.0)}, stroke=(0, 0, 0, 0.5))
    assert (m.scale("color")["domain"], m.scale("color")["range"]) == ([True, False], ["#ff0000", "#0000ff"])
    assert (m.stroke, m.scale("size")) == ("#00000080", None)
    m.update(color="day", cmap=None, vmin=datetime.date(1970, 1, 2), vmax=pd.Timestamp("2020-01-03").date())
    assert m.scale("color")["domain"] == [86_400_000, 1578009600000]


def test_a_provider_of_tiles_brings_its_credit(towns):
    providers = pytest.importorskip("xyzservices").providers
    tiles = wd.explore(towns, basemap=providers.OpenStreetMap.Mapnik).basemap
    assert (tiles["url"], "OpenStreetMap" in tiles["attribution"]) == (
        "https://tile.openstreetmap.org/{z}/{x}/{y}.png",
        True,
    )
    with pytest.raises(wd.WhereError, match="Token is required"):
        wd.explore(towns, basemap=providers.MapBox)


@pytest.mark.parametrize(
    ("shape", "options", "message"),
    [
        ("LINESTRING (0 0, 1 1)", {"fill": "red"}, "these rows are lines"),
        ("MULTILINESTRING ((0 0, 1 1))", {"color": "n", "stroke": "red"}, "color and stroke"),
        ("POLYGON ((0 0, 1 1, 1 0, 0 0))", {"mark": "density"}, "these rows are polygons"),
        ("POLYGON ((0 0, 1 1, 1 0, 0 0))", {"size": 2, "stroke_width": 1}, "size and stroke_width"),
        ("POINT (0 0)", {"mark": "density", "stroke_width": 1}, "density mark cannot use stroke_width"),
        ("POINT (0 0)", {"strokeWidth": 1}, "Did you mean stroke_width"),
        ("POINT (0 0)", {"x_scale": "log"}, "x_scale is for a plot"),
        ("POINT (0 0)", {"basemap": "streets"}, "basemap is true"),
        ("POINT (0 0)", {"camera": {"longitude": 3}}, "A camera has no longitude"),
        ("POINT (0 0)", {"camera": {"bounds": [0, 5e6, 1, 6e6]}}, "degrees"),
    ],
)
def test_an_option_that_cannot_be_used_is_refused(shape, options, message):
    frame = geopandas.GeoDataFrame({"n": [1]}, geometry=[shapely.from_wkt(shape)], crs=4326)
    with pytest.raises(wd.WhereError, match=message):
        wd.explore(frame, **options)


def test_a_camera_is_linked_shared_exported_and_reset(show, towns, tmp_path):
    m, browser = show([wd.layer(towns), wd.layer(towns)])
    other = wd.explore(towns)
    link = ipywidgets.link((m, "camera"), (other, "camera"))
    panned = {"lon": 7, "lat": 46.5, "zoom": 6.25, "pitch": 0, "bearing": 0}
    browser.edit(camera=panned)
    assert m.camera == m.layers[1].camera == other.camera == panned
    m.to_html(tmp_path / "map.html")
    assert stored(tmp_path / "map.html")[0]["layers"][0]["options"]["camera"] == panned
    link.unlink()
    other.update(x="lon", y="people")
    assert other.camera is None


def test_an_export_has_a_title_and_says_what_it_leaves_out(towns, tmp_path):
    m = wd.explore(towns, "lat > 45", context=True, title="Towns")
    note = m.to_html(tmp_path / "map.html", title="A <b> & c")
    page = (tmp_path / "map.html").read_text(encoding="utf-8")
    assert "<title>A &lt;b&gt; &amp; c</title>" in page
    assert "It leaves out name, people" in repr(note)
    assert "It leaves out name, people" in page
    assert 'needs rows="all"' in note
