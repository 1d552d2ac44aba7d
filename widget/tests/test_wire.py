import json
import os
from collections import Counter
from random import Random

import numpy as np
import polars as pl
import pyarrow as pa
import pytest

from wheredeck.sources.file_frames import IpcFrame
from wheredeck.wire.column_server import CHUNK_ROWS

random = np.random.default_rng(0)


@pytest.fixture(autouse=True)
def extension(monkeypatch):
    monkeypatch.setenv("WHEREDECK_HOST", "jupyter")


@pytest.mark.parametrize(
    ("column", "narrow"),
    [
        (pa.array([-128, 127, None]), pa.int8()),
        (pa.array([0, 255]), pa.uint8()),
        (pa.array([-1, 255]), pa.int16()),
        (pa.array([0, 2**32 - 1]), pa.uint32()),
        (pa.array([-1, 2**31]), pa.int64()),
        (pa.array([2**64 - 1], pa.uint64()), pa.uint64()),
        (pa.array([None], pa.int64()), pa.int8()),
        (pa.array([0.5, -0.0, float("inf"), float("nan"), None]), pa.float32()),
        (pa.array([0.5] * 70_000 + [0.1]), pa.float64()),
        (pa.array([1e300]), pa.float64()),
        (pa.array([10**9, None], pa.timestamp("ns", "UTC")), pa.timestamp("s", "UTC")),
        (pa.array([10**9, -1000], pa.duration("ns")), pa.duration("us")),
        (pa.array(["a", "b", None] * 3), pa.dictionary(pa.int8(), pa.string())),
        (pa.array(["a", "b", "c"]), pa.string()),
        (pa.array([f"{i:020}" for i in range(9000)] * 2), pa.dictionary(pa.int32(), pa.string())),
        (
            pa.chunked_array([pa.array(labels).dictionary_encode() for labels in (["a", "b"], ["c", None, "a"])]),
            pa.dictionary(pa.int8(), pa.string()),
        ),
    ],
    ids=lambda value: str(getattr(value, "type", value)),
)
def test_narrowing_loses_nothing(show, column, narrow):
    sent = show({"v": column})[1].column("v")
    assert sent.type == narrow
    assert repr(sent.cast(column.type).to_pylist()) == repr(column.to_pylist())


def test_state_holds_no_rows_and_a_small_frame_goes_whole(show, towns):
    m, _ = show({"a": np.arange(1_000_000)})
    assert len(repr(m.get_state())) < 3000
    assert not m._table["whole"]
    assert show(towns)[0]._table["whole"]


