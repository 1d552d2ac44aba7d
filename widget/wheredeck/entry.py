"""The calls that make an explorer."""

from typing import Any, NamedTuple

from .explorer import Explorer
from .jupyter.hosts import needs_shell
from .options import SHARED


class Layer(NamedTuple):
    data: Any
    options: dict[str, Any]


def layer(data: Any, where: str = "", **options: Any) -> Layer:
    """One of several tables on one map, with the options of `explore`. Later layers are drawn over earlier ones."""
    return Layer(data, {"where": where, **options})


def explore(data: Any, where: str = "", **options: Any) -> Explorer:
    """A map or a plot of the rows of `data` that match a clause.

    `data` is a pandas, GeoPandas, Polars or pyarrow table, a DuckDB relation, any Arrow stream, or the path of a
    Parquet, Arrow or CSV file, or a list of `layer`s. The options, each also an attribute of the result, are:

    - `where`: what would follow WHERE in SQL. A bad clause raises `WhereError`.
    - `params`: a value, or an ipywidgets control, for each `$name` in the clause.
    - `slice`: `(start, end)` in row positions.
    - `geometry`, or `lon` and `lat`, for a map; `lon2` and `lat2` as well for arcs; `x` and `y` for a plot.
      By default they are found by type and name.
    - `color`: a column or a CSS colour. `size`: a column or a diameter in pixels. `height`: in pixels.
    - `mark`: "point" or "density". `tooltip`: columns, or False. `basemap`: True for street tiles, or a MapLibre style.
    - `budget`: Parquet files and relations with more rows than this (20 million) stay in their engine.
    """
    kind = Explorer
    if needs_shell():
        from .jupyter.shell import ShellExplorer

        kind = ShellExplorer
    if not (isinstance(data, list | tuple) and data and all(isinstance(item, Layer) for item in data)):
        return kind(data, where=where, **options)
    given = [*(item.options for item in data), options]
    shared = {name: each[name] for each in given for name in SHARED if name in each}
    shared |= {"budget": options["budget"]} if "budget" in options else {}
    shared["params"] = {name: value for each in given for name, value in (each.get("params") or {}).items()}
    over = [kind(item.data, **item.options | shared) for item in data[1:]]
    return kind(data[0].data, *over, **data[0].options | options | ({"where": where} if where else {}) | shared)
