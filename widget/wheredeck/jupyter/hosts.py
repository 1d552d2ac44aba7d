"""Chooses between the JupyterLab extension and the anywidget shell. See docs/hosts.md."""

import os
import sys


def needs_shell() -> bool:
    if choice := os.environ.get("WHEREDECK_HOST"):
        if choice not in ("anywidget", "jupyter"):
            raise ValueError(f'WHEREDECK_HOST is "anywidget" or "jupyter", not {choice!r}.')
        return choice == "anywidget"
    marimo = sys.modules.get("marimo")
    # VS Code sets the first in a kernel that it starts, and the second in any kernel that it connects to.
    in_vscode = "VSCODE_PID" in os.environ or hasattr(sys.modules.get("__main__"), "__vsc_ipynb_file__")
    return bool(marimo and marimo.running_in_notebook()) or "google.colab" in sys.modules or in_vscode
