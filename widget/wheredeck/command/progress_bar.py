"""Shows on a terminal that long work is going on."""

import sys
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from threading import Event, Thread

from .. import progress

_QUIET_SECONDS, _TICK_SECONDS = 0.7, 0.1
_KNOWN, _UNKNOWN = "{desc} {percentage:3.0f}% |{bar}| {elapsed}", "{desc} {elapsed}"


@contextmanager
def showing(task: str, poll: Callable[[], float | None] = lambda: None) -> Iterator[None]:
    """The share that is done comes from `poll`, or from what the work reports. The bar is wiped at the end."""
    if not sys.stderr.isatty():
        yield
        return
    from tqdm import tqdm

    latest: list[tuple[str, float | None]] = [(task, None)]
    ended = Event()

    def draw() -> None:
        with tqdm(desc=task, total=1, leave=False, delay=_QUIET_SECONDS, bar_format=_UNKNOWN, miniters=0) as bar:
            while not ended.wait(_TICK_SECONDS):
                bar.desc, share = latest[0]
                share = poll() or share
                bar.bar_format = _UNKNOWN if share is None else _KNOWN
                bar.update((share or 0) - bar.n)

    thread = Thread(target=draw, daemon=True)
    token = progress.listener.set(lambda *step: latest.__setitem__(0, step))
    thread.start()
    try:
        yield
    finally:
        progress.listener.reset(token)
        ended.set()
        thread.join()
