"""Our own DuckDB databases, and what any use of DuckDB needs."""

import ctypes
import os
from collections.abc import Iterator
from contextlib import contextmanager
from typing import TYPE_CHECKING
from weakref import WeakSet

if TYPE_CHECKING:
    from duckdb import DuckDBPyConnection

_connections: "WeakSet[DuckDBPyConnection]" = WeakSet()


def _never_close() -> None:
    """Closing a database joins its threads. A forked process has none of them, so it would crash as it exits."""
    for connection in _connections:
        ctypes.pythonapi.Py_IncRef(ctypes.py_object(connection))


if hasattr(os, "register_at_fork"):
    os.register_at_fork(after_in_child=_never_close)


def connect() -> "DuckDBPyConnection":
    """A private database that downloads nothing, and that the machine's time zone does not affect."""
    # Imported late: a picture can be drawn without it.
    import duckdb

    connection = duckdb.connect(config={"autoinstall_known_extensions": False, "python_enable_replacements": False})
    connection.execute("SET TimeZone = 'UTC'; SET enable_progress_bar = false")
    _connections.add(connection)
    return connection


@contextmanager
def interruptible() -> Iterator[None]:
    """DuckDB swallows the KeyboardInterrupt of a Ctrl-C, and raises a RuntimeError. This turns it back."""
    try:
        yield
    except RuntimeError as error:
        # A call of `connection.interrupt` raises duckdb.InterruptException instead.
        if str(error) == "Query interrupted":
            raise KeyboardInterrupt from None
        raise


def quote_name(name: str) -> str:
    return '"' + name.replace('"', '""') + '"'


def quote_text(text: str) -> str:
    return "'" + text.replace("'", "''") + "'"
