"""Datashader's side of bench/summaries.js. It reads an Arrow stream, and prints its median time and last count."""

import json
import statistics
import sys
import time

import datashader
import pyarrow as pa

width, height, *leasts = sys.argv[1:]
frame = pa.ipc.open_stream(sys.stdin.buffer.read()).read_pandas()
canvas = datashader.Canvas(int(width), int(height), x_range=(0, 1), y_range=(0, 1))
times = []
for least in reversed(leasts):
    began = time.perf_counter()
    counts = canvas.points(frame.loc[frame["f3"] > float(least), ["f1", "f2"]], "f1", "f2")
    datashader.tf.shade(counts, how="log")
    times.append((time.perf_counter() - began) * 1000)
# The first round compiles.
print(json.dumps({"ms": statistics.median(times[1:]), "count": int(counts.sum())}))
