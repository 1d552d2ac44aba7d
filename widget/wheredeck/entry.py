"""The calls that make an explorer."""

from collections.abc import Callable
from inspect import Parameter, cleandoc, signature
from typing import Any, NamedTuple, TypeVar, Unpack

from .cells import check_regions
from .explorer import Explorer
from .jupyter.hosts import needs_shell
from .options import DOCS, SHARED, Options
from .params import read_once
from .sources.inputs import BUDGET

Function = TypeVar("Function", bound=Callable[..., Any])


class Layer(NamedTuple):
    data: Any
    options: dict[str, Any]


def _listing_options(function: Function) -> Function:
    """Puts each option in the signature and the docstring, where a notebook's help and completion look for them."""
    own = signature(function)
    keywords = [
        Parameter(name, Parameter.KEYWORD_ONLY, default=BUDGET if name == "budget" else None, annotation=kind)
        for name, kind in Options.__annotations__.items()
    ]
    vars(function)["__signature__"] = own.replace(parameters=[*list(own.parameters.values())[:-1], *keywords])
    budget = "- `budget`: Parquet, CSV and relations with more rows than this stay in their engine."
    function.__doc__ = f"{cleandoc(function.__doc__ or '')}\n{DOCS}{budget}"
    return function


def _checked(explorer: Explorer) -> Explorer:
    """Layers are made one by one, so only now can each find its regions."""
    check_regions([each._state for each in explorer.layers])
    return explorer


@_listing_options
def layer(data: Any, where: str = "", **options: Unpack[Options]) -> Layer:
    """One of several tables on one map, with the options of `explore`. Later layers are drawn over earlier ones."""
    return Layer(data, {"where": where, **options})


@_listing_options
def explore(data: Any, where: str = "", **options: Unpack[Options]) -> Explorer:
    """A map or a plot of the rows of `data` that match a clause.

    `data` is a pandas, GeoPandas, Polars or pyarrow table, a DuckDB relation, any Arrow stream, GeoJSON, the path of
    any file that `read` opens, or a list of `layer`s. A bad clause or option raises `WhereError`. A
    parameter may be an ipywidgets control. Each option is also an attribute of the result:
    """
    kind = Explorer
    if needs_shell():
        from .jupyter.shell import ShellExplorer

        kind = ShellExplorer
    if not (isinstance(data, list | tuple) and data and all(isinstance(item, Layer) for item in data)):
        return _checked(kind(data, where=where, **options))
    given: list[dict[str, Any]] = [*(item.options for item in data), dict(options)]
    shared = {name: each[name] for each in given for name in SHARED if name in each}
    shared |= {"budget": options["budget"]} if "budget" in options else {}
    shared["params"] = read_once({name: value for each in given for name, value in (each.get("params") or {}).items()})
    shared["_names"] = [each.get("name") for each in given if len(data) > 1]
    over = [kind(item.data, **item.options | shared) for item in data[1:]]
    own = data[0].options | given[-1] | ({"where": where} if where else {})
    return _checked(kind(data[0].data, *over, **own | shared))
