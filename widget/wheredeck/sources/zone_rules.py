"""DuckDB's rules for a time zone, as a table for src/types/zones.ts. A browser's own may be older or newer."""

import re
from datetime import UTC, datetime
from functools import cache
from typing import Any

import numpy as np
import pyarrow as pa

from ..database import connect, quote_text

# No zone changed its clocks before the first year, and the rules of the last 28 years repeat for ever.
_START, _END = (int(datetime(year, 1, 1, tzinfo=UTC).timestamp()) for year in (1840, 2129))
#: No zone changes its offset twice within this many seconds, which is three days.
_WINDOW = 2**18


@cache
def rules_of(zone: str) -> dict[str, list[int]] | None:
    """The seconds at which the offset changes, and the offsets between them. None for a fixed or unknown zone."""
    if re.fullmatch(r"[-+\d:]+|(?i:(Etc/)?(UTC|GMT|Z))", zone):
        return None
    import duckdb

    with connect() as database:

        def offsets_at(seconds: Any) -> Any:
            instants = database.from_arrow(pa.table({"s": seconds}))
            offsets = instants.project(f"epoch(timezone({quote_text(zone)}, to_timestamp(s)))::BIGINT - s")
            return pa.table(offsets).column(0).to_numpy()

        starts = np.arange(_START, _END + _WINDOW, _WINDOW)
        try:
            offsets = offsets_at(starts)
        except duckdb.Error:
            return None
        changing = np.flatnonzero(np.diff(offsets))
        # Each round finds, in every window at once, the last of eight points that still has the old offset.
        last, step = starts[changing], _WINDOW
        while len(last) and (step := step // 8):
            points = last[:, None] + step * np.arange(1, 8)
            last = last + step * (offsets_at(points.ravel()).reshape(-1, 7) == offsets[changing, None]).sum(axis=1)
    return {"changes": (last + 1).tolist(), "offsets": offsets[np.append(0, changing + 1)].tolist()}
