"""Reads JSON and JSON Lines: GeoJSON, or a table in any of the layouts that programs write."""

import gc
import json
import re
from collections import Counter
from collections.abc import Iterator, Mapping
from contextlib import contextmanager
from itertools import chain
from pathlib import Path
from typing import Any

import pyarrow as pa
import pyarrow.compute as pc

from ..arrow_types import null_where
from ..scratch import Scratch
from .cell_values import cell_text, read_cells
from .csv_dates import read_dates
from .csv_files import TextOptions
from .csv_values import looks_of
from .features import features_of, geometry_column, is_geometry, property_columns
from .layers import Layer, choose_layer
from .python_values import from_objects

LINES_SUFFIXES = (".jsonl", ".ndjson", ".jsonlines", ".geojsonl", ".geojsons", ".geojsonseq", ".ndgeojson")
Columns = dict[str, list[Any]]
#: What may stand between values. RFC 8142 puts a record separator before each.
_GAP = re.compile(r"[\s\x1e\x1a\ufeff]*")
_MAX_DEPTH = 3


def _distinct(pairs: list[tuple[str, Any]]) -> dict[str, Any]:
    if len(found := dict(pairs)) < len(pairs):
        [(key, _)] = Counter(key for key, _ in pairs).most_common(1)
        raise ValueError(f"an object has the key {json.dumps(key, ensure_ascii=False)} twice")
    return found


def _documents(text: str) -> Iterator[Any]:
    decoder, end = json.JSONDecoder(object_pairs_hook=_distinct, strict=False), 0
    while (gap := _GAP.match(text, end)) and gap.end() < len(text):
        try:
            value, end = decoder.raw_decode(text, gap.end())
        except json.JSONDecodeError as error:
            near = text[max(0, error.pos - 20) : error.pos + 20]
            raise ValueError(f"line {error.lineno} is not JSON, near {near!r}: {error.msg.lower()}") from error
        yield value


def _as_text(values: Any, _reason: str) -> pa.Array:
    return pa.array([value if value is None or isinstance(value, str) else cell_text(value) for value in values])


def _with_dates(name: str, texts: pa.Array, dayfirst: bool | None) -> Any:
    """JSON has no dates. Text is taken for them only if each value has a whole year, which `1.2.10` has not."""
    present = null_where(pc.equal(texts, ""), texts)
    if set(looks_of(present.drop_null()[:100])) != {"dates"}:
        return texts
    if not pc.all(pc.match_substring_regex(present, r"\d{4}")).as_py():
        return texts
    dates = read_dates(name, pa.chunked_array([present]), dayfirst)
    return dates if dates.null_count == present.null_count else None


def _typed(columns: Columns, options: TextOptions, trusts_text: bool) -> pa.Table:
    """Text stays text, unless it stands among numbers, or the file has nothing else and is not trusted."""
    kinds = {name: set(map(type, values)) - {type(None)} for name, values in columns.items()}
    is_untyped = not trusts_text and not any(kind & {int, float} for kind in kinds.values())
    typed: dict[str, Any] = {}
    for name, values in columns.items():
        kind = kinds[name]
        if options.na_values:
            values = [None if cell_text(value) in options.na_values else value for value in values]
        if kind == {dict} and all(value is None or is_geometry(value) for value in values):
            # As a struct, it could not hold points and polygons together.
            typed[name] = _as_text(values, "")
        elif kind == {str} and not is_untyped:
            typed[name] = _with_dates(name, pa.array(values, pa.string()), options.dayfirst)
        elif str not in kind or kind & {list, dict}:
            typed[name] = from_objects(values, nan_is_null=True, fallback=_as_text)
    loose = [name for name in columns if typed.get(name) is None]
    settings = options.na_values, options.decimal, options.dayfirst
    read = read_cells(loose, [columns[name] for name in loose], lambda row: row + 1, *settings)
    fields = [read.field(name) if name in loose else pa.field(name, typed[name].type) for name in columns]
    arrays = [read[name] if name in loose else typed[name] for name in columns]
    return pa.Table.from_arrays(arrays, schema=pa.schema(fields))


def _of_rows(rows: list[Any]) -> Columns:
    rows = [row for row in rows if row is not None]
    if rows and all(isinstance(row, list) for row in rows):
        names = rows[0]
        if not all(isinstance(name, str) for name in names) or any(looks_of(pa.array(names, pa.string()))):
            return _of_lists([f"column{index}" for index in range(len(names))], rows)
        return _of_lists(names, rows[1:])
    for number, row in enumerate(rows, 1):
        if not isinstance(row, dict):
            raise ValueError(f"rows are objects, but item {number} is {cell_text(row)[:40]}")
    return {name: [row.get(name) for row in rows] for name in dict.fromkeys(chain.from_iterable(rows))}


def _of_lists(names: list[Any], rows: list[Any]) -> Columns:
    for number, row in enumerate(rows, 1):
        if not isinstance(row, list) or len(row) != len(names):
            raise ValueError(f"it has {len(names)} columns, but row {number} is not a list of as many values")
    return _distinct([(cell_text(name), [row[index] for row in rows]) for index, name in enumerate(names)])


def _tables_in(value: dict[str, Any], depth: int = 1) -> Iterator[tuple[str, Any]]:
    """Each list of rows, and each FeatureCollection, by its path."""
    for key, inner in value.items():
        if (isinstance(inner, list) and inner and isinstance(inner[0], dict | list)) or (
            isinstance(inner, dict) and inner.get("type") == "FeatureCollection"
        ):
            yield key, inner
        elif isinstance(inner, dict) and depth < _MAX_DEPTH:
            yield from ((f"{key}.{path}", found) for path, found in _tables_in(inner, depth + 1))


