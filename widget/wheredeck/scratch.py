"""Temporary files that last as long as something reads them."""

import os
from pathlib import Path
from shutil import rmtree
from tempfile import mkdtemp
from weakref import finalize


def _remove_folder(folder: Path, owner: int) -> None:
    """A forked child runs its parent's finalizers as it exits."""
    if os.getpid() == owner:
        rmtree(folder, ignore_errors=True)


class Scratch:
    """A private folder. It is made on first use, and removed with the last reference to this object."""

    _root: Path | None = None

    def folder(self) -> Path:
        """A new, empty one inside it."""
        if self._root is None:
            self._root = Path(mkdtemp(prefix="wheredeck-"))
            finalize(self, _remove_folder, self._root, os.getpid())
        return Path(mkdtemp(dir=self._root))
