"""DuckDB for Mosaic in bench/slider.js. A request is a line of JSON, and an answer a length and Arrow IPC."""

import json
import sys

import duckdb
import pyarrow as pa

connection = duckdb.connect()
connection.execute("SET parquet_metadata_cache = true; SET enable_progress_bar = false")
for line in sys.stdin:
    request, sink = json.loads(line), pa.BufferOutputStream()
    if request["type"] == "exec":
        connection.execute(request["sql"])
    else:
        table = connection.sql(request["sql"]).to_arrow_table()
        with pa.ipc.new_stream(sink, table.schema) as writer:
            writer.write(table)
    answer = sink.getvalue()
    sys.stdout.buffer.write(answer.size.to_bytes(4, "little") + answer.to_pybytes())
    sys.stdout.buffer.flush()
