"""An explorer's options, as keywords and as traits.

Generated from src/spec/options by `npx vitest run test/spec/generated.test.ts -u`.
"""

import builtins
import datetime
from collections.abc import Callable, Iterable, Mapping, Sequence
from typing import Any, Literal, TypedDict

import traitlets

from .jupyter.traits import Option

#: The options that are the same in all of an explorer's layers.
SHARED = ("params", "title", "basemap", "camera", "height")

DOCS = """
- `where`: A clause. In JavaScript also a predicate tree, which is read-only if it holds `custom` or `glsl`.
  Default: every row.
- `params`: A value for each `$name`. An update replaces the whole set. Default: none.
- `now`: The time that `now()` stands for, such as `"2024-05-01 12:00Z"`. A new clause sets it anew. Default: when
  the clause was set.
- `slice`: The first row to keep and the row after the last, by position. In Python also a `slice` or a `range`.
  Default: every row.
- `mark`: How points are drawn, or gathered. `"point"`: a dot for each row. `"density"`: square cells of 4 pixels.
  `"grid"`: larger squares. `"hexagon"`: hexagons. `"h3"`: H3's cells. `"region"`: another layer's polygons.
  `"flow"`: an arrow for each pair of ends. `"track"`: lines that join the rows in order of time. Default: density
  above 2,000,000 rows, if no option styles the rows themselves.
- `color`: A column, an expression, or a CSS colour. A column's name wins. A column of CSS colours is used as it
  is. On groups, an aggregate. Default: one colour for each layer.
- `cmap`: A matplotlib or d3 name in any letter case, with `_r` to reverse it; a list of colours; or `{category:
  colour}`. In Python also a matplotlib colormap. Default: [to suit the values](styling.md#colour).
- `scheme`: How numbers become colours: `"linear"`, `"log"`, `"sqrt"`, `"symlog"`, `"quantiles"`,
  `"equal_interval"` or `"natural_breaks"`. The last three make classes. Default: the scale that best spreads the
  rows over the colours.
- `k`: The number of classes. Alone, it means quantiles. Default: 5.
- `bins`: Your own classes, by their upper bounds. Values past the last make one more class. Default: none.
- `vmin`: The value that has the first colour. Lower ones have it too. Default: a round value near the least.
- `vmax`: The value that has the last colour. Default: a round value near the greatest.
- `vcenter`: The middle of a diverging scale. Default: 0, if the values are signed.
- `size`: A point's diameter or a line's width: a number, a column of numbers, or an expression. In pixels, a
  column's values are scaled. Default: smaller as more rows are in view.
- `units`: What `size` is in. In `"meters"`, a column's values are used as they are, and marks grow as you zoom in.
  Default: `"pixels"`.
- `opacity`: From 0 to 1. Default: lower where rows in view cover each other.
- `fill`: Of points and polygons: a colour, or false for none. `color` then goes to the stroke. Default: `color`.
- `stroke`: Of outlines and lines: a colour, or false for none. Default: a faint outline on marks that are large
  enough.
- `stroke_width`: Of outlines and lines, in pixels. Default: about 1.
- `label`: A column or an expression to write beside each mark that has room. Larger marks come first. Default:
  none.
- `context`: True draws the rows that the clause leaves out, faintly, beneath. Default: false.
- `legend`: The legend's title, or false for no legend. Default: the column or the expression.
- `cell`: The width of a cell: pixels, or a length such as `"500 m"`. For `h3`, the resolution. Default: 4 pixels
  for `density`, 16 for `grid` and `hexagon`; for `h3`, about 60 cells across the data.
- `elevation`: A column, an expression or an aggregate that raises cells and polygons. Default: flat.
- `regions`: For `region`: the `name` of the layer whose polygons gather the points. Default: the one other layer
  that has geometry.
- `track`: For `track`: the column that says which track a row is on. Default: all the rows are one track.
- `time`: For `track`: the column that orders each track. Default: the first column of dates or times.
- `geometry`: A column of geometry or geography: points, lines, polygons, or any mix. It may hold WKT, WKB or
  GeoJSON. Default: the active or primary geometry, before `lon` and `lat`.
- `h3`: A column of H3 ids, as text or integers, which are drawn as their cells. Default: found by name, if nothing
  else makes a map.
- `crs`: The coordinate system of `x` and `y`, which puts them on a map, or of geometry that states none. Such as
  `"EPSG:27700"`. Default: none.
- `lon`: A column of longitudes, for a map. They may run from 0 to 360. Default: found by name.
- `lat`: A column of latitudes. Default: found by name.
- `lon2`: The longitude of the far end of an arc, which follows a great circle from `lon` and `lat`. Default: no
  arcs.
- `lat2`: The latitude of that end. Default: no arcs.
- `x`: A column or an expression, such as `hour(date)`, across a scatter plot: numbers, times or categories.
  Default: the first numeric column, if there is no map.
- `y`: The same, up the plot. Default: the next numeric column.
- `x_scale`: `"linear"`, `"log"`, which has no place for zero or less, or `"symlog"`, which has. Default:
  `"linear"`.
- `y_scale`: The same, for `y`. Default: `"linear"`.
- `tooltip`: The columns that a tooltip shows, or false for none. Default: the first 10 columns, and those in use.
- `selected`: The position of the row whose card is shown. A click sets it, and new data clears it. Default: none.
- `name`: What a layer is called, where there are several. Default: Layer 1, and so on.
- `title`: Shown above the picture, in a PNG and in an exported page. Default: none.
- `basemap`: True, `"light"` or `"dark"` for street tiles from OpenFreeMap; an XYZ URL, or `{url, attribution}`; a
  MapLibre style or its URL; or `"none"`. In Python also an xyzservices provider. Default: an offline outline of
  land, borders and towns, which fades out before street level.
- `camera`: `{lon, lat, zoom, pitch, bearing}`, or any of them, or `{bounds: west, south, east, north]}`. It
  [follows the user. Default: fitted to the data.
- `height`: Of the picture, in pixels. Default: 460.
"""


