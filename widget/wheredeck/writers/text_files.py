"""CSV and GeoJSON. GDAL's writers are not used: they round numbers and times, and guard no formula."""

import json
import warnings
from functools import partial
from pathlib import Path
from typing import BinaryIO

import pyarrow as pa
import pyarrow.compute as pc
from pyarrow import types

from ..arrow_types import is_text
from ..atomic_write import replacing
from ..geometry.geo_fields import Spatial
from ..sources.csv_conventions import FORMULA, prj_of
from ..sources.csv_values import each_column
from .rows import CannotHoldError, Rows, cannot_hold
from .values import as_json, as_shapes, as_text, as_wkt, joined, json_object, plain

NO_POSITION = "this format is for rows that have geometry, or lon and lat. Write .parquet or .csv"


def _write_lines(file: BinaryIO, lines: pa.Array, between: str) -> None:
    whole = pa.LargeListArray.from_arrays([0, len(lines)], lines)
    file.write(pc.binary_join(whole, pa.scalar(between, lines.type))[0].as_buffer())


def _text_cells(text: pa.Array) -> pa.Array:
    """A spreadsheet would run text that starts like a formula, so such text gets a leading apostrophe."""
    if (is_formula := pc.match_substring_regex(text, f"^{FORMULA}")).true_count:
        text = pc.if_else(is_formula, joined("'", text), text)
    if (needs_quotes := pc.match_substring_regex(text, r'[",;|\t\n\r]|^$|^#')).true_count:
        text = pc.if_else(needs_quotes, joined('"', pc.replace_substring(text, '"', '""'), '"'), text)
    return text


def _cells(part: pa.Table, forms: dict[str, Spatial], name: str) -> pa.Array:
    values = as_wkt(part[name], forms[name], name) if name in forms else plain(part[name])
    text = as_text(values, name)
    return (_text_cells(text) if is_text(values.type) or types.is_nested(values.type) else text).fill_null("")


def write_csv(rows: Rows, path: Path) -> None:
    """As src/export/csv.ts writes it. Without the byte order mark, Excel reads UTF-8 as the system's code page."""
    with path.open("wb") as file:
        names = _text_cells(pa.array(rows.schema.names, pa.large_string())).to_pylist()
        file.write(f"\ufeff{','.join(names)}\r\n".encode())
        for part in rows.parts:
            cells = each_column(partial(_cells, part, rows.forms), part.column_names)
            _write_lines(file, joined(*cells, between=","), "\r\n")
            file.write(b"\r\n")


def write_prj(rows: Rows, path: Path) -> None:
    """A CSV file's coordinate system goes beside it. One that is left from an earlier file is written anew."""
    if not (form := next(iter(rows.forms.values()), None)):
        return
    if not (prj := prj_of(path)):
        if form.crs:
            reason = f"{path.stem}.prj belongs to a Shapefile"
            warnings.warn(f"{path.name} does not say its coordinate system, because {reason}.", stacklevel=4)
    elif form.crs or (prj.exists() and form.is_lon_lat):
        import pyproj

        crs = pyproj.CRS(form.stated_crs)
        with replacing(prj) as draft:
            draft.write_text(crs.to_wkt("WKT1_GDAL") or crs.to_wkt(), "utf-8")
    else:
        prj.unlink(missing_ok=True)


def _crs_member(form: Spatial) -> str:
    """RFC 7946 has only longitude and latitude. Any other system is named as in 2008, which GDAL reads."""
    if not form.crs:
        return ""
    import pyproj

    crs = pyproj.CRS(form.crs)
    code = crs.to_authority(min_confidence=100)
    name = f"urn:ogc:def:crs:{code[0]}::{code[1]}" if code else crs.to_wkt()
    return f'"crs":{json.dumps({"type": "name", "properties": {"name": name}})},'


def _geometries(column: pa.ChunkedArray, form: Spatial, name: str) -> pa.Array:
    import shapely

    shapes = as_shapes(column, form, name)
    if shapely.has_m(shapes).any():
        raise cannot_hold(name, "measures (M)")
    # GEOS would write an empty point with NaN in it.
    is_empty_point = shapely.is_empty(shapes) & (shapely.get_type_id(shapes) == 0)
    texts = shapely.to_geojson(shapes)
    texts[is_empty_point] = '{"type":"Point","coordinates":[]}'
    geometries = pa.array(texts, pa.large_string())
    if pc.any(pc.match_substring(geometries, "null")).as_py():
        raise cannot_hold(name, "a coordinate that is NaN or infinite")
    return geometries.fill_null("null")


def write_geojson(rows: Rows, path: Path) -> None:
    if rows.primary is None:
        raise CannotHoldError(NO_POSITION)
    names = [name for name in rows.schema.names if name != rows.primary]
    with path.open("wb") as file:
        file.write(f'{{"type":"FeatureCollection",{_crs_member(rows.forms[rows.primary])}"features":['.encode())
        for number, part in enumerate(rows.parts):
            columns = [
                as_wkt(part[name], rows.forms[name], name) if name in rows.forms else part[name] for name in names
            ]
            properties = json_object(names, list(map(as_json, columns, names)))
            geometries = _geometries(part[rows.primary], rows.forms[rows.primary], rows.primary)
            file.write(b",\n" if number else b"\n")
            features = joined('{"type":"Feature","properties":', properties, ',"geometry":', geometries, "}")
            _write_lines(file, features, ",\n")
        file.write(b"\n]}\n")
