"""The Python side of bench/groups.js. It reads any regions and an Arrow stream, and prints its times and last count."""

import json
import statistics
import sys
import time

import pyarrow as pa

kind, cells, *leasts = sys.argv[1:]
features = json.loads(sys.stdin.buffer.readline()) if kind == "regions" else None
frame = pa.ipc.open_stream(sys.stdin.buffer.read()).read_pandas()

if kind == "cells":
    import datashader

    height = round((int(cells) / 1.9) ** 0.5)
    canvas = datashader.Canvas(int(cells) // height, height, x_range=(-125, -67), y_range=(25, 49))

    def group(least):
        kept = frame.loc[frame["f3"] > least, ["lon", "lat", "f4"]]
        datashader.tf.shade(canvas.points(kept, "lon", "lat", datashader.mean("f4")), how="linear")
        return len(kept)

    group(0.9)  # It compiles.
    first = None
else:
    import geopandas

    from wheredeck.geometry.parts import with_parts_merged

    states = geopandas.GeoDataFrame.from_features(features, crs=4326)
    # Some states' parts overlap, and GEOS would leave out the points there.
    states = states.set_geometry(with_parts_merged(states.geometry.to_numpy()), crs=4326)
    began = time.perf_counter()
    points = geopandas.GeoDataFrame(frame, geometry=geopandas.points_from_xy(frame["lon"], frame["lat"]), crs=4326)

    def group(least):
        joined = states.sjoin(points[points["f3"] > least])
        return int(joined.groupby(level=0)["f4"].agg(["mean", "size"])["size"].sum())

    group(0)
    first = (time.perf_counter() - began) * 1000
    leasts = leasts[:1]

times = []
for least in reversed(leasts):
    began = time.perf_counter()
    rows = group(float(least))
    times.append((time.perf_counter() - began) * 1000)
print(json.dumps({"ms": statistics.median(times), "first": first, "rows": rows}))