def test_compression_only_where_it_pays(show):
    _, browser = show({"noise": random.random(100_000), "runs": np.arange(100_000) // 1000})
    assert not browser.chunk("noise", 0, 100_000)[0]["compressed"]
    header, payload = browser.chunk("runs", 0, 100_000)
    assert header["compressed"]
    assert len(payload) < 5000


def test_drawn_positions_are_within_a_centimetre(show):
    lon = np.append(random.uniform(-180, 180, 1000), [np.nan, np.inf])
    _, browser = show({"lon": lon, "metres": lon * 1e5})
    header, payload = browser.chunk("lon", 0, len(lon), drawn=True)
    steps = pa.ipc.open_stream(payload).read_all().column(0).to_numpy()
    assert steps.dtype == np.uint32
    assert np.abs(header["fixed"]["offset"] + steps * header["fixed"]["step"] - lon)[:-2].max() * 111_320 < 0.01
    assert steps[-2:].tolist() == [2**32 - 1] * 2
    np.testing.assert_array_equal(browser.column("lon"), lon)
    assert browser.chunk("metres", 0, len(lon), drawn=True)[0]["exact"]


def test_no_message_exceeds_4_mib(show):
    rows = CHUNK_ROWS + 5
    table = pa.table({"f": random.random(rows), "blob": [random.bytes(9 << 20)] + [b""] * (rows - 1)})
    _, browser = show(table)
    assert [browser.column(name) for name in table.column_names] == table.columns
    sizes = [len(json.dumps(data)) + sum(map(len, buffers)) for data, buffers in browser.heard]
    assert 3 << 20 < max(sizes) < (4 << 20) - 4096


def test_the_shells_messages_fit_in_5_mb_as_lists_of_numbers(show, monkeypatch):
    monkeypatch.setenv("WHEREDECK_HOST", "anywidget")
    table = pa.table({"blob": [random.bytes(9 << 20), b""]})
    _, browser = show(table)
    header, payload = browser.chunk("blob", 0, 2)
    assert pa.ipc.open_stream(payload).read_all().column(0) == table["blob"]
    assert header["checksum"] == (len(payload) + int(np.frombuffer(payload, "<u4").sum(dtype=np.uint32))) % 2**32
    assert max(len(json.dumps(data)) + len("255,") * len(part) for data, [part] in browser.heard) < 5e6
    [_, second] = [part for _, [part] in browser.heard[:2]]
    assert browser.pull("blob", 0, 2, part=1)[1] == second
    assert browser.pull("blob", 0, 2, part=header["parts"])[0]["type"] == "refused"


def test_append_sends_new_rows_widens_and_extends(show):
    m, browser = show({"n": [1, 2] * 50_000, "kind": ["a", "b"] * 50_000})
    before = m._table["id"]
    assert browser.column("n").type == pa.int8()
    assert browser.column("kind").chunk(0).dictionary.to_pylist() == ["a", "b"]
    browser.heard.clear()
    m.append({"n": [70_000], "kind": ["c"]})
    assert (m._table["id"], m._table["rows"]) == (before, 100_001)
    assert browser.rows("n", 100_000, 100_001) == pa.chunked_array([[70_000]], pa.int32())
    kind = browser.rows("kind", 100_000, 100_001).chunk(0)
    assert (kind.indices.to_pylist(), kind.dictionary.to_pylist()) == ([2], ["a", "b", "c"])
    assert sum(len(buffer) for _, buffers in browser.heard for buffer in buffers) < 2000
    assert browser.column("kind").to_pylist()[-3:] == ["a", "b", "c"]


def mixed_table(rows):
    numbers = pa.array(random.integers(0, 1000, rows), mask=random.random(rows) < 0.1)
    return pa.table(
        {
            "nothing": pa.nulls(rows),
            "nested": [{"a": [i], "b": str(i)} for i in range(rows)],
            "view": pa.array([f"a text of some length {i}" for i in range(rows)], pa.string_view()),
            "first": pa.array(random.choice(["x", "y"], rows)).dictionary_encode(),
            "n": numbers,
            "text": numbers.cast(pa.string()),
            "second": numbers.cast(pa.string()).dictionary_encode(),
        }
    )


@pytest.mark.parametrize("new", [pa.ipc.new_file, pa.ipc.new_stream])
@pytest.mark.parametrize("codec", ["zstd", "lz4"])
def test_a_compressed_files_batches_are_forwarded_undecoded(show, tmp_path, monkeypatch, new, codec):
    table, path = mixed_table(3000), tmp_path / "a.arrow"
    with new(path, table.schema, options=pa.ipc.IpcWriteOptions(compression=codec)) as writer:
        writer.write_table(table, max_chunksize=700)
    monkeypatch.setattr("wheredeck.wire.column_server.CHUNK_ROWS", 1500)
    with monkeypatch.context() as patch:
        patch.setattr(IpcFrame, "column", lambda *_: pytest.fail("A column was decoded."))
        m, browser = show(path, where="n > 500")
        assert m._table["cuts"] == [1400, 2800, 3000]
        for name in ["nothing", "first", "n", "text", "second"]:
            assert browser.column(name) == table[name]
        payload = browser.chunk("n", 1400, 2800)[1]
    *_, message = pa.ipc.MessageReader.open_stream(payload)
    assert message.body.to_pybytes()[-1000:-8] in path.read_bytes()
    assert len(payload) < table["n"].nbytes / 3
    m.append(table.slice(0, 2))
    for name in table.column_names:
        assert browser.column(name).to_pylist() == table[name].to_pylist() + table[name].to_pylist()[:2]


def test_a_file_that_polars_compressed(show, tmp_path):
    frame = pl.DataFrame(mixed_table(100).drop_columns("nothing"))
    frame.write_ipc(tmp_path / "a.arrow", compression="zstd")
    _, browser = show(tmp_path / "a.arrow")
    for name in frame.columns:
        assert browser.column(name).to_pylist() == frame[name].to_list()


@pytest.mark.parametrize(
    "change",
    [{"table": "old"}, {"column": "none"}, {"column": [1]}, {"start": -1}, {"end": 10**9}, {"end": "2"}, {"part": 1}],
)
def test_a_bad_request_is_refused(show, towns, change):
    _, browser = show(towns)
    header, payload = browser.pull(**{"column": "lon", "start": 0, "end": 5} | change)
    assert (header["type"], header["client"], payload) == ("refused", "a", b"")
    assert browser.send(type="ping", serial=4)[0][0]["content"] == {"type": "pong", "client": "a", "serial": 4}


def test_a_chunk_carries_the_sum_of_all_its_parts(show, monkeypatch):
    monkeypatch.setattr("wheredeck.wire.column_server.PART_BYTES", 1000)
    header, payload = show({"v": random.random(999)})[1].chunk("v", 0, 999)
    words = [int.from_bytes(payload[at : at + 4], "little") for at in range(0, len(payload), 4)]
    assert (header["parts"], header["checksum"]) == (9, (len(payload) + sum(words)) % 2**32)


def test_100_mb_goes_in_bounded_messages(show):
    table = pa.table({"v": random.random(13_000_000)})
    _, browser = show(table)
    assert browser.column("v") == table["v"]
    sizes = [sum(map(len, buffers)) for _, buffers in browser.heard]
    assert (sum(sizes) > 100e6, max(sizes) < 4 << 20) == (True, True)


def test_random_requests_get_the_right_rows_or_a_refusal(show, towns):
    m, browser = show(towns, where="people > 10000")
    pick = Random(os.environ.get("WHEREDECK_SEED", "0"))
    junk = [None, True, -1, 0, 1, 3, 5, 6, 2**63, 10**400, 1.0, 1e308, "", "1", "name", "\ud800", [], [0], {}, {"a": 1}]
    kinds = ["pull", "code", "ping", "report", "edit"]
    answers = Counter()
    for serial in range(200_000 if os.environ.get("WHEREDECK_ALL") else 3000):
        request = {"type": "pull", "table": m._table["id"], "column": "people", "start": 1, "end": 4, "part": 0}
        for key in pick.sample([*request, "drawn", "name", "at", "size", "client"], pick.randint(1, 3)):
            request[key] = pick.choice(junk + kinds * 4 if key == "type" else junk)
        request.pop(pick.choice([*request, *[""] * 30]), None)
        heard = browser.send([pick.randbytes(pick.randrange(4))], serial=serial, **request)
        if request.get("type") not in ("pull", "code"):
            continue
        [(data, buffers)] = heard
        answers[data["content"]["type"]] += 1
        assert data["content"]["serial"] == serial
        if buffers:
            sent = pa.ipc.open_stream(buffers[0]).read_all().column(0).to_pylist()
            assert sent == towns[request["column"]].to_pylist()[request["start"] : request["end"]]
    for content in junk:
        assert browser.tell({"method": "custom", "content": content}) == []
    assert set(answers) == {"chunk", "refused"}
    assert (m.where, m.count, browser.column("people").to_pylist()) == (
        "people > 10000",
        2,
        towns["people"].to_pylist(),
    )
