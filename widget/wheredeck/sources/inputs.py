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

from ..database import interruptible
from ..errors import WhereError
from .csv_files import read_csv
from .file_frames import IpcFrame
from .frames import ArrowFrame, BatchFrame, EngineFrame, Frame, NarwhalsFrame
from .record_frame import RecordFrame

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
    return any(_is_instance(data, f"pyspark.sql.{name}", "DataFrame") for name in ("dataframe", "connect.dataframe"))


def _open_files(paths: list[str], budget: int | None, root: Path | None = None) -> Frame:
    from .parquet_files import ParquetFiles

    files = ParquetFiles(paths, root)
    if budget is None or files.num_rows <= budget:
        return ArrowFrame(files.read())
    from ..engines.parquet import ParquetEngine

    return EngineFrame(ParquetEngine(files))


def _open_file(path: Path, budget: int | None) -> Frame:
    from .parquet_reading import ParquetFrame, count_rows, open_parquet

    with open_parquet(path) as file:
        is_over = budget is not None and count_rows(file) > budget
    return _open_files([str(path)], budget, path.parent) if is_over else ParquetFrame(path)


@interruptible()
def _open_relation(relation: Any, budget: int | None) -> Frame:
    from ..engines.relation import RelationEngine, rows_within
    from .relation_frame import RelationFrame, lossless

    rows = pa.table(lossless(relation)) if budget is None else rows_within(lossless(relation), budget)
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
        return ArrowFrame(data, is_shared=True)
    if isinstance(data, pa.RecordBatch):
        return BatchFrame(pa.table(data), is_shared=True)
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
    if hasattr(data, "__arrow_c_stream__"):
        return ArrowFrame(pa.table(data), is_shared=True)
    if isinstance(data, Mapping):
        return RecordFrame(data)
    if isinstance(data, list) and all(isinstance(row, Mapping) for row in data):
        return RecordFrame.of_rows(data)
    raise TypeError(
        "Expected a dataframe, an Arrow table or stream, a DuckDB relation, or the path of a Parquet, Arrow "
        f"or CSV file, not {type(data).__name__}."
    )
