"""docs/gallery.md is the source of the gallery's notebook and of its pictures. WHEREDECK_SNAPSHOTS=1 writes both."""

import os
import re
from pathlib import Path

import nbformat
import numpy as np
import pytest
from nbclient import NotebookClient
from nbformat.v4 import new_code_cell, new_markdown_cell, new_notebook

ROOT = Path(__file__).parents[2]
PAGE = (ROOT / "docs/gallery.md").read_text(encoding="utf-8")
NOTEBOOK = ROOT / "notebooks/gallery.ipynb"
PICTURES = re.findall(r"\(images/gallery/(.+)\)", PAGE)
IS_STORING = bool(os.environ.get("WHEREDECK_SNAPSHOTS"))
#: Browsers and drivers smooth edges differently, so a pixel may be off by this much, and this share by more.
LEVELS, SHARE = 48, 0.01


def notebook_of_page():
    prose = re.sub(r"!\[.*\n", "", PAGE)
    prose = re.sub(r"\]\((\w+\.md)", r"](../docs/\1", prose).replace("../notebooks/", "")
    parts = enumerate(part.strip() for part in re.split(r"```(?:python)?\n", prose))
    cells = [(new_code_cell if i % 2 else new_markdown_cell)(part, id=f"cell{i}") for i, part in parts if part]
    kernel = {"name": "python3", "display_name": "Python 3", "language": "python"}
    return new_notebook(cells=cells, metadata={"kernelspec": kernel})


def test_the_notebook_is_the_page():
    if IS_STORING:
        nbformat.write(notebook_of_page(), NOTEBOOK)
    assert nbformat.read(NOTEBOOK, 4).cells == notebook_of_page().cells


@pytest.fixture(scope="module")
def drawn(tmp_path_factory):
    """Runs the notebook, and saves each map that it shows."""
    pytest.importorskip("playwright")
    folder, names = tmp_path_factory.mktemp("gallery"), iter(PICTURES)
    notebook = notebook_of_page()
    for cell in notebook.cells:
        if cell.source.startswith("wd.explore("):
            cell.source = f"m = {cell.source}\nm.to_png({str(folder / next(names))!r}, width=880, height=550)\nm"
    NotebookClient(notebook, timeout=300, resources={"metadata": {"path": NOTEBOOK.parent}}).execute()
    return folder


@pytest.mark.integration
@pytest.mark.parametrize("name", PICTURES)
def test_a_picture_is_the_one_in_the_manual(drawn, name):
    images = pytest.importorskip("PIL.Image")
    stored = ROOT / "docs/images/gallery" / name
    with images.open(drawn / name) as new:
        if IS_STORING:
            new.convert("RGB").save(stored, optimize=True)
        with images.open(stored) as old:
            now, before = (np.asarray(each.convert("RGB"), int) for each in (new, old))
    assert now.shape == before.shape == (550, 880, 3)
    assert (np.abs(now - before).max(axis=2) > LEVELS).mean() < SHARE, f"the new picture is {drawn / name}"
