"""Keeps an explorer's rows from changing under it.

Arrow and Polars never write to a column, but both view the NumPy array that a column was built on, and neither says
when it does. So each column that could be such a view is copied: at once in a small table, and in a large one when
the column is first used, so that the others cost nothing.
"""

from collections.abc import Callable, Iterable
from threading import Lock

import pyarrow as pa

#: The most that is copied before it is used.
SMALL_BYTES = 8 << 20


class PendingCopies:
    """The columns of a frame that have yet to be copied. `copy` puts a copy in a column's place."""

    def __init__(self, indices: Iterable[int] = ()) -> None:
        self._indices = set(indices)
        self._lock = Lock()

    def __contains__(self, index: int) -> bool:
        return index in self._indices

    def make(self, index: int, copy: Callable[[int], None]) -> None:
        with self._lock:
            if index in self._indices:
                copy(index)
                self._indices.remove(index)


def detached(column: pa.ChunkedArray) -> pa.ChunkedArray:
    """The column, or a copy if it may view a NumPy array."""
    if not pa.types.is_primitive(column.type):
        return column
    return pa.chunked_array([pa.concat_arrays([chunk]) for chunk in column.chunks], column.type)
