"""The page, the kernel and an engine find the same groups, and those are what pandas, H3 and GeoPandas find."""

import json
import re
import subprocess

import geopandas
import h3
import numpy as np
import pandas as pd
import pyarrow as pa
import pytest
import shapely
from node_cases import ROOT, bundle
from test_export import stored

import wheredeck as wd

MEASURES = {"color": "avg(fare)", "elevation": "max(fare) - min(fare) + sum(tip) / count(*) + count(fare)"}
REGIONS = geopandas.GeoDataFrame(
    {"n": range(6)},
    geometry=[
        shapely.box(176, -2, 178, 2),
        shapely.box(178, -2, 180, 2),  # It shares a border with the first.
        shapely.Point(178, 0).buffer(1.5).difference(shapely.box(177.5, -0.5, 178.5, 0.5)),
        shapely.MultiPolygon([shapely.box(179, 1, 180, 3), shapely.box(-180, 1, -179, 3)]),
        None,
        shapely.box(0, 0, 1, 1),
    ],
    crs=4326,
)


def trips(seed, rows=3000):
    """Round the antimeridian at the equator. Half lie on a grid of half degrees, and so on borders."""
    random = np.random.default_rng(seed)
    lon, lat = random.uniform(175, 185, rows), random.uniform(-4, 4, rows)
    on_grid = np.arange(rows) % 2 == 0
    lon, lat = (np.where(on_grid, np.round(axis * 2) / 2, axis) for axis in (lon, lat))
    frame = pd.DataFrame({"lon": np.where(lon > 180, lon - 360, lon), "lat": lat, "tip": random.integers(0, 9, rows)})
    frame["fare"] = np.where(random.random(rows) < 0.3, np.nan, random.normal(10, 5, rows))
    frame["kind"] = random.choice(["bus", "cab", "van", None], rows)
    frame.loc[random.random(rows) < 0.02, "lat"] = np.nan
    return frame.assign(lon2=random.integers(0, 3, rows), lat2=random.choice([1.5, 2.5, np.nan], rows))


def explorer(data, **options):
    points = wd.layer(data, "tip > 1", **options)
    layers = [wd.layer(REGIONS), points] if options["mark"] == "region" else [points]
    return wd.explore(layers, budget=100).layers[-1]


def judged(frame, cells, options):
    """The matching rows, with the `key` of each group that they are in."""
    kept = frame.query("tip > 1").dropna(subset="lat")
    if options["mark"] == "h3":
        return kept.assign(key=[h3.latlng_to_cell(*at, options["cell"]) for at in zip(kept.lat, kept.lon, strict=True)])
    if options["mark"] == "flow":
        kept = kept.dropna(subset="lat2")
        return kept.assign(key=kept.groupby(["lon", "lat", "lon2", "lat2"]).ngroup())
    points = geopandas.GeoDataFrame(kept, geometry=geopandas.points_from_xy(kept.lon, kept.lat), crs=4326)
    if options["mark"] == "region":
        return points.sjoin(REGIONS).rename(columns={"index_right": "key"})
    # A cell's sides are straight in Mercator, and one at the antimeridian runs past it.
    mercator = "+proj=merc +R=1 +over"
    copies = pd.concat([cells.translate(turn) for turn in (0, 360, -360)]).to_crs(mercator)
    joined = points.to_crs(mercator).sjoin(geopandas.GeoDataFrame(geometry=copies))
    assert len(joined) == len(points)
    return joined.rename(columns={"index_right": "key"})


def in_order(table):
    frame = pd.DataFrame(table).drop(columns="geometry", errors="ignore")
    return sorted(([rounded(value) for value in row] for row in frame[sorted(frame)].values.tolist()), key=repr)


def rounded(value):
    if pd.isna(value):
        return None
    return round(float(value), 8) + 0.0 if isinstance(value, int | float) else value


CASES = [
    {"mark": "grid", "cell": "100 km", **MEASURES},
    {"mark": "hexagon", "cell": "70 km", **MEASURES},
    {"mark": "hexagon", "color": "kind"},
    {"mark": "density", "color": "fare"},
    {"mark": "h3", "cell": 3, **MEASURES},
    {"mark": "region", **MEASURES},
    {"mark": "region", "color": "kind"},
    {"mark": "flow", "lon2": "lon2", "lat2": "lat2", "color": "fare"},
]


