"""Brings appended values to the types that the data already has."""

from collections.abc import Collection, Mapping, Sequence
from typing import NamedTuple
from uuid import UUID

import pyarrow as pa
import pyarrow.compute as pc
from pyarrow import types

from ..arrow_types import convert, is_list, is_text, is_uuid, portable, rebuild
from .frames import Frame


class AppendedRows(NamedTuple):
    #: Each column that clauses can use, in the portable form of the frame's own type.
    columns: dict[str, pa.ChunkedArray]
    #: The same rows, with every column, as `Frame.native` takes them.
    native: Frame
    #: The labels of each dictionary-coded column, those of all earlier rows included.
    labels: dict[str, pa.Array]


def _family(kind: pa.DataType) -> object:
    if types.is_integer(kind) or types.is_floating(kind) or types.is_decimal(kind):
        return "number"
    if types.is_timestamp(kind):
        return "timestamp", kind.tz is None
    if types.is_fixed_size_binary(kind):
        return _family(pa.binary())
    return "text" if is_text(kind) else "list" if is_list(kind) else str(kind).removeprefix("large_")[:4]


def _check_nesting(given: pa.DataType, kind: pa.DataType) -> None:
    """Both are portable."""
    given, kind = (each.value_type if types.is_dictionary(each) else each for each in (given, kind))
    if types.is_null(given) or not (types.is_nested(given) or types.is_nested(kind)):
        return
    if _family(given) != _family(kind):
        raise ValueError(f"they are {given}")
    if is_list(kind):
        return _check_nesting(given.value_type, kind.value_type)
    for field in given:
        if kind.get_field_index(field.name) < 0:
            raise ValueError(f"it has no field {field.name}")
        _check_nesting(field.type, kind.field(field.name).type)


def _cast_exactly(values: pa.Array, kind: pa.DataType) -> pa.Array:
    if _family(values.type) != _family(portable(kind)):
        raise ValueError(f"they are {values.type}")
    fitted = values.cast(kind)
    # A cast to or from a float rounds without complaint.
    if types.is_floating(values.type) or types.is_floating(kind):
        kept = pc.or_(pc.equal(fitted.cast(values.type), values), pc.is_nan(values))
        if not pc.all(kept).as_py():
            raise ValueError(f"{values.filter(pc.invert(kept))[0]} would be rounded")
    return fitted


def _fit_leaf(values: pa.Array, kind: pa.DataType) -> pa.Array:
    if types.is_dictionary(values.type):
        values = values.dictionary_decode()
    if values.type == kind:
        return values
    if values.null_count == len(values):
        return pa.nulls(len(values), kind)
    if is_uuid(kind) and is_text(values.type):
        values = pa.array([None if text is None else UUID(text).bytes for text in values.to_pylist()], pa.binary(16))
    if isinstance(kind, pa.BaseExtensionType):
        stored = values.cast(pa.int8()) if kind == pa.bool8() and types.is_boolean(values.type) else values
        return pa.ExtensionArray.from_storage(kind, rebuild(stored, kind.storage_type, _fit_leaf))
    if types.is_dictionary(kind):
        return rebuild(values, kind.value_type, _fit_leaf).dictionary_encode().cast(kind)
    if types.is_run_end_encoded(kind):
        return pc.run_end_encode(rebuild(values, kind.value_type, _fit_leaf), run_end_type=kind.run_end_type)
    if types.is_list_view(kind) or types.is_large_list_view(kind):
        return pa.array(rebuild(values, pa.large_list(kind.value_type), _fit_leaf).to_pylist(), kind)
    return _cast_exactly(values, kind)


def _fit(column: pa.ChunkedArray, kind: pa.DataType) -> pa.ChunkedArray:
    """`column` as `kind`. Raises unless every value stays what it was."""
    if column.type == kind:
        return column
    if column.null_count == len(column):
        return pa.chunked_array([pa.nulls(len(column), kind)])
    column = convert(column, portable(column.type))
    _check_nesting(column.type, portable(kind))
    return pa.chunked_array([rebuild(chunk, kind, _fit_leaf) for chunk in column.chunks], kind)


def _fit_codes(column: pa.ChunkedArray, kind: pa.DataType, known: pa.Array) -> tuple[pa.ChunkedArray, pa.Array]:
    """The column as codes, which are wider than those of `kind` if the labels now need that, and all the labels."""
    values = _fit(column, kind.value_type).combine_chunks()
    labels = pa.concat_arrays([known, values.drop_null()]).unique()
    if kind.ordered and len(labels) > len(known):
        raise ValueError(f"its categories are in order, and {labels[len(known)].as_py()!r} has no place among them")
    own = known if kind.ordered else values.drop_null().unique()
    fits = len(labels) < 2 ** (kind.index_type.bit_width - types.is_signed_integer(kind.index_type))
    codes = pc.index_in(values, value_set=own).cast(kind.index_type if fits else pa.int32())
    return pa.chunked_array([pa.DictionaryArray.from_arrays(codes, own, ordered=kind.ordered)]), labels


def _holds_map(kind: pa.DataType) -> bool:
    return types.is_map(kind) or any(_holds_map(kind.field(index).type) for index in range(kind.num_fields))


def _labels_of(column: pa.ChunkedArray) -> pa.Array:
    return pa.chunked_array([chunk.dictionary for chunk in column.chunks], column.type.value_type).unique()


def fit_rows(
    frame: Frame,
    positions: Mapping[str, int],
    unusable: Collection[str],
    earlier: Sequence[AppendedRows],
    added: Frame,
    added_positions: Mapping[str, int],
) -> AppendedRows:
    """The rows of `added`, to follow `frame` and the `earlier` ones. Raises ValueError if a value would change."""
    if differing := set(added_positions) ^ set(positions):
        names = ", ".join(sorted(differing))
        raise ValueError(f"Appended rows must have the same columns as the data, but only one of them has {names}.")
    labels = dict(earlier[-1].labels) if earlier else {}
    fitted = {}
    for name, index in positions.items():
        kind, source = None if name in unusable else frame.type(index), added_positions[name]
        try:
            # Rows of dicts would be read as structs, so a map is given its own type from the start.
            if kind is None or _holds_map(kind):
                fitted[name] = frame.carry(index, added, source)
            elif types.is_dictionary(kind) and not types.is_nested(kind.value_type):
                known = labels[name] if name in labels else _labels_of(frame.column(index))
                fitted[name], labels[name] = _fit_codes(added.checked_column(source), kind, known)
            else:
                fitted[name] = _fit(added.checked_column(source), kind)
        except (pa.ArrowException, TypeError, ValueError, OverflowError) as error:
            raise ValueError(
                f"Cannot append these values to the column {name}{f', which is {kind}' if kind else ''}: {error}. "
                "Cast them first, or assign the whole table to data."
            ) from error
    native = frame.adopt(list(fitted.values()), added, [added_positions[name] for name in positions])
    columns = {}
    for name, index in positions.items():
        if name not in unusable:
            # Clauses must see the values that `filtered` will give. pandas, for one, makes a NaN a missing value.
            is_settled = name in labels or frame.spatial(index)
            column = fitted[name] if is_settled else _fit(native.column(index), frame.type(index))
            columns[name] = convert(column, portable(column.type))
    return AppendedRows(columns, native, labels)
