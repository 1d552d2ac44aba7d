"""A geometry parameter as GeoJSON that tells its coordinate system. src/predicate/geojson.ts reads it."""

import json
from typing import Any

import numpy as np
import shapely

from .geo_fields import geopandas_form
from .parts import merged, without_empty_members
from .reprojection import to_degrees


def _geojson(shape: Any) -> dict[str, Any]:
    [shape] = without_empty_members(np.array([shape]))
    # GeoJSON has no lone rings.
    plain = shapely.LineString(shape) if isinstance(shape, shapely.LinearRing) else shape
    return dict(json.loads(json.dumps(plain.__geo_interface__)))


def encode_shape(value: Any) -> Any:
    """From anything that has `__geo_interface__`. Raises TypeError for a shape that cannot be used.

    A null `crs` marks a shape that states no system. One in another system than longitude and latitude is given in
    both, with its own coordinates under `original`.
    """
    if isinstance(value, shapely.Geometry):
        return _geojson(value) | {"crs": None}
    if not type(value).__module__.startswith("geopandas") and not hasattr(value, "to_crs"):
        return json.loads(json.dumps(value.__geo_interface__))
    shapes = getattr(value, "geometry", value)
    shapes = getattr(shapes, "array", shapes)
    form = geopandas_form(shapes)
    if not np.isfinite(shapely.get_coordinates(shapes)).all():
        raise TypeError("it has a vertex that is not finite")
    own = merged(shapes.to_numpy())
    if not form.crs:
        return _geojson(own) | ({} if form.is_lon_lat else {"crs": None})
    from .systems import describe_system

    if not (described := describe_system(form.crs)):
        return _geojson(own) | {"crs": None}
    [moved] = to_degrees(np.array([own]), form)
    if moved is None:
        raise TypeError(f"it has a vertex that is off the Earth in {described['crs']}")
    return _geojson(moved) | {"original": {"crs": described["crs"], "geometry": _geojson(own)}}
