"""What bench/large.js runs in the kernel."""

import json
import math
import os
import resource
import sys
import time

import duckdb

#: Towns of very different sizes, with trips scattered round them, in the order of time.
TRIPS = """
SELECT range AS id,
    -120 + hash(town) % 4500 / 100 + (hash(range, 1) % 100000 + hash(range, 2) % 100000) / 5e4 AS lon,
    28 + hash(town, 0) % 2000 / 100 + (hash(range, 3) % 100000 + hash(range, 4) % 100000) / 5e4 AS lat,
    hash(range, 5) % 10000 / 100 AS fare,
    (1 + hash(range, 6) % 6)::TINYINT AS riders,
    ['bus', 'cab', 'tram', 'van', 'bike'][1 + (hash(range, 7) % 5)::INTEGER] AS kind,
    TIMESTAMP '2024-01-01' + to_seconds(range * 31536000 // {rows}) AS started
FROM (SELECT range, hash(range) % (1 + hash(range, 8) % 300) AS town FROM range({rows}))
"""


def generate(path, rows):
    duckdb.sql(f"SET enable_progress_bar = false; COPY ({TRIPS.format(rows=rows)}) TO '{path}.part' (FORMAT parquet)")
    os.rename(f"{path}.part", path)


def peak_megabytes():
    return resource.getrusage(resource.RUSAGE_SELF).ru_maxrss / (1e6 if sys.platform == "darwin" else 1e3)


def by_hand(m, path, question):
    """Times the count and density that the page asked for, and checks them against the explorer's own."""
    left, bottom, right, top = question["area"]
    across, up = question["cells"]
    column = f"floor(((lon / 360 + 0.5) * 512 - {left}) * {across / (right - left)})::INTEGER"
    north = f"(ln(tan(lat * {math.pi / 360} + {math.pi / 4})) * {256 / math.pi} + 256)"
    row = f"floor(({north} - {bottom}) * {up / (top - bottom)})::INTEGER"
    sql = f"SELECT {row} * {across + 2} + {column}, count(*) FROM '{path}' WHERE {question['where']} GROUP BY 1"
    with duckdb.connect() as connection:
        connection.execute("SET parquet_metadata_cache = true; SET enable_progress_bar = false")
        connection.sql(f"SELECT count(*) FROM '{path}'").fetchall()
        began = time.perf_counter()
        table = connection.sql(sql).to_arrow_table()
        ms = (time.perf_counter() - began) * 1000
    theirs = dict(zip(*table.to_pydict().values(), strict=True))
    began = time.perf_counter()
    answer = m._state.pushdown.run(question)
    query_ms = (time.perf_counter() - began) * 1000
    ours = dict(zip(*answer.to_pydict().values(), strict=True))
    # The two round differently, so a row exactly on a cell's edge may fall on either side.
    moved = sum(abs(count - ours.get(cell + across + 3, 0)) for cell, count in theirs.items())
    assert sum(ours.values()) == sum(theirs.values())
    assert moved <= sum(ours.values()) / 1e4, moved
    print(json.dumps({"ms": ms, "ours": query_ms, "count": sum(theirs.values())}))


def scan_of(m, question):
    pushdown = m._state.pushdown
    print(pushdown.engine.explain(pushdown.query(question)).partition("Read Parquet")[2])
