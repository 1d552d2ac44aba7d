"""Coordinate systems as GDAL and `.prj` files describe them."""

from typing import Any

import pyproj


def crs_of(text: str | None) -> Any:
    """As `spatial` takes it. None for one that is nowhere on the Earth, such as a GeoPackage's undefined systems."""
    try:
        crs = pyproj.CRS(text) if text else None
    except pyproj.exceptions.CRSError as error:
        raise ValueError(f"its coordinate system is not one that PROJ knows: {str(text)[:80]}") from error
    if crs is None or crs.is_engineering or crs.name.startswith("Undefined"):
        return None
    return "OGC:CRS84" if crs.equals("EPSG:4326", ignore_axis_order=True) else crs.to_json_dict()
