"""Long work says how far it has come. Only the command shows that."""

from collections.abc import Callable
from contextvars import ContextVar

#: Given what is being done, and how much of it is done, from 0 to 1.
listener: ContextVar[Callable[[str, float], None] | None] = ContextVar("listener", default=None)


def report(task: str, done: float, total: float) -> None:
    if tell := listener.get():
        tell(task, min(1, done / total) if total else 1)
