"""The explorer for hosts that load no JupyterLab extension."""

from typing import Any

import anywidget
import traitlets

from .. import bundles
from ..explorer import Explorer
from . import reruns


class ShellExplorer(anywidget.AnyWidget, Explorer):
    _esm = traitlets.Unicode(bundles.script("shell.js")).tag(sync=True)
    #: Notice of an edit that is not an update of this widget, so that marimo reruns cells.
    _edits = traitlets.Dict(default_value={"serial": 0}).tag(sync=True)
    _assumes_edits = False

    __repr__ = Explorer.__repr__

    def set_state(self, sync_data: Any) -> None:
        match sync_data:
            case {"_edits": {"layer": int(layer), "state": dict(state)}} if state and 0 < layer < len(self.layers):
                self.layers[layer].set_state(state)
        super().set_state(sync_data)

    def _repr_mimebundle_(self, **kwargs: Any) -> Any:
        reruns.note_shown(self)
        data, metadata = super()._repr_mimebundle_(**kwargs) or ({}, {})
        return data | {"text/html": self._caption()}, metadata

    def _answer(self, request: dict[str, Any]) -> tuple[dict[str, Any], memoryview]:
        if request["type"] != "code":
            return super()._answer(request)
        if request.get("name") not in bundles.modules():
            raise ValueError("The page and the kernel have different versions of wheredeck. Run the cell again.")
        return {"parts": 1}, memoryview(bundles.modules()[request["name"]])
