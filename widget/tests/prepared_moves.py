"""A table whose values lie on and beside round numbers, and the wire to the page in prepared-moves.ts."""

import json
import subprocess
from base64 import b64encode
from decimal import Decimal

import numpy as np
import pyarrow as pa
from node_cases import bundle

ROWS = 3000
DAY = 86_400

#: Each is a clause with a control, or a column whose chart is brushed.
CASES = [
    "fare > $x",
    "$x > fare OR fare IS NULL",
    "NOT fare BETWEEN $a AND $b",
    "single <= $x",
    "skewed >= $x",
    "riders = $x",
    "big < $x",
    "price BETWEEN $a AND $b",
    "fare / 3 - riders > $x",
    "seen >= $a AND seen < $b",
    "day BETWEEN $a AND $b",
    "kind IN $kinds",
    "riders NOT IN $some",
    "fare",
    "riders",
    "seen",
    "kind",
    "paid",
]
#: Spark has no such types.
DUCKDB_CASES = ["nanos BETWEEN $a AND $b", "millis > $x", "took < $x", "clock >= $x"]


def awkward_table(seed):
    """Sums of `fare` are exact in any order, so the engine's and the page's can be compared to the last digit."""
    random = np.random.default_rng(seed)

    def column(values, kind=None):
        return pa.array(values, kind, mask=random.random(ROWS) < 0.03)

    def beside(values):
        """A third are one float above, and a third one below."""
        return np.nextafter(values, values + random.integers(-1, 2, ROWS).astype(values.dtype))

    def with_oddities(values):
        odd = random.choice([np.nan, np.nan, -0.0, np.inf, -np.inf], ROWS).astype(values.dtype)
        return np.where(random.random(ROWS) < 0.02, odd, values)

    def ticks(per_second, every, count):
        """On a boundary, or one tick to either side."""
        return random.integers(0, count, ROWS) * every * per_second + random.integers(-1, 2, ROWS)

    march = 1_709_269_200
    return pa.table(
        {
            "lon": column(random.uniform(-20, 40, ROWS)),
            "lat": random.uniform(30, 60, ROWS),
            "fare": column(with_oddities(random.integers(-40, 400, ROWS) / 4)),
            "single": column(with_oddities(beside((random.integers(-50, 150, ROWS) / 10).astype("float32")))),
            "skewed": column(beside(random.integers(1, 10, ROWS) * 10.0 ** random.integers(-2, 5, ROWS))),
            "riders": column(random.integers(-128, 128, ROWS) // random.choice([1, 16], ROWS), pa.int8()),
            "big": column(2**60 + ticks(1, 10**13, 1000)),
            "price": column([Decimal(int(cents)) / 100 for cents in ticks(1, 50, 200)], pa.decimal128(9, 2)),
            "seen": column(march * 10**6 + ticks(10**6, 3600, 24 * 30), pa.timestamp("us", "America/New_York")),
            "day": column(random.integers(15_000, 20_000, ROWS, "int32"), pa.date32()),
            "kind": column(random.choice(["", "bus", "bus\0", "Bus", "cab", "van", "it's", "é", "🚋", "z"], ROWS)),
            "paid": column(random.random(ROWS) < 0.5),
            "nanos": column(march * 10**9 + ticks(10**9, DAY, 100), pa.timestamp("ns")),
            "millis": column(march * 10**3 + ticks(10**3, 60, 200), pa.timestamp("ms")),
            "took": column(ticks(1, 60, 100), pa.duration("s")),
            "clock": column(ticks(10**6, 300, 280) + 1, pa.time64("us")),
        }
    )


def check_moves(browser, cases, seed, moves):
    manifest = dict(browser.explorer._table)
    schema = b64encode(manifest.pop("schema")).decode()
    pipes = {"stdin": subprocess.PIPE, "stdout": subprocess.PIPE, "encoding": "utf-8"}
    prepared = 0
    with subprocess.Popen(["node", bundle("prepared-moves")], **pipes) as page:
        first = {"manifest": manifest, "schema": schema, "cases": cases, "seed": seed, "moves": moves}
        print(json.dumps(first), file=page.stdin, flush=True)
        for line in page.stdout:
            request = json.loads(line)
            prepared += request["type"] == "ask" and request.pop("background", False)
            [(reply, buffers)] = browser.send(**request)
            if request["type"] == "forget":
                continue
            answer = {"header": reply["content"], "bytes": b64encode(b"".join(buffers)).decode()}
            print(json.dumps(answer), file=page.stdin, flush=True)
    assert (page.returncode, prepared) == (0, 2 * len(cases))
