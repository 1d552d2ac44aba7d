"""Recognises geometry columns, and says how each is encoded and in which coordinates."""

import json
import re
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field, replace
from typing import Any

import pyarrow as pa
import pyarrow.compute as pc

_NAME, _DETAILS = b"ARROW:extension:name", b"ARROW:extension:metadata"
#: What GeoArrow has no place for. src/columns/spatial-fields.ts reads it.
_EXTRAS = b"wheredeck:geometry"
_LON_LAT = "OGC:CRS84"
_LON_LAT_NAMES = re.compile(r"(urn:ogc:def:crs:)?(OGC:([\d.]*:)?CRS84|EPSG::?4326)", re.IGNORECASE)
_NEVER_POINTS = ("linestring", "polygon", "multipoint", "multilinestring", "multipolygon", "box")

Metadata = Mapping[bytes, bytes]


@dataclass(frozen=True)
class Spatial:
    """The form of a geometry column. Two are equal if their values can share a column."""

    #: `wkb`, `wkt`, `box`, or a GeoArrow type such as `multipolygon`.
    encoding: str
    #: As text that pyproj reads. None for longitude and latitude, or where none is stated.
    crs: str | None = None
    edges: str = "planar"
    #: It states that it is in longitude and latitude.
    is_lon_lat: bool = field(default=False, compare=False)
    #: It is the frame's active geometry, or the file's primary column.
    is_primary: bool = field(default=False, compare=False)
    #: Whether all its shapes are other than single points. None if only its values can tell.
    has_no_points: bool | None = field(default=None, compare=False)
    #: If it is not one of the table's own: the columns that it was made from, and then any `crs` that was given.
    made_from: tuple[str, ...] | None = field(default=None, compare=False)

    @property
    def stated_crs(self) -> str | None:
        return _LON_LAT if self.is_lon_lat else self.crs

    @property
    def metadata(self) -> dict[bytes, bytes]:
        return self.metadata_with()

    def metadata_with(self, **extras: Any) -> dict[bytes, bytes]:
        """GeoArrow's field metadata, and under a key of our own `extras` and the rest of this form."""
        crs = json.loads(self.crs) if self.crs and self.crs.startswith("{") else self.stated_crs
        details = _stated(crs=crs, edges=None if self.edges == "planar" else self.edges)
        extras = _stated(
            isPrimary=self.is_primary or None, hasNoPoints=self.has_no_points, madeFrom=self.made_from, **extras
        )
        metadata = {_NAME: f"geoarrow.{self.encoding}".encode(), _DETAILS: json.dumps(details).encode()}
        return metadata | ({_EXTRAS: json.dumps(extras).encode()} if extras else {})


def _stated(**values: Any) -> dict[str, Any]:
    return {key: value for key, value in values.items() if value is not None}


def _crs_text(crs: Any, stored: Metadata | None) -> str | None:
    """From any of GeoArrow's and Parquet's spellings. `stored` is the file's metadata."""
    if isinstance(crs, str) and crs.startswith("projjson:"):
        crs = (stored or {}).get(crs.removeprefix("projjson:").encode(), crs.encode()).decode()
    if isinstance(crs, str) and crs.lstrip().startswith("{"):
        crs = json.loads(crs)
    if isinstance(crs, dict):
        code = "{authority}:{code}".format(**crs["id"]) if "id" in crs else ""
        crs = code if _LON_LAT_NAMES.fullmatch(code) else json.dumps(crs)
    text = re.sub(r"^(srid:)?(?=\d+$)", "EPSG:", str(crs or "").strip(), flags=re.IGNORECASE)
    if text.upper() in ("", "EPSG:0"):
        return None
    return _LON_LAT if _LON_LAT_NAMES.fullmatch(text) else text


def spatial(encoding: str, crs: Any = None, edges: Any = None, stored: Metadata | None = None) -> Spatial:
    text, encoding = _crs_text(crs, stored), encoding.lower()
    return Spatial(
        encoding,
        None if text == _LON_LAT else text,
        str(edges or "planar"),
        is_lon_lat=text == _LON_LAT,
        has_no_points=None if encoding in ("wkb", "wkt") else encoding in _NEVER_POINTS,
    )


def _geo(table: Metadata | None) -> Any:
    return json.loads((table or {}).get(b"geo", "{}"))


