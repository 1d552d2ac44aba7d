"""Prints the figures for bench/jobs.js. Arguments choose among the jobs."""

import json
import sys
from pathlib import Path
from statistics import median
from tempfile import TemporaryDirectory
from time import perf_counter

import duckdb
import geopandas
import numpy as np
import pandas as pd
import pyarrow as pa
import pyarrow.parquet as pq
import shapely

import wheredeck as wd

ROWS = 2_000_000
random = np.random.default_rng(0)
connection = duckdb.connect()


def count(sql):
    return connection.execute(f"SELECT count(*) FROM {sql}").fetchall()[0][0]


def compare(work, ours, theirs, peer="DuckDB", allowance=1.5):
    """Each side is given the round's number, so that no question is asked twice. The first round warms up."""
    times = ([], [])
    for turn in range(6):
        answers = []
        for side, job in zip(times, (ours, theirs), strict=True):
            began = perf_counter()
            answers.append(job(turn))
            side.append((perf_counter() - began) * 1000)
        assert answers[0] == answers[1], (work, answers)
    own, other = (median(side[1:]) for side in times)
    return {"work": work, "ours": own, "theirs": other, "peer": peer, "allowance": allowance}


def lists(_):
    numbers = random.integers(0, ROWS, ROWS)
    for kind, ids in (("numbers", pa.array(numbers)), ("texts", pa.array(numbers).cast(pa.string()))):
        connection.register("trips", table := pa.table({"id": ids}))
        m = wd.explore(table)
        wanted = [ids[turn * 5000 : (turn + 1) * 5000].to_pylist() for turn in range(6)]

        def ours(turn, m=m, wanted=wanted):
            m.update(where="id IN $ids", params={"ids": wanted[turn]})
            return m.count

        def theirs(turn, wanted=wanted):
            connection.register("wanted", pa.table({"id": wanted[turn]}))
            return count("trips SEMI JOIN wanted USING (id)")

        yield compare(f"id IN $ids: 5,000 {kind} on 2M rows", ours, theirs)


def past_budget(folder):
    pq.write_table(pa.table({"id": random.integers(0, ROWS, ROWS)}), path := folder / "ids.parquet")
    m = wd.explore(path, budget=1000)
    wanted = random.integers(0, ROWS, (6, 5000))

    def ours(turn):
        m.update(where="id NOT IN $ids", params={"ids": wanted[turn]})
        return m.count

    def theirs(turn):
        connection.register("wanted", pa.table({"id": wanted[turn]}))
        return count(f"'{path}' ANTI JOIN wanted USING (id)")

    yield compare("id NOT IN $ids: 5,000 numbers on 2M rows past the budget", ours, theirs)


def parquet(folder):
    pq.write_table(pa.table({f"c{i}": random.random(ROWS // 2) for i in range(40)}), path := folder / "wide.parquet")
    yield compare(
        "Open 1M rows of Parquet, and count by one of 40 columns",
        lambda turn: wd.explore(path, f"c{turn + 7} > 0.5").count,
        lambda turn: count(f"'{path}' WHERE c{turn + 7} > 0.5"),
    )


def csv(folder):
    frame = pd.DataFrame(
        {
            "id": np.arange(ROWS // 2),
            "fare": random.uniform(1, 100, ROWS // 2).round(2),
            "lon": random.uniform(-180, 180, ROWS // 2).round(6),
            "kind": random.choice(["bus", "cab", "night tram"], ROWS // 2),
            "at": np.datetime64("2024-01-01", "s") + random.integers(0, 3e7, ROWS // 2),
        }
    )
    connection.from_df(frame).write_csv(str(path := folder / "trips.csv"))
    yield compare(
        "read_csv: 1M rows of 5 columns",
        lambda _: len(wd.read_csv(path)),
        lambda _: len(pa.table(connection.read_csv(str(path)))),
    )


def objects(_):
    names = pd.Series([f"place {i}" for i in range(ROWS // 2)], dtype=object)
    frame = pd.DataFrame({"fare": random.random(len(names))} | {f"name{i}": names for i in range(8)})

    def theirs(turn):
        connection.register("trips", frame)
        return count(f"trips WHERE fare > 0.{turn}")

    yield compare(
        "Open 1M pandas rows with 8 unused columns of objects, and count",
        lambda turn: wd.explore(frame, f"fare > 0.{turn}").count,
        theirs,
    )


def spatial(_):
    points = shapely.points(random.uniform(-50, 50, (ROWS // 4, 2)))
    areas = [shapely.Point(turn, 0).buffer(20) for turn in range(6)]
    for kind, shapes in (
        ("500,000 points", points),
        ("100,000 polygons", shapely.buffer(points[:100_000], 0.1, quad_segs=4)),
    ):
        frame = geopandas.GeoDataFrame(geometry=shapes, crs=4326)
        yield compare(
            f"Open a GeoDataFrame of {kind}, and count those in an area",
            lambda turn, frame=frame: wd.explore(frame, "ST_Within(geometry, $a)", params={"a": areas[turn]}).count,
            lambda turn, frame=frame: int(frame.within(areas[turn]).sum()),
            "GeoPandas",
            1,
        )


def appends(_):
    def grow(rows, times):
        m, heard = wd.explore(pa.table({"fare": np.ones(rows)}), "fare > 0"), []
        m.observe(heard.append, "count")
        assert m.count == rows
        began = perf_counter()
        for _ in range(times):
            m.append(pa.table({"fare": np.ones(100)}))
        assert (len(heard), m.count) == (times, rows + times * 100)
        return (perf_counter() - began) * 1000 / times

    first = median(grow(1000, 50) for _ in range(3))
    for work, ours in (("to 10M rows", grow(10_000_000, 50)), ("2,000 times", grow(1000, 2000))):
        work = f"One append of 100 rows with an observed count, {work}"
        yield {"work": work, "ours": ours, "theirs": first, "peer": "one of 50 to 1,000 rows", "allowance": 1.5}


#: Parquet comes last, since a second after it is opened its bytes are copied on another thread.
JOBS = {job.__name__: job for job in (lists, past_budget, csv, objects, spatial, appends, parquet)}

if __name__ == "__main__":
    with TemporaryDirectory() as name:
        print(json.dumps([row for job in sys.argv[1:] or JOBS for row in JOBS[job](Path(name))]))
