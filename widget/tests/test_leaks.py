"""Marked values are planted in excluded rows, under NULLs and in metadata. No output may hold one."""

import json
import random
import subprocess
from base64 import b64decode
from datetime import date
from decimal import Decimal
from uuid import UUID

import ipywidgets
import pandas as pd
import polars as pl
import pyarrow as pa
import pytest
from conftest import Browser
from node_cases import ROOT, bundle
from test_export import stored

import wheredeck as wd

ROWS = 12
TEXT, NUMBER, DAY, REAL = "zq-withheld-for-more-than-twelve-bytes", 0x7A51C3E29B, 2_841_237, 7654321.987
NEEDLES = {
    "text": b"zq-w",
    "integer": NUMBER.to_bytes(5, "little"),
    "digits": str(NUMBER).encode(),
    "day": DAY.to_bytes(4, "little"),
    "date": str(date.fromordinal(DAY + date(1970, 1, 1).toordinal())).encode(),
    "real": pa.array([REAL]).buffers()[1].to_pybytes(),
    "decimals": str(REAL).encode(),
    "uuid": TEXT[:4].encode().hex().encode(),
}
NOTE = {"note": TEXT}
#: Each type, with a harmless value and a marked one.
LEAVES = [
    *((kind, "kept", TEXT) for kind in (pa.string(), pa.large_string(), pa.string_view())),
    *((kind, b"kept", TEXT.encode()) for kind in (pa.binary(), pa.binary_view())),
    (pa.binary(4), b"kept", TEXT[:4].encode()),
    (pa.uuid(), bytes(16), TEXT[:16].encode()),
    *((kind, 1, NUMBER) for kind in (pa.int64(), pa.timestamp("us"), pa.duration("ms"), pa.time64("ns"))),
    (pa.date32(), 1, DAY),
    (pa.float64(), 0.5, REAL),
    (pa.decimal128(20, 0), Decimal(1), Decimal(NUMBER)),
    (pa.dictionary(pa.int8(), pa.string()), "kept", TEXT),
    (pa.dictionary(pa.int8(), pa.string(), ordered=True), "kept", TEXT),
    (pa.dictionary(pa.int16(), pa.int64()), 1, NUMBER),
]


def planted(rng, leaf, nesting, marked):
    """An array with a marked value in each `marked` slot, and under each of its NULLs."""
    missing = [rng.random() < 0.25 for _ in marked]
    hidden, mask = [a or b for a, b in zip(marked, missing, strict=True)], pa.array(missing, pa.bool_())
    if not nesting:
        kind, harmless, secret = leaf
        values = [secret if each else harmless for each in hidden]
        if pa.types.is_dictionary(kind):
            codes = pa.array(map(int, hidden), kind.index_type, size=len(hidden))
            labels = pa.array([harmless, secret], kind.value_type)
            return pa.DictionaryArray.from_arrays(codes.to_numpy(), labels, mask.to_numpy(False), kind.ordered)
        buffers = [
            pa.array([not each for each in missing], pa.bool_()).buffers()[1],
            *pa.array(values, kind).buffers()[1:],
        ]
        if kind in (pa.string_view(), pa.binary_view()):
            return pa.array([None if a else b for a, b in zip(missing, values, strict=True)], kind)
        return pa.Array.from_buffers(kind, len(values), buffers)
    size = 1 if nesting[0] == "struct" else 2
    child = planted(rng, leaf, nesting[1:], [each for each in hidden for _ in range(size)])
    field = pa.field("item", child.type, metadata=NOTE)
    if nesting[0] == "struct":
        return pa.StructArray.from_arrays([child], fields=[field], mask=mask)
    if nesting[0] == "pair":
        return pa.FixedSizeListArray.from_arrays(child, type=pa.list_(field, 2), mask=mask)
    return pa.ListArray.from_arrays(range(0, len(child) + 1, 2), child, pa.list_(field), mask=mask)


def marked_table(seed):
    rng = random.Random(seed)
    excluded = [rng.random() < 0.5 for _ in range(ROWS - 2)] + [True, False]
    columns = {"keep": pa.array([not each for each in excluded])}
    for number, leaf in enumerate(LEAVES):
        nesting = rng.choices(["struct", "list", "pair"], k=seed % 3)
        columns[f"c{number}"] = planted(rng, leaf, nesting, excluded)
    schema = pa.schema([pa.field(name, column.type, metadata=NOTE) for name, column in columns.items()], NOTE)
    table = pa.table(columns, schema)
    return pa.concat_tables([table.slice(0, 5), table.slice(5)])


