"""Widgets whose values are an explorer's parameters."""

from collections.abc import Callable, Mapping
from contextlib import suppress
from typing import Any

import ipywidgets
from traitlets import TraitError

from ..errors import WhereError
from ..params import Params
from .internals import validated


def split_controls(params: Any) -> tuple[Any, dict[str, Any]]:
    """The parameters with each widget replaced by its value, and those widgets."""
    items = params.items() if isinstance(params, Mapping) else ()
    controls = {name: value for name, value in items if isinstance(value, ipywidgets.ValueWidget)}
    return {**params, **{name: control.value for name, control in controls.items()}} if controls else params, controls


def fitted(params: Params, controls: Mapping[str, Any]) -> Params:
    """The parameters as their widgets would hold them: a slider clamps a value, and a dropdown may refuse one."""
    values = {}
    for name, control in controls.items():
        if params[name] is not control.value:
            try:
                values[name] = validated(control, params[name])
            except (TraitError, TypeError) as error:
                raise WhereError(f"The {type(control).__name__} that ${name} is bound to refuses it: {error}") from None
    is_changed = any(value is not params[name] for name, value in values.items())
    return params.replaced(params | values) if is_changed else params


class BoundControls:
    def __init__(self, set_params: Callable[[dict[str, Any]], None]) -> None:
        self._set_params = set_params
        self.by_name: dict[str, Any] = {}

    def replace(self, controls: Mapping[str, Any]) -> None:
        """Follows these widgets, and no others."""
        before, after = set(self.by_name.values()), set(controls.values())
        self.by_name = dict(controls)
        for control in before - after:
            with suppress(ValueError, KeyError):  # Its owner may have called unobserve_all.
                control.unobserve(self._follow, "value")
        for control in after - before:
            control.observe(self._follow, "value")

    def show(self, value_of: Callable[[str], Any]) -> None:
        """Each value is read just before it is shown, since an observer of one widget may change another."""
        for name in self.by_name:
            if (control := self.by_name.get(name)) is not None and control.value is not value_of(name):
                control.value = value_of(name)

    def _follow(self, change: Any) -> None:
        if values := {name: change.new for name, control in self.by_name.items() if control is change.owner}:
            self._set_params(values)
