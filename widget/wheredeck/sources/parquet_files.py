"""Several Parquet files as one table. It has the same columns and types whether it is collected or left in place."""

import os
from collections.abc import Sequence
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path
from typing import NamedTuple

import numpy as np
import pyarrow as pa

from ..geometry.geo_fields import Spatial, spatial_field
from .hive_folders import folder_values, partition_column
from .joint_types import joint_type, may_overflow
from .parquet_reading import (
    cast_column,
    count_rows,
    extremes,
    has_int96,
    logical_schema,
    mend_int96,
    open_parquet,
    stamp_of,
)


class File(NamedTuple):
    path: str
    schema: pa.Schema
    num_rows: int
    #: Differs once the file has been written again.
    stamp: tuple[int, int]

    @property
    def layout(self) -> tuple[tuple[str, pa.DataType], ...]:
        return tuple(zip(self.schema.names, self.schema.types, strict=True))


def _describe(path: str) -> File:
    stamp = stamp_of(path)
    try:
        with open_parquet(path) as file:
            return File(str(Path(path).absolute()), logical_schema(file), count_rows(file), stamp)
    except (pa.ArrowException, OSError) as error:
        raise ValueError(f"Cannot read {path}: {error}") from error


def _check_geometry(files: Sequence[File]) -> None:
    first: dict[str, tuple[Spatial, str]] = {}
    for file in files:
        for field in file.schema:
            if form := spatial_field(field, file.schema.metadata):
                known, path = first.setdefault(field.name, (form, file.path))
                if form != known:
                    raise ValueError(
                        f"The column {field.name} has another encoding or coordinate system in {file.path} "
                        f"than in {path}. Convert one of them."
                    )


def _joint_schema(files: Sequence[File]) -> pa.Schema:
    """Every column of every file, by name, in a type that holds the values of each."""
    _check_geometry(files)
    kinds = list({file.layout: file for file in reversed(files)}.values())
    if len(kinds) < 2:
        return files[0].schema if files else pa.schema([])
    fields: dict[str, tuple[pa.Field, str]] = {}
    for file in sorted(kinds, key=files.index):
        if len(set(file.schema.names)) < len(file.schema):
            raise ValueError(f"{file.path} repeats a column's name, so its columns cannot be matched with the others'.")
        for field in file.schema:
            form = spatial_field(field, file.schema.metadata)
            known, path = fields.get(field.name, (field.with_metadata(form.metadata) if form else field, file.path))
            if (kind := joint_type(known.type, field.type)) is None:
                raise ValueError(
                    f"The column {field.name} is {known.type} in {path}, but {field.type} in {file.path}. "
                    "Convert one of them."
                )
            fields[field.name] = known.with_type(kind).with_nullable(True), path if kind == known.type else file.path
    return pa.schema([field for field, _ in fields.values()], files[0].schema.metadata)


def _check_ranges(files: Sequence[File], joint: pa.Schema) -> None:
    """A finer unit of time has a shorter range, and a double holds only some 64-bit integers."""
    for file in files:
        for index, field in enumerate(file.schema if file.schema != joint else ()):
            if may_overflow(field.type, kind := joint.field(field.name).type):
                try:
                    with open_parquet(file.path) as opened:
                        cast_column(extremes(opened, index), kind)
                except pa.ArrowInvalid as error:
                    raise ValueError(
                        f"The column {field.name} is {field.type} in {file.path}, with values that do not fit the "
                        f"{kind} of the other files. Convert one of them."
                    ) from error


class ParquetFiles:
    def __init__(self, paths: Sequence[str], root: Path | None = None) -> None:
        """Folders below `root` that are named like `year=2024` are columns, unless the files store that column."""
        self.files = [_describe(path) for path in paths]
        self.num_rows = sum(file.num_rows for file in self.files)
        self.stored = _joint_schema(self.files)
        _check_ranges(self.files, self.stored)
        named = [dict(folder_values(os.path.relpath(path, root) if root else path)) for path in paths]
        names = dict.fromkeys(name for each in named for name in each if name not in self.stored.names)
        #: A value for each file.
        self.partitions = {name: partition_column([each.get(name) for each in named]) for name in names}
        added = [pa.field(name, values.type) for name, values in self.partitions.items()]
        self.schema = pa.schema([*self.stored, *added], self.stored.metadata)

    def _read_file(self, file: File) -> pa.Table:
        with open_parquet(file.path) as opened:
            columns = opened.read().columns
            if has_int96(opened):
                columns = [mend_int96(column, file.path, index) for index, column in enumerate(columns)]
        if file.schema.names != self.stored.names:
            by_name, missing = dict(zip(file.schema.names, columns, strict=True)), [pa.nulls(file.num_rows)]
            columns = [by_name.get(name, pa.chunked_array(missing)) for name in self.stored.names]
        return pa.Table.from_arrays(list(map(cast_column, columns, self.stored.types)), schema=self.stored)

    def read(self) -> pa.Table:
        with ThreadPoolExecutor(pa.io_thread_count(), "wheredeck-read") as threads:
            tables = list(threads.map(self._read_file, self.files))
        stored = pa.concat_tables(tables).columns if tables else []
        counts = np.array([file.num_rows for file in self.files], np.int64)
        added = [values.take(np.repeat(np.arange(len(tables)), counts)) for values in self.partitions.values()]
        return pa.Table.from_arrays([*stored, *added], schema=self.schema)

    def check_unchanged(self) -> None:
        for file in self.files:
            if stamp_of(file.path) != file.stamp:
                raise OSError(f"{file.path} has changed since it was opened. Assign the path to data again.")
