"""The explorer for hosts that load no JupyterLab extension."""

import sys
from typing import Any

import anywidget
import traitlets

from .. import bundles
from ..explorer import Explorer
from ..wire.small_parts import SmallParts


class ShellExplorer(anywidget.AnyWidget, Explorer):
    _esm = traitlets.Unicode(bundles.script("shell.js")).tag(sync=True)
    #: marimo reruns cells only after an update of the model, so there a view adds one to this for each edit.
    _reruns = traitlets.Int(allow_none=True).tag(sync=True)

    __repr__ = Explorer.__repr__
    _repr_mimebundle_ = Explorer._repr_mimebundle_

    def __init__(self, data: Any, *over: Explorer, **options: Any) -> None:
        self._small_parts = SmallParts()
        super().__init__(data, *over, **options)

    @traitlets.default("_reruns")
    def _reruns_in_marimo(self) -> int | None:
        return 0 if (marimo := sys.modules.get("marimo")) and marimo.running_in_notebook() else None

    def _view_bundle(self) -> tuple[dict[str, Any], dict[str, Any]]:
        return anywidget.AnyWidget._repr_mimebundle_(self) or ({}, {})

    def _answer(self, request: dict[str, Any]) -> tuple[dict[str, Any], memoryview]:
        if request["type"] != "code":
            return self._small_parts.answer(request, super()._answer)
        if request.get("name") not in bundles.modules():
            raise ValueError("The page and the kernel have different versions of wheredeck. Run the cell again.")
        return {"parts": 1}, memoryview(bundles.modules()[request["name"]])