def found(output):
    return [name for name, needle in NEEDLES.items() if needle in output]


def saved_notebook(m):
    """The output and the widget state that a host saves."""
    state = ipywidgets.Widget.get_manager_state(widgets=[m])
    buffers = [b64decode(each["data"]) for model in state["state"].values() for each in model.get("buffers", [])]
    return b"".join([json.dumps([state, m._repr_mimebundle_()]).encode(), *buffers])


def write_stream(path, table):
    with pa.ipc.new_stream(path, table.schema) as writer:
        writer.write_table(table)


def comparable(table):
    """UUIDs may come back as text."""
    return json.dumps(table.to_pylist(), default=lambda value: str(value) if isinstance(value, UUID) else repr(value))


def test_no_output_holds_a_marked_value(tmp_path):
    tables = {str(seed): marked_table(seed) for seed in range(6)}
    expected = {}
    for name, table in tables.items():
        (folder := tmp_path / name).mkdir()
        m = wd.explore(table.append_column("private", pa.repeat(TEXT, ROWS)), "keep")
        expected[name] = comparable(m.filtered.drop_columns("private"))
        assert found(saved_notebook(m)) == [], name

        m.to_html(folder / "page.html", columns=table.column_names)
        data, decoded = stored(folder / "page.html")
        assert (found(decoded), comparable(data["layers"][0]["table"])) == ([], expected[name]), name
        m.to_html(folder / "page.html", rows="all", columns="all")
        assert {"text", "integer", "real", "day"} <= set(found(stored(folder / "page.html")[1]))

        m.data = table
        browser = Browser(m)
        write_stream(folder / "whole", table)
        write_stream(folder / "schema", pa.ipc.read_schema(pa.py_buffer(m._table["schema"])).empty_table())
        for index, column in enumerate(table.column_names):
            (folder / f"column{index}").write_bytes(browser.chunk(column, 0, ROWS)[1])
    subprocess.run(["node", bundle("downloads"), tmp_path, "keep", *tables], cwd=ROOT, check=True)
    for name in tables:
        for source in ("sent", "whole"):
            arrow, csv = (tmp_path / name / f"{source}.{suffix}" for suffix in ("arrow", "csv"))
            assert (found(arrow.read_bytes()), found(csv.read_bytes())) == ([], []), (name, source)
            downloaded = pa.ipc.open_file(arrow.read_bytes()).read_all()
            downloaded.validate(full=True)
            assert comparable(downloaded) == expected[name], (name, source)


class Printable:
    def __repr__(self):
        return TEXT


@pytest.mark.parametrize(
    "values",
    [
        [1, TEXT],
        [{"k": 1}, {"k": TEXT}],
        [[1], [TEXT]],
        [Printable(), Printable()],
        [0.5, 2**60 + NUMBER],
        ["a", TEXT + "\ud800"],
        [{1: 2}, {(TEXT,): 2}],
    ],
    ids=range(7),
)
def test_the_reason_for_refusing_a_column_quotes_no_value(values):
    objects = pd.Series(values, dtype=object)
    frames = [pd.DataFrame({"v": objects}), pl.DataFrame({"v": pl.Series(values, dtype=pl.Object)})]
    frames += [{"v": values}] if "\\ud800" not in repr(values) else []
    frames += [pd.DataFrame({"v": objects.astype("category")})] if isinstance(values[0], Printable) else []
    for frame in frames:
        m = wd.explore(frame)
        [[name, reason]] = m._table["problems"]
        assert (name, found(saved_notebook(m))) == ("v", [])
        assert not any(character.isdigit() for character in reason)


def test_a_polars_enum_inside_a_struct_leaves_its_labels_behind(tmp_path):
    kind = pl.Struct({"e": pl.Enum(["kept", TEXT])})
    m = wd.explore(pl.DataFrame({"s": [{"e": "kept"}, {"e": TEXT}]}, {"s": kind}), "s.e = 'kept'")
    m.to_html(tmp_path / "page.html")
    assert found(saved_notebook(m) + stored(tmp_path / "page.html")[1]) == []
