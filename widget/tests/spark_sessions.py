"""One local Spark for all the tests, bound to loopback. Its JVM also serves Spark Connect."""

import atexit
import os
import shutil
import socket
import sys
import tempfile
from functools import cache

import pytest

pyspark = pytest.importorskip("pyspark", reason="PySpark is not installed. `npm run test:spark` installs it.")

VERSION = tuple(map(int, pyspark.__version__.split(".")[:2]))
HAS_JAVA = bool(os.environ.get("JAVA_HOME") or shutil.which("java"))
if not HAS_JAVA and os.environ.get("CI") == "true":
    raise RuntimeError("CI needs Java, to run Spark.")

needs_spark = [
    pytest.mark.skipif(not HAS_JAVA, reason="There is no Java to run Spark."),
    # PySpark leaves its result sockets to the garbage collector, and warns of the newest pandas.
    pytest.mark.filterwarnings("ignore::ResourceWarning", "ignore:PySpark does not yet fully support"),
]

#: Each changes what some Spark SQL means.
ODD_SETTINGS = {
    "spark.sql.ansi.enabled": "false",
    "spark.sql.caseSensitive": "true",
    "spark.sql.decimalOperations.allowPrecisionLoss": "false",
    "spark.sql.icu.caseMappings.enabled": "false",
    "spark.sql.parser.escapedStringLiterals": "true",
    "spark.sql.session.timeZone": "America/New_York",
    "spark.sql.timestampType": "TIMESTAMP_NTZ",
}


@cache
def _start():
    from pyspark.sql import SparkSession

    os.environ |= {"SPARK_LOCAL_IP": "127.0.0.1", "PYSPARK_PYTHON": sys.executable}
    with socket.create_server(("127.0.0.1", 0)) as free:
        port = free.getsockname()[1]
    folder = tempfile.TemporaryDirectory()
    atexit.register(folder.cleanup)
    settings = {
        "spark.connect.grpc.binding.address": "127.0.0.1",
        "spark.connect.grpc.binding.port": port,
        "spark.driver.bindAddress": "127.0.0.1",
        "spark.driver.extraJavaOptions": "-XX:TieredStopAtLevel=1 -XX:+UseSerialGC",
        "spark.driver.host": "127.0.0.1",
        "spark.driver.memory": "1g",
        "spark.log.level": "OFF",
        "spark.plugins": "org.apache.spark.sql.connect.SparkConnectPlugin",
        "spark.sql.artifact.isolation.enabled": "false",
        # Thousands of clauses would fill the heap with the parser's cache.
        "spark.sql.parser.manageParserCaches": "true",
        "spark.sql.parser.parserDfaCacheFlushThreshold": 20_000,
        "spark.sql.shuffle.partitions": 2,
        "spark.sql.timeType.enabled": "true",
        "spark.sql.warehouse.dir": folder.name,
        "spark.ui.enabled": "false",
        "spark.ui.showConsoleProgress": "false",
    }
    session = SparkSession.builder.master("local[2]").config(map=settings).getOrCreate()
    atexit.register(session.stop)
    return session, port


@cache
def session(kind="classic"):
    """`odd` is a classic session with `ODD_SETTINGS`."""
    classic, port = _start()
    if kind == "connect":
        from pyspark.sql.connect.session import SparkSession

        # It would mark the whole process as a Connect client.
        with pytest.MonkeyPatch.context() as patch:
            patch.setenv("SPARK_CONNECT_MODE_ENABLED", "1")
            return SparkSession(f"sc://127.0.0.1:{port}")
    if kind == "classic":
        return classic
    odd = classic.newSession()
    for key, value in ODD_SETTINGS.items():
        odd.conf.set(key, value)
    return odd
