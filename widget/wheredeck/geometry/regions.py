"""Which polygons a point is in or on, for an engine that groups its rows by another layer's regions."""

from typing import Any

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc
import shapely

from .parts import with_parts_merged


class RegionFinder:
    """It is called with longitudes and latitudes. For each point it gives the polygons' rows, as text such as `3,7`."""

    def __init__(self, shapes: Any) -> None:
        self._shapes = with_parts_merged(np.where(shapely.get_dimensions(shapes) == 2, shapes, np.array(None)))

    def _pairs(self, x: Any, y: Any) -> Any:
        # With the points in the tree, it is the polygons that are prepared.
        return shapely.STRtree(shapely.points(x, y)).query(self._shapes, "intersects")

    def __call__(self, lons: Any, lats: Any) -> pa.Array:
        x, y = (np.asarray(axis, float) for axis in (lons, lats))
        regions, points = self._pairs(x, y)
        beyond = np.setdiff1d(np.flatnonzero(np.abs(x) > 180), points)
        more_regions, more_points = self._pairs(x[beyond] - np.sign(x[beyond]) * 360, y[beyond])
        regions, points = np.r_[regions, more_regions], np.r_[points, beyond[more_points]]
        order = np.lexsort((regions, points))
        offsets = np.searchsorted(points[order], np.arange(len(x) + 1)).astype(np.int32)
        return pc.binary_join(pa.ListArray.from_arrays(offsets, pa.array(regions[order]).cast(pa.string())), ",")
