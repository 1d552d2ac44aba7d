import json
import zipfile
from pathlib import Path

from hatchling.builders.wheel import WheelBuilder


def test_the_wheel_carries_the_extension_and_the_core(tmp_path):
    [path] = WheelBuilder(str(Path(__file__).parents[2])).build(directory=str(tmp_path), versions=["standard"])
    with zipfile.ZipFile(path) as wheel:
        names = wheel.namelist()
        [manifest] = [name for name in names if name.endswith("share/jupyter/labextensions/wheredeck/package.json")]
        entry = manifest.replace("package.json", json.loads(wheel.read(manifest))["jupyterlab"]["_build"]["load"])
        # Every JupyterLab page loads this one file, whether or not it shows an explorer.
        assert wheel.getinfo(entry).file_size < 8000
    assert {"wheredeck/static/kernel.js", "wheredeck/py.typed"} <= set(names)
