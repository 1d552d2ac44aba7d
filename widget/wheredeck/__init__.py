"""Type a WHERE clause in a notebook and see the matching rows of a dataframe at once, exactly."""

from importlib import import_module
from typing import TYPE_CHECKING, Any

from .errors import WhereError

if TYPE_CHECKING:
    from .entry import explore, layer
    from .explorer import Explorer
    from .sources.csv_files import read_csv
    from .sources.paths import read

__all__ = ["Explorer", "WhereError", "explore", "layer", "read", "read_csv"]

# These bring in pyarrow, ipywidgets and V8, which take most of a second to import.
_LAZY = {
    "Explorer": "explorer",
    "explore": "entry",
    "layer": "entry",
    "read": "sources.paths",
    "read_csv": "sources.csv_files",
}


def __getattr__(name: str) -> Any:
    if name not in _LAZY:
        raise AttributeError(f"module {__name__!r} has no attribute {name!r}")
    return getattr(import_module(f".{_LAZY[name]}", __name__), name)


def __dir__() -> list[str]:
    return __all__
