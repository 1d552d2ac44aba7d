"""Chooses between the JupyterLab extension and the anywidget shell. See docs/hosts.md."""

import os
import sys
from importlib.metadata import version
from typing import Any

from IPython.core.getipython import get_ipython

VERSION = version("wheredeck")


def _page_has_extension() -> bool:
    """Each page that loads the extension leaves its version here, in widget/src/hosts/greeting.ts."""
    shell: Any = get_ipython()
    if not hasattr(shell, "get_parent"):
        return False
    session = shell.get_parent().get("header", {}).get("session")
    return bool(shell.meta.get("wheredeck", {}).get(session) == VERSION)


def needs_shell() -> bool:
    if choice := os.environ.get("WHEREDECK_HOST"):
        if choice not in ("anywidget", "jupyter"):
            raise ValueError(f'WHEREDECK_HOST is "anywidget" or "jupyter", not {choice!r}.')
        return choice == "anywidget"
    # These hear of every widget in their kernel, even one that a JupyterLab page made, and look for its module.
    # VS Code sets the first in a kernel that it starts, and the second in one where it runs a cell.
    in_vscode = "VSCODE_PID" in os.environ or hasattr(sys.modules.get("__main__"), "__vsc_ipynb_file__")
    return in_vscode or "google.colab" in sys.modules or not _page_has_extension()
