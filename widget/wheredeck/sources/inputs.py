"""Recognises what the user passed as data."""

import os
import sys
from collections.abc import Mapping
from glob import glob
from numbers import Real
from pathlib import Path
from typing import Any

import narwhals.stable.v2 as nw
import pyarrow as pa

from ..errors import WhereError
from .csv_files import read_csv
from .file_frames import IpcFrame, ParquetFrame
from .frames import ArrowFrame, BatchFrame, EngineFrame, Frame, NarwhalsFrame, RelationFrame

_TEXT_SUFFIXES = {".csv", ".tsv", ".txt"}
#: The most rows that are collected from a source that has an engine.
BUDGET = 20_000_000


def checked_budget(budget: Any) -> int:
    if isinstance(budget, bool) or not isinstance(budget, Real) or not 0 <= float(budget) < 2**53:
        raise WhereError(f"budget is a number of rows, not {budget!r}.", "type")
    return int(float(budget))


def _is_instance(value: object, module: str, name: str) -> bool:
    """Asks without importing: nothing can be of a library's type before the library is loaded."""
    return module in sys.modules and isinstance(value, getattr(sys.modules[module], name))


def _is_spark(data: object) -> bool:
    return _is_instance(data, "pyspark.sql.dataframe", "DataFrame")


def _open_files(paths: list[str], budget: int | None, root: Path | None = None) -> Frame:
    from .parquet_files import ParquetFiles

    files = ParquetFiles(paths, root)
    if budget is None or files.num_rows <= budget:
        return ArrowFrame(files.read())
    from ..engines.parquet import ParquetEngine

    return EngineFrame(ParquetEngine(files))


def _open_file(path: Path, budget: int | None) -> Frame:
    import pyarrow.parquet as pq

    is_over = budget is not None and pq.read_metadata(path).num_rows > budget
    return _open_files([str(path)], budget, path.parent) if is_over else ParquetFrame(path)


def _open_relation(relation: Any, budget: int | None) -> Frame:
    from ..engines.relation import RelationEngine, rows_within

    rows = pa.table(relation) if budget is None else rows_within(relation, budget)
    return EngineFrame(RelationEngine(relation)) if rows is None else RelationFrame(relation, rows)


def _is_data(path: str) -> bool:
    """As in a folder, files such as Spark's `_SUCCESS` are left out."""
    return os.path.isfile(path) and not os.path.basename(path).startswith("_")


def _open_path(path: Path, budget: int | None) -> Frame:
    if path.is_dir():
        from pyarrow.dataset import dataset

        return _open_files(dataset(path, pa.schema([]), "parquet").files, budget, path)
    if not path.exists() and (matches := sorted(filter(_is_data, glob(str(path), recursive=True)))):
        return _open_files(matches, budget)
    with path.open("rb") as file:
        start = file.read(6)
    try:
        if start.startswith(b"PAR1"):
            return _open_file(path, budget)
        if start.startswith((b"ARROW1", b"\xff\xff\xff\xff")):
            # Not mapped: writing to a mapped file would crash the kernel.
            return IpcFrame(pa.py_buffer(path.read_bytes()))
    except (pa.ArrowException, OSError) as error:
        raise ValueError(f"Cannot read {path}: {error}") from error
    if _TEXT_SUFFIXES.intersection(suffix.lower() for suffix in path.suffixes):
        return ArrowFrame(read_csv(path))
    raise ValueError(f"{path} is not a Parquet or Arrow file, and its name does not end in .csv, .tsv or .txt.")


def has_engine(data: Any) -> bool:
    """Whether the row budget may bear on how it is opened."""
    return isinstance(data, str | os.PathLike) or _is_instance(data, "duckdb", "DuckDBPyRelation") or _is_spark(data)


def open_frame(data: Any, budget: int | None = None) -> Frame:
    """A source that has an engine stays there if it has more rows than `budget`."""
    if isinstance(data, str | os.PathLike):
        return _open_path(Path(data).expanduser(), budget)
    if isinstance(data, pa.Table):
        return ArrowFrame(data)
    if isinstance(data, pa.RecordBatch):
        return BatchFrame(pa.table(data))
    if _is_instance(data, "pandas", "DataFrame"):
        from .pandas_frame import PandasFrame

        return PandasFrame(data)
    if _is_instance(data, "duckdb", "DuckDBPyRelation"):
        return _open_relation(data, budget)
    if _is_spark(data):
        from ..engines.spark import open_spark

        return open_spark(data, budget)
    if isinstance(known := nw.from_native(data, pass_through=True), nw.DataFrame | nw.LazyFrame):
        return NarwhalsFrame(known)
    if hasattr(data, "__arrow_c_stream__") or isinstance(data, Mapping):
        return ArrowFrame(pa.table(data))
    if isinstance(data, list) and all(isinstance(row, Mapping) for row in data):
        names = dict.fromkeys(name for row in data for name in row)
        return ArrowFrame(pa.table({name: [row.get(name) for row in data] for name in names}))
    raise TypeError(
        "Expected a dataframe, an Arrow table or stream, a DuckDB relation, or the path of a Parquet, Arrow "
        f"or CSV file, not {type(data).__name__}."
    )
