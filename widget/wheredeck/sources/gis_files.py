"""Reads the formats of GIS programs, with GDAL.

GDAL picks a driver by a file's content, and some drivers fetch whatever the file names. pyogrio cannot limit the
drivers, so a file is first shown to be what its name says.
"""

import re
import shutil
import struct
import warnings
from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import replace
from pathlib import Path
from xml.parsers import expat

import pyarrow as pa
import pyarrow.compute as pc
import pyogrio

from ..arrow_types import null_where
from ..geometry.geo_fields import spatial, wkb_type_codes
from ..geometry.prj import crs_of
from ..scratch import Scratch
from .csv_dates import read_dates
from .csv_values import read_values
from .features import free_name
from .layers import Layer, choose_layer

#: How each binary format starts. The zero byte in each stops GDAL's search for the text of another format.
_STARTS = {".shp": rb"\0\0\x27\x0a", ".gpkg": rb"SQLite format 3\0", ".fgb": rb"(?s)fgb\x03fgb....\0"}
_NAMES = {".shp": "Shapefile", ".gpkg": "GeoPackage", ".fgb": "FlatGeobuf file", ".kml": "KML file", ".gpx": "GPX file"}
#: GDAL gives every KML layer these. They are dropped if they are empty.
_KML_FIELDS = {"id", "description", "timestamp", "begin", "end", "altitudeMode", "drawOrder", "icon", "snippet"}
_KML_DRAWING = {"tessellate", "extrude", "visibility"}
#: The last of the types of WKB that have only straight edges.
_COLLECTION = 7
_GENERAL_READER = "OGR_FLATGEOBUF_STREAM_BASE_IMPL"
GDAL_ERRORS = (
    pyogrio.errors.DataSourceError,
    pyogrio.errors.DataLayerError,
    pyogrio.errors.CRSError,
    pyogrio.errors.FieldError,
)


def _xml_elements(path: Path) -> list[str]:
    """Each name once, with the root's first."""
    found: dict[str, None] = {}
    parser = expat.ParserCreate()
    parser.StartElementHandler = lambda name, _: found.setdefault(name.rpartition(":")[2])
    try:
        with path.open("rb") as file:
            parser.ParseFile(file)
    except expat.ExpatError as error:
        raise ValueError(f"it is not XML: {error}") from error
    return list(found)


def _check_format(path: Path, suffix: str, elements: list[str]) -> None:
    with path.open("rb") as file:
        start = file.read(4096)
    if suffix in _STARTS:
        is_right = bool(re.match(_STARTS[suffix], start))
    else:
        # GDAL's driver for GML, which fetches schemas, takes any file but KML that names it.
        is_right = elements[0] == suffix[1:] and (b"opengis.net/gml" not in start or b"<kml" in start[:1000])
    if not is_right:
        raise ValueError(f"it is not a {_NAMES[suffix]}, whatever its name says")


def _check_whole(path: Path) -> None:
    """GDAL reads what is missing from a Shapefile as NULL. Each of its files starts with its own length."""
    with path.open("rb") as file:
        start = file.read(28).ljust(28, b"\xff")
    if path.suffix.lower() == ".dbf":
        rows, header, width = struct.unpack_from("<IHH", start, 4)
        size = header + rows * width
    else:
        size = 2 * struct.unpack_from(">I", start, 24)[0]
    if path.stat().st_size < size:
        raise ValueError(f"{path.name} is cut short")


def is_plain_path(path: Path) -> bool:
    """pyogrio takes a path for a URL, in which these characters have a meaning."""
    return not re.search(r"^/vsi|[!;?\t\r\n]", str(path))


def _siblings(path: Path) -> dict[str, Path]:
    """The files of one Shapefile, by their suffixes."""
    return {each.suffix.lower(): each for each in path.parent.iterdir() if each.stem == path.stem and each.is_file()}


def plain_values(field: pa.Field, column: pa.ChunkedArray) -> pa.ChunkedArray:
    """GDAL is asked for timestamps as text, since its own conversion loses whether they have a zone."""
    if isinstance(column.type, pa.BaseExtensionType):
        return pa.chunked_array([chunk.storage for chunk in column.chunks], column.type.storage_type)
    if (field.metadata or {}).get(b"GDAL:OGR:type") != b"DateTime":
        return column
    times = read_dates(field.name, column, None)
    return times if times.null_count == column.null_count else column


