"""Finds what the user calls their data, for Copy as Python."""

import sys
from keyword import iskeyword
from typing import Any


def variable_of(data: Any) -> str | None:
    """The first of a notebook's variables that holds this very object. IPython's own, such as `_3`, do not count."""
    variables = dict(getattr(sys.modules.get("__main__"), "__dict__", {}))
    names = (name for name, value in variables.items() if value is data and isinstance(name, str))
    return next((name for name in names if name.isidentifier() and not iskeyword(name) and name[0] != "_"), None)
