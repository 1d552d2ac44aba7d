"""What bench/notebook.js runs in the kernel."""

import gc
import threading
import time

import numpy as np
import pandas as pd
import psutil
import pyarrow as pa

KINDS = [f"kind {i}" for i in range(8)]


def make_frame(rows, columns, sides):
    """A position, or a polygon of that many sides, and attributes of four sorts in turn."""
    random = np.random.default_rng(0)
    makers = [
        ("kind", lambda: pd.Categorical.from_codes(random.integers(0, len(KINDS), rows), KINDS)),
        ("value", lambda: random.normal(50, 20, rows)),
        ("count", lambda: random.integers(0, 1000, rows)),
        ("time", lambda: pd.to_datetime(1_700_000_000 + random.integers(0, 3e7, rows), unit="s")),
    ]
    data = {"lon": random.uniform(-120, -70, rows), "lat": random.uniform(25, 50, rows)}
    for i in range(columns - 2):
        name, make = makers[i % len(makers)]
        data[f"{name}{i // len(makers) or ''}"] = make()
    if not sides:
        return pd.DataFrame(data)
    import geopandas
    import shapely

    angles = np.linspace(0, 2 * np.pi, sides, endpoint=False)
    reach = random.uniform(0.03, 0.06, (rows, sides))
    corners = [data.pop(name)[:, None] + reach * wave(angles) for name, wave in (("lon", np.cos), ("lat", np.sin))]
    return geopandas.GeoDataFrame(data, geometry=shapely.polygons(np.stack(corners, axis=-1)), crs="OGC:CRS84")


def load_wheredeck():
    from wheredeck import explore

    return lambda frame: explore(frame, color="kind", size=None if "geometry" in frame else 2)


def load_lonboard():
    from lonboard import Map, ScatterplotLayer, SolidPolygonLayer

    def show(frame):
        palette = np.random.default_rng(0).integers(0, 255, (len(KINDS), 3), np.uint8)
        colors = palette[frame["kind"].cat.codes.to_numpy()]
        if "geometry" in frame:
            return Map(SolidPolygonLayer.from_geopandas(frame, get_fill_color=colors), basemap=None)
        # Its quickest way in: GeoArrow points, with no GeoPandas or Shapely.
        points = pa.FixedSizeListArray.from_arrays(frame[["lon", "lat"]].to_numpy().ravel(), 2)
        metadata = {"ARROW:extension:name": "geoarrow.point", "ARROW:extension:metadata": '{"crs": "OGC:CRS84"}'}
        table = pa.Table.from_pandas(frame.drop(columns=["lon", "lat"]))
        table = table.append_column(pa.field("geometry", points.type, metadata=metadata), points)
        return Map(ScatterplotLayer(table=table, get_fill_color=colors, radius_min_pixels=1), basemap=None)

    return show


class MemoryWatch:
    """The most by which this process has grown since the watch was made."""

    def __init__(self):
        gc.collect()
        self.process = psutil.Process()
        self.before = self.peak = self.process.memory_info().rss
        threading.Thread(target=self._watch, daemon=True).start()

    def _watch(self):
        while True:
            self.peak = max(self.peak, self.process.memory_info().rss)
            time.sleep(0.02)

    def extra(self):
        return max(self.peak, self.process.memory_info().rss) - self.before
