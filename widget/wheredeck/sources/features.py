"""GeoJSON as a table, with a row for each feature."""

import warnings
from collections.abc import Mapping, Sequence
from dataclasses import replace
from itertools import chain
from typing import Any

import pyarrow as pa

from ..geometry.geo_fields import Spatial, spatial

GEOMETRY_TYPES = ("Point", "LineString", "Polygon", "MultiPoint", "MultiLineString", "MultiPolygon")
_GEOMETRY_KEYS = {"type", "coordinates", "geometries", "bbox", "crs"}


def _type_of(value: Any) -> str | None:
    kind = value.get("type") if isinstance(value, (dict, Mapping)) else None
    return kind if isinstance(kind, str) else None


def _are_objects(values: Sequence[Any]) -> bool:
    return all(issubclass(kind, Mapping) for kind in set(map(type, values)))


def is_geometry(value: Any) -> bool:
    kind = _type_of(value)
    return "geometries" in value if kind == "GeometryCollection" else kind in GEOMETRY_TYPES and "coordinates" in value


def features_of(value: Any) -> Sequence[Mapping[str, Any]] | None:
    """Of a collection, a feature or a geometry, or a list of those. None for anything else."""
    if isinstance(value, list):
        parts = list(map(features_of, value)) if value and features_of(value[0]) is not None else [None]
        return None if None in parts else [feature for part in parts for feature in part or ()]
    # A plain row may have a column called `type` too.
    if _type_of(value) == "Feature":
        return [value] if value.keys() & {"geometry", "properties"} else None
    if _type_of(value) != "FeatureCollection":
        return [{"geometry": value}] if is_geometry(value) and value.keys() <= _GEOMETRY_KEYS else None
    features = value.get("features")
    if not isinstance(features, list | tuple) or not _are_objects(features):
        raise ValueError("a FeatureCollection holds a list of features")
    return features


def _form_of(value: Any) -> Spatial:
    """GeoJSON is in longitude and latitude, unless it has the `crs` member of 2008."""
    crs = value.get("crs", "OGC:CRS84")
    if not isinstance(crs, Mapping):
        return spatial("wkb", crs)
    stated = crs.get("properties") or {}
    if "name" in stated or "code" in stated:
        return spatial("wkb", stated.get("name") or stated.get("code"))
    warnings.warn("The GeoJSON links to its coordinate system, and links are not followed. Give crs=.", stacklevel=2)
    return spatial("wkb")


def property_columns(features: Sequence[Mapping[str, Any]]) -> dict[str, list[Any]]:
    """With each feature's `id`, unless a property has that name."""
    rows = [feature.get("properties") or {} for feature in features]
    if not _are_objects(rows):
        raise ValueError("a feature's properties are not an object")
    columns = {str(name): [row.get(name) for row in rows] for name in dict.fromkeys(chain.from_iterable(rows))}
    if any("id" in feature for feature in features) and "id" not in map(str.lower, columns):
        return {"id": [feature.get("id") for feature in features], **columns}
    return columns


def free_name(name: str, taken: Sequence[Any]) -> str:
    while name in (str(each).lower() for each in taken):
        name += "_"
    return name


def geometry_column(value: Any, features: Sequence[Mapping[str, Any]], taken: Sequence[str]) -> tuple[pa.Field, Any]:
    """`value` is the GeoJSON that has the features, and `taken` are the other columns' names."""
    from ..geometry.shapes import to_wkb
    from ..geometry.text_shapes import from_geojson_objects

    forms = {_form_of(each) for each in (value if isinstance(value, list) else [value])}
    if len(forms) > 1:
        raise ValueError("its features are in different coordinate systems")
    name = free_name("geometry", taken)
    wkb = to_wkb(from_geojson_objects([feature.get("geometry") for feature in features], name))
    return pa.field(name, wkb.type, metadata=replace(forms.pop(), is_primary=True).metadata), wkb
