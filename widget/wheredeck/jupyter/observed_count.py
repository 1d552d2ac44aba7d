"""Tells observers of an explorer's count."""

from collections.abc import Callable
from threading import Thread

from ..engines import Job
from ..errors import WhereError
from ..state import State


class ObservedCount:
    """An engine counts a browser's edit on another thread, so that the kernel goes on answering."""

    def __init__(self, announce: Callable[[int | None, int], None]) -> None:
        self._announce = announce
        self._job = Job()
        self._latest: State | None = None
        self._heard: int | None = None

    def follow(self, old: State, new: State, is_observed: bool, waits: bool) -> Callable[[], None]:
        """To be called before `new` is adopted, since counting may fail. Gives the way to tell observers."""
        is_counted = is_observed and (waits or not new.pushdown)
        before = old.count() if is_counted and not old.pushdown else self._heard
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
