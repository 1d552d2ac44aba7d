"""Every use of a private name of ipywidgets or traitlets. If one goes, only what its function does is lost."""

import weakref
from collections.abc import MutableMapping
from typing import Any

import ipywidgets


def open_widgets() -> MutableMapping[str, Any]:
    """The table by which ipywidgets keeps each open widget alive. It is public in version 7, and private in 8."""
    public = vars(ipywidgets.Widget).get("widgets")
    module = getattr(ipywidgets.widgets, "widget", None)
    return public if isinstance(public, dict) else getattr(module, "_instances", {})


def hold_weakly(widget: Any) -> None:
    """The widget goes on working for as long as anything else refers to it, and closes itself after that."""
    if widget.comm is not None and (handle_message := getattr(widget, "_handle_msg", None)):
        handler = weakref.WeakMethod(handle_message)
        widget.comm.on_msg(lambda message: (handle := handler()) and handle(message))
        open_widgets()[widget.model_id] = weakref.proxy(widget)


def validated(control: Any, value: Any) -> Any:
    """What the control would hold if it were given `value`. Raises TraitError if it would refuse."""
    validate = getattr(control.traits()["value"], "_validate", None)
    return validate(control, value) if validate else value
