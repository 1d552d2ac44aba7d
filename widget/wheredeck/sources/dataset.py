"""A frame and the rows appended to it, as Arrow columns with distinct names."""

import json
from collections.abc import Collection, Iterable, Mapping, Sequence
from contextlib import suppress
from copy import copy
from dataclasses import replace
from itertools import chain
from typing import TYPE_CHECKING, Any
from uuid import uuid4

import numpy as np
import pyarrow as pa

from ..arrow_types import convert, describe, join_columns, portable
from ..geometry.geo_fields import Spatial, lacks_points
from .annotations import AGGREGATES, annotations
from .appending import AppendedRows, fit_rows
from .frames import EngineFrame, Mask
from .inputs import has_engine, open_frame
from .variables import variable_of

if TYPE_CHECKING:
    from .converted import Conversion


def _distinct_names(labels: Iterable[Any]) -> list[str]:
    parts = [label if isinstance(label, tuple) else (label,) for label in labels]
    texts = ["_".join(filter(None, map(str, label))) or f"column{i}" for i, label in enumerate(parts)]
    taken = set(texts)
    names: dict[str, None] = {}
    for text in texts:
        name, number = text, 0
        while name in names or (number and name in taken):
            number += 1
            name = f"{text}_{number}"
        names[name] = None
    return list(names)


def _portable(column: pa.ChunkedArray) -> pa.ChunkedArray:
    return convert(column, portable(column.type))


def _system_of(form: Spatial) -> dict[str, Any]:
    if not form.crs:
        return {}
    from ..geometry.systems import describe_system

    return describe_system(form.crs)


