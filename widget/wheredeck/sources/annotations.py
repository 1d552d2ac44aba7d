"""What a clause must know of a column beyond its Arrow type, as field metadata. src/columns/annotations.ts reads it."""

import json
from collections.abc import Callable, Collection, Iterator, Sequence
from itertools import islice
from typing import Any

import pyarrow as pa
import pyarrow.compute as pc
from pyarrow import types

from ..arrow_types import is_list, is_text
from .zone_rules import rules_of

#: The labels of an ordered category, least first. For a struct or a list, those of its children by position.
CATEGORIES = b"wheredeck:categories"
#: The value that kept a column of a CSV file from being dates, times or numbers.
STRAY = b"wheredeck:stray"
ZONES = b"wheredeck:zones"
#: Marks rows that are only part of a table, and holds its aggregates.
AGGREGATES = b"wheredeck:aggregates"

Metadata = dict[bytes, bytes]
#: Labels, None if no one order is known, or a dict of children's. An empty dict says that there are no categories.
Categories = list[str] | dict[str, Any] | None


def _encoded(key: bytes, value: Any) -> Metadata:
    return {} if value == {} else {key: json.dumps(value, separators=(",", ":")).encode()}


def _parts(kind: pa.DataType) -> Iterator[pa.DataType]:
    yield kind
    for child in (
        [kind.value_type] if types.is_dictionary(kind) else [kind.field(i).type for i in range(kind.num_fields)]
    ):
        yield from _parts(child)


def _holds_ordered(kind: pa.DataType) -> bool:
    return any(types.is_dictionary(part) and part.ordered for part in _parts(kind))


def _children(values: pa.Array) -> list[pa.Array]:
    return values.flatten() if types.is_struct(values.type) else [values.flatten()] if is_list(values.type) else []


def _as_text(values: pa.Array) -> list[str]:
    return list(values.unique().drop_null().cast(pa.large_string()).to_pylist())


def _labels(dictionaries: Sequence[pa.Array]) -> Categories:
    """The longest dictionary gives the order, if the others agree with it. Numbers that ascend need none."""
    is_textual = all(is_text(each.type) or types.is_string_view(each.type) for each in dictionaries)
    try:
        if not is_textual and all(each.equals(each.sort()) for each in dictionaries):
            return {}
        distinct = [each for i, each in enumerate(dictionaries) if i == 0 or not each.equals(dictionaries[i - 1])]
        lists = [_as_text(each.cast(pa.large_string())) for each in distinct]
    except pa.ArrowException:
        return None
    longest = max(lists, key=len, default=[])
    # Each `in` moves its iterator on, so this asks whether the labels come in the same order.
    rests = [iter(longest) for _ in lists]
    return (
        longest if all(label in rest for labels, rest in zip(lists, rests, strict=True) for label in labels) else None
    )


def _categories(kind: pa.DataType, chunks: Sequence[pa.Array]) -> Categories:
    if not _holds_ordered(kind):
        return {}
    if types.is_dictionary(kind):
        return _labels([chunk.dictionary for chunk in chunks])
    children = [_children(chunk) for chunk in chunks]
    found = (_categories(kind.field(i).type, [each[i] for each in children if each]) for i in range(kind.num_fields))
    return {str(i): each for i, each in enumerate(found) if each != {}}


def annotations(kind: pa.DataType, given: Metadata, read: Callable[[], pa.ChunkedArray] | None) -> Metadata:
    """A column's metadata. `given` is what its source says, and `read` gives its values unless an engine holds them."""
    zones = {part.tz: rules_of(part.tz) for part in _parts(kind) if types.is_timestamp(part) and part.tz}
    found = {key: value for key, value in given.items() if key not in (ZONES, AGGREGATES)}
    if read and _holds_ordered(kind):
        column = read()
        found.pop(CATEGORIES, None)
        found |= _encoded(CATEGORIES, _categories(column.type, column.chunks))
    return found | _encoded(ZONES, {zone: rules for zone, rules in zones.items() if rules})


def _with_categories(schema: pa.Schema, each: Sequence[Categories]) -> pa.Schema:
    fields = [
        field if found == {} else field.with_metadata((field.metadata or {}) | _encoded(CATEGORIES, found))
        for field, found in zip(schema, each, strict=True)
    ]
    return pa.schema(fields, schema.metadata)


def _enum_labels(kind: Any) -> Categories:
    if kind.id == "enum":
        return list(kind.children[0][1])
    children = kind.children if kind.id == "struct" else kind.children[:1] if kind.id in ("list", "array") else []
    return {str(i): found for i, (_, child) in enumerate(children) if (found := _enum_labels(child)) != {}}


def with_enum_orders(schema: pa.Schema, duckdb_types: Sequence[Any]) -> pa.Schema:
    """DuckDB gives an ENUM to Arrow as a dictionary that is not marked as ordered."""
    return _with_categories(schema, [_enum_labels(kind) for kind in duckdb_types])


def with_stored_orders(schema: pa.Schema, paths: Sequence[str]) -> pa.Schema:
    """Parquet keeps the order of categories in its dictionary pages, so this reads the first row of each file."""
    import pyarrow.parquet as pq

    chunks: dict[str, list[pa.Array]] = {field.name: [] for field in schema if _holds_ordered(field.type)}
    for path in paths if chunks else ():
        with pq.ParquetFile(path) as file:
            names = [name for name in chunks if name in file.schema_arrow.names]
            for batch in islice(file.iter_batches(1, columns=names), 1):
                for name in names:
                    chunks[name].append(batch.column(name))
    return _with_categories(schema, [_categories(field.type, chunks.get(field.name, [])) for field in schema])


def stray_metadata(expected: str, value: str, line: int) -> Metadata:
    return _encoded(STRAY, {"expected": expected, "value": value, "line": line})


def without_values(field: pa.Field) -> pa.Field:
    """The field with no value of any row in its metadata."""
    metadata = {key: value for key, value in (field.metadata or {}).items() if key != CATEGORIES}
    if STRAY in metadata:
        metadata |= _encoded(STRAY, {"expected": json.loads(metadata[STRAY])["expected"]})
    return field.with_metadata(metadata)


def _leaves(categories: Categories, values: pa.Array) -> Iterator[tuple[list[str], pa.Array]]:
    """Each list of labels, with the values that it orders."""
    if isinstance(categories, list):
        yield categories, values
    elif categories:
        for index, inner in categories.items():
            yield from _leaves(inner, _children(values)[int(index)])


def exported_fields(fields: Sequence[pa.Field], arrays: Sequence[pa.Array], named: Collection[str]) -> list[pa.Field]:
    """Fields for the rows in `arrays`. They keep only the categories that those rows hold or that are `named`."""
    categories = [json.loads((field.metadata or {}).get(CATEGORIES, "{}")) for field in fields]
    leaves = [
        (labels, tuple(labels), values)
        for pair in zip(categories, arrays, strict=True)
        for labels, values in _leaves(*pair)
    ]
    # Columns that have the same categories keep the same ones, so that they can still be compared.
    kept: dict[tuple[str, ...], set[str]] = {}
    for _, order, values in leaves:
        kept.setdefault(order, set(named)).update(_as_text(pc.cast(values, pa.large_string())))
    for labels, order, _ in leaves:
        labels[:] = [label for label in order if label in kept[order]]
    return list(_with_categories(pa.schema(map(without_values, fields)), categories))
