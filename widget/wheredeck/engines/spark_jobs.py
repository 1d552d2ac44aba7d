"""Runs, watches and stops a query's Spark jobs, and no others of the session."""

from collections.abc import Callable, Iterable, Iterator
from concurrent.futures import Future, wait
from contextlib import contextmanager
from threading import Thread, get_ident
from typing import Any, TypeVar
from uuid import uuid4

from pyspark import InheritableThread

from .base import Job

T = TypeVar("T")
#: On Windows, Ctrl-C is heard only between waits.
_WAIT_SECONDS = 0.2


def is_connect(session: Any) -> bool:
    return type(session).__module__.startswith("pyspark.sql.connect.")


def _share(stages: Iterable[tuple[int, int]]) -> float | None:
    """From each stage's finished and total tasks."""
    done, total = map(sum, zip((0, 0), *stages, strict=True))
    return done / total if total else None


@contextmanager
def _as_group(context: Any, name: str, job: Job) -> Iterator[None]:
    tracker = context.statusTracker()

    def progress() -> float | None:
        jobs = filter(None, map(tracker.getJobInfo, tracker.getJobIdsForGroup(name)))
        stages = filter(None, (tracker.getStageInfo(stage) for each in jobs for stage in each.stageIds))
        return _share((stage.numCompletedTasks, stage.numTasks) for stage in stages)

    context.setJobGroup(name, "wheredeck")
    with job.running(lambda: context.cancelJobGroup(name), progress):
        yield


@contextmanager
def _as_tag(session: Any, name: str, job: Job) -> Iterator[None]:
    thread = get_ident()
    latest: float | None = None

    def hear(stages: Any, **_: Any) -> None:
        nonlocal latest
        # It is called for every query of the session, on the thread that waits for that query.
        if get_ident() == thread:
            latest = _share((stage.num_completed_tasks, stage.num_tasks) for stage in stages or ())

    session.addTag(name)
    session.registerProgressHandler(hear)
    try:
        with job.running(lambda: session.interruptTag(name), lambda: latest):
            yield
    finally:
        session.removeProgressHandler(hear)


def run_action(session: Any, action: Callable[[], T], job: Job | None = None) -> T:
    """Waits for an action such as `frame.count`, which has the calling thread's tags and scheduler pool.

    It runs on a thread of its own. Interrupted in the middle of an action, PySpark waits for the cluster to finish,
    or raises some other error than KeyboardInterrupt.
    """
    job = job or Job()
    name, tags = f"wheredeck-{uuid4().hex}", session.getTags()
    result: Future[T] = Future()

    def run() -> None:
        try:
            for tag in tags:
                session.addTag(tag)
            with _as_tag(session, name, job) if is_connect(session) else _as_group(session.sparkContext, name, job):
                value = action()
            result.set_result(value)
        except BaseException as error:
            result.set_exception(error)

    try:
        if is_connect(session):
            Thread(target=run, daemon=True).start()
        else:
            InheritableThread(run, daemon=True).start()
        while not wait([result], _WAIT_SECONDS).done:
            pass
    except BaseException:
        job.cancel()
        raise
    return result.result()
