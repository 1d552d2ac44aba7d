"""Leaves out the parts of a nested column that are not in use, so that they do not travel."""

from collections.abc import Sequence
from typing import Any

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc
from pyarrow import types

from ..arrow_types import as_entries, is_list

#: The struct fields and map keys that lead to a part. Lists are passed through.
Path = Sequence[str]


def checked_paths(given: Any) -> tuple[tuple[str, ...], ...]:
    """From a browser. With none, the whole column is meant."""
    paths = [[]] if given is None else given
    if isinstance(paths, list) and all(isinstance(p, list) and all(isinstance(s, str) for s in p) for p in paths):
        return tuple(map(tuple, paths))
    raise ValueError("The parts of a column are lists of names.")


def _offsets(lengths: Any) -> Any:
    return np.concatenate([[0], np.cumsum(lengths)])


def only_parts(array: pa.Array, paths: Sequence[Path]) -> pa.Array:
    """A struct's other fields become NULL, which takes no room and leaves each field its place."""
    kind, mask = array.type, array.is_null() if array.null_count else None
    if not paths:
        return pa.nulls(len(array))
    if not all(paths):
        return array
    if types.is_struct(kind) and kind.num_fields:
        children = [
            only_parts(child, [path[1:] for path in paths if path[0] == field.name])
            for field, child in zip(kind, array.flatten(), strict=True)
        ]
        return pa.StructArray.from_arrays(children, [field.name for field in kind], mask=mask)
    if is_list(kind):
        lengths = pc.list_value_length(array).fill_null(0).to_numpy()
        return pa.ListArray.from_arrays(_offsets(lengths), only_parts(array.flatten(), paths), mask=mask)
    if not types.is_map(kind):
        return array
    entries = array.view(as_entries(kind))
    keys, values = entries.flatten().flatten()
    kept = pc.is_in(keys, pa.array([path[0] for path in paths]))
    ends = _offsets(pc.list_value_length(entries).fill_null(0).to_numpy())
    offsets = _offsets(kept.to_numpy(zero_copy_only=False))[ends]
    values = only_parts(values.filter(kept), [path[1:] for path in paths])
    return pa.MapArray.from_arrays(offsets, keys.filter(kept), values, mask=mask)
