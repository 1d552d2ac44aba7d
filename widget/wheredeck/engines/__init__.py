"""Tables that stay where they are, and are asked for counts and for some of their rows. See docs/large-data.md."""

from .base import Engine, Function, Job, Query

__all__ = ["Engine", "Function", "Job", "Query"]
