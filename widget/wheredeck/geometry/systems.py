"""What PROJ knows of a coordinate system, in the form that the TypeScript core reads."""

import math
import re
import warnings
from functools import lru_cache
from typing import Any

import pyproj

_LON_LAT = "OGC:CRS84"


def _proj_string(crs: pyproj.CRS) -> str | None:
    with warnings.catch_warnings():
        # pyproj warns that the string leaves out the datum shift, which `_datum_shift` supplies.
        warnings.simplefilter("ignore")
        try:
            return crs.to_proj4()
        except pyproj.exceptions.CRSError:
            return None


def _datum_shift(pipeline: str) -> str:
    """The Helmert step of a pipeline from longitude and latitude, as the `+towgs84` of a PROJ string."""
    step = next((step for step in pipeline.split("step") if "proj=helmert" in step), None)
    if step is None:
        return ""
    values = dict(re.findall(r"(\w+)=(\S+)", step))
    sign = 1 if "inv" in step.split() else -1
    turn = -sign if values.get("convention") == "coordinate_frame" else sign
    signs = {"x": sign, "y": sign, "z": sign, "rx": turn, "ry": turn, "rz": turn, "s": sign}
    return " +towgs84=" + ",".join(str(float(values.get(name, 0)) * signs[name]) for name in signs)


def _sample_position(crs: pyproj.CRS, proj: str) -> tuple[float, float]:
    """A longitude and latitude where the system is used. It is off centre, where any two projections would agree."""
    if crs.area_of_use:
        west, south, east, north = crs.area_of_use.bounds
        return (west + 0.4 * ((east - west) % 360 or 360) + 180) % 360 - 180, south + 0.4 * (north - south)
    values = {name: float(value) for name, value in re.findall(r"\+(\w+)=(-?[\d.]+)\b", proj)}
    lon = values["zone"] * 6 - 183 if "zone" in values else values.get("lon_0", 0)
    return lon + 1, 0.9 * values.get("lat_1", values.get("lat_0", 0)) + 1


def _definition(crs: pyproj.CRS) -> dict[str, Any] | None:
    """What proj4js needs to put a shape into this system, and one result by PROJ for it to be checked against."""
    if not (proj := _proj_string(crs)):
        return None
    position = _sample_position(crs, proj)
    transformer = pyproj.Transformer.from_crs(_LON_LAT, crs, always_xy=True)
    projected = transformer.transform(*position)
    if not all(map(math.isfinite, projected)):
        return None
    if "proj=" not in transformer.definition:
        transformer = transformer.get_last_used_operation()
    return {"proj": proj + _datum_shift(transformer.definition), "check": [*position, *projected]}


@lru_cache(32)
def name_of(crs: str) -> str:
    """Such as `EPSG:27700`. Shapes whose systems have one name are compared as they are."""
    parsed = pyproj.CRS(crs)
    authority = parsed.to_authority()
    return ":".join(authority) if authority else _proj_string(parsed) or parsed.name


@lru_cache(32)
def describe_system(crs: str) -> dict[str, Any]:
    """The `crs` and `system` of `SpatialType` in src/types/type.ts. Empty if PROJ cannot place it on the Earth."""
    try:
        parsed = pyproj.CRS(crs)
        if not (parsed.is_projected or parsed.is_geographic):
            return {}
        system = {
            "unit": parsed.axis_info[0].unit_name,
            "isProjected": parsed.is_projected,
            "area": parsed.area_of_use and parsed.area_of_use.bounds,
            "definition": _definition(parsed) if parsed.is_projected else None,
        }
    except pyproj.exceptions.ProjError:
        return {}
    return {"crs": name_of(crs), "system": system}
