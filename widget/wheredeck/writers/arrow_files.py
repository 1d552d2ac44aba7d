"""Parquet, which is GeoParquet if it has geometry, and Arrow's own file format."""

import json
from dataclasses import replace
from pathlib import Path
from typing import Any

import pyarrow as pa

from ..geometry.geo_fields import Spatial
from .rows import Rows
from .values import as_wkb

#: pyarrow's own limit would hold a whole part of distinct numbers, which makes the file larger and slower to write.
_DICTIONARY_BYTES = 1 << 17


def _described(form: Spatial) -> dict[str, Any]:
    """As GeoParquet 1.1 lists a column. With no `crs` it is in longitude and latitude, and a null one is unstated."""
    described: dict[str, Any] = {"encoding": "WKB", "geometry_types": []}
    if not form.is_lon_lat:
        import pyproj

        described["crs"] = form.crs and pyproj.CRS(form.crs).to_json_dict()
    return described | ({} if form.edges == "planar" else {"edges": "spherical"})


def write_parquet(rows: Rows, path: Path) -> None:
    import pyarrow.parquet as pq

    schema = rows.schema
    for name, form in rows.forms.items():
        wkb = pa.field(name, pa.large_binary(), metadata=replace(form, encoding="wkb").metadata)
        schema = schema.set(schema.get_field_index(name), wkb)
    if rows.forms:
        columns = {name: _described(form) for name, form in rows.forms.items()}
        geo = {"version": "1.1.0", "primary_column": rows.primary, "columns": columns}
        schema = schema.with_metadata({"geo": json.dumps(geo)})
    with pq.ParquetWriter(path, schema, compression="zstd", dictionary_pagesize_limit=_DICTIONARY_BYTES) as file:
        for part in rows.parts:
            values = [
                as_wkb(column, rows.forms[name], name) if name in rows.forms else column
                for name, column in zip(part.column_names, part.columns, strict=True)
            ]
            file.write_table(pa.Table.from_arrays(values, schema=schema))


def write_arrow(rows: Rows, path: Path) -> None:
    with pa.ipc.new_file(path, rows.schema) as file:
        for part in rows.parts:
            file.write_table(part)
