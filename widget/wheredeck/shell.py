"""The explorer for hosts that load no JupyterLab extension."""

from typing import Any

import anywidget
import traitlets

from . import bundles
from .explorer import Explorer


class ShellExplorer(anywidget.AnyWidget, Explorer):
    _esm = traitlets.Unicode(bundles.script("shell.js")).tag(sync=True)
    #: The browser adds one when an edit has reached the kernel by another way, so that marimo reruns cells.
    _edits = traitlets.Int().tag(sync=True)
    _assumes_edits = False

    __repr__ = Explorer.__repr__

    def _repr_mimebundle_(self, **kwargs: Any) -> Any:
        data, metadata = super()._repr_mimebundle_(**kwargs) or ({}, {})
        return data | {"text/html": self._caption()}, metadata

    def _answer(self, request: dict[str, Any]) -> tuple[dict[str, Any], memoryview]:
        if request["type"] != "code":
            return super()._answer(request)
        if request.get("name") not in bundles.modules():
            raise ValueError("The page and the kernel have different versions of wheredeck. Run the cell again.")
        return {"parts": 1}, memoryview(bundles.modules()[request["name"]])
