"""Tells observers of an explorer's count."""

from collections.abc import Callable
from contextlib import suppress
from threading import Thread
from typing import Any

from traitlets import All, HasTraits

from ..engines import Job
from ..errors import WhereError
from ..state import State


def _on_count(handler: Any, names: Any, kind: Any) -> list[tuple[Any, ...]]:
    listed = [names] if names is All or isinstance(names, str) else names
    return [(name, handler, kind) for name in listed if name in ("count", All)]


class CountObservers(HasTraits):
    """Knows whether the count is observed, which traitlets has no public way to ask."""

    _count_observers: tuple[tuple[Any, ...], ...] = ()

    @property
    def _is_count_observed(self) -> bool:
        return bool(self._count_observers)

    def observe(self, handler: Any, names: Any = All, type: Any = "change") -> None:
        super().observe(handler, names, type)
        self._count_observers += (*_on_count(handler, names, type),)

    def unobserve(self, handler: Any, names: Any = All, type: Any = "change") -> None:
        super().unobserve(handler, names, type)
        gone = _on_count(handler, names, type)
        self._count_observers = tuple(each for each in self._count_observers if each not in gone)

    def unobserve_all(self, name: Any = All) -> None:
        super().unobserve_all(name)
        self._count_observers = tuple(each for each in self._count_observers if name not in (All, each[0]))


class ObservedCount:
    """An engine counts a browser's edit on another thread, so that the kernel goes on answering."""

    def __init__(self, announce: Callable[[int | None, int], None]) -> None:
        self._announce = announce
        self._job = Job()
        self._latest: State | None = None
        self._heard: int | None = None

    def follow(self, old: State, new: State, is_observed: bool, waits: bool) -> Callable[[], None]:
        """Gives the call that tells observers. Unless it `waits`, an engine's count is told when it is ready."""
        is_counted = is_observed and (waits or not new.pushdown)
        before, count = self._heard, None
        # A clause that fails on its rows can be in force if nobody observed the count when it was set.
        with suppress(WhereError):
            before = old.count() if is_counted and not old.pushdown else before
        with suppress(WhereError):
            count = new.count() if is_counted else None
        self._latest = new
        if new.rows_key != old.rows_key:
            self._job.cancel()
            if is_observed and not is_counted:
                self._job = Job()
                Thread(target=self._count_later, args=(new, self._job), daemon=True).start()
        return lambda: None if count is None else self._tell(new, before, count)

    def _count_later(self, state: State, job: Job) -> None:
        try:
            count = state.count(job)
        except WhereError:  # It was overtaken, or the view that made the edit shows the same error.
            return
        self._tell(state, self._heard, count)

    def _tell(self, state: State, before: int | None, count: int) -> None:
        if self._latest and self._latest.rows_key == state.rows_key:
            self._heard = count
            if before != count:
                self._announce(before, count)
