"""Writes the matching rows to a file. docs/files.md says what each format holds."""

import os
from collections.abc import Callable, Iterable
from contextlib import closing
from pathlib import Path

import pyarrow as pa

from ..atomic_write import replacing
from ..state import State
from .arrow_files import write_arrow, write_parquet
from .rows import CannotHoldError, Rows, matching_rows
from .text_files import write_csv, write_geojson, write_prj


def _write_gis(rows: Rows, path: Path) -> None:
    from .gis_files import write_gis

    write_gis(rows, path)


#: For each suffix, its writer, and whether rows that are placed by other columns are given a geometry column.
FORMATS: dict[str, tuple[Callable[[Rows, Path], None], bool]] = {
    ".parquet": (write_parquet, False),
    ".geoparquet": (write_parquet, True),
    ".gpkg": (_write_gis, True),
    ".geojson": (write_geojson, True),
    ".fgb": (_write_gis, True),
    ".csv": (write_csv, False),
    ".arrow": (write_arrow, False),
    ".feather": (write_arrow, False),
}


def write(state: State, path: str | os.PathLike[str], columns: str | Iterable[str] | None) -> None:
    target = Path(path).expanduser()
    if (suffix := target.suffix.lower()) not in FORMATS:
        raise ValueError(f"Cannot write {target.name}: its name must end in one of {', '.join(FORMATS)}.")
    writer, needs_geometry = FORMATS[suffix]
    try:
        rows = matching_rows(state, columns, needs_geometry, f"Writing {target.name}")
        with closing(rows.parts), replacing(target) as draft:
            writer(rows, draft)
    except CannotHoldError as error:
        raise ValueError(f"Cannot write {target.name}: {error}.") from None
    except pa.ArrowNotImplementedError as error:
        raise ValueError(f"Cannot write {target.name}: it has no type for a column. Write .arrow. {error}") from error
    if suffix == ".csv" and target.is_file():
        write_prj(rows, target)
