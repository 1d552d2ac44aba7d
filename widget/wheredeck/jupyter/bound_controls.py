"""Widgets whose values are an explorer's parameters."""

from collections.abc import Callable, Mapping
from contextlib import suppress
from typing import Any

import ipywidgets


def split_controls(params: Any) -> tuple[Any, dict[str, Any]]:
    """The parameters with each widget replaced by its value, and those widgets."""
    items = params.items() if isinstance(params, Mapping) else ()
    controls = {name: value for name, value in items if isinstance(value, ipywidgets.ValueWidget)}
    return {**params, **{name: control.value for name, control in controls.items()}} if controls else params, controls


class BoundControls:
    def __init__(self, set_params: Callable[[dict[str, Any]], None]) -> None:
        self._set_params = set_params
        self._controls: dict[str, Any] = {}

    def connect(self, controls: Mapping[str, Any]) -> None:
        for name, control in controls.items():
            self._controls[name] = control
            control.observe(self._follow, "value")

    def keep(self, params: Mapping[str, Any]) -> None:
        """Lets go of the widgets whose parameters are gone."""
        self._controls = {name: control for name, control in self._controls.items() if name in params}

    def show(self, value_of: Callable[[str], Any]) -> None:
        """Each value is read just before it is shown, since an observer of one widget may change another."""
        for name, control in self._controls.items():
            if control.value is not value_of(name):
                control.value = value_of(name)

    def close(self) -> None:
        for control in self._controls.values():
            with suppress(ValueError):
                control.unobserve(self._follow, "value")

    def _follow(self, change: Any) -> None:
        if values := {name: change.new for name, control in self._controls.items() if control is change.owner}:
            self._set_params(values)
