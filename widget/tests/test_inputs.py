from datetime import date
from decimal import Decimal

import duckdb
import numpy as np
import pandas as pd
import polars as pl
import pyarrow as pa
import pyarrow.csv
import pyarrow.parquet as pq
import pytest

import wheredeck as wd


class Stream:
    def __init__(self, table):
        self.table = table

    def __arrow_c_stream__(self, requested_schema=None):
        return self.table.__arrow_c_stream__(requested_schema)


KINDS = {
    "pyarrow": (lambda table: table, pa.Table),
    "batch": (lambda table: table.to_batches()[0], pa.RecordBatch),
    "pandas": (lambda table: table.to_pandas(), pd.DataFrame),
    "pandas on arrow": (lambda table: table.to_pandas(types_mapper=pd.ArrowDtype), pd.DataFrame),
    "polars": (pl.DataFrame, pl.DataFrame),
    "lazy polars": (pl.LazyFrame, pl.LazyFrame),
    "duckdb": (lambda table: duckdb.connect().from_arrow(table), duckdb.DuckDBPyRelation),
    "stream": (Stream, pa.Table),
    "reader": (lambda table: table.to_reader(), pa.Table),
    "records": (lambda table: table.to_pylist(), pa.Table),
}


def names(frame):
    return pa.table(frame.collect() if isinstance(frame, pl.LazyFrame) else frame)["name"].to_pylist()


@pytest.mark.parametrize("kind", KINDS)
def test_filtered_is_of_the_inputs_kind(show, towns, kind):
    make, expected = KINDS[kind]
    m, browser = show(make(towns), where="NOT people < 10000")
    assert (m.count, m.mask.tolist()) == (2, [True, False, True, False, False])
    assert isinstance(m.filtered, expected)
    assert names(m.filtered) == ["Ayr", "Cham"]
    assert browser.column("name").to_pylist() == towns["name"].to_pylist()


@pytest.mark.parametrize("kind", KINDS)
@pytest.mark.parametrize("appended", ["pandas", "polars", "records"])
def test_append_takes_any_kind(towns, kind, appended):
    make, expected = KINDS[kind]
    m = wd.explore(make(towns), where="people > 10000")
    m.append(KINDS[appended][0](towns.slice(2)))
    assert isinstance(m.filtered, expected)
    assert names(m.filtered) == ["Ayr", "Cham", "Cham"]
    assert len(names(m.data)) == 8


def write_ipc(new):
    def write(table, path):
        with new(path, table.schema) as writer:
            writer.write_table(table)

    return write


@pytest.mark.parametrize(
    ("name", "write"),
    [
        ("a.parquet", pq.write_table),
        ("a.arrow", write_ipc(pa.ipc.new_file)),
        ("a.arrows", write_ipc(pa.ipc.new_stream)),
        ("a [1].CSV", pyarrow.csv.write_csv),
    ],
)
def test_paths(towns, tmp_path, name, write):
    write(towns, str(tmp_path / name))
    m = wd.explore(tmp_path / name, where="people > 10000")
    (tmp_path / name).write_bytes(b"")
    assert m.filtered == towns.take([0, 2])


def test_parquet_columns_after_a_nested_one(tmp_path):
    table = pa.table({"s": [{"a": 1, "b": 2}, {"a": 3, "b": 4}], "s.a": [5, 6], "n": [7, 8]})
    pq.write_table(table, tmp_path / "a.parquet")
    assert wd.explore(tmp_path / "a.parquet", where='s.b = 4 AND "s.a" = 6 AND n = 8').filtered == table.slice(1)


def test_what_is_not_data(tmp_path):
    (tmp_path / "cut.parquet").write_bytes(b"PAR1 and no more")
    (tmp_path / "book.docx").write_bytes(b"PK")
    with pytest.raises(FileNotFoundError):
        wd.explore(tmp_path / "absent.csv")
    with pytest.raises(ValueError, match=r"Cannot read .*cut.parquet"):
        wd.explore(tmp_path / "cut.parquet")
    with pytest.raises(ValueError, match="not a Parquet or Arrow file"):
        wd.explore(tmp_path / "book.docx")
    with pytest.raises(TypeError, match="Expected a dataframe"):
        wd.explore(5)


