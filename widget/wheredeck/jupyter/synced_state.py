"""How an explorer's state changes, in one step for all of its layers, bound widgets, pages and observers."""

from collections.abc import Callable, Collection, Mapping
from contextlib import suppress
from copy import copy
from functools import partial
from threading import RLock
from typing import Any, NamedTuple, Self
from uuid import uuid4

import traitlets

from ..cells import check_regions, shapes_of
from ..layer_shapes import linked, placeholders
from ..options import SHARED, OptionTraits
from ..sources.dataset import Dataset
from ..state import State
from ..wire.comm_handler import CommHandler
from ..wire.edits import postponed
from .bound_controls import BoundControls, fitted
from .observed_count import CountObservers, ObservedCount
from .traits import Computed, Option

#: Each option, and its key in the widget's state.
KEYS: dict[str, str] = {
    name: trait.key or name for name, trait in vars(OptionTraits).items() if isinstance(trait, Option)
}


class Snapshot(NamedTuple):
    #: The state of each layer, starting with the one on which the change is made.
    states: dict["SyncedState", State]
    controls: dict[str, Any]


class SyncedState(OptionTraits, CountObservers, CommHandler):
    _options = Computed[dict[str, str]](lambda self: KEYS).tag(sync=True)
    #: How many rows match. It is worked out when read, or on each change while it is observed.
    count = Computed[int](lambda self: self._state.count())

    def __init__(self, state: State, over: tuple[Self, ...], controls: dict[str, Any], **traits: Any) -> None:
        self._layers: tuple[Self, ...] = (self, *over)
        for number, each in enumerate([state, *(other._state for other in over)] if over else (), 1):
            each.check_on_map(number)
        # A layer that is drawn over another is made first, alone, and gets the shapes that it names only now.
        states = {self: state} | {other: other._state for other in over}
        for layer, each in (linked(states) if over else states).items():
            layer._serve(each)
        self._observed_count = ObservedCount(partial(self._announce, "count"))
        # Where the kernel has subshells, a browser's messages arrive on another thread than cells run on.
        self._lock = RLock()
        self._controls = BoundControls(self._set_params)
        super().__init__(**traits)
        for other in over:
            other._controls.replace({})
            other._layers, other._lock, other._controls = self._layers, self._lock, self._controls
        self._controls.replace(controls)

    def _region_shapes(self, layer: int) -> Any:
        return shapes_of(self._layers[layer]._state)

    def _confirm_types(self, names: Collection[str] | None = None) -> None:
        dataset = self._state.dataset
        if dataset.confirmed(names) is not dataset:
            self._change(lambda old: ({}, old.dataset.confirmed(names)))

    def _set_params(self, values: dict[str, Any]) -> None:
        self._change(lambda old: ({"params": old.params | values}, old.dataset))

    def _change(
        self, request: Callable[[State], tuple[Mapping[str, Any], Dataset]], controls: Mapping[str, Any] | None = None
    ) -> None:
        """`request` gives the changes and the data, for the state that stands. If anything raises, that state stays."""
        before = None
        try:
            with self._lock:
                after = self._prepare(*request(self._state), controls or {}, from_page=False)
                before = Snapshot({layer: layer._state for layer in after.states}, self._controls.by_name)
                announcements = self._adopt(after)
            for announce in announcements:
                announce()
        except Exception:
            if before:  # An observer raised, such as a linked explorer that cannot take the clause.
                self._restore(before)
            raise

    def _prepare(
        self, changes: Mapping[str, Any], dataset: Dataset, new_controls: Mapping[str, Any], from_page: bool
    ) -> Snapshot:
        """Does all that can fail, and changes nothing."""
        old, controls = self._state, self._controls.by_name
        if "params" in changes:
            params = old.params.replaced(changes["params"])
            controls = {name: control for name, control in {**controls, **new_controls}.items() if name in params}
            changes = {**changes, "params": fitted(params, controls)}
        names = (layer._state.options["name"] for layer in self._layers if layer is not self)
        new = State(dataset, old.options, changes, placeholders(names) | old.layers)
        if len(self._layers) > 1:
            new.check_on_map(self._layers.index(self) + 1)
        states: dict[SyncedState, State] = {self: new}
        # A change of position resets the camera.
        changed = {*changes, *(["camera"] if new.options["camera"] != old.options["camera"] else [])}
        if shared := {name: new.options[name] for name in SHARED if name in changed}:
            others = [(layer, layer._state) for layer in self._layers if layer is not self]
            states |= {layer: State(state.dataset, state.options, shared, state.layers) for layer, state in others}
        for layer, state in states.items():
            state.inherit(layer._state)
        whole = linked({layer: states.get(layer, layer._state) for layer in self._layers})
        check_regions(list(whole.values()))
        states |= {layer: state for layer, state in whole.items() if state is not layer._state}
        for layer, state in states.items():
            # A page shows the engine's refusal itself, beside the text as it was typed.
            if not from_page:
                state.check_in_engine()
            if layer._is_count_observed and not (from_page and state.pushdown):
                state.count()
        return Snapshot(states, controls)

    def _adopt(self, snapshot: Snapshot, keys_for: Callable[[list[str]], list[str]] | None = None) -> list[Any]:
        """Gives the calls that tell observers, which are made without the lock, once every layer has its state.

        `keys_for` is given for a page's edit. It chooses the keys of this layer to send, from those that changed.
        """
        olds = {layer: layer._state for layer in snapshot.states}
        for layer, new in snapshot.states.items():
            layer._serve(new)
        self._controls.replace(snapshot.controls)
        announcements: list[Callable[[], None]] = []
        for layer, new in snapshot.states.items():
            old = olds[layer]
            changed = [name for name in KEYS if name != "params" and old.options[name] != new.options[name]]
            if old.params.text != new.params.text:
                changed.insert(0, "params")
            keys = [KEYS[name] for name in changed] + ([] if new.dataset is old.dataset else ["_table"])
            layer.send_state(keys_for(keys) if keys_for and layer is self else keys)
            announcements += [partial(layer._announce, name, old.options[name], new.options[name]) for name in changed]
            announcements.append(layer._observed_count.follow(old, new, layer._is_count_observed, waits=not keys_for))
        if olds[self].params is not self._state.params:
            announcements.append(partial(self._controls.show, lambda name: self._state.params[name]))
        return announcements

    def _restore(self, before: Snapshot) -> None:
        with self._lock:
            old = before.states[self]
            if old.dataset is not self._state.dataset:
                # Pages may have taken the other rows already, and would keep them under the same id.
                dataset = copy(old.dataset)
                dataset.id = uuid4().hex
                before.states[self] = State(dataset, old.options, {}, old.layers)
            announcements = self._adopt(before)
        for announce in announcements:
            with suppress(Exception):  # The first error is the one to raise.
                announce()

    def _announce(self, name: str, old: Any, new: Any) -> None:
        # Widget's own method would send each trait in a message of its own, and a browser needs them together.
        change = traitlets.Bunch(name=name, old=old, new=new, owner=self, type="change")
        traitlets.HasTraits.notify_change(self, change)

    def set_state(self, sync_data: Any) -> None:
        """Takes an update of the page's model, as `jslink` makes. A view's own edits come to `_take_edit`."""
        postponed.flush()
        sent = sync_data if isinstance(sync_data, dict) else {}
        if echo := {key: sent[key] for key in KEYS.values() if key in sent}:
            self._take_edit(echo, None)

    def _take_edit(self, sent: dict[str, Any], message: dict[str, Any] | None) -> None:
        """A page is always answered with the state that stands, so it never goes on showing a refused edit."""

        def keys_for(changed: list[str]) -> list[str]:
            if message:
                return list({*changed, *names, "_confirmed"})
            return [key for key in {*changed, *names} if key not in sent or sent[key] != self.get_state(key)[key]]

        names = {key: name for name, key in KEYS.items() if key in sent}
        # Under the lock, so that pages hear of edits from both sides in the order in which they took effect.
        with self._lock:
            if message:
                sent = self._edit_log.confirm(message, sent)
            elif self.comm:
                # The widget protocol's answer to an update, which also gives it to other pages.
                self.comm.send({"method": "echo_update", "state": sent, "buffer_paths": []})
            try:
                changes = {name: sent[key] for key, name in names.items() if key in sent}
                if "params" in changes:
                    changes["params"] = self._state.params.edited(changes["params"], self._state.zone)
                after = self._prepare(changes, self._state.dataset, {}, from_page=True) if changes else None
            except Exception:
                after = None
            if after is None:
                self.send_state(keys_for([]))
                return
            announcements = self._adopt(after, keys_for)
        for announce in announcements:
            announce()
