import gzip
import json
import re
from base64 import b64decode

import pandas as pd
import polars as pl
import pyarrow as pa
import pytest

import wheredeck as wd

SECRET = "a-withheld-value-longer-than-a-view"
NUMBER = 7_654_321_987


def stored(path):
    """The page's data, and every byte of the file with all encoding and compression undone."""
    text = path.read_text(encoding="utf-8")
    data, code = map(json.loads, re.findall(r'<script type="application/json"[^>]*>(.*?)</script>', text))
    decoded = [text.encode(), *(gzip.decompress(b64decode(file)) for file in code.values())]
    for layer in data["layers"]:
        raw = b64decode(layer["arrow"])
        table = layer["table"] = pa.ipc.open_stream(raw).read_all()
        decoded.append(raw)
        for array in (chunk for column in table.columns for chunk in column.chunks):
            arrays = [array, array.dictionary] if pa.types.is_dictionary(array.type) else [array]
            decoded += [buffer.to_pybytes() for each in arrays for buffer in each.buffers() if buffer]
        decoded.append(str([column.chunks for column in table.columns]).encode())
    return data, b"".join(decoded)


def secrets():
    names = ["a-kept-value-longer-than-a-view", "b", SECRET]
    coded = pa.array(names).dictionary_encode()
    return pa.table(
        {
            "lon": [1.0, 2.0, 3.0],
            "lat": [1.0, 2.0, 3.0],
            "n": [1, 2, NUMBER],
            "plain": names,
            "coded": coded,
            "view": pa.array(names, pa.string_view()),
            "listed": pa.ListArray.from_arrays([0, 1, 2, 3], coded),
            "nested": pa.StructArray.from_arrays([coded], ["inner"]),
            "private": [SECRET] * 3,
        }
    ).replace_schema_metadata({"statistics": SECRET})


@pytest.mark.parametrize("kind", [lambda table: table, pl.from_arrow, pa.Table.to_pandas])
@pytest.mark.parametrize("options", [{"where": "n < $most"}, {"slice": (0, 2)}])
def test_nothing_that_was_left_out_is_in_the_file(tmp_path, kind, options):
    m = wd.explore(kind(secrets()), params={"most": 3, "unused": SECRET}, color="coded", size="n", **options)
    path = tmp_path / "page.html"
    m.to_html(path, columns=["plain", "view", "listed", "nested"])
    data, decoded = stored(path)
    [layer] = data["layers"]
    assert data["version"] == 1
    assert layer["table"].column_names == secrets().column_names[:-1]
    assert layer["table"].to_pylist() == secrets().drop_columns("private").to_pylist()[:2]
    assert layer["options"]["slice"] is None
    needles = [SECRET.encode(), str(NUMBER).encode(), NUMBER.to_bytes(8, "little")]
    assert [needle for needle in needles if needle in decoded] == []

    m.to_html(path, rows="all", columns="all")
    data, decoded = stored(path)
    assert data["layers"][0]["table"].shape == (3, 9)
    assert all(needle in decoded for needle in needles)


def test_only_a_chosen_tooltip_adds_columns(tmp_path):
    m = wd.explore(secrets())
    for tooltip, names in [(None, []), (True, []), (["PLAIN"], ["plain"])]:
        m.tooltip = tooltip
        m.to_html(tmp_path / "page.html")
        assert stored(tmp_path / "page.html")[0]["layers"][0]["table"].column_names == ["lon", "lat", *names]


def test_a_bad_request_leaves_the_file_alone(tmp_path):
    m = wd.explore(pd.DataFrame({"x": [1], "y": [2]}))
    path = tmp_path / "page.html"
    path.write_text("before")
    with pytest.raises(wd.WhereError, match="no column called z"):
        m.to_html(path, columns=["z"])
    with pytest.raises(ValueError, match='"matching" or "all"'):
        m.to_html(path, rows="some")
    assert path.read_text() == "before"