def test_pandas_keeps_its_index_and_dtypes():
    frame = pd.DataFrame(
        {
            "kind": pd.Categorical(["b", "a", None], ["b", "a", "unused"], ordered=True),
            "n": pd.array([1, None, 3], "Int16"),
            "score": [np.nan, 1.5, 2.5],
            "at": pd.to_datetime(["2024-06-01 23:30", None, "2024-06-02 00:30"]).tz_localize("Asia/Tokyo"),
            "bin": pd.cut([1, 5, 9], [0, 4, 10]),
        },
        index=pd.Index([30, 10, 20], name="id"),
    )
    m = wd.explore(frame)
    for where, rows in {
        "id < 25": [1, 2],
        "kind = 'a' OR kind IS NULL": [1, 2],
        "n IS NULL": [1],
        "score > 0": [1, 2],
        "score IS NULL": [0],
        "at IS NULL": [1],
        "at >= '2024-06-02'": [2],
        "hour(at) = 23": [0],
        "bin = '(0, 4]'": [0],
    }.items():
        m.where = where
        pd.testing.assert_frame_equal(m.filtered, frame.iloc[rows], obj=where)


def test_names_that_are_not_text_or_not_distinct():
    frame = pd.DataFrame([[1, 2, 3, 4, 5, 6], [0] * 6], columns=[7, "a", "a", "a_1", "A", ("t", "u")])
    m = wd.explore(frame, where='"7" = 1 AND a = 2 AND a_2 = 3 AND a_1 = 4 AND A = 5 AND t_u = 6')
    pd.testing.assert_frame_equal(m.filtered, frame.iloc[[0]])
    table = pa.Table.from_arrays([[1, 2], [2, 1]], ["a", "a"])
    assert wd.explore(table, where="a > a_1").filtered == table.slice(1)


@pytest.mark.parametrize(
    ("frame", "cause"),
    [
        (pd.DataFrame({"bad": [1, "x"], "n": [1, 2]}), "mixes values of the types int, str"),
        (pd.DataFrame({"bad": [1j, 2j], "n": [1, 2]}), "no type for complex128"),
        (pd.DataFrame({"bad": pd.period_range("2020", periods=2), "n": [1, 2]}), "periods"),
        (pl.DataFrame({"bad": pl.Series([object(), object()], dtype=pl.Object), "n": [1, 2]}), "Python objects"),
        (pa.table({"bad": pa.array([(1, 1, 1), None], pa.month_day_nano_interval()), "n": [1, 2]}), "interval"),
    ],
)
def test_a_bad_column_spoils_no_other(frame, cause):
    m = wd.explore(frame, where="n = 2")
    assert m.filtered.shape == (1, 2)
    with pytest.raises(wd.WhereError, match=f"bad cannot be used: .*{cause}"):
        m.where = "bad IS NULL"


@pytest.mark.parametrize(
    ("column", "where"),
    [
        (pa.array(["a", "a long text, past twelve bytes"], pa.string_view()), "v LIKE '%twelve%'"),
        (pa.array(np.array([1, 2.5], np.float16)), "v = 2.5"),
        (pa.array([Decimal("1.5"), Decimal("2.5")], pa.decimal256(9, 1)), "v = 2.5"),
        (pa.array([Decimal("1.5"), Decimal("2.5")], getattr(pa, "decimal32", pa.decimal128)(5, 1)), "v = 2.5"),
        (pa.RunEndEncodedArray.from_arrays([1, 2], [5, 6]), "v = 6"),
        (pa.array([[1], [2, 3]], pa.list_view(pa.int8())), "list_contains(v, 3)"),
        (pa.array([date(2020, 1, 1), date(2020, 1, 2)], pa.date64()), "v = '2020-01-02'"),
        (pa.array([1000, 1001], pa.duration("ns")), "v > INTERVAL '1 microsecond'"),
        (pa.array([{"d": 1000}, {"d": 1001}], pa.struct({"d": pa.duration("ns")})), "v.d > INTERVAL '1 microsecond'"),
        (pa.array([0, 1], pa.timestamp("ns", "Europe/Paris")), "v > '1970-01-01 01:00'"),
        (pa.array([1.0, float("nan")]), "v > 5"),
        (pa.chunked_array([[], [1], [], [2]], pa.int8()), "v = 2"),
    ],
    ids=lambda value: str(getattr(value, "type", "")),
)
def test_arrow_types(show, column, where):
    m, browser = show(pa.table({"v": column}), where=where)
    assert m.mask.tolist() == [False, True]
    assert m.filtered.schema.types == [column.type]
    assert len(browser.column("v")) == 2