@contextmanager
def gdal_reading() -> Iterator[None]:
    """FlatGeobuf's own Arrow reader gives a corrupt array if a geometry is NULL, so GDAL's general one is chosen."""
    before = pyogrio.get_gdal_config_option(_GENERAL_READER)
    pyogrio.set_gdal_config_options({_GENERAL_READER: True})
    try:
        with warnings.catch_warnings():
            # It is untrue of the Arrow reader, which keeps measures.
            warnings.filterwarnings("ignore", r"Measured \(M\) geometry types are not supported")
            yield
    except GDAL_ERRORS as error:
        raise ValueError(f"it is damaged: {error}") from error
    finally:
        pyogrio.set_gdal_config_options({_GENERAL_READER: before})


@gdal_reading()
def read_layer(source: str, layer: Layer, encoding: str | None = None) -> pa.Table:
    names = [str(name) for name, _ in pyogrio.list_layers(source)]
    has_rows = layer is None and len(names) > 1
    # QGIS keeps its styles in a table of the GeoPackage, and GPX has five layers whatever it holds.
    likely = [
        name
        for name in (names if has_rows else ())
        if name != "layer_styles" and pyogrio.read_info(source, name, force_feature_count=True)["features"]
    ]
    name = choose_layer(names, layer, likely=likely)
    meta, table = pyogrio.read_arrow(source, name, encoding, datetime_as_string=True)
    has_geometry = meta["geometry_type"] is not None
    own = list(zip(table.schema, table.columns, strict=True))[: -1 if has_geometry else None]
    try:
        table.validate(full=True)
    except pa.ArrowInvalid as error:
        raise UnicodeDecodeError("utf-8", b"", 0, 0, str(error)) from error
    columns = [plain_values(field, column) for field, column in own]
    fields = [pa.field(field.name, column.type) for (field, _), column in zip(own, columns, strict=True)]
    if has_geometry:
        wkb = plain_values(table.schema[-1], table.columns[-1])
        if any((code & 0xFFFF) % 1000 > _COLLECTION for code in wkb_type_codes(wkb)):
            # Only this reader turns arcs into lines.
            wkb = pa.chunked_array([pa.array(pyogrio.raw.read(source, name, columns=[])[2], pa.large_binary())])
        form = replace(spatial("wkb", crs_of(meta["crs"])), is_primary=True)
        fields.append(pa.field(free_name("geometry", [each.name for each in fields]), wkb.type, metadata=form.metadata))
        columns.append(wkb)
    return pa.Table.from_arrays(columns, schema=pa.schema(fields))


def _tidied_kml(table: pa.Table, has_types: bool) -> pa.Table:
    """With no `Schema` element, every value is text, and is read as in a CSV file."""
    empty = {name for name in _KML_FIELDS & set(table.column_names) if table[name].null_count == len(table)}
    table = table.select([i for i, name in enumerate(table.column_names) if name not in empty | _KML_DRAWING])
    for index, field in enumerate(() if has_types else table.schema):
        if field.type == pa.string() and field.name not in {"Name", *_KML_FIELDS}:
            texts = null_where(pc.equal(table[index], ""), table[index])
            typed = read_values(pa.table([texts], [field.name]), lambda row: row + 1, ",", None, None)
            table = table.set_column(index, typed.field(0), typed[0])
    return table


def read_gis(path: Path, layer: Layer, encoding: str | None) -> pa.Table:
    path, suffix, scratch = path.absolute(), path.suffix.lower(), Scratch()
    elements = [] if suffix in _STARTS else _xml_elements(path)
    _check_format(path, suffix, elements)
    if "NetworkLink" in elements:
        if "Placemark" not in elements:
            raise ValueError("it holds only a NetworkLink to another file, and links are not followed")
        warnings.warn(f"{path.name} has a NetworkLink to another file, which is not followed.", stacklevel=2)
    parts = _siblings(path) if suffix == ".shp" else {suffix: path}
    for each in (".shp", ".shx", ".dbf") if suffix == ".shp" else ():
        if each not in parts:
            raise ValueError(f"a Shapefile is several files, and {path.stem}{each} is not beside it")
        _check_whole(parts[each])
    if not is_plain_path(path):
        folder = scratch.folder()
        path = {each: Path(shutil.copy(part, folder / f"layer{each}")) for each, part in parts.items()}[suffix]
    table = read_layer(str(path), layer, encoding)
    if suffix == ".fgb" and len(table) < pyogrio.read_info(path)["features"]:
        raise ValueError("it is cut short")
    if suffix == ".gpx":
        return table.select([i for i, column in enumerate(table.columns) if column.null_count < max(1, len(table))])
    return _tidied_kml(table, "Schema" in elements) if suffix == ".kml" else table
