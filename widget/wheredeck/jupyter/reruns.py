"""Lets go of the explorers that a cell showed before it was run again.

ipywidgets and IPython's `Out` would each keep them, and their data, for as long as the kernel lives.
"""

import gc
import weakref
from typing import Any

import ipywidgets
from IPython.core.getipython import get_ipython
from ipywidgets.widgets.widget import _instances

#: For each cell, its latest run and the explorers that this showed. Those under None are shown elsewhere, and stay.
_shown: dict[str | None, tuple[str | None, list[Any]]] = {}


def _hold_weakly(widget: Any) -> None:
    """It goes on working for as long as anything else refers to it, and closes itself after that."""
    if widget.comm is not None:
        handler = weakref.WeakMethod(widget._handle_msg)
        widget.comm.on_msg(lambda message: (handle := handler()) and handle(message))
        _instances[widget.model_id] = weakref.proxy(widget)


def _let_go(explorers: list[Any], shell: Any) -> None:
    outputs = shell.user_ns.get("_oh", {})
    for explorer in explorers:
        for layer in explorer.layers:
            _hold_weakly(layer)
        for number in [number for number, value in outputs.items() if value is explorer]:
            del outputs[number]
            for names in (shell.user_ns, shell.user_ns_hidden):
                if names.get(f"_{number}") is explorer:
                    del names[f"_{number}"]


def note_shown(explorer: Any) -> None:
    shell: Any = get_ipython()
    if not hasattr(shell, "get_parent"):
        return
    request = shell.get_parent()
    cell, run = request.get("metadata", {}).get("cellId"), request.get("header", {}).get("msg_id")
    # What an Output widget captures outlives the cell's own output.
    if cell is None or any(
        issubclass(type(each), ipywidgets.Output) and each.msg_id for each in list(_instances.values())
    ):
        cell = run = None
    last_run, earlier = _shown.setdefault(cell, (run, []))
    if last_run == run:
        earlier.append(explorer)
        return
    _shown[cell] = (run, [explorer])
    still_shown = {id(each) for _, explorers in _shown.values() for each in explorers}
    _let_go([each for each in earlier if id(each) not in still_shown], shell)
    del earlier
    # A widget refers to itself, and Python looks for such garbage by the number of objects, not their size.
    gc.collect()
