"""Unpacks compressed files and zip archives into a folder of our own."""

import shutil
from collections.abc import Iterable
from pathlib import Path, PurePosixPath
from zipfile import ZipFile

import pyarrow as pa

#: The suffixes by which pyarrow knows a compressed stream.
COMPRESSED = (".gz", ".bz2", ".zst", ".lz4")
_BLOCK_BYTES = 16 << 20


def _check_room(folder: Path, size: int) -> None:
    if size > (free := shutil.disk_usage(folder).free):
        raise ValueError(f"unpacking it needs more than the {free >> 20:,} MiB that are free for temporary files")


def decompress(path: Path, folder: Path) -> Path:
    unpacked = folder / path.stem
    with path.open("rb") as file, unpacked.open("wb") as copy:
        codec = {".gz": "gzip", ".zst": "zstd"}.get(path.suffix.lower(), path.suffix.lower()[1:])
        stream = pa.CompressedInputStream(file, codec)
        while block := stream.read(_BLOCK_BYTES):
            _check_room(folder, 4 * _BLOCK_BYTES)
            copy.write(block)
    return unpacked


def is_hidden(name: str) -> bool:
    """Such as `__MACOSX/._towns.shp`, Spark's `_SUCCESS`, or Excel's lock file."""
    return any(part.startswith((".", "_", "~$")) for part in PurePosixPath(name).parts)


def extract(archive: ZipFile, names: Iterable[str], folder: Path) -> list[Path]:
    """`zipfile` keeps every name inside the folder, and writes a link as a plain file."""
    members = list(map(archive.getinfo, names))
    if any(member.flag_bits & 1 for member in members):
        raise ValueError("it has a password. Unzip it first")
    _check_room(folder, sum(member.file_size for member in members))
    return [Path(archive.extract(member, folder)) for member in members]
