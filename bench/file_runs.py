"""Prints the figures for bench/files.js: `file_runs.py ROWS [job…]`. Each job is run once, beside its usual tool."""

import json
import subprocess
import sys
from pathlib import Path
from tempfile import TemporaryDirectory
from time import perf_counter, process_time

import duckdb
import geopandas
import h3
import mapclassify
import numpy as np
import pandas as pd
import pyarrow as pa
import pyarrow.parquet as pq
import pyogrio
import pyproj
import shapely

import wheredeck as wd

#: Formats that hold less, and peers that loop in Python, get this share of the rows.
FEWER = 0.1
connection = duckdb.connect()


def make_trips(rows):
    random = np.random.default_rng(0)
    numbers = pa.array(random.integers(0, 5000, rows)).cast(pa.string())
    return pa.table(
        {
            "id": np.arange(rows),
            "lon": random.uniform(-10, 10, rows).round(6),
            "lat": random.uniform(40, 55, rows).round(6),
            "fare": random.lognormal(3, 0.7, rows).round(2),
            "stop": pa.compute.binary_join_element_wise("stop", numbers, "-"),
            "began": (np.datetime64("2024-01-01", "s") + random.integers(0, 3e7, rows)).astype("datetime64[us]"),
        }
    )


def with_points(trips):
    return geopandas.GeoDataFrame(trips.to_pandas(), geometry=shapely.points(trips["lon"], trips["lat"]), crs=4326)


def count(sql):
    return connection.execute(f"SELECT count(*) FROM {sql}").fetchall()[0][0]


def compare(work, rows, ours, theirs=None, peer=None):
    """Both sides must give the same answer."""
    figures, answers = {"work": work, "rows": rows, "peerName": peer}, []
    for side, job in (("ours", ours), ("peer", theirs))[: 2 if theirs else 1]:
        began, cpu = perf_counter(), process_time()
        answers.append(job())
        figures[side], figures[f"{side}Cpu"] = (perf_counter() - began) * 1000, (process_time() - cpu) * 1000
    assert answers[0] == answers[-1], (work, answers)
    return figures


def writing(path, write):
    def job():
        write(path)
        return path.stat().st_size > 0

    return job


def tables(trips, folder):
    connection.register("trips", trips)
    for suffix, options in (("parquet", "COMPRESSION zstd"), ("csv", "HEADER")):
        ours, theirs = folder / f"ours.{suffix}", folder / f"theirs.{suffix}"
        copy = f"COPY (FROM trips WHERE fare > 10) TO '{theirs}' ({options})"
        yield compare(
            f"to_file .{suffix}",
            len(trips),
            writing(ours, lambda path: wd.explore(trips, "fare > 10").to_file(path)),
            writing(theirs, lambda _, copy=copy: connection.execute(copy)),
            "DuckDB",
        )
        yield compare(
            f"read .{suffix}",
            count(f"'{ours}'"),
            lambda ours=ours: len(wd.read(ours)),
            lambda ours=ours: len(pa.table(connection.sql(f"FROM '{ours}'"))),
            "DuckDB",
        )


def records(trips, folder):
    some = trips[: int(len(trips) * FEWER)]
    connection.register("some_trips", some)
    connection.execute(f"COPY some_trips TO '{(lines := folder / 'trips.jsonl')}'")
    yield compare(
        "read .jsonl", len(some), lambda: len(wd.read(lines)), lambda: len(pd.read_json(lines, lines=True)), "pandas"
    )
    some = some[: int(len(some) * FEWER * 2)]
    some.to_pandas().to_excel(book := folder / "trips.xlsx", index=False)
    yield compare(
        "read .xlsx",
        len(some),
        lambda: len(wd.read(book)),
        lambda: len(pd.read_excel(book, engine="calamine")),
        "pandas with calamine",
    )


def gis(trips, folder):
    frame = with_points(trips[: int(len(trips) * FEWER)])
    for suffix in ("geoparquet", "gpkg", "fgb", "geojson", "shp"):
        ours, theirs = folder / f"ours.{suffix}", folder / f"theirs.{suffix}"
        is_parquet = suffix == "geoparquet"
        write = frame.to_parquet if is_parquet else lambda path: frame.to_file(path, use_arrow=True)
        if suffix == "shp":
            frame.drop(columns="began").to_file(ours)
        else:
            yield compare(
                f"to_file .{suffix}",
                len(frame),
                writing(ours, lambda path: wd.explore(frame).to_file(path)),
                writing(theirs, write),
                "GeoPandas",
            )
        yield compare(
            f"read .{suffix}",
            len(frame),
            lambda ours=ours: len(wd.read(ours)),
            lambda ours=ours, plain=is_parquet: len(pq.read_table(ours) if plain else pyogrio.read_arrow(ours)[1]),
            "pyarrow" if is_parquet else "GDAL",
        )
    texts = pa.table({"wkt": shapely.to_wkt(frame.geometry.to_numpy())})
    yield compare(
        "Count by ST_X of a column of WKT",
        len(texts),
        lambda: wd.explore(texts, "ST_X(wkt) > 0").count,
        lambda: int((shapely.get_x(shapely.from_wkt(texts["wkt"].to_numpy())) > 0).sum()),
        "shapely",
    )


