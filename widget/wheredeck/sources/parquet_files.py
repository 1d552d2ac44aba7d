"""Several Parquet files as one table. It has the same columns and types whether it is collected or left in place."""

import os
import re
from collections.abc import Sequence
from pathlib import Path
from typing import NamedTuple
from urllib.parse import unquote

import numpy as np
import pyarrow as pa
import pyarrow.parquet as pq
from pyarrow import types

from ..geometry.geo_fields import Spatial, parquet_schema, spatial_field


class File(NamedTuple):
    path: str
    schema: pa.Schema
    num_rows: int
    #: Differs once the file has been written again.
    stamp: tuple[int, int]

    @property
    def layout(self) -> tuple[tuple[str, pa.DataType], ...]:
        return tuple(zip(self.schema.names, self.schema.types, strict=True))


def _stamp(path: str) -> tuple[int, int]:
    found = os.stat(path)
    return found.st_mtime_ns, found.st_size


def _describe(path: str) -> File:
    stamp = _stamp(path)
    try:
        with pq.ParquetFile(path) as file:
            return File(str(Path(path).absolute()), parquet_schema(file), file.metadata.num_rows, stamp)
    except (pa.ArrowException, OSError) as error:
        raise ValueError(f"Cannot read {path}: {error}") from error


def _wider(a: pa.DataType, b: pa.DataType) -> pa.DataType | None:
    if a == b:
        return a
    # Parquet stores a duration as its ticks, which are rescaled only at the top level.
    if any(types.is_nested(kind) and "duration[" in str(kind) for kind in (a, b)) and pa.null() not in (a, b):
        return None
    plain = [pa.schema({"": kind.value_type if types.is_dictionary(kind) else kind}) for kind in (a, b)]
    try:
        return pa.unify_schemas(plain, promote_options="permissive").types[0]
    except pa.ArrowException:
        return None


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
            if (kind := _wider(known.type, field.type)) is None:
                raise ValueError(
                    f"The column {field.name} is {known.type} in {path}, but {field.type} in {file.path}. "
                    "Convert one of them."
                )
            fields[field.name] = known.with_type(kind).with_nullable(True), path if kind == known.type else file.path
    return pa.schema([field for field, _ in fields.values()], files[0].schema.metadata)


def _folder_values(path: str) -> list[tuple[str, str | None]]:
    """The name and the value of each folder like `year=2024`."""
    named = [part.partition("=") for part in Path(path).parent.parts if "=" in part]
    return [(unquote(key), None if text == "__HIVE_DEFAULT_PARTITION__" else unquote(text)) for key, _, text in named]


def _partition(texts: Sequence[str | None]) -> pa.DictionaryArray:
    numbers = [text and re.fullmatch(r"-?[0-9]{1,10}", text) and abs(int(text)) < 2**31 for text in texts]
    is_numeric = all(number or text is None for number, text in zip(numbers, texts, strict=True))
    return pa.array(texts, pa.string()).cast(pa.int32() if is_numeric else pa.string()).dictionary_encode()


class ParquetFiles:
    def __init__(self, paths: Sequence[str], root: Path | None = None) -> None:
        """Folders below `root` that are named like `year=2024` are columns, unless the files store that column."""
        self.files = [_describe(path) for path in paths]
        self.num_rows = sum(file.num_rows for file in self.files)
        self.stored = _joint_schema(self.files)
        named = [dict(_folder_values(os.path.relpath(path, root) if root else path)) for path in paths]
        names = dict.fromkeys(name for each in named for name in each if name not in self.stored.names)
        #: A value for each file.
        self.partitions = {name: _partition([each.get(name) for each in named]) for name in names}
        added = [pa.field(name, values.type) for name, values in self.partitions.items()]
        self.schema = pa.schema([*self.stored, *added], self.stored.metadata)

    def read(self) -> pa.Table:
        paths = [file.path for file in self.files]
        stored = pq.read_table(paths, schema=self.stored, partitioning=None).columns if paths else []
        counts = np.array([file.num_rows for file in self.files], np.int64)
        added = [values.take(np.repeat(np.arange(len(paths)), counts)) for values in self.partitions.values()]
        return pa.Table.from_arrays([*stored, *added], schema=self.schema)

    def check_unchanged(self) -> None:
        for file in self.files:
            if _stamp(file.path) != file.stamp:
                raise OSError(f"{file.path} has changed since it was opened. Assign the path to data again.")
