"""`append` keeps every value, or refuses and changes nothing."""

from datetime import datetime
from decimal import Decimal
from uuid import UUID

import duckdb
import numpy as np
import pandas as pd
import polars as pl
import pyarrow as pa
import pytest

import wheredeck as wd

MAP = pa.map_(pa.string(), pa.int64())


def values(frame):
    column = pa.table(frame)["v"] if isinstance(frame, duckdb.DuckDBPyRelation) else frame["v"]
    return column.to_pylist() if isinstance(column, pa.ChunkedArray) else column.to_list()


def test_pandas_dtypes_index_and_attrs_are_kept():
    frame = pd.DataFrame({"kind": pd.Categorical(["b", "a"]), "n": np.array([1, 2], np.int16)})
    frame.attrs = {"unit": "m"}
    m = wd.explore(frame.set_axis(pd.Index([7, 8], name="id")), where="kind <> 'a'")
    m.append([{"id": 9, "n": 3, "kind": "new"}])
    m.append(pd.DataFrame({"id": [10], "n": [4], "kind": ["a"]}))
    assert m.filtered.to_dict("index") == {7: {"kind": "b", "n": 1}, 9: {"kind": "new", "n": 3}}
    assert (m.filtered.n.dtype, m.filtered.attrs) == (np.int16, {"unit": "m"})
    assert list(m.filtered.kind.cat.categories) == ["a", "b", "new"]


def test_a_named_level_beside_an_unnamed_one_is_kept():
    m = wd.explore(pd.DataFrame({"n": [1]}, pd.MultiIndex.from_tuples([("a", 0)], names=["key", None])))
    m.append([{"key": "b", "n": 2}])
    assert m.data.index.get_level_values("key").tolist() == ["a", "b"]


@pytest.mark.parametrize(("data", "count"), [(pd.DataFrame({"v": [1.0]}), 0), (pa.table({"v": [1.0]}), 1)])
def test_an_appended_nan_means_what_it_does_in_the_data(data, count):
    m = wd.explore(data, "v > 5")
    m.append([{"v": float("nan")}])
    assert m.count == wd.explore(m.data, m.where).count == count


@pytest.mark.parametrize(
    "data",
    [
        pd.DataFrame({"v": pd.Categorical(["a"])}),
        pa.table({"v": pa.array(["a"], pa.dictionary(pa.int8(), pa.string()))}),
        pa.record_batch({"v": pa.array(["a"], pa.dictionary(pa.int8(), pa.string()))}),
        pl.DataFrame({"v": ["a"]}, {"v": pl.Categorical}),
    ],
    ids=["pandas", "table", "batch", "polars"],
)
def test_any_number_of_new_categories(show, tmp_path, data):
    labels = [f"k{number}" for number in range(300)]
    m, browser = show(data, where="v <> 'a'")
    for start in (0, 100, 200):
        m.append({"v": labels[start : start + 100]})
    assert (m.count, list(np.asarray(m.filtered["v"]))) == (300, labels)
    assert browser.column("v").to_pylist() == ["a", *labels]
    m.to_html(tmp_path / "page.html")


def relation(sql):
    return lambda: duckdb.connect().sql(f"SELECT {sql} AS v")