def command(trips, folder):
    pq.write_table(trips, path := folder / "trips.parquet")

    def run(*arguments):
        return subprocess.run([sys.executable, *arguments], capture_output=True, check=True, text=True).stdout

    query = f"import duckdb; print(duckdb.sql(\"SELECT count(*) FROM '{path}' WHERE fare > 20\").fetchall()[0][0])"
    yield compare(
        "wheredeck --count",
        len(trips),
        lambda: run("-m", "wheredeck", path, "--where", "fare > 20", "--count"),
        lambda: run("-c", query),
        "DuckDB in a new Python",
    )


def pictures(trips, folder):
    m = wd.explore(trips, "fare > 20", color="fare")
    yield compare("to_html", len(trips), writing(folder / "map.html", m.to_html))
    yield compare("to_png", len(trips), writing(folder / "map.png", m.to_png))


def summaries(trips, _):
    connection.register("trips", trips)
    yield compare(
        "m.scale, in quantiles",
        len(trips),
        lambda: len(wd.explore(trips, color="fare", scheme="quantiles", k=5).scale("color")["range"]),
        lambda: mapclassify.Quantiles(trips["fare"].to_numpy(), 5).k,
        "mapclassify",
    )

    def in_cells(rows, **options):
        return wd.explore(rows, "fare > 20", color="avg(fare)", **options).cells["count"].to_numpy().sum()

    grid = "SELECT count(*) AS n, avg(fare) FROM trips WHERE fare > 20 GROUP BY floor(lon * 9), floor(lat * 9)"
    for mark in ("grid", "hexagon"):
        yield compare(
            f"m.cells, {mark} of 10 km",
            len(trips),
            lambda mark=mark: in_cells(trips, mark=mark, cell="10 km"),
            lambda: connection.execute(grid).df()["n"].sum(),
            "DuckDB, a plain grid with no shapes",
        )
    some = trips[: int(len(trips) * FEWER)]

    def by_h3():
        kept = some.to_pandas().query("fare > 20")
        cells = [h3.latlng_to_cell(lat, lon, 5) for lat, lon in zip(kept["lat"], kept["lon"], strict=True)]
        groups = kept["fare"].groupby(cells).agg(["size", "mean"])
        return groups.assign(outline=groups.index.map(h3.cell_to_boundary))["size"].sum()

    yield compare("m.cells, h3", len(some), lambda: in_cells(some, mark="h3", cell=5), by_h3, "pandas with h3")


def functions(trips, _):
    connection.register("trips", trips)
    for where in (
        "strftime(began, '%Y-%m') = '2024-03'",
        "split_part(stop, '-', 2) = '77'",
        "regexp_extract(stop, '(\\d)$', 1) = '7'",
        "levenshtein(stop, 'stop-123') < 2",
        "(id % 7, stop) IN ((1, 'stop-1'), (2, 'stop-2'))",
        "fare > avg(fare) OVER () + 2 * stddev(fare) OVER ()",
        "fare > quantile_cont(fare, 0.99) OVER ()",
    ):
        plain = where.replace("avg(fare) OVER ()", "(SELECT avg(fare) FROM trips)")
        plain = plain.replace("stddev(fare) OVER ()", "(SELECT stddev(fare) FROM trips)")
        plain = plain.replace("quantile_cont(fare, 0.99) OVER ()", "(SELECT quantile_cont(fare, 0.99) FROM trips)")
        yield compare(
            where,
            len(trips),
            lambda where=where: wd.explore(trips, where).count,
            lambda plain=plain: count(f"trips WHERE {plain}"),
            "DuckDB",
        )
    near = "ST_DWithin_Spheroid(ST_Point(lon, lat), ST_Point(2.35, 48.85), 50000)"

    def by_pyproj():
        ends = np.full(len(trips), 2.35), np.full(len(trips), 48.85)
        metres = pyproj.Geod(ellps="WGS84").inv(trips["lon"].to_numpy(), trips["lat"].to_numpy(), *ends)[2]
        return int((metres <= 50_000).sum())

    yield compare("Within 50 km of a point", len(trips), lambda: wd.explore(trips, near).count, by_pyproj, "pyproj")


JOBS = {job.__name__: job for job in (tables, records, gis, command, pictures, summaries, functions)}

if __name__ == "__main__":
    for name in sys.argv[2:] or JOBS:
        with TemporaryDirectory() as folder:
            # A few rows first, so that no figure includes an import.
            for rows in (1000, int(sys.argv[1])) if name not in ("command", "pictures") else (int(sys.argv[1]),):
                figures = list(JOBS[name](make_trips(rows), Path(folder)))
        for each in figures:
            print(json.dumps(each), flush=True)