class Dataset:
    """Immutable: `append` gives a new one, which shares the old one's memory and `id`."""

    #: These three are for `ConvertedDataset`: what was asked of it, how each column is made, and the one that is added.
    requests: Sequence[Any] = []
    conversions: Mapping[str, "Conversion"] = {}
    derived: str | None = None

    def __init__(self, data: Any, budget: int | None = None) -> None:
        self.id = uuid4().hex
        self.frame = open_frame(data, budget)
        self.budget = budget
        self.variable = variable_of(data)
        self._given = data if has_engine(data) else None
        #: What holds the rows, if there are too many to collect.
        self.engine = self.frame.engine if isinstance(self.frame, EngineFrame) else None
        self.num_rows = self.frame.num_rows
        self.positions = {name: index for index, name in enumerate(_distinct_names(self.frame.labels))}
        #: Why each column that has no Arrow form has none. Its type is then null.
        self.problems: dict[str, str] = {}
        #: The form of each geometry column, as the frame has it.
        self.spatial: dict[str, Spatial] = {}
        #: The value of each aggregate that has been worked out, as text, by its key.
        self.aggregates: dict[str, str | None] = {}
        self._converted: dict[str, pa.ChunkedArray] = {}
        self._shapes: dict[tuple[str, bool], Any] = {}
        self._kinds: dict[tuple[str, int], list[str]] = {}
        self._in_degrees: dict[str, pa.ChunkedArray] = {}
        self._appended: tuple[AppendedRows, ...] = ()
        guesses = {name: field for name in self.positions if (field := self._guessed_field(name))}
        #: The columns whose fields come from a sample, until `confirmed` has looked at all their values.
        self.guessed = frozenset(guesses)
        self._describe([guesses.get(name) or self._field(name) for name in self.positions])

    def _describe(self, fields: list[pa.Field]) -> None:
        self.schema = pa.schema(fields)
        self.fields = [
            {
                "name": field.name,
                "type": describe(field.type),
                "metadata": [[key.decode(), value.decode()] for key, value in (field.metadata or {}).items()],
                "problem": self.problems.get(field.name),
            }
            for field in self.schema
        ]

    def _guessed_field(self, name: str) -> pa.Field | None:
        if (kind := self.frame.guess(self.positions[name])) is not None:
            with suppress(pa.ArrowException, TypeError, ValueError):
                return pa.field(name, portable(kind), metadata=annotations(portable(kind), {}, None))
        return None

    def confirmed(self, names: Collection[str] | None = None) -> "Dataset":
        """With the true fields of these columns, or of all. If a guess was wrong, it is another table to browsers."""
        if not (doubted := self.guessed if names is None else self.guessed.intersection(names)):
            return self
        sure = copy(self)
        sure.problems, sure.spatial, sure.guessed = dict(self.problems), dict(self.spatial), self.guessed - doubted
        sure._describe([sure._field(field.name) if field.name in doubted else field for field in self.schema])
        if sure.fields == self.fields:
            self.guessed = sure.guessed
            return self
        sure.id, sure.aggregates, sure.requests = uuid4().hex, {}, []
        return sure

    def _field(self, name: str) -> pa.Field:
        try:
            kind = portable(self.frame.type(self.positions[name]))
            if not (form := self.frame.spatial(self.positions[name])):
                index = self.positions[name]
                read = None if self.engine else lambda: self.frame.column(index)
                return pa.field(name, kind, metadata=annotations(kind, self.frame.metadata(index), read))
            if form.has_no_points is None and not self.engine:
                form = replace(form, has_no_points=lacks_points(self.column(name), form.encoding))
            self.spatial[name] = form
            return pa.field(name, kind, metadata=self._spatial_metadata(form))
        except (pa.ArrowException, TypeError, ValueError, OverflowError) as error:
            self.problems[name] = str(error.args[0] if error.args else error).rstrip(".")
            return pa.field(name, pa.null())

    @staticmethod
    def _spatial_metadata(form: Spatial) -> dict[bytes, bytes]:
        return form.metadata_with(**_system_of(form))

    @property
    def plain(self) -> "Dataset":
        """With each column as its source has it."""
        return self

    def stored_type(self, name: str) -> pa.DataType:
        """The type in which an engine gives a column. `converted` takes such values to the schema's type."""
        return self.schema.field(name).type

    def converted(self, name: str, stored: pa.ChunkedArray) -> pa.ChunkedArray:
        return stored

    def is_reprojected(self, name: str) -> bool:
        """Whether it is geometry in another system than longitude and latitude, which can be put into those."""
        return name in self.spatial and bool(_system_of(self.spatial[name]))

    def shapes(self, name: str, in_degrees: bool = False) -> Any:
        """A geometry column as shapely objects, in its own system or in longitude and latitude. They are made once."""
        from ..geometry.shapes import to_shapes

        in_degrees = in_degrees and self.is_reprojected(name)
        known = self._shapes.get((name, in_degrees), ())
        if not len(known) and not in_degrees and name not in self.conversions:
            known = self.frame.shapes(self.positions[name])
            self._shapes = self._shapes | {(name, False): known}
        if len(known) < self.num_rows:
            if in_degrees:
                added = to_shapes(self.in_degrees(name)[len(known) :], "wkb", name, len(known))
            else:
                added = self._read_shapes(name, len(known))
            known = np.concatenate([known, added]) if len(known) else added
            self._shapes = self._shapes | {(name, in_degrees): known}
        return known

    def _read_shapes(self, name: str, start: int) -> Any:
        from ..geometry.shapes import to_shapes

        return to_shapes(self.column(name, start), self.spatial[name].encoding, name, start)

    def kinds(self, name: str) -> list[str]:
        """Which of points, lines and polygons a geometry column has."""
        from ..geometry.parts import kinds_in

        key = name, self.num_rows
        if key not in self._kinds:
            self._kinds = self._kinds | {key: kinds_in(self.shapes(name))}
        return self._kinds[key]

    def in_degrees(self, name: str) -> pa.ChunkedArray:
        """A column that `is_reprojected`, as WKB in longitude and latitude. It is made once."""
        from ..geometry.reprojection import column_to_degrees
        from ..geometry.shapes import to_shapes, to_wkb

        known = self._in_degrees.get(name, pa.chunked_array([], pa.large_binary()))
        if len(known) < self.num_rows:
            form = self.spatial[name]
            shapes = to_shapes(self.column(name)[len(known) :], form.encoding, name, len(known))
            added = to_wkb(column_to_degrees(shapes, form, name, len(known)))
            known = pa.chunked_array(known.chunks + added.chunks)
            self._in_degrees = self._in_degrees | {name: known}
        return known

    def column(self, name: str, start: int = 0) -> pa.ChunkedArray:
        """From the row `start` on. Appended parts that lie before it cost nothing."""
        sure = self.confirmed([name])
        if name in sure.problems or sure is not self:
            cause = sure.problems.get(name, "it has another type than a sample of it had")
            raise ValueError(f"Cannot use the column {name}: {cause}.")
        if name not in self._converted:
            self._converted[name] = _portable(self.frame.column(self.positions[name]))
        parts, first = [], self.num_rows
        for part in chain((rows.columns[name] for rows in reversed(self._appended)), [self._converted[name]]):
            parts.append(part)
            if (first := first - len(part)) <= start and start > 0:
                break
        joined = join_columns(parts[::-1])
        return joined[start - first :] if start else joined

    def extends(self, other: "Dataset") -> bool:
        """Whether it is `other` after one append."""
        return (
            self.frame is other.frame
            and self.conversions is other.conversions
            and len(self._appended) == len(other._appended) + 1
        )

    def unconverted(self, name: str) -> pa.ChunkedArray:
        """A column in the source's own Arrow type, even if no clause can use it. Raises TypeError if it has none."""
        frames = [self.frame, *(rows.native for rows in self._appended)]
        return join_columns([frame.checked_column(self.positions[name]) for frame in frames])

    def native(self, mask: Mask | None = None) -> Any:
        return self.frame.native([rows.native for rows in self._appended], mask)

    def within(self, budget: int) -> "Dataset":
        """The same data under another row budget. It is opened again if that moves it to or from its engine."""
        if self._given is not None and not self._appended and (self.num_rows > budget) != bool(self.engine):
            return Dataset(self._given, budget)
        changed = copy(self)
        changed.budget, changed.id = budget, uuid4().hex if self.engine else self.id
        return changed

    def as_part(self, aggregates: dict[str, str | None]) -> "Dataset":
        """The same rows, as only part of a table that has these aggregates. A page then works out no others."""
        part = copy(self)
        part.aggregates = dict(aggregates)
        note = {AGGREGATES: json.dumps(part.aggregates)}
        part._describe([field.with_metadata((field.metadata or {}) | note) for field in self.schema])
        return part

    def append(self, rows: Any) -> "Dataset":
        if self.engine:
            raise ValueError(f"The table stays in {self.engine.name}. Add the rows there, and assign data again.")
        if (sure := self.confirmed()) is not self:
            return sure.append(rows)
        added = Dataset(rows).confirmed()
        if added.num_rows == 0:
            return self
        for name, form in self.spatial.items():
            if name in added.positions and added.spatial.get(name) != form:
                raise ValueError(
                    f"Cannot append these values to the column {name}: "
                    "they are not geometry in the same encoding and coordinate system."
                )
        fitted = fit_rows(self.frame, self.positions, self.problems, self._appended, added.frame, added.positions)
        columns = {name: _portable(column) for name, column in fitted.columns.items()}
        grown = copy(self)
        grown.aggregates = {}
        grown.num_rows += added.num_rows
        grown._appended += (fitted._replace(columns=columns),)
        for name, form in self.spatial.items():
            if form.has_no_points and not added.spatial[name].has_no_points:
                grown._allow_points(name)
        return grown

    def _allow_points(self, name: str) -> None:
        """This changes the schema, so browsers must take it for another table."""
        form = replace(self.spatial[name], has_no_points=False)
        self.id, self.spatial = uuid4().hex, self.spatial | {name: form}
        changed = self.schema.field(name).with_metadata(self._spatial_metadata(form))
        self._describe([changed if field.name == name else field for field in self.schema])
