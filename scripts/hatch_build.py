"""Builds the browser code when pip is given a clone or a git URL. A wheel or a source archive already holds it."""

import shutil
import subprocess
from pathlib import Path

from hatchling.builders.hooks.plugin.interface import BuildHookInterface


class BuildBrowserCode(BuildHookInterface):
    def initialize(self, version, build_data):
        if not Path(self.root, "src").is_dir():
            return
        if not (node := shutil.which("node")):
            raise RuntimeError("Building wheredeck from its source needs Node. A built wheel does not.")
        subprocess.run([node, "scripts/setup.js"], cwd=self.root, check=True)
