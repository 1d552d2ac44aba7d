"""Opens a file, a folder or a pattern. docs/files.md lists the formats."""

import csv
import os
import re
import zlib
from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from dataclasses import dataclass, field, replace
from glob import glob
from pathlib import Path, PurePosixPath
from typing import Any
from zipfile import BadZipFile, ZipFile

import pyarrow as pa

from ..scratch import Scratch
from .archives import COMPRESSED, decompress, extract, is_hidden
from .csv_files import TextOptions, read_text
from .csv_parts import has_more_lines, write_parts
from .file_frames import IpcFrame
from .frames import ArrowFrame, EngineFrame, Frame
from .json_files import LINES_SUFFIXES, read_json
from .layers import Layer, choose_layer

_FORMATS = {
    "parquet": (".parquet", ".geoparquet", ".pq", ".parq"),
    "arrow": (".arrow", ".arrows", ".feather", ".ipc"),
    "text": (".csv", ".tsv", ".txt"),
    "json": (".json", ".geojson", ".topojson", *LINES_SUFFIXES),
    "workbook": (".xlsx", ".xlsm", ".xlsb", ".xls", ".ods"),
    "gis": (".shp", ".gpkg", ".fgb", ".kml", ".gpx"),
    "zip": (".zip", ".kmz", ".shz"),
}
#: What comes with data in an archive, such as `roads.shp.xml`.
_NOT_DATA = re.compile(r"(?i)\.(xml|lock)$|(^|/)(read_?me|licen[sc]e|datapackage)[^/]*\.(txt|json)$")
_VALUE_OPTIONS = {"na_values", "decimal", "dayfirst"}
#: The options that bear on each format but text, which takes them all.
_OPTIONS = {
    "json": {"encoding", *_VALUE_OPTIONS},
    "workbook": {"header", "skip_lines", "pad", *_VALUE_OPTIONS},
    "gis": {"encoding"},
}


@dataclass(frozen=True)
class File:
    """A path, and how to read it."""

    path: Path
    layer: Layer = None
    options: TextOptions = field(default_factory=TextOptions)


class UnreadableError(ValueError):
    """Its message names the file."""


@contextmanager
def naming(name: str, kind: str | None = "text") -> Iterator[None]:
    """Readers raise the bare cause, in the words for a CSV file."""
    call = "wheredeck.read_csv" if kind == "text" else "wheredeck.read"
    try:
        yield
    except (UnreadableError, FileNotFoundError, PermissionError):
        raise
    except UnicodeDecodeError as error:
        raise UnreadableError(
            f"Cannot read {name}: it is not UTF-8, or the encoding given. Save it as {'CSV ' * (kind == 'text')}UTF-8, "
            f'or name its encoding: {call}(path, encoding="cp1252"), or "utf-16".'
        ) from error
    except (ValueError, OSError, RecursionError, csv.Error, pa.ArrowException, BadZipFile, zlib.error) as error:
        cause = str(error).rstrip(".").replace("wheredeck.read_csv", call)
        cause = re.sub(r"^line\b", "row", cause) if kind == "workbook" else cause
        raise UnreadableError(f"Cannot read {name}: {cause}.") from error


def _format_of(name: str) -> str | None:
    """By its last suffix that names one, as in `towns.csv.gz`."""
    suffixes = reversed(PurePosixPath(name.lower()).suffixes)
    return next((kind for suffix in suffixes for kind, own in _FORMATS.items() if suffix in own), None)


def _open_parquet(paths: Sequence[str], budget: int | None, scratch: Scratch, root: Path | None = None) -> Frame:
    from .parquet_files import ParquetFiles

    files = ParquetFiles(paths, root)
    if budget is None or files.num_rows <= budget:
        return ArrowFrame(files.read())
    from ..engines.parquet import ParquetEngine

    return EngineFrame(ParquetEngine(files, scratch))


def _open_one_parquet(path: Path, budget: int | None, scratch: Scratch) -> Frame:
    from .parquet_reading import ParquetFrame, count_rows, open_parquet

    with open_parquet(path) as file:
        is_over = budget is not None and count_rows(file) > budget
    return _open_parquet([str(path)], budget, scratch, path.parent) if is_over else ParquetFrame(path)


def _open_text(file: File, budget: int | None, scratch: Scratch) -> Frame:
    if budget is None or not has_more_lines(file.path, budget):
        return ArrowFrame(read_text(file.path, file.options))
    folder = scratch.folder()
    return _open_parquet(write_parts(file.path, file.options, folder), budget, scratch, folder)


def _choose_member(names: list[str], layer: Layer) -> tuple[str, Layer]:
    """One of an archive's or a folder's files, and the layer within it. `a.gpkg/roads` names both."""
    data = sorted(name for name in names if _format_of(name) and not _NOT_DATA.search(name))
    if not data:
        raise ValueError("it holds no file of a format that wheredeck reads")
    likely = [name for name in data if not name.lower().endswith(".txt")] or data
    for name in data if isinstance(layer, str) else ():
        if str(layer).startswith(f"{name}/"):
            return name, str(layer)[len(name) + 1 :]
    stems = [name for name in data if layer in (name, PurePosixPath(name).name, PurePosixPath(name).stem)]
    if len(stems) == 1 and not (len(likely) == 1 and layer != stems[0] and not stems[0].lower().endswith(".shp")):
        return stems[0], None
    return (likely[0], layer) if len(likely) == 1 else (choose_layer(data, layer, "file", likely), None)