class Options(TypedDict, total=False):
    """The keywords of `explore` and `layer`, apart from `where`, which may also be given by position."""

    params: dict[str, Any] | Mapping[str, Any] | None
    now: str | None
    slice: tuple[int, int] | builtins.slice | range | list[int] | None
    mark: Literal["point", "density", "grid", "hexagon", "h3", "region", "flow", "track"] | None
    color: str | None
    cmap: str | list[str] | dict[str, str] | Sequence[Any] | Mapping[Any, Any] | Callable[..., Any] | None
    scheme: str | None
    k: int | None
    bins: list[float | str] | Iterable[Any] | None
    vmin: float | str | datetime.date | None
    vmax: float | str | datetime.date | None
    vcenter: float | str | datetime.date | None
    size: str | float | None
    units: Literal["pixels", "meters"] | None
    opacity: float | None
    fill: bool | str | None
    stroke: bool | str | None
    stroke_width: float | None
    label: str | None
    context: bool | None
    legend: bool | str | None
    cell: float | str | None
    elevation: str | None
    regions: str | None
    track: str | None
    time: str | None
    geometry: str | None
    h3: str | None
    crs: str | int | None
    lon: str | None
    lat: str | None
    lon2: str | None
    lat2: str | None
    x: str | None
    y: str | None
    x_scale: Literal["linear", "log", "symlog"] | None
    y_scale: Literal["linear", "log", "symlog"] | None
    tooltip: str | list[str] | bool | None
    selected: int | None
    name: str | None
    title: str | None
    basemap: bool | str | dict[str, Any] | None
    camera: dict[str, Any] | None
    height: float | None
    budget: int


class OptionTraits(traitlets.HasTraits):
    where = Option[str]()
    params = Option[dict[str, Any]]()
    now = Option[str | None]()
    slice = Option[tuple[int, int] | None]()
    mark = Option[Literal["point", "density", "grid", "hexagon", "h3", "region", "flow", "track"] | None]()
    color = Option[str | None]()
    cmap = Option[str | list[str] | dict[str, str] | None]()
    scheme = Option[str | None]()
    k = Option[int | None]()
    bins = Option[list[float | str] | None]()
    vmin = Option[float | str | None]()
    vmax = Option[float | str | None]()
    vcenter = Option[float | str | None]()
    size = Option[str | float | None]()
    units = Option[Literal["pixels", "meters"] | None]()
    opacity = Option[float | None]()
    fill = Option[bool | str | None]()
    stroke = Option[bool | str | None]()
    stroke_width = Option[float | None]()
    label = Option[str | None]()
    context = Option[bool | None]()
    legend = Option[bool | str | None]()
    cell = Option[float | str | None]()
    elevation = Option[str | None]()
    regions = Option[str | None]()
    track = Option[str | None]()
    time = Option[str | None]()
    geometry = Option[str | None]()
    h3 = Option[str | None]()
    crs = Option[str | int | None]()
    lon = Option[str | None]()
    lat = Option[str | None]()
    lon2 = Option[str | None]()
    lat2 = Option[str | None]()
    x = Option[str | None]()
    y = Option[str | None]()
    x_scale = Option[Literal["linear", "log", "symlog"] | None]()
    y_scale = Option[Literal["linear", "log", "symlog"] | None]()
    tooltip = Option[str | list[str] | bool | None](key="_tooltip")
    selected = Option[int | None]()
    name = Option[str | None]()
    title = Option[str | None]()
    basemap = Option[bool | str | dict[str, Any] | None]()
    camera = Option[dict[str, Any] | None]()
    height = Option[float | None]()
