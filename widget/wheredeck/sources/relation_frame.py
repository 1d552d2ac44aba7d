"""A DuckDB relation's rows in Arrow, with what DuckDB's own export would lose: some types, and collations."""

from collections.abc import Iterator, Sequence
from contextlib import suppress
from typing import Any

import duckdb
import pyarrow as pa

from ..database import connect, quote_name, quote_text
from .annotations import with_enum_orders
from .collations import collation_metadata, collation_of
from .frames import ArrowFrame, Frame, Mask

#: In Arrow, a TIMETZ loses its offset, a BIT its length, and a large UHUGEINT turns negative.
_LOSSY = {"time with time zone", "bit", "uhugeint"}
#: DuckDB does not tell a value's collation, so it is found by comparing. Each of these is false for plain text.
_PROBES = {"noaccent": ("a", "= 'á'"), "nocase": ("a", "= 'A'"), "nfc": ("é", "= 'e\u0301'"), "locale": ("_", "< '0'")}


def _children(kind: Any) -> Iterator[tuple[str, Any]]:
    with suppress(duckdb.InvalidInputException):
        yield from ((name, child) for name, child in kind.children if isinstance(child, type(kind)))


def is_lossy(kind: Any) -> bool:
    return kind.id in _LOSSY or any(is_lossy(child) for _, child in _children(kind))


def _as_text(kind: Any) -> str:
    """The same type, with text in place of each part that Arrow would change."""
    if kind.id in _LOSSY or not is_lossy(kind):
        return "VARCHAR" if kind.id in _LOSSY else str(kind)
    # A union's first child is its tag.
    parts = [(name, _as_text(child)) for name, child in _children(kind)][kind.id == "union" :]
    if kind.id in ("list", "array"):
        return f"{parts[0][1]}[]"
    named = [text if kind.id in ("map", "tuple") else f"{quote_name(name)} {text}" for name, text in parts]
    return f"{kind.id}({', '.join(named)})"


def lossless(relation: Any) -> Any:
    """The relation with text for the values that Arrow would change, from which DuckDB can read them back."""
    if not any(map(is_lossy, relation.types)):
        return relation
    reads = [f"#{n}::{_as_text(kind)}" if is_lossy(kind) else f"#{n}" for n, kind in enumerate(relation.types, 1)]
    return relation.project(", ".join(f"{read} AS c{index}" for index, read in enumerate(reads)))


def _collation(sql: str, kind: Any, known: dict[str, str]) -> Any:
    """In the shape that collations.py describes. `known` has that of each text by its SQL, and gains those it lacks."""
    if kind.id in ("list", "array"):
        return _collation(f"({sql})[1]", kind.children[0][1], known)
    if kind.id == "struct":
        found = {name: _collation(f"({sql})[{quote_text(name)}]", child, known) for name, child in kind.children}
        return {name: collation for name, collation in found.items() if collation}
    return known.setdefault(sql, "") if str(kind) == "VARCHAR" else "uuid" if kind.id == "uuid" else None


def _collation_test(sql: str) -> str:
    """SQL that names the collation of what `sql` reads, such as `noaccent.nocase`."""
    cases = (f"WHEN coalesce({sql}, '{text}') {test} THEN '{name}'" for name, (text, test) in _PROBES.items())
    tests = [f"CASE {case} END" for case in cases]
    return f"concat_ws('.', {', '.join(tests)})"


def _probe(relation: Any, texts: Sequence[str]) -> list[str]:
    """The collation of what each of `texts` reads. No row is read."""
    tests = [_collation_test(f"first({sql})") for sql in texts]
    found = relation.limit(0).aggregate(", ".join(tests)).fetchall()[0]
    # A collation that drops accents passes the probe for NFC too.
    return [name.replace(".nfc", "") if "noaccent" in name else name for name in found]


def _any_collated(relation: Any, texts: Sequence[str]) -> bool:
    """One probe answers for every column, since joined text has the collation of its parts."""
    try:
        return bool(texts and _probe(relation, [f"concat({', '.join(texts)})"])[0])
    except duckdb.BinderException:  # They have different ones.
        return True


def _collations(relation: Any) -> list[Any]:
    found: dict[str, str] = {}

    def of_columns() -> list[Any]:
        return [_collation(f"#{n}", kind, found) for n, kind in enumerate(relation.types, 1)]

    plain, texts = of_columns(), list(found)
    if not _any_collated(relation, texts):
        return plain
    found.update(zip(texts, _probe(relation, texts), strict=True))
    return of_columns()


def relation_schema(relation: Any, exported: pa.Schema) -> pa.Schema:
    """`exported` is the schema of `lossless(relation)`. A column carried as text gets a type that is refused."""
    fields = []
    for field, name, kind, collation in zip(
        exported, relation.columns, relation.types, _collations(relation), strict=True
    ):
        if is_lossy(kind):
            # Not the whole type, in which an ENUM would list its labels.
            inner = kind
            while inner.id not in _LOSSY:
                inner = next(child for _, child in _children(inner) if is_lossy(child))
            described = inner.id if inner is kind else f"{kind.id} of {inner.id}"
            fields.append(pa.field(name, pa.opaque(field.type, described, "DuckDB")))
        else:
            fields.append(field.with_name(name).with_metadata((field.metadata or {}) | collation_metadata(collation)))
    return with_enum_orders(pa.schema(fields, exported.metadata), relation.types)


class RelationFrame(ArrowFrame):
    """A DuckDB relation is run once: a second run might give other rows, or another order."""

    def __init__(self, relation: Any, rows: pa.Table) -> None:
        super().__init__(pa.Table.from_arrays(rows.columns, schema=relation_schema(relation, rows.schema)))
        self._types = relation.types

    def _relation_of(self, table: pa.Table) -> Any:
        fields, columns, casts = [], [], []
        for index, (field, column, kind) in enumerate(zip(table.schema, table.columns, self._types, strict=True)):
            if is_lossy(kind):
                column = pa.chunked_array([chunk.storage for chunk in column.chunks], field.type.storage_type)
            columns.append(column)
            fields.append(field.with_name(f"c{index}").with_type(column.type))
            collation = collation_of(field) if str(kind) == "VARCHAR" else None
            collate = f" COLLATE {collation}" if collation and "locale" not in collation else ""
            casts.append(f"CAST(c{index} AS {kind}){collate} AS {quote_name(field.name or f'column{index}')}")
        rows = pa.Table.from_arrays(columns, schema=pa.schema(fields))
        return connect().from_arrow(rows).project(", ".join(casts))

    def adopt(self, columns: Sequence[Any], added: Frame, sources: Sequence[int]) -> Frame:
        """The rows pass through DuckDB, which alone knows whether some text is a UUID or one of an ENUM's labels."""
        relation = self._relation_of(self._table_of(columns))
        try:
            rows = pa.table(lossless(relation))
        except duckdb.Error as error:
            raise ValueError(
                f"Cannot append these rows, because they do not fit the relation's types: {error}"
            ) from error
        return ArrowFrame(pa.Table.from_arrays(rows.columns, schema=self._table_of(columns).schema))

    def native(self, appended: Sequence[Any], mask: Mask | None) -> Any:
        return self._relation_of(super().native(appended, mask))
