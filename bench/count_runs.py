"""Prints the figures for bench/count.js."""

import json
from statistics import median
from time import perf_counter

import duckdb
import numpy as np
import pyarrow as pa

import wheredeck as wd

CLAUSES = {
    "a number": "fare > {n}.5",
    "three columns": "fare > {n}.5 AND (riders >= 3 OR kind IN ('bus', 'van'))",
    "arithmetic": "tip / fare > 0.{n}5",
    "LIKE": "kind LIKE '%a%' AND riders <> {n}",
}


def timed(work, where):
    began = perf_counter()
    answer = work(where)
    return (perf_counter() - began) * 1000, answer


def compare(frame, label):
    m, connection = wd.explore(frame), duckdb.connect()
    connection.register("trips", frame)

    def ours(where):
        m.where = where
        return m.count

    def theirs(where):
        return connection.execute(f"SELECT count(*) FROM trips WHERE {where}").fetchall()[0][0]

    for name, clause in CLAUSES.items():
        runs = [[timed(work, clause.format(n=n)) for work in (ours, theirs)] for n in range(1, 12)]
        assert all(own[1] == other[1] for own, other in runs)
        own, other = (median(run[side][0] for run in runs) for side in (0, 1))
        yield {"work": f"{label}: {name}", "ours": own, "theirs": other}


results = []
for rows in (1_000_000, 10_000_000):
    random = np.random.default_rng(0)
    table = pa.table(
        {
            "fare": random.uniform(1, 100, rows),
            "tip": random.uniform(0, 20, rows),
            "riders": random.integers(1, 7, rows),
            "kind": pa.array(["bus", "cab", "tram", "van"]).take(random.integers(0, 4, rows)),
        }
    )
    results += compare(table, f"{rows // 10**6}M Arrow rows")
    results += compare(table.to_pandas(), f"{rows // 10**6}M pandas rows")
print(json.dumps(results))
