"""Aggregates that are prepared for a control's moves, in DuckDB."""

import duckdb
import pyarrow as pa
import pyarrow.parquet as pq
import pytest
from prepared_moves import CASES, DUCKDB_CASES, ROWS, awkward_table, check_moves
from test_large import MAP, ask

DENSITY = {"kind": "density", "placing": MAP, "area": [240, 300, 300, 360], "cells": [20, 20]}
STEPS = {"subject": "fare", "edges": [str(edge) for edge in range(100)], "most": 10_000}


@pytest.fixture(scope="module")
def file(tmp_path_factory):
    pq.write_table(awkward_table(1), path := tmp_path_factory.mktemp("moves") / "rows.parquet", row_group_size=1000)
    return path


@pytest.mark.integration
def test_prepared_answers_are_those_of_queries(show, file):
    check_moves(show(file, budget=10)[1], CASES + DUCKDB_CASES, seed=1, moves=3)


def test_it_has_every_row_and_travels_narrow(show, file):
    _, payload = ask(show(file, budget=10)[1], **DENSITY, where="fare > 50", steps=STEPS)
    keys, counts = pa.ipc.open_stream(payload).read_all().columns
    assert sum(counts.to_pylist()) == ROWS
    assert len(payload) < 3 * len(keys) + 1000


def test_one_that_is_too_large_is_not_sent(show, file):
    header, payload = ask(show(file, budget=10)[1], **DENSITY, steps=STEPS | {"most": 100})
    assert (header["isTooLarge"], payload) == (True, b"")


@pytest.mark.parametrize(
    "change",
    [{"edges": ["2", "1"]}, {"edges": ["one"]}, {"edges": [1]}, {"subject": "riders", "edges": ["128"]}, {"most": 0}],
)
def test_malformed_steps_are_refused(show, file, change):
    header, _ = ask(show(file, budget=10)[1], **DENSITY, steps=STEPS | change)
    assert header["type"] == "refused"
    assert "steps" in header["reason"]


def test_nothing_is_prepared_on_the_users_own_connection(show):
    connection = duckdb.connect()
    connection.execute("CREATE TABLE shared AS FROM range(9); CREATE TEMPORARY TABLE own AS FROM range(9)")
    engines = [show(connection.table(name), budget=1)[0]._table["engine"] for name in ("shared", "own")]
    assert [engine.get("runsAlone") for engine in engines] == [None, True]
