"""A real Spark gives printed SQL the meaning that the CPU evaluator gives the clause."""

import json
import os
import random
import re
import subprocess
from itertools import cycle
from pathlib import Path

import pyarrow as pa
import pyarrow.compute as pc
import pyarrow.parquet as pq
import pytest
import spark_expressions
from node_cases import bundle, shared_cases
from spark_sessions import VERSION, needs_spark, session

from wheredeck.arrow_types import map_leaves

pytestmark = [*needs_spark, pytest.mark.integration]

ALL = os.environ.get("WHEREDECK_ALL") == "1"
SEED = int(os.environ.get("WHEREDECK_SEED", "0"))
BATCH = 25
#: Spark 4.0 has no type for a time of day, so no DataFrame has such a column.
HAS_TIMES = VERSION >= (4, 1)


def read(file):
    data = Path(file).read_bytes()
    return (pa.ipc.open_file if data.startswith(b"ARROW1") else pa.ipc.open_stream)(data).read_all()


def in_micros(kind):
    if pa.types.is_timestamp(kind):
        return pa.timestamp("us", kind.tz)
    return pa.duration("us") if pa.types.is_duration(kind) else kind


def storable(kind):
    return pa.int64() if pa.types.is_duration(kind) or pa.types.is_time(kind) else kind


def retyped(table, change):
    columns = [column.cast(map_leaves(column.type, change), safe=False) for column in table.columns]
    return pa.table(columns, names=table.column_names)


def to_spark(table, spark, folder):
    """By way of Parquet, so that Spark compiles the SQL rather than folding it."""
    from pyspark.sql.functions import expr

    stored = retyped(table, storable).append_column("row", pa.array(range(len(table))))
    pq.write_table(stored, folder / "table.parquet")
    frame = spark.read.parquet(str(folder / "table.parquet"))
    for field in table.schema:
        if pa.types.is_duration(field.type) or (pa.types.is_time(field.type) and HAS_TIMES):
            start = "TIME '00:00:00' + " if pa.types.is_time(field.type) else ""
            frame = frame.withColumn(field.name, expr(f"{start}INTERVAL '0.000001' SECOND * {field.name}"))
    return frame


@pytest.fixture
def check(tmp_path_factory):
    """Gives the clauses that Spark answers wrongly, those refused, and how many there were."""
    script = bundle("spark-cases")

    def run(table, kind, **request):
        folder = tmp_path_factory.mktemp("spark")
        table = retyped(table, in_micros)
        with pa.ipc.new_stream(file := str(folder / "table.arrows"), table.schema) as writer:
            writer.write(table)
        asked = json.dumps({"file": file, **request})
        answers = json.loads(subprocess.check_output(["node", script], input=asked, encoding="utf-8"))
        frame = to_spark(read(file), session(kind), folder)
        printed = [answer for answer in answers if "sql" in answer]
        wrong = [fault for at in range(0, len(printed), BATCH) for fault in faults(frame, printed[at : at + BATCH])]
        print(f"{len(answers)} clauses: {len(wrong)} wrong, {len(answers) - len(printed)} refused", *wrong, sep="\n")
        return wrong, [answer["refused"] for answer in answers if "refused" in answer], len(answers)

    return run