def _open_zip(file: File, budget: int | None, scratch: Scratch) -> Frame:
    with ZipFile(file.path) as archive:
        names = [name for name in archive.namelist() if not name.endswith("/") and not is_hidden(name)]
        name, layer = _choose_member(names, file.layer)
        if _format_of(name) == "zip":
            raise ValueError(f"it holds another archive, {name}. Unzip that first")
        beside = [each for each in names if each != name and each.rpartition(".")[0] == name.rpartition(".")[0]]
        path, *_ = extract(archive, [name, *beside], scratch.folder())
    return _open_file(replace(file, path=path, layer=layer), budget, scratch, f"{name} in {file.path.name}")


def _open_file(file: File, budget: int | None, scratch: Scratch, name: str) -> Frame:
    path, kind = file.path, _format_of(file.path.name)
    with path.open("rb") as opened:
        start = opened.read(6)
    if start.startswith((b"PAR1", b"ARROW1", b"\xff\xff\xff\xff")):
        kind = "parquet" if start.startswith(b"PAR1") else "arrow"
    with naming(name, kind):
        if path.suffix.lower() in COMPRESSED and kind != "text" and not start.startswith(b"PAR1"):
            return _open_file(replace(file, path=decompress(path, scratch.folder())), budget, scratch, name)
        if kind == "zip":
            return _open_zip(file, budget, scratch)
        if kind is None:
            known = ", ".join(suffix for suffixes in _FORMATS.values() for suffix in suffixes[:5])
            raise ValueError(f"it is not a Parquet or Arrow file, and its name does not end in one of {known}")
        if unused := kind != "text" and sorted(file.options.given - _OPTIONS.get(kind, set())):
            raise ValueError(f"{unused[0]} has no meaning for a file of this format")
        if kind in ("parquet", "arrow", "text") and file.layer is not None:
            choose_layer([path.stem], file.layer)
        match kind:
            case "parquet":
                return _open_one_parquet(path, budget, scratch)
            case "arrow":
                # Not mapped: writing to a mapped file would crash the kernel.
                return IpcFrame(pa.py_buffer(path.read_bytes()))
            case "text":
                return _open_text(file, budget, scratch)
            case "json":
                return ArrowFrame(read_json(path, file.layer, file.options))
            case "workbook":
                from .workbooks import read_workbook

                return ArrowFrame(read_workbook(path, file.layer, file.options))
        from .gis_files import read_gis

        return ArrowFrame(read_gis(path, file.layer, file.options.encoding))


def _as_parquet(file: File, budget: int | None, scratch: Scratch) -> list[str]:
    """Several files of any format are joined by the rules for Parquet."""
    import pyarrow.parquet as pq

    if _format_of(file.path.name) in (None, "parquet"):
        return [str(file.path)]
    if _format_of(file.path.name) == "text" and budget is not None and has_more_lines(file.path, budget):
        with naming(file.path.name):
            return write_parts(file.path, file.options, scratch.folder())
    frame, copy = _open_file(file, None, scratch, file.path.name), scratch.folder() / file.path.name
    pq.write_table(frame.native([], None), copy)
    return [str(copy)]


def _open_folder(file: File, budget: int | None, scratch: Scratch) -> Frame:
    from pyarrow.dataset import dataset

    paths = dataset(file.path, pa.schema([]), "parquet").files
    kinds = set(map(_format_of, paths))
    if "parquet" in kinds or kinds <= {None}:
        return _open_parquet(paths, budget, scratch, file.path)
    with naming(file.path.name, None):
        name, layer = _choose_member([Path(each).relative_to(file.path).as_posix() for each in paths], file.layer)
    return _open_file(replace(file, path=file.path / name, layer=layer), budget, scratch, name)


def _is_data(path: str) -> bool:
    """As in a folder, files such as Spark's `_SUCCESS` are left out."""
    return os.path.isfile(path) and not is_hidden(os.path.basename(path))


def open_path(file: File, budget: int | None) -> Frame:
    path, scratch = file.path, Scratch()
    if path.is_dir():
        return _open_folder(file, budget, scratch)
    if not path.exists() and (matches := sorted(filter(_is_data, glob(str(path), recursive=True)))):
        parts = [part for each in matches for part in _as_parquet(replace(file, path=Path(each)), budget, scratch)]
        return _open_parquet(parts, budget, scratch)
    if not path.exists() and re.match(r"/vsi|\w{2,}:[/\\]", str(path)):
        raise FileNotFoundError(f"{path} is an address, and wheredeck opens only local files. Download it first.")
    return _open_file(file, budget, scratch, path.name)


def read(path: str | os.PathLike[str], layer: Layer = None, *, lazy: bool = False, **options: Any) -> Any:
    """Reads any file that `explore` opens, as a pyarrow Table.

    - `layer`: the name or position of a layer, a sheet, or a file in a zip archive.
    - `lazy`: True reads nothing yet. It gives something for `explore`, which applies its row budget.

    The other options are those of `read_csv`. They also bear on workbooks and JSON, and `encoding` on Shapefiles.
    """
    file = File(Path(path).expanduser(), layer, TextOptions.checked(**options))
    return file if lazy else open_path(file, None).native([], None)
