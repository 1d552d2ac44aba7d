"""Watches and stops a query's Spark jobs, and no others of the session."""

from collections.abc import Iterable, Iterator
from contextlib import AbstractContextManager, contextmanager
from threading import get_ident
from typing import Any
from uuid import uuid4

from .base import Job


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

    # These belong to the thread, which may be the user's.
    ours = {"spark.jobGroup.id": name, "spark.job.description": "wheredeck"}
    theirs = {key: context.getLocalProperty(key) for key in ours}
    try:
        for key, value in ours.items():
            context.setLocalProperty(key, value)
        with job.running(lambda: context.cancelJobGroup(name), progress):
            yield
    finally:
        for key, value in theirs.items():
            context.setLocalProperty(key, value)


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
        session.removeTag(name)


def watched(session: Any, job: Job) -> AbstractContextManager[None]:
    name = f"wheredeck-{uuid4().hex}"
    return _as_tag(session, name, job) if is_connect(session) else _as_group(session.sparkContext, name, job)
