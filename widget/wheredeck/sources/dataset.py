"""A frame and the rows appended to it, as Arrow columns with distinct names."""

from collections.abc import Iterable
from copy import copy
from typing import Any
from uuid import uuid4

import numpy as np
import pyarrow as pa

from ..arrow_types import convert, describe, portable
from ..geometry.geo_fields import Spatial
from .appending import AppendedRows, fit_rows, join_columns
from .frames import EngineFrame, Mask
from .inputs import has_engine, open_frame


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


class Dataset:
    """Immutable: `append` gives a new one, which shares the old one's memory and `id`."""

    def __init__(self, data: Any, budget: int | None = None) -> None:
        self.id = uuid4().hex
        self.frame = open_frame(data, budget)
        self.budget = budget
        self._given = data if has_engine(data) else None
        #: What holds the rows, if there are too many to collect.
        self.engine = self.frame.engine if isinstance(self.frame, EngineFrame) else None
        self.num_rows = self.frame.num_rows
        self.positions = {name: index for index, name in enumerate(_distinct_names(self.frame.labels))}
        #: Why each column that has no Arrow form has none. Its type is then null.
        self.problems: dict[str, str] = {}
        #: The form of each geometry column, as the frame has it.
        self.spatial: dict[str, Spatial] = {}
        self.schema = pa.schema([self._field(name) for name in self.positions])
        self.fields = [
            {
                "name": field.name,
                "type": describe(field.type),
                "metadata": [[key.decode(), value.decode()] for key, value in (field.metadata or {}).items()],
                "problem": self.problems.get(field.name),
            }
            for field in self.schema
        ]
        self._converted: dict[str, pa.ChunkedArray] = {}
        self._shapes: dict[str, Any] = {}
        self._appended: tuple[AppendedRows, ...] = ()

    def _field(self, name: str) -> pa.Field:
        try:
            kind = portable(self.frame.type(self.positions[name]))
            if not (form := self.frame.spatial(self.positions[name])):
                return pa.field(name, kind, metadata=self.frame.metadata(self.positions[name]))
            self.spatial[name] = form
            return pa.field(name, pa.large_binary() if form.crs else kind, metadata=form.shown.metadata)
        except (pa.ArrowException, TypeError, ValueError, OverflowError) as error:
            self.problems[name] = str(error.args[0] if error.args else error).rstrip(".")
            return pa.field(name, pa.null())

    def is_reprojected(self, name: str) -> bool:
        return name in self.spatial and self.spatial[name].crs is not None

    def _convert(self, name: str, column: pa.ChunkedArray) -> pa.ChunkedArray:
        column = convert(column, portable(column.type))
        if not self.is_reprojected(name):
            return column
        from ..geometry.shapes import in_degrees

        return in_degrees(column, self.spatial[name], name)

    def shapes(self, name: str) -> Any:
        """A geometry column as shapely objects in longitude and latitude, made once."""
        from ..geometry.shapes import to_shapes

        known = self._shapes.get(name, ())
        if len(known) < self.num_rows:
            added = to_shapes(self.column(name)[len(known) :], self.spatial[name].shown.encoding, name, len(known))
            known = np.concatenate([known, added]) if len(known) else added
            self._shapes = self._shapes | {name: known}
        return known

    def column(self, name: str) -> pa.ChunkedArray:
        if name in self.problems:
            raise ValueError(f"Cannot use the column {name}: {self.problems[name]}.")
        if name not in self._converted:
            self._converted[name] = self._convert(name, self.frame.column(self.positions[name]))
        return join_columns([self._converted[name], *(rows.columns[name] for rows in self._appended)])

    def native(self, mask: Mask | None = None) -> Any:
        return self.frame.native([rows.native for rows in self._appended], mask)

    def within(self, budget: int) -> "Dataset":
        """The same data under another row budget. It is opened again if that moves it to or from its engine."""
        if self._given is not None and not self._appended and (self.num_rows > budget) != bool(self.engine):
            return Dataset(self._given, budget)
        changed = copy(self)
        changed.budget, changed.id = budget, uuid4().hex if self.engine else self.id
        return changed

    def append(self, rows: Any) -> "Dataset":
        if self.engine:
            raise ValueError(f"The table stays in {self.engine.name}. Add the rows there, and assign data again.")
        added = Dataset(rows)
        if added.num_rows == 0:
            return self
        for name, form in self.spatial.items():
            if name in added.positions and added.spatial.get(name) != form:
                raise ValueError(
                    f"Cannot append these values to the column {name}: "
                    "they are not geometry in the same encoding and coordinate system."
                )
        fitted = fit_rows(self.frame, self.positions, self.problems, self._appended, added.frame, added.positions, rows)
        columns = {name: self._convert(name, column) for name, column in fitted.columns.items()}
        grown = copy(self)
        grown.num_rows += added.num_rows
        grown._appended += (fitted._replace(columns=columns),)
        return grown
