"""H3 cells, by the h3 package."""

from typing import Any

import numpy as np

_MAX_RESOLUTION = 15


def cells_of(*arguments: Any) -> Any:
    """For latitudes, longitudes and resolutions. None where a point is not finite or there is no such resolution."""
    from h3 import latlng_to_cell

    lat, lng, resolution = np.broadcast_arrays(*arguments)
    valid = np.isfinite(lat) & np.isfinite(lng) & (resolution >= 0) & (resolution <= _MAX_RESOLUTION)
    cells = np.full(lat.shape, None, object)
    found = map(latlng_to_cell, lat[valid].tolist(), lng[valid].tolist(), resolution[valid].astype(int).tolist())
    cells[valid] = list(found)
    return cells
