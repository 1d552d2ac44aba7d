"""The browser code that scripts/build.js puts in the package."""

from functools import cache
from importlib.resources import files

_STATIC = files("wheredeck").joinpath("static")


def script(name: str) -> str:
    return _STATIC.joinpath(name).read_text(encoding="utf-8")


@cache
def modules() -> dict[str, bytes]:
    """Each of the view's modules, gzipped, by its name."""
    return {file.name.removesuffix(".gz"): file.read_bytes() for file in _STATIC.joinpath("modules").iterdir()}
