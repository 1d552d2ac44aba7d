"""What a CSV file says by convention: text that is guarded from a spreadsheet, and a `.prj` file beside it."""

import re
from pathlib import Path

import pyarrow as pa
import pyarrow.compute as pc

from ..geometry.geo_fields import spatial

#: A spreadsheet would run text that starts so. The same rule is in src/export/csv.ts.
FORMULA = r"'*(?:\s*[=+\-@]|[\t\r])"
WKT_START = r"(?i)\s*(SRID=\d+;)?((MULTI)?(POINT|LINESTRING|POLYGON)|GEOMETRYCOLLECTION)\s*(Z|M|ZM)?\s*(\(|EMPTY)"


def prj_of(path: Path) -> Path | None:
    """Where GDAL and QGIS look for its coordinate system. None if a Shapefile has that name for its own."""
    return None if path.with_suffix(".shp").exists() else path.with_suffix(".prj")


def _unguarded(texts: pa.ChunkedArray) -> pa.ChunkedArray:
    if not pc.any(pc.starts_with(texts, "'")).as_py():
        return texts
    return pc.replace_substring_regex(texts, f"^'({FORMULA})", r"\1")


def as_written(table: pa.Table, path: Path) -> pa.Table:
    """Without the apostrophe before a formula, and with its first column of WKT in the system of the `.prj` file."""
    prj = prj_of(path)
    names = _unguarded(pa.chunked_array([table.column_names], pa.string())).to_pylist()
    for index, (name, field, column) in enumerate(zip(names, table.schema, table.columns, strict=True)):
        if field.type == pa.string():
            first = column.drop_null()[:1].to_pylist() if prj and prj.is_file() else []
            if prj and first and re.match(WKT_START, first[0]):
                from ..geometry.prj import crs_of

                field, prj = field.with_metadata(spatial("wkt", crs_of(prj.read_text("utf-8-sig"))).metadata), None
            column = _unguarded(column)
        table = table.set_column(index, field.with_name(name), column)
    return table