def test_polars_categoricals_and_enums(show):
    frame = pl.DataFrame(
        {"c": ["x", "y", None], "e": ["lo", "hi", "hi"]}, {"c": pl.Categorical, "e": pl.Enum(["lo", "hi"])}
    )
    m, browser = show(frame, where="c = 'y' AND e > 'lo'")
    assert m.filtered.equals(frame[1])
    assert m.filtered.schema == frame.schema
    assert browser.column("c").to_pylist() == ["x", "y", None]


def test_a_relation_keeps_its_types():
    relation = duckdb.connect().sql("SELECT 'b'::ENUM('a', 'b') AS e, uuid() AS u, range AS n FROM range(3)")
    filtered = wd.explore(relation, where="e = 'b' AND n > 0").filtered
    assert (filtered.types, len(filtered)) == (relation.types, 2)


def test_no_rows(towns):
    m = wd.explore(towns.to_pandas().iloc[:0], where="people > 1")
    assert (m.count, m.filtered.shape) == (0, (0, 4))
    assert "people" in m.explain()


def changeable(kind):
    """Data, and a way to zero its numbers in place."""
    numbers, items, rows = np.array([1, 2, 3]), [1, 2, 3], [{"n": 1}, {"n": 2}, {"n": 3}]
    frame, polars = pd.DataFrame({"n": items}), pl.DataFrame({"n": items})

    def zero_frame():
        frame.loc[:, "n"] = 0

    return {
        "array": ({"n": numbers}, lambda: numbers.fill(0)),
        "list": ({"n": items}, items.clear),
        "records": (rows, lambda: [row.update(n=0) for row in rows]),
        "series": ({"n": frame["n"]}, zero_frame),
        "pandas": (frame, zero_frame),
        "pandas on an array": (pd.DataFrame({"n": numbers}, copy=False), lambda: numbers.fill(0)),
        "arrow on an array": (pa.table({"n": numbers}), lambda: numbers.fill(0)),
        "polars on an array": (pl.DataFrame({"n": numbers}), lambda: numbers.fill(0)),
        "polars": (polars, lambda: polars.replace_column(0, pl.Series("n", [0, 0, 0]))),
    }[kind]


@pytest.mark.parametrize("is_appended", [False, True])
@pytest.mark.parametrize(
    "kind",
    [
        "array",
        "list",
        "records",
        "series",
        "pandas",
        "pandas on an array",
        "arrow on an array",
        "polars on an array",
        "polars",
    ],
)
def test_later_changes_to_the_data_do_not_reach_the_explorer(show, kind, is_appended):
    data, change = changeable(kind)
    m, browser = show(pd.DataFrame({"n": np.arange(0)}) if is_appended else data, where="n > 1")
    if is_appended:
        m.append(data)
    assert m.count == 2
    change()
    assert (list(np.asarray(m.filtered["n"])), browser.column("n").to_pylist()) == ([2, 3], [1, 2, 3])


def test_changes_to_what_the_explorer_gave_do_not_reach_it():
    m = wd.explore(pl.DataFrame({"n": [1, 2]}), where="n > 1")
    m.data.insert_column(0, pl.Series("z", [7, 8]))
    assert (m.count, m.data.columns) == (1, ["n"])
    m.data = pd.DataFrame({"n": [2, 2]})
    for given in (m.data, m.filtered):
        given.loc[0, "n"] = 0
    assert m.filtered["n"].tolist() == [2, 2]


@pytest.mark.parametrize("kind", [pa.table, pl.DataFrame])
def test_a_large_table_on_arrays_has_a_column_copied_when_it_is_first_used(kind):
    used, unused = np.arange(1_000_000), np.arange(1_000_000)
    m = wd.explore(kind({"used": used, "unused": unused}), "used < 2")
    assert m.count == 2
    used.fill(9)
    assert (list(np.asarray(m.filtered["used"])), int(m.mask.sum())) == ([0, 1], 2)
    assert np.shares_memory(np.asarray(m.data["unused"]), unused)


@pytest.mark.skipif(pd.__version__ < "3", reason="pandas 2 writes in place")
def test_a_large_frame_of_pandas_is_not_copied():
    frame = pd.DataFrame({"n": np.arange(2_000_000)})
    assert np.shares_memory(wd.explore(frame)._state.dataset.column("n").chunk(0).to_numpy(), frame["n"].to_numpy())


def test_a_generator_is_read_once_for_all_the_layers():
    rows = wd.layer({"lon": [1, 2], "lat": [1, 2]}, "lon IN $chosen")
    assert [each.count for each in wd.explore([rows, rows], params={"chosen": iter([1])}).layers] == [1, 1]
