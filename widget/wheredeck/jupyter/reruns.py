"""Keeps the explorers that are shown, and lets go of a cell's when it is run again.

IPython's `Out` would keep them, and their data, for as long as the kernel lives.
"""

import gc
from typing import Any

import ipywidgets
from IPython.core.getipython import get_ipython

from .internals import open_widgets

#: For each cell, its latest run and the explorers that this showed. Those under None are shown elsewhere, and stay.
_shown: dict[str | None, tuple[str | None, list[Any]]] = {}


def _let_go(explorers: list[Any], shell: Any) -> None:
    outputs = shell.history_manager.output_hist
    for explorer in explorers:
        for number in [number for number, value in outputs.items() if value is explorer]:
            del outputs[number]
            for names in (shell.user_ns, shell.user_ns_hidden):
                if names.get(f"_{number}") is explorer:
                    del names[f"_{number}"]


def note_closed(explorer: Any) -> None:
    for _, explorers in list(_shown.values()):
        while explorer in explorers:
            explorers.remove(explorer)


def note_shown(explorer: Any) -> None:
    shell: Any = get_ipython()
    request = shell.get_parent() if hasattr(shell, "get_parent") else {}
    cell, run = request.get("metadata", {}).get("cellId"), request.get("header", {}).get("msg_id")
    # What an Output widget captures outlives the cell's own output.
    if cell is None or any(
        issubclass(type(each), ipywidgets.Output) and each.msg_id for each in list(open_widgets().values())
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
