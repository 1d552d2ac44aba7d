"""Runs printed SQL on DuckDB."""

from functools import cache
from typing import Any

import numpy as np
import pyarrow as pa

from .arrow_types import map_leaves
from .database import connect
from .errors import WhereError
from .frames import Mask

_database = cache(connect)


def _nanos_as_integers(kind: pa.DataType) -> pa.DataType:
    return pa.int64() if kind == pa.duration("ns") else kind


def match(columns: dict[str, Any], num_rows: int, condition: str) -> Mask:
    """For each row, whether `condition` is true. It must have come from the SQL printer."""
    import duckdb

    arrays = {name: column.cast(map_leaves(column.type, _nanos_as_integers)) for name, column in columns.items()}
    with _database().cursor() as cursor:
        cursor.execute("SET TimeZone = 'UTC'; SET enable_progress_bar = false")
        cursor.register("source", pa.table(arrays or {"nothing": pa.nulls(num_rows)}))
        try:
            # As a projection it is never pushed into the Arrow scan, where pyarrow's rules for NaN could apply.
            result = pa.table(cursor.sql(f"SELECT coalesce({condition}, false) FROM source"))
        except duckdb.Error as error:
            raise WhereError(f"DuckDB could not run the clause: {error}", "unsupported") from error
    return np.asarray(result.column(0).to_numpy(), np.bool_)
