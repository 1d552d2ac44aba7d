"""The kernel keeps the rows that the picture does."""

import os
from functools import cache
from pathlib import Path

import nbformat
import numpy as np
import pyarrow as pa
import pyarrow.parquet as pq
import pytest
from nbclient import NotebookClient
from node_cases import ROOT, shared_cases

import wheredeck as wd

pytestmark = pytest.mark.integration


@pytest.fixture(scope="module")
def cases():
    return shared_cases()


def disagreements(cases):
    explore = cache(wd.explore)
    for case in cases:
        m = explore(case["file"])
        try:
            m.where = case["where"]
            count, rows = m.count, np.flatnonzero(m.mask).tolist()
        except wd.WhereError as error:
            if case["rows"] is not None:
                yield f"{case['where']}: {error.message}"
        else:
            if rows != case["rows"] or count != len(rows):
                yield f"{case['where']} ({Path(case['file']).name}): {m.sql()}"


def test_corpus(cases):
    if not cases["corpus"]:
        pytest.skip("There is no corpus at ../shared/corpus.")
    assert len(cases["corpus"]) == 2276
    assert list(disagreements(cases["corpus"])) == []


def test_spatial_corpus(cases):
    if not cases["spatial"]:
        pytest.skip("There is no corpus at ../shared/corpus.")
    assert len(cases["spatial"]) == 72
    assert list(disagreements(cases["spatial"])) == []


def test_every_spatial_function_agrees_with_geos(cases):
    assert sum(bool(case["rows"]) for case in cases["shapes"]) > len(cases["shapes"]) / 2
    assert list(disagreements(cases["shapes"])) == []


def test_random_clauses(cases):
    assert sum(bool(case["rows"]) for case in cases["random"]) > len(cases["random"]) / 2
    assert list(disagreements(cases["random"])) == []


@pytest.mark.parametrize("group", ["corpus", "spatial", "shapes", "random"])
def test_parquet_past_the_budget_agrees(cases, group, tmp_path):
    if not cases[group]:
        pytest.skip("There is no corpus at ../shared/corpus.")

    @cache
    def both(file):
        table = wd.explore(file).data
        path = tmp_path / f"{both.cache_info().currsize}.parquet"
        pq.write_table(table.append_column("row number", pa.array(range(len(table)))), path, row_group_size=16)
        return wd.explore(path), wd.explore(path, budget=0)

    def outcome(m, where):
        try:
            m.where = where
            kept = m.filtered.select('"row number"').fetchall() if "engine" in m._table else np.argwhere(m.mask)
            return m.count, [row for [row] in kept]
        except wd.WhereError as error:
            return error.message

    differing = []
    for case in cases[group][:: 1 if os.environ.get("WHEREDECK_ALL") else 8]:
        small, large = (outcome(m, case["where"]) for m in both(case["file"]))
        if small != large:
            differing.append((case["where"], Path(case["file"]).name, str(small)[:200], str(large)[:200]))
    assert differing == []


@pytest.mark.filterwarnings("default")
def test_the_tour_runs_with_no_browser():
    notebook = nbformat.read(ROOT / "notebooks/tour.ipynb", as_version=4)
    assert not any(cell.get("outputs") for cell in notebook.cells)
    notebook.cells.append(nbformat.v4.new_code_cell("assert 0 < flights.count == len(flights.filtered) < 3e6"))
    NotebookClient(notebook, resources={"metadata": {"path": ROOT / "notebooks"}}).execute()
    assert "stderr" not in [output.get("name") for cell in notebook.cells for output in cell.get("outputs", [])]
