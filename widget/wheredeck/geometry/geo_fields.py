"""Recognises geometry columns, and says how each is encoded and in which coordinates."""

import json
import re
from collections.abc import Mapping
from dataclasses import dataclass
from typing import Any

import pyarrow as pa

_NAME, _DETAILS = b"ARROW:extension:name", b"ARROW:extension:metadata"
_DEGREES = re.compile(r"(OGC:CRS84|EPSG:4326)?", re.IGNORECASE)


@dataclass(frozen=True)
class Spatial:
    #: `wkb`, `wkt`, `box`, or a GeoArrow type such as `multipolygon`.
    encoding: str
    #: As text that pyproj reads. None for longitude and latitude, or where none is stated.
    crs: str | None = None
    edges: str = "planar"

    @property
    def shown(self) -> "Spatial":
        """The form in which clauses and browsers get the column."""
        return Spatial("wkb", None, self.edges) if self.crs else self

    @property
    def metadata(self) -> dict[bytes, bytes]:
        details = {"crs": self.crs, "edges": None if self.edges == "planar" else self.edges}
        stated = {key: value for key, value in details.items() if value}
        return {_NAME: f"geoarrow.{self.encoding}".encode(), _DETAILS: json.dumps(stated).encode()}


def spatial(encoding: str, crs: Any = None, edges: Any = None, stored: Mapping[bytes, bytes] | None = None) -> Spatial:
    """`crs` may be spelled in any of GeoArrow's and Parquet's ways. `stored` is the file's metadata."""
    if isinstance(crs, str) and crs.startswith("projjson:"):
        crs = (stored or {}).get(crs.removeprefix("projjson:").encode(), crs.encode()).decode()
    if isinstance(crs, str) and crs.lstrip().startswith("{"):
        crs = json.loads(crs)
    if isinstance(crs, dict):
        code = "{authority}:{code}".format(**crs["id"]) if "id" in crs else "unknown"
        crs = code if _DEGREES.fullmatch(code) else json.dumps(crs)
    crs = re.sub(r"^(srid:)?(?=\d+$)", "EPSG:", str(crs or ""))
    return Spatial(encoding.lower(), None if _DEGREES.fullmatch(crs) else crs, str(edges or "planar"))


def spatial_field(field: pa.Field, table: Mapping[bytes, bytes] | None) -> Spatial | None:
    """From the field's GeoArrow metadata, or else the table's GeoParquet metadata."""
    name, details = ((field.metadata or {}).get(key, b"") for key in (_NAME, _DETAILS))
    if isinstance(field.type, pa.ExtensionType):
        name, details = field.type.extension_name.encode(), field.type.__arrow_ext_serialize__()
    if name.startswith((b"geoarrow.", b"ogc.")):
        stated = json.loads(details or "{}")
        return spatial(name.decode().partition(".")[2], stated.get("crs"), stated.get("edges"), table)
    stated = json.loads((table or {}).get(b"geo", "{}")).get("columns", {}).get(field.name)
    return spatial(stated["encoding"], stated.get("crs"), stated.get("edges")) if stated else None


def parquet_schema(file: Any) -> pa.Schema:
    """A Parquet file's Arrow schema, with its GEOMETRY and GEOGRAPHY columns marked as GeoArrow."""
    schema = file.schema_arrow
    for column in file.schema:
        index = schema.get_field_index(column.path)
        if column.logical_type.type in ("GEOMETRY", "GEOGRAPHY") and index >= 0:
            stated = json.loads(column.logical_type.to_json())
            edges = stated.get("algorithm", "spherical") if stated["Type"] == "Geography" else None
            found = spatial("wkb", stated.get("crs"), edges, file.metadata.metadata)
            schema = schema.set(index, schema.field(index).with_metadata(found.metadata))
    return schema
