"""An explorer's options, as traits."""

from typing import Any, Literal

import traitlets

from .jupyter.traits import Option

#: The options that are the same in all of an explorer's layers.
SHARED = ("params", "basemap", "height")


class OptionTraits(traitlets.HasTraits):
    where = Option[str]()
    params = Option[dict[str, Any]]()
    slice = Option[tuple[int, int] | None]()
    geometry = Option[str | None]()
    lon = Option[str | None]()
    lat = Option[str | None]()
    lon2 = Option[str | None]()
    lat2 = Option[str | None]()
    x = Option[str | None]()
    y = Option[str | None]()
    color = Option[str | None]()
    size = Option[str | float | None]()
    mark = Option[Literal["point", "density"] | None]()
    tooltip = Option[str | list[str] | bool | None](key="_tooltip")
    basemap = Option[bool | str | dict[str, Any] | None]()
    height = Option[float | None]()
    name = Option[str | None]()
