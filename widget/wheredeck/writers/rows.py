"""The matching rows of a layer, a part at a time, whether they are in memory or in an engine."""

from collections.abc import Generator, Iterable, Iterator, Sequence
from dataclasses import replace
from typing import Any, NamedTuple

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from ..arrow_types import is_uuid, null_where
from ..errors import WhereError
from ..geometry.geo_fields import Spatial, spatial
from ..isolation import isolated_copy
from ..progress import report
from ..sources.dataset import Dataset
from ..sources.features import free_name
from ..state import State

_PART_ROWS = 122_880
_PART_BYTES = 64 << 20
_NUMBER = r"^[-+]?(\d+\.?\d*|\.\d+)([eE][-+]?\d+)?$"


class CannotHoldError(Exception):
    """The format would lose something. Its text is the cause and the remedy."""


def cannot_hold(name: str, what: str, remedy: str = "") -> CannotHoldError:
    return CannotHoldError(
        f"the column {name} has {what}, which this format cannot hold. "
        f"Write .arrow or .parquet, {f'{remedy}, ' * bool(remedy)}or name the other columns with columns="
    )


class Rows(NamedTuple):
    #: With GeoArrow metadata on geometry, and no other.
    schema: pa.Schema
    #: Each has the schema. There may be none.
    parts: Generator[pa.Table, None, None]
    forms: dict[str, Spatial]
    #: The geometry that is drawn.
    primary: str | None


def _in_memory(state: State, names: Sequence[str]) -> Iterator[pa.Table]:
    dataset, kept = state.dataset, np.flatnonzero(state.mask)

    def values(name: str) -> Any:
        if name in dataset.problems or is_uuid(_own_type(dataset, name)):
            try:
                return dataset.unconverted(name).take(kept)
            except (TypeError, pa.ArrowException):
                raise _unwritable(dataset, name) from None
        column = dataset.column(name)
        # An isolated copy is one array, which holds 2 GiB of text at most.
        return isolated_copy(column, kept) if column.nbytes < 2**31 else column.filter(pa.array(state.mask))

    table = pa.table({name: values(name) for name in names})
    step = max(1, min(_PART_ROWS, _PART_BYTES * len(table) // max(1, table.nbytes)))
    return (table[start : start + step] for start in range(0, max(1, len(table)), step))


def _own_type(dataset: Dataset, name: str) -> pa.DataType | None:
    return None if name in dataset.spatial else dataset.frame.type(dataset.positions[name])


def _unwritable(dataset: Dataset, name: str) -> CannotHoldError:
    cause = dataset.problems[name]
    return CannotHoldError(f"{name} cannot be written, because {cause}. Convert it, or name the others with columns=")


def _degrees(column: pa.ChunkedArray) -> Any:
    """Text that is no number has no position."""
    if pa.types.is_dictionary(column.type):
        column = column.cast(column.type.value_type)
    if pa.types.is_string(column.type) or pa.types.is_large_string(column.type):
        column = pc.utf8_trim_whitespace(column)
        column = null_where(pc.invert(pc.match_substring_regex(column, _NUMBER)), column)
    return column.cast(pa.float64(), safe=False).to_numpy()


def _shapes_from(columns: Sequence[pa.ChunkedArray]) -> pa.ChunkedArray:
    """A point for a longitude and a latitude, and a line for two of each."""
    import shapely

    from ..geometry.shapes import to_wkb

    xy = np.column_stack(list(map(_degrees, columns)))
    placed, shapes = np.isfinite(xy).all(axis=1), np.full(len(xy), None)
    shapes[placed] = (
        shapely.points(xy[placed]) if len(columns) == 2 else shapely.linestrings(xy[placed].reshape(-1, 2, 2))
    )
    return to_wkb(shapes)


def _chosen(dataset: Dataset, columns: str | Iterable[str] | None) -> list[str]:
    if columns is None or columns == "all":
        return [name for name in dataset.positions if name != dataset.derived]
    names = list(dict.fromkeys([columns] if isinstance(columns, str) else columns))
    for name in names:
        if name not in dataset.positions:
            raise WhereError(f"There is no column called {name}.", "unknown-column")
    return names


def matching_rows(state: State, columns: str | Iterable[str] | None, needs_geometry: bool, task: str) -> Rows:
    dataset, position = state.dataset, state.uses["position"] or {"kind": None}
    names = _chosen(dataset, columns)
    primary, coordinates = position.get("column"), []
    if primary and needs_geometry and primary not in names:
        names.append(primary)
    forms = {name: dataset.spatial[name] for name in names if name in dataset.spatial}
    if needs_geometry and position["kind"] in ("map", "arc"):
        coordinates = [position[axis] for axis in ("x", "y", "x2", "y2") if axis in position]
        primary = free_name("geometry", names)
        forms[primary] = spatial("wkb", "OGC:CRS84")
    primary = primary if primary in forms else next(iter(forms), None)
    forms = {
        name: replace(form, is_primary=name == primary, has_no_points=None, made_from=None)
        for name, form in forms.items()
    }
    if not (names or coordinates):
        raise CannotHoldError("there are no columns")

    read = list(dict.fromkeys([*names, *coordinates]))
    if engine := dataset.engine:
        # Of the types that no clause can use, an engine gives only maps and the like as they are.
        for name in dataset.problems.keys() & read:
            if not pa.types.is_nested(engine.schema[dataset.positions[name]].type):
                raise _unwritable(dataset, name)
    total, source = (
        state.count(),
        state.pushdown.stream(state.clause, read) if state.pushdown else _in_memory(state, read),
    )

    def finished(part: pa.Table) -> pa.Table:
        written = part.select(names)
        if coordinates:
            written = written.append_column(primary, _shapes_from([part[name] for name in coordinates]))
        marks = {name: form.metadata for name, form in forms.items()}
        fields = [pa.field(field.name, field.type, metadata=marks.get(field.name)) for field in written.schema]
        return pa.Table.from_arrays(written.columns, schema=pa.schema(fields))

    def parts(part: pa.Table | None) -> Generator[pa.Table, None, None]:
        done = 0
        while part is not None:
            if len(part):
                yield part
            report(task, done := done + len(part), total)
            part = next(map(finished, source), None)

    first = finished(next(source))
    return Rows(first.schema, parts(first), forms, primary)