def faults(frame, batch):
    from pyspark.errors import PySparkException

    try:
        rows, *columns = (
            frame.selectExpr("row", *(f"{a['sql']} AS a{i}" for i, a in enumerate(batch))).toArrow().columns
        )
    except PySparkException as error:
        if len(batch) == 1:
            return [f"{batch[0]['where']}: {str(error)[:300]}"]
        return faults(frame, batch[: len(batch) // 2]) + faults(frame, batch[len(batch) // 2 :])
    found = []
    for answer, column in zip(batch, columns, strict=True):
        kept = {"true": rows.filter(column), "false": rows.filter(pc.invert(column))}
        if differing := [row for key, got in kept.items() for row in set(got.to_pylist()) ^ set(answer[key])]:
            found.append(f"{answer['where']}: rows {sorted(set(differing))[:5]}")
    return found


def by_file(cases):
    files = {}
    for case in cases:
        files.setdefault(case["file"], []).append(case["where"])
    for file, clauses in () if HAS_TIMES else files.items():
        times = {field.name.lower() for field in read(file).schema if pa.types.is_time(field.type)}
        clauses[:] = [where for where in clauses if times.isdisjoint(re.findall(r"\w+", where.lower()))]
    return files


def test_corpus(check):
    if not shared_cases()["corpus"]:
        pytest.skip("There is no corpus at ../shared/corpus.")
    files = by_file(shared_cases()["corpus"])
    pick = random.Random(SEED)
    some = [*pick.sample([file for file in files if "slt" in file], 2), max(files, key=lambda file: "places" in file)]
    for file, kind in zip(files if ALL else some, cycle(["classic", "connect"])):
        clauses = files[file] if ALL else pick.sample(files[file], min(len(files[file]), 50))
        assert check(read(file), kind, clauses=clauses) == ([], [], len(clauses))


def is_listed_as_refused(message):
    page = (Path(__file__).parents[2] / "docs/spark.md").read_text(encoding="utf-8")
    name = re.search(r"exact answer for (\S+) ", message)
    return bool(name) and f"`{name[1]}`" in page.partition("## What is refused")[2].partition("\n## ")[0]


def test_random_clauses(check):
    files = list(by_file(shared_cases()["random"]).items())
    results = [
        check(read(file), kind, clauses=clauses if ALL else clauses[:75])
        for (file, clauses), kind in list(zip(files[SEED % 2 :], ["odd", "classic"] * 3, strict=False))[
            : 6 if ALL else 1
        ]
    ]
    assert [fault for wrong, _, _ in results for fault in wrong] == []
    unnamed = [text for _, refused, _ in results for text in refused if not is_listed_as_refused(text)]
    assert len(unnamed) < 0.04 * sum(count for _, _, count in results)


@pytest.mark.parametrize("kind", ["classic", "odd"])
def test_where_spark_would_differ(check, kind):
    every = spark_expressions.EXPRESSIONS
    values = every if ALL else every[(SEED + (kind == "odd")) % 4 :: 4]
    assert check(spark_expressions.table(), kind, values=values) == ([], [], len(values))


#: On the random table, which has the maps and lists that they need.
PARTS = """
    split_part(word, 'a', small); split_part(word, '', 2); split_part(word, '.', -1); string_split(word, ' ')[2]
    len(string_split(word, '')); strpos(word, label); concat_ws(label, word, small); lpad(word, small, label)
    rpad(word, 3, 'é🙂'); strlen(word); ascii(word); levenshtein(word, label); word[small:2]; word[-2:small]
    list_has_any(tags, [small, NULL]); list_has_all(tags, [small]); small < ANY(tags); small <> ALL(tags)
    list_count(tags[small:-1]); list_max(tags[2:small]); list_min(tags); array_to_string(tags, '-'); stops[small].s
    attrs['a']; attrs[word]; word IN attrs; map_keys(attrs)[1]; map_values(attrs)[-1]; cardinality(attrs)
    i64 & small; i32 | i16; xor(i64, i32); epoch_ms(ts); epoch_us(zoned); epoch_ms(i64); to_timestamp(f64)
    last_day(ts); make_date(2024, small, i8); time_bucket(INTERVAL 7 HOUR, ts); time_bucket(INTERVAL 5 MONTH, day)
    strftime(zoned, '%Y-%m-%d %H:%M:%S %-j %V %u %w %a %B %%'); zoned AT TIME ZONE 'Asia/Kolkata'
    (small, word) IN ((1, 'a'), (NULL, 'b'))
"""


def test_parts_of_text_lists_maps_and_times(check):
    [file, *_] = by_file(shared_cases()["random"])
    values = [each.strip() for line in PARTS.strip().splitlines() for each in line.split(";")]
    values = values if ALL else values[SEED % 3 :: 3]
    assert check(read(file), "classic", values=values) == ([], [], len(values))
