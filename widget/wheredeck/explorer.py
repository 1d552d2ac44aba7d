"""The widget."""

import os
from collections.abc import Callable, Iterable, Mapping
from functools import partial
from html import escape
from importlib.metadata import version
from pathlib import Path
from threading import RLock
from typing import Any, Literal

import ipywidgets
import traitlets

from . import core, export
from .jupyter import reruns
from .jupyter.bound_controls import BoundControls, split_controls
from .jupyter.observed_count import ObservedCount
from .jupyter.traits import Computed, Option
from .options import SHARED, OptionTraits
from .sources.dataset import Dataset
from .sources.frames import Mask
from .sources.inputs import BUDGET, checked_budget
from .state import State
from .wire.comm_handler import CommHandler

_VERSION = version("wheredeck")
core.start()


class Explorer(OptionTraits, CommHandler):
    """A dataframe, a clause, and a picture of the rows that match. Made by `explore`."""

    _model_name = traitlets.Unicode("ExplorerModel").tag(sync=True)
    _view_name = traitlets.Unicode("ExplorerView").tag(sync=True)
    _model_module = traitlets.Unicode("wheredeck").tag(sync=True)
    _view_module = traitlets.Unicode("wheredeck").tag(sync=True)
    _model_module_version = traitlets.Unicode(_VERSION).tag(sync=True)
    _view_module_version = traitlets.Unicode(_VERSION).tag(sync=True)
    _table = Computed[dict[str, Any]](lambda self: self._server.manifest()).tag(sync=True)
    #: The layers that are drawn over this one.
    _over = traitlets.List[Any]().tag(sync=True, **ipywidgets.widget_serialization)
    _options = Computed[dict[str, str]](lambda self: _KEYS).tag(sync=True)
    #: A browser's model would show `tooltip` as the element's title.
    _tooltip = Computed[Any](lambda self: self._state.json("tooltip")).tag(sync=True)
    #: Whether the browser's model takes in an edit that it did not send as its own update.
    _assumes_edits = True

    #: How many rows match. It is worked out when read, or on each change while it is observed.
    count = Computed[int](lambda self: self._state.count())

    def __init__(self, data: Any, *over: "Explorer", budget: int = BUDGET, **options: Any) -> None:
        options["params"], controls = split_controls(options.get("params"))
        state = State(Dataset(data, checked_budget(budget)), dict.fromkeys(_KEYS), options)
        state.check_in_engine()
        self._serve(state)
        self._observed_count = ObservedCount(partial(self._announce, "count"))
        # Where the kernel has subshells, a browser's messages arrive on another thread than cells run on.
        self._lock = RLock()
        self._controls = BoundControls(self._set_params)
        #: Every layer of the picture, this one included. Each has its own data and clause.
        self.layers: tuple[Explorer, ...] = (self, *over)
        for other in over:
            other.layers, other._lock = self.layers, self._lock
        for number, each in enumerate(self.layers if over else (), 1):
            each._state.check_on_map(number)
        super().__init__(_over=list(over))
        self._controls.connect(controls)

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
        dataset = self._state.dataset.within(budget) if budget != self.budget and "data" not in changes else None
        if "data" in changes:
            dataset = Dataset(changes.pop("data"), budget)
        controls: dict[str, Any] = {}
        if "params" in changes:
            changes["params"], controls = split_controls(changes["params"])
        self._change(changes, dataset)
        self._controls.connect(controls)

    def append(self, rows: Any) -> None:
        """Adds rows that have the same columns, in any form that `explore` takes. Only they are sent."""
        with self._lock:
            self._change({}, self._state.dataset.append(rows))

    def bind(self, **controls: Any) -> None:
        """Ties parameters to widgets that have a `value`, both ways: `m.bind(min=slider)`."""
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
    ) -> None:
        """Writes one file that opens offline, with the matching rows and the columns in use of every layer.

        `rows="all"` keeps the other rows too. `columns` names more columns to keep, or is "all".
        """
        with self._lock:
            states = [each._state for each in self.layers]
        columns = columns if columns == "all" else [columns] if isinstance(columns, str) else list(columns)
        states = [state.collected(rows, columns) for state in states]
        Path(path).write_bytes(export.page(states, rows, columns).encode())

    def _caption(self) -> str:
        """What a saved notebook shows with no kernel, until a view adds its picture."""
        clauses = "".join(f"<pre>WHERE {escape(each.where[:2000] or 'TRUE')}</pre>" for each in self.layers)
        return f"<div>{clauses}<p>Run the cell to explore.</p></div>"

    def _repr_mimebundle_(self, **kwargs: Any) -> Any:
        reruns.note_shown(self)
        saved = {"text/html": self._caption(), "application/vnd.wheredeck+json": {"version": 1}}
        return super()._repr_mimebundle_(**kwargs) | saved

    def _set_params(self, values: dict[str, Any]) -> None:
        with self._lock:
            self._change({"params": self.params | values})

    def _is_observed(self, name: str) -> bool:
        return any(any(self._trait_notifiers.get(key, {}).values()) for key in (name, traitlets.All))

    def _change(self, changes: Mapping[str, Any], dataset: Dataset | None = None) -> None:
        with self._lock:
            announcements = self._adopt_all(changes, dataset)
        for announce in announcements:
            announce()

    def _adopt_all(
        self, changes: Mapping[str, Any], dataset: Dataset | None = None, known: Mapping[str, Any] | None = None
    ) -> list[Callable[[], None]]:
        """Every layer takes its new state before any observer hears of one. `known` is what an editing page has."""
        old = self._state
        new = State(dataset or old.dataset, old.options, changes)
        if len(self.layers) > 1:
            new.check_on_map(self.layers.index(self) + 1)
        shared = {name: new.options[name] for name in SHARED if name in changes}
        others = [other for other in self.layers if other is not self and shared]
        states = [new, *(State(other._state.dataset, other._state.options, shared) for other in others)]
        # A browser shows the engine's refusal itself, beside the text as it was typed.
        for state in states if known is None else ():
            state.check_in_engine()
        return [
            each._adopt(state, known if each is self or self._assumes_edits else None, waits=known is None)
            for each, state in zip([self, *others], states, strict=True)
        ]

    def _adopt(self, new: State, known: Mapping[str, Any] | None, waits: bool) -> Callable[[], None]:
        """Gives the way to tell observers, which is done without the lock. `waits` is for an engine's count."""
        old = self._state
        new.inherit(old)
        # Counted first, so that a failure changes nothing.
        tell_count = self._observed_count.follow(old, new, self._is_observed("count"), waits)
        changed = [name for name in _KEYS if name != "params" and old.options[name] != new.options[name]]
        if old.params.text != new.params.text:
            changed.insert(0, "params")
        self._serve(new)
        unsent = [_KEYS[name] for name in changed if not known or name not in known or known[name] != new.sent(name)]
        self.send_state(unsent + ([] if new.dataset is old.dataset else ["_table"]))
        return partial(self._announce_all, old, new, changed, tell_count)

    def _announce_all(self, old: State, new: State, changed: list[str], tell_count: Callable[[], None]) -> None:
        self._controls.keep(new.params)
        for name in changed:
            self._announce(name, old.options[name], new.options[name])
        tell_count()
        if "params" in changed:
            self._controls.show(lambda name: self.params[name])

    def _announce(self, name: str, old: Any, new: Any) -> None:
        # Widget's own method would send each trait in a message of its own, and a browser needs them together.
        change = traitlets.Bunch(name=name, old=old, new=new, owner=self, type="change")
        traitlets.HasTraits.notify_change(self, change)

    def set_state(self, sync_data: Any) -> None:
        self._take_edit(sync_data, is_update=True)

    def _take_edit(self, sent: Any, is_update: bool) -> None:
        """Takes a browser's edit. One that is refused is answered with the state that stands."""
        edit = {name: sent[key] for name, key in _KEYS.items() if key in sent} if isinstance(sent, dict) else {}
        echo = {_KEYS[name]: value for name, value in edit.items()}
        # Under the lock, so that browsers hear of edits from both sides in the order in which they took effect.
        with self._lock:
            # The echo tells the page that made the edit to heed updates again, and gives the edit to other pages.
            self._send({"method": "echo_update", "state": echo, "buffer_paths": []})
            try:
                changes = edit | {"params": self._state.params.edited(edit["params"])} if "params" in edit else edit
                announcements = self._adopt_all(changes, known=edit if is_update or self._assumes_edits else {})
            except Exception:  # Whatever was wrong with it, the page must not go on showing it.
                for each in self.layers:
                    each.send_state([key for key in echo if each is self or key in SHARED])
                return
        for announce in announcements:
            announce()

    def close(self) -> None:
        """Removes every view, and stops following bound widgets, so that the data can be freed."""
        if controls := vars(self).get("_controls"):
            controls.close()
        for other in vars(self).get("_trait_values", {}).get("_over", ()):
            other.close()
        self._stop_queries()
        super().close()


#: Each option, and its key in the widget's state.
_KEYS: dict[str, str] = {
    name: trait.key or name for name, trait in vars(OptionTraits).items() if isinstance(trait, Option)
}
