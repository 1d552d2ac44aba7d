"""GeoPackage and FlatGeobuf, by GDAL. GDAL changes what it cannot store without a word, so the file is read back."""

import shutil
import warnings
from collections.abc import Iterator
from pathlib import Path
from typing import Any

import pyarrow as pa
import pyarrow.compute as pc
import pyogrio
from pyarrow import types

from ..arrow_types import is_text, null_where
from ..geometry.geo_fields import wkb_type_codes
from ..scratch import Scratch
from ..sources.features import free_name
from ..sources.gis_files import GDAL_ERRORS, gdal_reading, is_plain_path, plain_values
from .rows import CannotHoldError, Rows, cannot_hold
from .text_files import NO_POSITION
from .values import as_text, as_wkb, as_wkt, is_bytes, plain

#: The length of the WKB of a shape that has no parts.
_EMPTY_BYTES = 9
_KINDS = ("Unknown", "Point", "LineString", "Polygon", "MultiPoint", "MultiLineString", "MultiPolygon")


def _storable(column: Any, name: str) -> pa.Array:
    """In one of GDAL's types. What has none is text."""
    array = plain(column)
    kind = array.type
    try:
        if types.is_timestamp(kind):
            return array.cast(pa.timestamp("ms", kind.tz and "UTC"))
        if kind == pa.uint64() or (types.is_decimal(kind) and kind.scale <= 0):
            return array.cast(pa.int64())
    except pa.ArrowInvalid:
        if types.is_timestamp(kind):
            raise cannot_hold(name, "times that are finer than a millisecond", "round them") from None
        raise cannot_hold(name, "whole numbers beyond 64 signed bits", "make them text") from None
    if types.is_decimal(kind):
        doubles = as_text(array, name).cast(pa.float64())
        if (
            not doubles.cast(pa.string())
            .cast(pa.decimal256(76, min(76, kind.scale + 30)))
            .cast(kind, safe=False)
            .equals(array)
        ):
            raise cannot_hold(name, "decimals with more digits than a double has", "make them text")
        return doubles
    if is_bytes(kind):
        return array.cast(pa.large_binary())
    is_kept = (types.is_integer, types.is_floating, types.is_boolean, types.is_date, is_text)
    return (
        array.cast(pa.date32())
        if types.is_date(kind)
        else array
        if any(test(kind) for test in is_kept)
        else as_text(array, name)
    )


def _converted(part: pa.Table, rows: Rows, keeps_empties: bool = True) -> pa.Table:
    """With the geometry last. These formats have one geometry, so any other is WKT."""
    columns = {
        name: as_wkt(part[name], rows.forms[name], name) if name in rows.forms else _storable(part[name], name)
        for name in part.column_names
        if name != rows.primary
    }
    if rows.primary:
        wkb = as_wkb(part[rows.primary], rows.forms[rows.primary], rows.primary)
        columns[rows.primary] = wkb if keeps_empties else null_where(pc.equal(pc.binary_length(wkb), _EMPTY_BYTES), wkb)
    return pa.table(columns)


