"""Parquet files, read in place."""

import re
from collections.abc import Iterable
from itertools import accumulate, pairwise
from pathlib import Path
from typing import Any
from weakref import WeakKeyDictionary

import pyarrow as pa
import pyarrow.parquet as pq
from pyarrow import types

from ..arrow_types import is_text
from ..database import connect, quote_name, quote_text
from ..geometry.geo_fields import with_listed_types
from ..scratch import Scratch
from ..sources.annotations import with_stored_orders
from ..sources.parquet_files import File, ParquetFiles
from .base import Query
from .duck import QUIET_PROGRESS, Connection, DuckDbEngine

_NANOSECONDS = {"s": 10**9, "ms": 10**6, "us": 10**3, "ns": 1}
#: A column with one of these names would hide the position of each row.
_POSITIONS = ("file_index", "file_row_number")
#: DuckDB counts by a whole number in an array for each thread, if its range is small enough. They may have this many
#: slots together, of 9 bytes each. For an aggregate by cell and step, that saves a quarter of the time.
_ARRAY_SLOTS = 1 << 26
#: A relation that the user was given holds its connection, and so keeps the temporary files that it reads.
_in_use: WeakKeyDictionary[Connection, Scratch] = WeakKeyDictionary()


def _as_declared(sql: str, kind: pa.DataType) -> str:
    """Mends the types that DuckDB reads from Parquet otherwise than from Arrow."""
    # A time that is marked as UTC, as many writers mark every time, is TIMETZ to DuckDB.
    if types.is_time(kind) and kind.unit != "ns":
        return f"CAST({sql} AS TIME)"
    # Parquet has no durations, so DuckDB sees their ticks. Printed SQL expects that only of nanoseconds.
    if not types.is_duration(kind) or kind.unit == "ns":
        return sql
    return f"to_microseconds({sql} * {_NANOSECONDS[kind.unit] // 1000})"


def _folder_names(file: File) -> tuple[str, ...]:
    """Of the folders like `year=2024`. One that DuckDB would read in another way than we do has an empty name."""
    parts = [part for part in Path(file.path).parent.parts if "=" in part]
    return tuple(part.partition("=")[0] if re.fullmatch(r"[\w .-]+=[^=?\n\\]*", part) else "" for part in parts)


