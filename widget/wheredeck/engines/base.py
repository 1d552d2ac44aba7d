"""What an engine must do. Its SQL is composed in widget/src/kernel/queries.ts, in words that every engine accepts."""

from abc import ABC, abstractmethod
from collections.abc import Callable, Iterator, Mapping, Sequence
from contextlib import contextmanager
from threading import Lock, Thread
from time import sleep
from typing import Any, NamedTuple

import pyarrow as pa

from ..database import interruptible

_RETRY_SECONDS = 0.02


class Function(NamedTuple):
    """A spatial call that shapely finishes. It takes and gives Arrow arrays, NULLs included, on any thread."""

    #: No other query uses it.
    name: str
    arguments: Sequence[pa.DataType]
    result: pa.DataType
    compute: Callable[..., pa.Array]


class Query(NamedTuple):
    """One SELECT from a table called `source`, which the engine supplies. For each number N in `columns` it has:

    - `cN`: the Nth column of the schema, in the form that the dialect's printer expects. Geometry is as the schema
      declares it, such as WKB.
    - `vN`: the same column, in a form that pyarrow can cast to the schema's type.
    - `xN` and `yN`, if that column is geometry: a point's coordinates as doubles. They are NULL for any other shape,
      and may be NULL for every row, in which case shapely finds them.
    """

    sql: str
    columns: Sequence[int]
    functions: Sequence[Function] = ()
    #: The positions of the rows that `source` has. Never given to an engine that is `unordered`.
    slice: tuple[int, int] | None = None
    #: The columns that are read as geometry, though the schema does not say so or ends before them. Each is that of
    #: one number, or a struct of two as the doubles `x` and `y`. Its `xN` and `yN` are NULL.
    converted: Mapping[int, Sequence[int]] = {}


class Job:
    """Lets one thread watch and stop the query that another runs."""

    def __init__(self) -> None:
        self.cancelled = False
        self._lock = Lock()
        self._running: tuple[Callable[[], object], Callable[[], float | None]] | None = None

    @contextmanager
    def running(self, stop: Callable[[], object], progress: Callable[[], float | None]) -> Iterator[None]:
        """An engine wraps its query in this. Neither function is called once the block has ended."""
        with self._lock:
            if self.cancelled:
                raise InterruptedError("The query was cancelled.")
            self._running = stop, progress
        try:
            with interruptible():
                yield
        finally:
            with self._lock:
                self._running = None

    @property
    def progress(self) -> float | None:
        """From 0 to 1, if the engine can tell."""
        with self._lock:
            return self._running[1]() if self._running else None

    def cancel(self) -> None:
        self.cancelled = True
        if self._running:
            Thread(target=self._stop, daemon=True).start()

    def _stop(self) -> None:
        # An engine forgets a stop that comes just before its query starts.
        while True:
            with self._lock:
                if not self._running:
                    return
                self._running[0]()
            sleep(_RETRY_SECONDS)


class Engine(ABC):
    """Holds a table that is never collected. Any method may be called from several threads at once."""

    #: As the status shows it.
    name: str
    #: A key of `PRINTERS` in widget/src/kernel/kernel.ts.
    dialect: str
    #: With GeoArrow metadata on geometry columns.
    schema: pa.Schema
    num_rows: int
    #: Why there can be no slice, as a sentence. None if the rows have an order.
    unordered: str | None
    #: Each query holds up all others, so none is run before it is needed.
    runs_alone = False

    @abstractmethod
    def run(self, query: Query, job: Job) -> pa.Table:
        """Every query is an aggregate or has a LIMIT, so its result may be collected."""

    @abstractmethod
    def stream(self, query: Query) -> Iterator[pa.Table]:
        """A result of any size, in parts. There is at least one."""

    @abstractmethod
    def explain(self, query: Query) -> str:
        """The engine's own plan, without running it."""

    @abstractmethod
    def lazy(self, query: Query) -> Any:
        """A query that selects every `vN` in order, not yet run, with the source's own kind and column names."""