def _of_keyed(value: dict[str, dict[str, Any]], layer: Layer) -> Columns:
    """An object of objects, as pandas writes by default, has either a column or a row under each key."""
    by_row = _of_rows(list(value.values()))
    by_column = {name: [inner.get(key) for key in by_row] for name, inner in value.items()}

    def mixed(columns: Columns) -> int:
        return sum(len({isinstance(cell, str) for cell in cells if cell is not None}) > 1 for cells in columns.values())

    ways = {"rows": (by_row, list(value)), "columns": (by_column, list(by_row))}
    likely = [way for way, (_, keys) in ways.items() if all(map(str.isdigit, keys))]
    if len(likely) != 1:
        likely = [way for way, (columns, _) in ways.items() if not mixed(columns)]
    columns, keys = ways[choose_layer(list(ways), layer, "reading", likely)]
    return columns if keys == list(map(str, range(len(keys)))) else {"key": keys, **columns}


def _is_aside(name: str, rows: Any) -> bool:
    """Whether it describes the data, or links to its other pages."""
    is_links = isinstance(rows, list) and isinstance(rows[0], dict) and bool(rows[0].keys() & {"rel", "href"})
    return is_links or bool(re.search(r"(?i)(^|\.)(schema|meta(data)?|fields)(\.|$)", name))


def _collections(objects: Any) -> dict[str, Any]:
    """GDAL names a layer after an object of TopoJSON only if that is a collection."""
    if not isinstance(objects, dict) or not all(isinstance(each, dict) for each in objects.values()):
        raise ValueError("a Topology holds objects by name")
    return {
        name: each if "geometries" in each else {"type": "GeometryCollection", "geometries": [each]}
        for name, each in objects.items()
    }


def _unwrapped(value: Any, layer: Layer) -> Any:
    """A list of rows, GeoJSON, or else columns, which are in a tuple."""
    if not isinstance(value, dict) or features_of(value) is not None:
        return value
    parts = list(value.values())
    names, rows = value.get("columns"), value.get("data", value.get("rows"))
    if isinstance(names, list) and isinstance(rows, list) and all(isinstance(row, list) for row in rows):
        return (_of_lists([name.get("name") if isinstance(name, dict) else name for name in names], rows),)
    tables = dict(_tables_in(value))
    if (
        parts
        and all(isinstance(part, list) and len(part) == len(parts[0]) for part in parts)
        and len(tables) < len(parts)
    ):
        return (value,)
    if len(parts) > 1 and all(isinstance(part, dict) and part.keys() & parts[0].keys() for part in parts):
        return (_of_keyed(value, layer),)
    if not tables:
        return (_of_keyed(value, layer),) if len(parts) == 1 and isinstance(parts[0], dict) else [value]
    likely = [name for name, rows in tables.items() if not _is_aside(name, rows)]
    return tables[choose_layer(list(tables), layer, "table", likely)]


def _through_gdal(value: Mapping[str, Any], driver: str, keys: list[str], layer: Layer) -> pa.Table:
    """GDAL is shown only these members, so it sees no link."""
    from .gis_files import read_layer

    scratch = Scratch()
    copy = scratch.folder() / "layer.json"
    copy.write_text(json.dumps({key: value[key] for key in keys if key in value}))
    return read_layer(f"{driver}:{copy}", layer)


@contextmanager
def _without_collecting() -> Iterator[None]:
    """JSON has no cycles, and looking for them among millions of new objects takes longer than parsing does."""
    was_on = gc.isenabled()
    gc.disable()
    try:
        yield
    finally:
        if was_on:
            gc.enable()


@_without_collecting()
def read_json(path: Path, layer: Layer, options: TextOptions) -> pa.Table:
    data = path.read_bytes()
    documents = list(_documents(data.decode(options.encoding or json.detect_encoding(data))))
    if not documents:
        raise ValueError("it is empty")
    value = documents[0]
    if len(documents) > 1 or (path.suffix.lower() in LINES_SUFFIXES and isinstance(value, dict)):
        are_pages = all(isinstance(each, list) and all(isinstance(row, dict) for row in each) for each in documents)
        value = [row for page in documents for row in page] if are_pages else documents
    elif isinstance(value, dict) and value.get("type") == "Topology":
        value["objects"] = _collections(value.get("objects"))
        return _through_gdal(value, "TopoJSON", ["type", "transform", "objects", "arcs"], layer)
    elif isinstance(value, dict) and str(value.get("geometryType")).startswith("esri"):
        keys = ["geometryType", "hasZ", "hasM", "spatialReference", "fields", "features"]
        return _through_gdal(value, "ESRIJSON", keys, layer)
    found = _unwrapped(value, layer)
    if found is value and layer is not None:
        choose_layer([path.stem], layer)
    if (features := features_of(found)) is not None:
        table = _typed(property_columns(features), options, trusts_text=True)
        field, shapes = geometry_column(found, features, table.column_names)
        return pa.Table.from_arrays([*table.columns, shapes], schema=table.schema.append(field))
    if not isinstance(found, list | tuple):
        raise ValueError("it holds one value, and no table")
    return _typed(found[0] if isinstance(found, tuple) else _of_rows(found), options, trusts_text=False)