def _lists_points(listed: Mapping[str, Any]) -> bool:
    return any(kind.startswith("Point") for kind in listed.get("geometry_types") or ())


def spatial_field(column: pa.Field, table: Metadata | None) -> Spatial | None:
    """From the field's GeoArrow metadata. The table's GeoParquet metadata supplies what that leaves out."""
    name, details, extras = ((column.metadata or {}).get(key, b"") for key in (_NAME, _DETAILS, _EXTRAS))
    if isinstance(column.type, pa.ExtensionType):
        name, details = column.type.extension_name.encode(), column.type.__arrow_ext_serialize__()
    geo = _geo(table)
    listed = geo.get("columns", {}).get(column.name, {})
    if name.startswith((b"geoarrow.", b"ogc.")):
        encoding, own = name.decode().partition(".")[2], json.loads(details or "{}")
    elif listed:
        encoding, own = listed["encoding"], {}
    else:
        return None
    # In GeoParquet a null crs is unstated, and a missing one is longitude and latitude.
    crs = _crs_text(own.get("crs"), table) or (listed.get("crs", _LON_LAT) if listed else None)
    form = spatial(encoding, crs, own.get("edges") or listed.get("edges"), table)
    ours = json.loads(extras or "{}")
    return replace(
        form,
        is_primary=geo.get("primary_column") == column.name or ours.get("isPrimary", False),
        made_from=tuple(ours.get("madeFrom", ())) or None,
        has_no_points=ours.get("hasNoPoints", False if _lists_points(listed) else form.has_no_points),
    )


def with_listed_types(schema: pa.Schema, files: Sequence[Metadata | None]) -> pa.Schema:
    """Marks each column for which every file's GeoParquet metadata lists the types of shape, and no point."""
    for index, column in enumerate(schema):
        if form := spatial_field(column, schema.metadata):
            listed = [_geo(file).get("columns", {}).get(column.name, {}) for file in files]
            if all(each.get("geometry_types") and not _lists_points(each) for each in listed):
                schema = schema.set(index, column.with_metadata(replace(form, has_no_points=True).metadata))
    return schema


def geopandas_form(values: Any, is_primary: bool = False) -> Spatial:
    """The form of a GeoPandas geometry array, once it is WKB."""
    import shapely

    kinds = shapely.get_type_id(values[:1].to_numpy())
    if not (kinds == 0).any():
        kinds = shapely.get_type_id(values.to_numpy())
    form = spatial("wkb", values.crs and values.crs.to_json_dict())
    return replace(form, is_primary=is_primary, has_no_points=bool((kinds > 0).any() and not (kinds == 0).any()))


def lacks_points(column: pa.ChunkedArray, encoding: str) -> bool:
    """Whether a column of WKB or WKT has some shapes, and none is a single point."""
    if column.null_count == len(column) or pa.types.is_dictionary(column.type):
        return False
    if encoding == "wkt":
        return not pc.any(pc.match_substring_regex(column, r"(?i)^\s*(SRID=\d+;)?\s*POINT")).as_py()
    return all((code & 0xFFFF) % 1000 != 1 for code in wkb_type_codes(column))


def wkb_type_codes(column: pa.ChunkedArray) -> set[int]:
    headers = pc.binary_slice(column, 0, 5).drop_null().unique().to_pylist()
    return {int.from_bytes(header[1:], "little" if header[:1] == b"\1" else "big") for header in headers}


def parquet_schema(file: Any) -> pa.Schema:
    """A Parquet file's Arrow schema, with its GEOMETRY and GEOGRAPHY columns marked as GeoArrow."""
    schema, stored = file.schema_arrow, file.metadata.metadata
    for column in file.schema:
        index = schema.get_field_index(column.path)
        # In pyarrow 21, the `type` of these two is UNKNOWN.
        if str(column.logical_type).startswith(("Geometry", "Geography")) and index >= 0:
            stated = json.loads(column.logical_type.to_json())
            edges = stated.get("algorithm", "spherical") if stated["Type"] == "Geography" else None
            described = spatial_field(schema.field(index), stored)
            crs = stated.get("crs") or (described.stated_crs if described else _LON_LAT)
            found = spatial("wkb", crs, edges or (described and described.edges), stored)
            schema = schema.set(index, schema.field(index).with_metadata(found.metadata))
    return schema
