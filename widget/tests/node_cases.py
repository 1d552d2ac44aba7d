"""Runs the TypeScript files of this folder under Node."""

import json
import shutil
import subprocess
from functools import cache
from pathlib import Path

ROOT = Path(__file__).parents[2]


@cache
def bundle(name):
    script = ROOT / f".cache/{name}.mjs"
    esbuild = shutil.which("esbuild", path=ROOT / "node_modules/.bin")
    options = ["--bundle", "--packages=external", "--format=esm", "--platform=node", f"--outfile={script}"]
    subprocess.run([esbuild, f"widget/tests/{name}.ts", *options], cwd=ROOT, check=True)
    return script


@cache
def shared_cases():
    """What cases.ts writes."""
    folder = ROOT / ".cache/cases"
    folder.mkdir(parents=True, exist_ok=True)
    subprocess.run(["node", bundle("cases"), folder], cwd=ROOT, check=True)
    return json.loads((folder / "cases.json").read_text(encoding="utf-8"))
