"""Marks text that is not compared byte by byte. src/columns/collations.ts reads the mark."""

import json
from typing import Any

import pyarrow as pa

from ..arrow_types import is_list, is_uuid

#: Its value is JSON: the name of a collation, or for a struct an object with one for some of its fields.
#: A list has that of its items.
COLLATION = b"wheredeck:collation"


def collation_metadata(collation: Any) -> dict[bytes, bytes]:
    return {COLLATION: json.dumps(collation).encode()} if collation else {}


def collation_of(field: pa.Field) -> Any:
    return json.loads((field.metadata or {}).get(COLLATION, "null"))


def uuid_collation(kind: pa.DataType) -> Any:
    """Clauses see a UUID as text, which is equal to each other way of writing it."""
    if is_list(kind) or pa.types.is_dictionary(kind):
        return uuid_collation(kind.value_type)
    if pa.types.is_struct(kind):
        return {field.name: found for field in kind if (found := uuid_collation(field.type))}
    return "uuid" if is_uuid(kind) else None