class ParquetEngine(DuckDbEngine):
    """A slice counts rows in the order of the files, and then as each file has them."""

    unordered = None

    def __init__(self, source: ParquetFiles, scratch: Scratch) -> None:
        """`scratch` may hold the files."""
        self._files, self._scratch = source, scratch
        schema = with_listed_types(source.schema, [file.schema.metadata for file in source.files])
        self.schema = with_stored_orders(schema, [file.path for file in source.files])
        self.num_rows, self._labels = source.num_rows, source.schema.names
        self._spill = str(scratch.folder())
        self._database = connect()
        # By default DuckDB would keep the files' pages, in up to four fifths of the machine's memory.
        self._database.execute(
            "SET enable_external_file_cache = false; SET parquet_metadata_cache = true; "
            f"SET temp_directory = {quote_text(self._spill)}"
        )
        [(threads,)] = self._database.sql("SELECT current_setting('threads')").fetchall()
        self._array_bits = min(24, (_ARRAY_SLOTS // threads).bit_length() - 1)
        self._read_as: dict[pa.DataType, str] = {}
        self._all = self._union(range(len(source.files)))
        self._types = self._database.sql(self._all).types

    def _union(self, numbers: Iterable[int]) -> str:
        """Files that are alike share a scan. DuckDB's own union has other rules for names and types than ours."""
        alike: dict[object, list[int]] = {}
        for number in numbers:
            file = self._files.files[number]
            alike.setdefault((file.layout, _folder_names(file)), []).append(number)
        return " UNION ALL ".join(map(self._scan, alike.values()))

    def _within(self, start: int, end: int) -> str:
        """It does not filter on `file_index`, since DuckDB numbers the files anew when it skips a folder."""
        whole, parts = [], []
        for number, (first, after) in enumerate(pairwise([0, *accumulate(f.num_rows for f in self._files.files)])):
            if start <= first and after <= end:
                whole.append(number)
            elif max(start, first) < min(end, after):
                rows = f"BETWEEN {max(0, start - first)} AND {end - 1 - first}"
                parts.append((number, f"{self._scan([number])} WHERE file_row_number {rows}"))
        parts += [(whole[0], self._union(whole))] if whole else []
        return " UNION ALL ".join(sql for _, sql in sorted(parts)) or f"{self._scan([0])} WHERE FALSE"

    def _scan(self, numbers: list[int]) -> str:
        files = [self._files.files[number] for number in numbers]
        own, folders = files[0].schema, _folder_names(files[0])
        # DuckDB skips whole folders by their names, but would put a folder's value in place of a stored column's.
        taken = {name.lower() for name in (*own.names, *_POSITIONS, "")}
        by_folder = bool(self._files.partitions) and len({name.lower() for name in folders} - taken) == len(folders)
        # Every path is a pattern to DuckDB, and its statistics lose NaN rows unless it is told of them.
        paths = ", ".join(quote_text(re.sub(r"[*?[]", r"[\g<0>]", file.path)) for file in files)
        scan = (
            f"read_parquet([{paths}], can_have_nan = true, "
            f"hive_partitioning = {by_folder}, hive_types_autocast = false)"
        )
        found = self._home().sql(f"FROM {scan}").columns[: len(own)]
        names = [quote_name(f"{name} as stored" if name.lower() in _POSITIONS else name) for name in found]
        if any(name.lower() in _POSITIONS for name in found):
            scan += f" AS files({', '.join(names)})"
        reads = list(names)
        if own != self._files.stored:
            reads = [
                self._widened(names[index], own.types[index], field.type)
                if (index := own.get_field_index(field.name)) >= 0
                else "NULL"
                for field in self._files.stored
            ]
        for name, values in self._files.partitions.items():
            if by_folder and name in folders:
                text = quote_name(name)
            else:
                each = ["NULL" if value is None else quote_text(str(value)) for value in values.take(numbers).tolist()]
                text = f"[{', '.join(each)}][file_index::BIGINT + 1]"
            # A folder named `year=NULL` among numbers or dates is NULL.
            reads.append(f"TRY_CAST({text} AS {self._duckdb_type(values.type)})")
        return f"SELECT {', '.join(f'{read} AS b{index}' for index, read in enumerate(reads))} FROM {scan}"

    def _widened(self, sql: str, own: pa.DataType, joint: pa.DataType) -> str:
        if own == joint:
            return sql
        if types.is_duration(own):
            return f"{sql} * {_NANOSECONDS[own.unit] // _NANOSECONDS[joint.unit]}"
        if is_text(own.value_type if types.is_dictionary(own) else own) and "binary" in str(joint):
            return f"encode({sql})"
        return f"CAST({sql} AS {self._duckdb_type(joint)})"

    def _duckdb_type(self, kind: pa.DataType) -> str:
        if kind not in self._read_as:
            # DuckDB reads some types from Parquet otherwise than from Arrow, so it is shown a file.
            sample = Path(self._spill, f"{len(self._read_as)}.parquet")
            pq.write_table(pa.schema({"value": kind}).empty_table(), sample)
            self._read_as[kind] = str(self._database.read_parquet(str(sample)).types[0])
        return self._read_as[kind]

    def _borrow(self) -> Connection:
        connection = self._home()
        connection.execute(f"{QUIET_PROGRESS}; SET SESSION perfect_ht_threshold = {self._array_bits}")
        return connection

    def _home(self) -> Connection:
        connection = self._database.cursor()
        connection.execute("SET TimeZone = 'UTC'")
        _in_use[connection] = self._scratch
        return connection

    def _select(self, connection: Connection, query: Query) -> Any:
        self._files.check_unchanged()
        rows = self._within(*query.slice) if query.slice else self._all
        return connection.sql(self._source(query, f"({rows})", _as_declared))