@pytest.mark.parametrize("seed", [1, 2])
def test_page_kernel_engine_and_judges_agree(seed, tmp_path):
    frame = trips(seed)
    frame.to_parquet(tmp_path / "trips.parquet")
    pages, expected = [], []
    for options in CASES:
        m = explorer(frame, **options)
        cells = m.cells
        groups = judged(frame, cells, options).groupby("key")
        judge = {"count": groups.size(), "color": groups["fare"].mean()}
        if options["color"] == "kind":
            judge["color"] = groups["kind"].agg(lambda kinds: next(iter(kinds.mode()), None))
        if "elevation" in options:
            fares = groups["fare"]
            judge["elevation"] = fares.max() - fares.min() + groups["tip"].mean() + fares.count()
        if options["mark"] in ("h3", "region"):
            judge[options["mark"]] = judge["count"].index.to_series()
        expected.append(in_order(judge))
        assert in_order(cells) == expected[-1], options
        in_engine = explorer(tmp_path / "trips.parquet", **options)
        assert in_engine._state.pushdown
        assert in_order(in_engine.cells.to_pandas()) == expected[-1], options
        m.to_html(tmp_path / "page.html", rows="all")
        [data] = re.findall(r'id="wheredeck-data">(.*?)</script>', (tmp_path / "page.html").read_text(encoding="utf-8"))
        pages.append(json.loads(data)["layers"])
    run = subprocess.run(
        ["node", bundle("page-cells")], input=json.dumps(pages).encode(), capture_output=True, cwd=ROOT
    )
    assert run.returncode == 0, run.stderr.decode()
    assert [in_order(table) for table in json.loads(run.stdout)] == expected


def test_a_point_where_a_regions_own_parts_overlap_counts_once():
    regions = geopandas.GeoDataFrame(
        geometry=[shapely.MultiPolygon([shapely.box(0, 0, 2, 2), shapely.box(1, 1, 3, 3)])]
    )
    points = wd.layer(pd.DataFrame({"lon": [1.5, 0.5], "lat": 1.5}), mark="region")
    assert wd.explore([wd.layer(regions), points]).layers[1].cells["count"].tolist() == [2]


def test_cells_have_the_width_that_was_asked_for_in_an_export_too(towns, tmp_path):
    m = wd.explore(towns.to_pandas().head(4), "lat > 50", mark="grid", cell="2 km")
    assert m.cells.to_crs(3035).area.item() == pytest.approx(
        (2000 * np.cos(np.radians(55.46)) / np.cos(np.radians(50))) ** 2, rel=0.02
    )
    m.to_html(tmp_path / "page.html")
    assert stored(tmp_path / "page.html")[0]["layers"][0]["options"]["cell"] == "2000 m at 50"


def test_cells_of_geometry_times_a_slice_and_no_rows():
    days = pd.to_datetime(["2020-01-01", "2020-01-03", "2021-01-01"], utc=True)
    frame = geopandas.GeoDataFrame({"day": days}, geometry=shapely.points([5e5] * 3, 5e6), crs=32633)
    m = wd.explore(frame, mark="h3", cell=5, color="day", slice=(0, 2))
    assert (m.cells["color"].item(), m.cells["count"].item()) == (pd.Timestamp("2020-01-02", tz="UTC"), 2)
    assert m.cells.contains(frame.to_crs(4326).geometry[0]).item()
    m.update(where="day < '2000-01-01'", color=None)
    assert len(m.cells) == 0
    arrow = wd.explore(
        pa.table({"lon": [1.0, 1.0, 50], "lat": [2.0] * 3}), mark="hexagon", bins=[1], cmap=["red", "blue"]
    )
    assert sorted(arrow.cells["color"].to_pylist()) == [1, 2]
    assert arrow.scale("color") == {"type": "bins", "domain": [1], "range": ["#ff0000", "#0000ff"]}


@pytest.mark.parametrize(
    ("options", "message"),
    [
        ({"mark": "grid", "color": "sum(people) / lat"}, "needs an aggregate, such as avg.lat."),
        ({"mark": "grid", "color": "sum(name)"}, "sum needs numbers"),
        ({"mark": "grid", "size": 4}, "Give their width as cell"),
        ({"mark": "hexagon", "cell": "5 leagues"}, "such as"),
        ({"mark": "h3", "cell": "500 m"}, "resolution"),
        ({"cell": 8}, "point mark cannot use cell"),
        ({"elevation": "people"}, "try mark="),
        ({"mark": "flow"}, "needs two ends"),
        ({"mark": "region"}, "another layer"),
        ({"mark": "track"}, "needs time"),
    ],
)
def test_what_cannot_be_drawn_is_refused(towns, options, message):
    with pytest.raises(wd.WhereError, match=message):
        wd.explore(towns, **options)