def _layer_type(codes: set[int]) -> str:
    kinds = {code % 1000 for code in codes}
    kind = _KINDS[min(kinds)] if len(kinds) == 1 and min(kinds) < len(_KINDS) else "Unknown"
    return f"{kind} Z" if kind != "Unknown" and any(code // 1000 == 1 for code in codes) else kind


def _first_change(written: pa.Array, read: pa.Array) -> int:
    """The first row that differs, or -1."""
    if types.is_floating(written.type):
        same = pc.or_kleene(pc.equal(written, read), pc.and_(pc.is_nan(written), pc.is_nan(read)))
    else:
        same = pc.equal(written, read.cast(written.type, safe=False))
    same = pc.coalesce(same, pc.and_(written.is_null(), read.is_null()))
    return int(pc.index(same, False).as_py())


def _check_shapes(written: pa.Array, read: pa.Array, name: str) -> None:
    import shapely

    if _first_change(written, read) >= 0:
        before, after = (shapely.from_wkb(each.to_numpy(zero_copy_only=False)) for each in (written, read))
        # FlatGeobuf has no empty shape but NULL.
        same = shapely.equals_identical(before, after) | (
            shapely.is_missing(after) & ~(shapely.get_num_coordinates(before) > 0)
        )
        if not same.all():
            raise cannot_hold(name, f"shapes such as {before[same.argmin()].wkt[:60]} among the others")


@gdal_reading()
def _check_read_back(path: Path, written: pa.Table, primary: str | None) -> None:
    start = 0
    with pyogrio.open_arrow(path, use_pyarrow=True, datetime_as_string=True) as (_, reader):
        for batch in reader:
            for name, column, field, found in zip(
                written.column_names,
                written[start : start + len(batch)].columns,
                batch.schema,
                batch.columns,
                strict=True,
            ):
                before, after = plain(column), plain(plain_values(field, pa.chunked_array([found])))
                if name == primary:
                    _check_shapes(before, after, name)
                elif types.is_temporal(before.type) and is_text(after.type):
                    raise cannot_hold(name, "dates before the year 1 or after 9999")
                elif (row := _first_change(before, after)) >= 0:
                    raise cannot_hold(name, f"the value {as_text(before[row : row + 1], name)[0].as_py()[:60]!r}")
            start += len(batch)
    if start != len(written):
        raise CannotHoldError(f"GDAL kept only {start:,} of the {len(written):,} rows. Write .parquet")


def _for_gdal(batches: Iterator[pa.RecordBatch], schema: pa.Schema) -> pa.RecordBatchReader:
    """Timestamps go as text, since GDAL's own conversion misplaces the fractions of those before 1970."""
    timed = {b"GDAL:OGR:type": b"DateTime"}
    fields = [
        pa.field(each.name, pa.string(), metadata=timed) if types.is_timestamp(each.type) else each for each in schema
    ]

    def converted(batch: pa.RecordBatch) -> pa.RecordBatch:
        columns = [
            as_text(each, "", "T").cast(pa.string()) if types.is_timestamp(each.type) else each
            for each in batch.columns
        ]
        return pa.RecordBatch.from_arrays(columns, schema=pa.schema(fields))

    return pa.RecordBatchReader.from_batches(pa.schema(fields), map(converted, batches))


def write_gis(rows: Rows, path: Path) -> None:
    is_package, primary, scratch = path.suffix.lower() == ".gpkg", rows.primary, Scratch()
    if primary is None and not is_package:
        raise CannotHoldError(NO_POSITION)
    names = [name for name in rows.schema.names if name != primary]
    folded = [name.lower() for name in names]
    if twins := is_package and [name for name in names if folded.count(name.lower()) > 1]:
        raise CannotHoldError(f"a GeoPackage cannot tell {' from '.join(twins[:2])}. Rename one, or write .parquet")

    # The layer's type of shape is written first, so the rows wait in a file until it is known.
    spool, schema, codes = (
        scratch.folder() / "rows.arrow",
        _converted(rows.schema.empty_table(), rows).schema,
        set[int](),
    )
    with pa.ipc.new_file(spool, schema) as file:
        for part in rows.parts:
            file.write_table(converted := _converted(part, rows, is_package))
            codes |= wkb_type_codes(converted[primary]) if primary else set()
    if primary and any(code >= 2000 for code in codes):
        raise cannot_hold(primary, "measures (M)")
    crs = primary and ("EPSG:4326" if rows.forms[primary].is_lon_lat else rows.forms[primary].crs)
    geometry_name = free_name("geom", names)
    # FlatGeobuf's index would put the rows in another order, and drop those with no geometry.
    options = (
        {"FID": free_name("fid", names), "GEOMETRY_NAME": geometry_name} if is_package else {"SPATIAL_INDEX": "NO"}
    )
    draft = path if is_plain_path(path) else scratch.folder() / f"draft{path.suffix}"
    with pa.memory_map(str(spool)) as mapped, warnings.catch_warnings():
        warnings.simplefilter("ignore")
        written = pa.ipc.open_file(mapped).read_all()
        try:
            pyogrio.write_arrow(
                _for_gdal(iter(written.to_batches()), schema),
                draft,
                layer=f"_{path.stem}" if path.stem.lower().startswith(("gpkg", "sqlite_")) else path.stem,
                driver="GPKG" if is_package else "FlatGeobuf",
                geometry_name=primary,
                geometry_type=primary and _layer_type(codes),
                crs=crs,
                layer_options=options,
            )
            _check_read_back(draft, written, primary)
        except GDAL_ERRORS as error:
            raise CannotHoldError(f"GDAL refused it: {error}") from error
    if draft != path:
        shutil.copyfile(draft, path)
