"""An explorer's options, as keywords and as traits.

Generated from src/spec/option-table.ts by `npx vitest run test/spec/generated.test.ts -u`.
"""

import builtins
from collections.abc import Mapping
from typing import Any, Literal, TypedDict

import traitlets

from .jupyter.traits import Option

#: The options that are the same in all of an explorer's layers.
SHARED = ("params", "basemap", "height")

DOCS = """
- `where`: A clause. In JavaScript also a predicate tree, which is read-only if it holds `custom` or `glsl`.
  Default: every row.
- `params`: A value for each `$name`. An update replaces the whole set. Default: none.
- `slice`: The first row to keep and the row after the last, by position. In Python also a `slice` or a `range`.
  Default: every row.
- `color`: A column, an expression, or a CSS colour. A column's name wins. Default: one colour for each layer.
- `size`: A point's diameter or a line's width in pixels, a column of numbers, or an expression. Default: smaller
  as more rows match.
- `mark`: How points are drawn. `"point"`: a dot for each row. `"density"`: the exact count in each cell of 4
  pixels, which hovering shows. Default: density above 2,000,000 rows, if there is no `color` or `size`.
- `geometry`: A column of geometry or geography: points, lines, polygons, or any mix. Default: the active or
  primary geometry, before `lon` and `lat`.
- `lon`: A column of longitudes, for a map. They may run from 0 to 360. Default: found by name.
- `lat`: A column of latitudes. Default: found by name.
- `lon2`: The longitude of the far end of an arc, which follows a great circle from `lon` and `lat`. Default: no
  arcs.
- `lat2`: The latitude of that end. Default: no arcs.
- `x`: A column of numbers or times, across a scatter plot. Default: the first numeric column, if there is no map.
- `y`: The column that goes up the plot. Default: the next numeric column.
- `tooltip`: The columns that a tooltip shows, or false for none. Default: the first 10 columns, and those in use.
- `selected`: The position of the row whose card is shown. A click sets it, and new data clears it. Default: none.
- `name`: What a layer is called, where there are several. Default: Layer 1, and so on.
- `basemap`: True for street tiles from OpenFreeMap, or a MapLibre style or its URL. Default: an offline outline of
  the countries, which fades out before street level.
- `height`: Of the picture, in pixels. Default: 460.
"""


class Options(TypedDict, total=False):
    """The keywords of `explore` and `layer`, apart from `where`, which may also be given by position."""

    params: dict[str, Any] | Mapping[str, Any] | None
    slice: tuple[int, int] | builtins.slice | range | list[int] | None
    color: str | None
    size: str | float | None
    mark: Literal["point", "density"] | None
    geometry: str | None
    lon: str | None
    lat: str | None
    lon2: str | None
    lat2: str | None
    x: str | None
    y: str | None
    tooltip: str | list[str] | bool | None
    selected: int | None
    name: str | None
    basemap: bool | str | dict[str, Any] | None
    height: float | None
    budget: int


class OptionTraits(traitlets.HasTraits):
    where = Option[str]()
    params = Option[dict[str, Any]]()
    slice = Option[tuple[int, int] | None]()
    color = Option[str | None]()
    size = Option[str | float | None]()
    mark = Option[Literal["point", "density"] | None]()
    geometry = Option[str | None]()
    lon = Option[str | None]()
    lat = Option[str | None]()
    lon2 = Option[str | None]()
    lat2 = Option[str | None]()
    x = Option[str | None]()
    y = Option[str | None]()
    tooltip = Option[str | list[str] | bool | None](key="_tooltip")
    selected = Option[int | None]()
    name = Option[str | None]()
    basemap = Option[bool | str | dict[str, Any] | None]()
    height = Option[float | None]()