@pytest.mark.parametrize(
    ("data", "added", "expected"),
    [
        (pa.table({"v": pa.array([[]], MAP)}), pa.table({"v": pa.array([[("k", 1)]], MAP)}), [("k", 1)]),
        (pa.table({"v": pa.array([[]], MAP)}), {"v": [{"k": 1}]}, [("k", 1)]),
        (pd.DataFrame({"v": [1, "x"]}), {"v": ["keep"]}, "keep"),
        (pd.DataFrame({"v": [1, "x"]}), {"v": ["y", 2j]}, 2j),
        (pd.DataFrame({"v": [1j]}), pd.DataFrame({"v": [2j]}), 2j),
        (pl.DataFrame({"v": pl.Series([1j], dtype=pl.Object)}), pd.DataFrame({"v": [2j]}), 2j),
        ({"v": [1, "x"]}, {"v": [2.5]}, 2.5),
        ({"v": [{"a": 1, "b": 2}]}, {"v": [None, {"b": 3}]}, {"a": None, "b": 3}),
        (pd.DataFrame({"v": [[1.5]]}), {"v": [[2, None]]}, [2, None]),
        (pa.table({"v": pa.array([[1, 2]], pa.list_(pa.int8(), 2))}), {"v": [None, [3, 4]]}, [3, 4]),
        (pa.table({"v": pa.array([[1]], pa.list_view(pa.int8()))}), {"v": [[3, 4]]}, [3, 4]),
        (pa.table({"v": pa.RunEndEncodedArray.from_arrays([1], [5])}), {"v": [6]}, 6),
        (pa.table({"v": pa.array(["a"], pa.string_view())}), {"v": ["b"]}, "b"),
        ({"v": [UUID(int=1)]}, {"v": [str(UUID(int=10)).upper()]}, UUID(int=10)),
        (pd.DataFrame({"v": [UUID(int=1)]}), {"v": [UUID(int=10)]}, UUID(int=10)),
        (relation("uuid()"), {"v": [UUID(int=10).hex]}, str(UUID(int=10))),
        (pd.DataFrame({"v": pd.Categorical(["lo"], ["lo", "hi"], ordered=True)}), {"v": ["hi"]}, "hi"),
        (pd.DataFrame({"v": pd.cut([1], [0, 4, 9])}), {"v": ["(4, 9]"]}, pd.Interval(4, 9)),
        (pl.DataFrame({"v": ["lo"]}, {"v": pl.Enum(["lo", "hi"])}), {"v": ["hi"]}, "hi"),
        (pd.DataFrame({"v": pd.cut([1], [0, 4, 9]).as_unordered()}), {"v": ["(4, 9]"]}, pd.Interval(4, 9)),
        (pd.DataFrame({"v": pd.Categorical([1])}), {"v": [None, 2**60 + 1]}, 2**60 + 1),
        (pd.DataFrame({"v": [1]}), {"v": [None, 2**60 + 1]}, 2**60 + 1),
    ],
)
def test_values_are_kept(data, added, expected):
    m = wd.explore(data() if callable(data) else data)
    m.append(added)
    assert values(m.data)[-1] == expected


@pytest.mark.parametrize(
    ("data", "added", "message"),
    [
        ({"v": [1], "f": [1]}, [1], "only one of them has f"),
        ({"v": np.array([1], np.int8)}, [300], "column v, which is int8"),
        ({"v": [1]}, ["1"], "they are string"),
        ({"v": [1]}, [1, "x"], "mixes values"),
        ({"v": np.array([1], np.float32)}, [0.1], "0.1 would be rounded"),
        ({"v": np.array([1], np.float16)}, [2049.0], "would be rounded"),
        ({"v": [1.5]}, [Decimal("0.12345678901234567890123")], "would be rounded"),
        ({"v": pa.array([[1]], pa.list_(pa.float32()))}, [[0.1]], "would be rounded"),
        ({"v": [[1]]}, [["1"]], "they are string"),
        ({"v": pa.array([[1, 2]], pa.list_(pa.int8(), 2))}, [[1], [2, 3, 4]], "not every list has 2"),
        (pd.DataFrame({"v": [{"a": 1}]}), [{"a": 2, "b": 9}], "no field b"),
        ({"v": [[{"a": 1}]]}, [[{"b": 9}]], "no field b"),
        ({"v": pa.array([0], pa.timestamp("s"))}, [datetime(2024, 1, 1, 0, 0, 0, 1)], "would lose data"),
        ({"v": pa.array([[]], MAP)}, [{"k": 1.5}], "column v"),
        ({"v": [UUID(int=1)]}, ["no UUID"], "badly formed"),
        (pd.DataFrame({"v": pd.Categorical(["lo"], ordered=True)}), ["hi"], "'hi' has no place"),
        (pl.DataFrame({"v": ["lo"]}, {"v": pl.Enum(["lo"])}), ["hi"], "'hi' has no place"),
        (relation("'a'::ENUM('a')"), ["b"], "'b'"),
    ],
)
def test_rows_that_do_not_fit_change_nothing(data, added, message):
    m = wd.explore(data() if callable(data) else data)
    before = values(m.data)
    with pytest.raises(ValueError, match=message):
        m.append({"v": added})
    assert values(m.data) == before
