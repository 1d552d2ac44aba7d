"""A CSV file past the budget means what it does within it."""

import gc
import gzip
import random

import duckdb
import pytest

import wheredeck as wd
from wheredeck.sources import csv_parts

LINES = [f"n{n},{n},{n % 7},01/02/2024,," for n in range(1500)]
HEADER = "name,n,v,day,note,"
LAST = "z,1,1,13/02/2024,,"


@pytest.fixture(autouse=True)
def _small_parts(monkeypatch):
    monkeypatch.setattr(csv_parts, "PART_CHARS", 12_000)
    monkeypatch.setattr(csv_parts, "_SAMPLE_ROWS", 5)


def outcome(path, budget, **options):
    try:
        m = wd.explore(wd.read(path, lazy=True, **options), budget=budget)
    except ValueError as error:
        return str(error)
    assert isinstance(m.data, duckdb.DuckDBPyRelation) == (budget < 100)
    rows = m.data.to_arrow_table() if budget < 100 else m.data
    return [column.to_pylist() for column in rows.columns], m._state.dataset.schema.types


@pytest.mark.parametrize(
    ("line", "last"),
    [
        ("x,1,1.5,,,", LAST),
        ("x,007,99999999999999999999,,,spare", LAST),
        ("x,unknown,1,2024-01-02 03:04:05,true,", LAST),
        ('"two\nlines, quoted",1,1,,"' + "long\n" * 3000 + '",', LAST),
        ("\n# A comment\n", f"{LAST}\nTotal,{sum(range(1500)) + 1},,,,"),
        ("", f"{LAST}\nTotal,5,,,,"),
        ("too,few", LAST),
        ('"stray,1,1,,,', LAST),
        ('"stray,1,1,,,', '"z",1,1,13/02/2024,,'),
        ("x,1,1,,,", "z,1,1,,,"),
    ],
    ids=range(10),
)
def test_a_late_line_has_the_same_effect(tmp_path, line, last):
    at = random.Random(line).randrange(600, 1000)
    (path := tmp_path / "a.csv").write_text("\n".join(["Title", HEADER, *LINES[:at], line, *LINES[at:], last]))
    assert outcome(path, 10) == outcome(path, 10_000)


def test_options_compression_and_a_relation_that_outlives_its_explorer(tmp_path):
    text = "\r\n".join([HEADER, *LINES, "Zürich,1,1,,,", "a footnote"])
    (path := tmp_path / "a.csv.gz").write_bytes(gzip.compress(text.encode("cp1252")))
    options = {"dayfirst": True, "encoding": "cp1252", "skip_lines": [1503]}
    assert outcome(path, 10, **options) == outcome(path, 10_000, **options)
    rows = wd.explore(wd.read(path, lazy=True, **options), "name LIKE 'Z%'", budget=10).filtered
    gc.collect()
    assert rows.project("name").fetchall() == [("Zürich",)]
