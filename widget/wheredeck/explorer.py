"""The widget."""

import os
from collections.abc import Iterable
from difflib import get_close_matches
from html import escape
from inspect import isfunction
from typing import Any, Literal

import ipywidgets
import traitlets

from . import cells, core, export, png, scales
from .atomic_write import replacing
from .jupyter import reruns
from .jupyter.bound_controls import split_controls
from .jupyter.hosts import VERSION
from .jupyter.internals import hold_weakly
from .jupyter.page_picture import write_when_drawn
from .jupyter.synced_state import KEYS, SyncedState
from .jupyter.traits import Computed
from .layer_shapes import placeholders
from .option_values import plain
from .sources.dataset import Dataset
from .sources.frames import Mask
from .sources.inputs import BUDGET, checked_budget
from .state import State
from .wire.held_schema import saved_manifest

#: Some hosts fetch a module that they do not know from npm, where no name can start with an underscore.
_MODULE = "_wheredeck"
core.start()


class Explorer(SyncedState):
    """A dataframe, a clause, and a picture of the rows that match. Made by `explore`."""

    _model_name = traitlets.Unicode("ExplorerModel").tag(sync=True)
    _view_name = traitlets.Unicode("ExplorerView").tag(sync=True)
    _model_module = traitlets.Unicode(_MODULE).tag(sync=True)
    _view_module = traitlets.Unicode(_MODULE).tag(sync=True)
    _model_module_version = traitlets.Unicode(VERSION).tag(sync=True)
    _view_module_version = traitlets.Unicode(VERSION).tag(sync=True)
    _table = Computed[dict[str, Any]](lambda self: saved_manifest(self._server.manifest(), self._state.dataset)).tag(
        sync=True
    )
    #: The layers that are drawn over this one.
    _over: Any = traitlets.List().tag(sync=True, **ipywidgets.widget_serialization)
    #: A browser's model would show `tooltip` as the element's title.
    _tooltip = Computed[Any](lambda self: self._state.json("tooltip")).tag(sync=True)
    #: ipywidgets 7 displays a widget by this method, which IPython would prefer to `_repr_mimebundle_`.
    _ipython_display_ = None

    def __init__(
        self, data: Any, *over: "Explorer", budget: int = BUDGET, _names: Iterable[Any] = (), **options: Any
    ) -> None:
        options["params"], controls = split_controls(options.get("params"))
        state = State(Dataset(data, checked_budget(budget)), dict.fromkeys(KEYS), options, placeholders(_names))
        state.check_in_engine()
        super().__init__(state, over, controls, _over=list(over))
        # Until it is shown, it lasts only as long as the user's own references do.
        hold_weakly(self)

    def __setattr__(self, name: str, value: Any) -> None:
        if not name.startswith("_"):
            if not hasattr(type(self), name):
                close = get_close_matches(name, [*KEYS, "data", "budget"], 1)
                hint = f" Did you mean {close[0]}?" if close else ""
                raise AttributeError(f"An explorer has no option called {name}.{hint}")
            if isfunction(getattr(type(self), name)) and not callable(value):
                raise AttributeError(f"{name} is a method of an explorer, not an option.")
        super().__setattr__(name, value)

    @property
    def layers(self) -> tuple["Explorer", ...]:
        """Every layer of the picture, this one included. Each has its own data and clause."""
        return self._layers

    @layers.setter
    def layers(self, layers: Any) -> None:
        raise AttributeError(
            "layers cannot be assigned. Change one, as in m.layers[1].data = …, or call explore with a new list."
        )

    def __repr__(self) -> str:
        return f"Explorer({self._state.dataset.num_rows:,} rows, where={self.where[:200]!r})"

    @property
    def mask(self) -> Mask:
        """For each row of the data, whether it matches and lies in the slice. Read-only."""
        return self._state.mask

    @property
    def filtered(self) -> Any:
        """The matching rows, as the same kind of dataframe as the data. A file or a stream gives a pyarrow Table.

        Past the row budget it is lazy: a DuckDB relation, or a Spark DataFrame.
        """
        return self._state.native(filtered=True)

    @property
    def data(self) -> Any:
        """Every row, appended ones included. Assigning keeps the clause and the camera."""
        return self._state.native(filtered=False)

    @data.setter
    def data(self, data: Any) -> None:
        self.update(data=data)

    @property
    def budget(self) -> int:
        """Parquet files and relations with more rows than this stay in their engine, and no view holds more."""
        return self._state.dataset.budget or 0

    @budget.setter
    def budget(self, budget: int) -> None:
        self.update(budget=budget)

    def update(self, **changes: Any) -> None:
        """Changes any options, `data` and `budget` in one step. If it raises, nothing has changed."""
        budget = checked_budget(changes.pop("budget", self.budget))
        replacement = Dataset(changes.pop("data"), budget) if "data" in changes else None
        if replacement or budget != self.budget:
            changes.setdefault("selected", None)
        controls: dict[str, Any] = {}
        if "params" in changes:
            changes["params"], controls = split_controls(changes["params"])

        def data_of(old: State) -> Dataset:
            return replacement or (old.dataset if budget == self.budget else old.dataset.within(budget))

        self._change(lambda old: (changes, data_of(old)), controls)

    def append(self, rows: Any) -> None:
        """Adds rows that have the same columns, in any form that `explore` takes. Only they are sent."""
        self._change(lambda old: ({}, old.dataset.append(rows)))

    def bind(self, **controls: Any) -> None:
        """Ties parameters to widgets that have a `value`, both ways: `m.bind(min=slider)`.

        A widget that the parameter was tied to before is let go.
        """
        for name, control in controls.items():
            if not isinstance(control, ipywidgets.ValueWidget):
                raise TypeError(f"{name} must be a widget that has a value, not {type(control).__name__}.")
        self.update(params=self.params | controls)

    def link(self, other: "Explorer") -> None:
        """Gives `other` this clause and its parameters. From then on, a change to either goes to both."""

        def follow(source: Explorer, target: Explorer) -> None:
            target.update(where=source.where, params=source.params)
            source.observe(lambda _: target.update(where=source.where, params=source.params), ["where", "params"])

        follow(self, other)
        follow(other, self)

    def sql(self, table: str | None = None) -> str:
        """The clause as a DuckDB or Spark condition, or, given a table's name, a whole SELECT with the slice."""
        return self._state.sql(table)

    def explain(self, analyze: bool = False) -> str:
        """The plan that the browser runs. `analyze` adds the rows, bytes and times of its latest run."""
        state = self._state
        if not analyze:
            return state.plan(self._server)
        current = {"table": state.dataset.id, "rows": state.dataset.num_rows}
        current |= {name: state.sent(name) for name in state.clause}
        if all(self._report.get(name) == value for name, value in current.items()):
            ran = str(self._report.get("plan"))
            return f"{ran}\n{state.plan(self._server)}" if state.pushdown else ran
        return f"{state.plan(self._server)}\nNo figures yet: no browser has finished running this clause."

    def to_html(
        self,
        path: str | os.PathLike[str],
        rows: Literal["matching", "all"] = "matching",
        columns: str | Iterable[str] = (),
        title: str | None = None,
    ) -> export.Note:
        """Writes one file that opens offline, with the matching rows and the columns in use of every layer.

        `rows="all"` keeps the other rows too. `columns` names more columns to keep, or is "all". It returns the page's
        note of what it holds and what it leaves out.
        """
        if not isinstance(title, str | None):
            raise TypeError(f"title is text, not {type(title).__name__}.")
        for each in self.layers:
            each._confirm_types(() if isinstance(columns, tuple) and not columns else None)
        page, note = export.page(self._states(), rows, columns, self.title if title is None else title)
        with replacing(path) as draft:
            draft.write_bytes(page.encode())
        return note

    def to_png(
        self,
        path: str | os.PathLike[str] | None = None,
        width: int | None = None,
        height: int | None = None,
        scale: float | None = None,
        theme: Literal["light", "dark"] = "light",
    ) -> png.Png | None:
        """Draws the picture with its title, legends, scale bar and credit. With no `path`, it returns the PNG.

        It is 1,600 by 1,000 pixels by default, and at most 4,096 on a side. Text and marks grow with it, unless `scale`
        gives the image's pixels for each of the screen's. A headless browser draws it, or else the open page.
        """
        given = {"width": width, "height": height, "scale": scale, "theme": theme}
        options = {name: plain(name, value, 0) for name, value in given.items() if value is not None}
        try:
            picture = png.draw(self._states(), options)
        except png.NoBrowserError:
            first = self.layers[0]
            if path is None or not first._report:
                raise
            request, drawn = first._pictures.request(options)
            first.send(request)
            write_when_drawn(drawn, path)
            return None
        if path is None:
            return picture
        with replacing(path) as draft:
            draft.write_bytes(picture)
        return None

    def scale(self, option: Literal["color", "size", "elevation"]) -> dict[str, Any] | None:
        """The `type`, `domain` and `range` of an option's scale, or None if it has none. It needs no browser."""
        if option not in ("color", "size", "elevation"):
            raise ValueError(f'There are scales for "color", "size" and "elevation", not {option!r}.')
        if self._state.uses["isAggregating"]:
            return cells.describe_scale(self._states(), self.layers.index(self), option)
        return scales.describe(self._state, option)

    @property
    def cells(self) -> Any:
        """Of a mark that aggregates: a row for each group with matching rows, with its `geometry`, `count` and `color`.

        It is a GeoDataFrame if the data is from pandas, and otherwise an Arrow table. It needs no browser.
        """
        return cells.cells(self._states(), self.layers.index(self))

    def _states(self) -> list[State]:
        with self._lock:
            return [each._state for each in self.layers]

    def to_file(self, path: str | os.PathLike[str], columns: str | Iterable[str] | None = None) -> None:
        """Writes this layer's matching rows, in their own coordinate system, with every column or just `columns`.

        The suffix picks the format: .parquet, .geoparquet, .gpkg, .geojson, .fgb, .csv, .arrow or .feather. A format
        that would cut a value short raises ValueError, and leaves any old file as it was.
        """
        from .writers import write

        self._confirm_types()
        write(self._state, path, columns)

    def _caption(self) -> str:
        """What a saved notebook shows with no kernel, until a view adds its picture."""
        clauses = "".join(f"<pre>WHERE {escape(each.where[:2000] or 'TRUE')}</pre>" for each in self.layers)
        return f"<div>{clauses}<p>Run the cell to explore.</p></div>"

    def _repr_mimebundle_(self, **kwargs: Any) -> Any:
        if self.comm is None:
            return {"text/plain": repr(self)}
        reruns.note_shown(self)
        for each in self.layers:
            each._prepare_columns()
        data, metadata = self._view_bundle()
        data |= {"text/plain": repr(self), "text/html": self._caption()}
        return (data, metadata) if metadata else data

    def _view_bundle(self) -> tuple[dict[str, Any], dict[str, Any]]:
        """The output's data and metadata by which a host makes a view."""
        view = self.get_view_spec()
        return {"application/vnd.jupyter.widget-view+json": view, "application/vnd.wheredeck+json": {"version": 1}}, {}

    def close(self) -> None:
        """Removes every view, and stops following bound widgets, so that the data can be freed."""
        # This is also called on an explorer whose constructor raised.
        if "_controls" in vars(self) and self._layers[0] is self:
            self._controls.replace({})
            for other in self._layers[1:]:
                other.close()
        reruns.note_closed(self)
        super().close()
