"""The process outlives whatever is done to wheredeck."""

import gc
import json
import os
import signal
import subprocess
import sys
import tempfile
import threading
import time
import weakref

import duckdb
import numpy as np
import pyarrow as pa
import pyarrow.parquet as pq
import pytest

import wheredeck as wd

posix = pytest.mark.skipif(sys.platform == "win32", reason="needs fork, signals or resource limits")


def run(code):
    done = subprocess.run([sys.executable, "-c", code], capture_output=True, text=True, timeout=120)
    assert (done.returncode, done.stderr) == (0, "")
    return done.stdout.splitlines()


THREADS = """
import atexit, ctypes, gc, os, sys, threading

# Only some CPUs crash when the rule is broken, so note the thread of each call into mini-racer's library.
calls = set()
class Watched:
    def __init__(self, function):
        self.__dict__["function"] = function
    def __setattr__(self, name, value):
        setattr(self.function, name, value)
    def __call__(self, *arguments):
        calls.add((self.function.__name__, threading.current_thread().name))
        return self.function(*arguments)
lookup = ctypes.CDLL.__getitem__
ctypes.CDLL.__getitem__ = lambda dll, name: (Watched if name.startswith("mr_") else lambda f: f)(lookup(dll, name))

def use():
    from wheredeck import core
    try:
        core._v8.evaluate("throw new Error('kept')")
    except RuntimeError as error:
        errors.append(error)
    print(core._v8.evaluate("typeof answer"))

def report():
    print(*{thread for _, thread in calls}, *sorted({name for name, _ in calls} & {"mr_init_v8", "mr_free_context"}))

errors = []
atexit.register(report)
first = threading.Thread(target=use)
first.start()
first.join()
use()
errors.clear()
gc.collect()
"""


def test_every_call_into_v8_is_on_its_own_thread():
    assert run(THREADS) == ["function", "function", "wheredeck-v8 mr_free_context mr_init_v8"]


@posix
def test_a_script_exits_cleanly_after_a_fork_and_another_use_of_v8():
    code = """
import atexit, gc, os, warnings
atexit.register(lambda: os.getpid() == parent and print(wd.explore({"a": [1, 2]}, "a > 0").count))
import py_mini_racer, wheredeck as wd
parent = os.getpid()
m = wd.explore({"a": [1, 2]}, "a > 1")
print(m.count, flush=True)
warnings.simplefilter("ignore", DeprecationWarning)
if not os.fork():
    gc.collect()
    try:
        m.where = "a > 2"
    except RuntimeError as error:
        print("spawn" in str(error))
    raise SystemExit
print(os.wait()[1])
with py_mini_racer.MiniRacer() as other:
    print(other.eval("let n = 0; for (let i = 0; i < 1e6; i++) n += i & 1; n"))
"""
    assert run(code) == ["1", "True", "0", "500000", "2"]


@pytest.mark.skipif(sys.platform != "linux", reason="only Linux enforces this limit")
def test_a_limit_on_virtual_memory_is_an_error_that_names_it():
    code = """
import resource
resource.setrlimit(resource.RLIMIT_AS, (16 << 30, resource.RLIM_INFINITY))
import wheredeck as wd
try:
    wd.explore({"a": [1]}, "a > 0")
except RuntimeError as error:
    print("16 GiB (ulimit -v)" in str(error))
resource.setrlimit(resource.RLIMIT_AS, (2 << 40, resource.RLIM_INFINITY))
print(wd.explore({"a": [1]}, "a > 0").count)
"""
    assert run(code) == ["True", "1"]


@pytest.fixture
def interruptible():
    """A process that was started in the background ignores SIGINT, and Python then leaves it so."""
    inherited = signal.signal(signal.SIGINT, signal.default_int_handler)
    yield
    signal.signal(signal.SIGINT, inherited)


@posix
@pytest.mark.usefixtures("interruptible")
@pytest.mark.parametrize("source", ["table", "file", "relation", "unopened relation"])
def test_ctrl_c_in_duckdb_is_a_keyboard_interrupt(source, tmp_path):
    table = pa.table({"n": np.arange(1_000_000)})
    pq.write_table(table, path := tmp_path / "a.parquet", row_group_size=5000)
    slow = " OR ".join(f"regexp_matches((n + {i})::VARCHAR, '^(..)+x$')" for i in range(50))
    relation = duckdb.connect().read_parquet(str(path))
    data = {"table": pa.Table.from_batches(table.to_batches(5000)), "file": path}.get(source, relation)
    m = wd.explore(data, slow, budget=10)
    press = threading.Timer(0.2, os.kill, (os.getpid(), signal.SIGINT))

    def count():
        press.start()
        try:
            return wd.explore(relation.filter(slow)).count if source == "unopened relation" else m.count
        finally:
            press.cancel()

    with pytest.raises(KeyboardInterrupt):
        count()
    m.where = "n < 3"
    assert m.count == 3


@pytest.mark.parametrize("closed", [True, False])
def test_a_dropped_explorer_gives_back_its_threads_and_its_folder(closed, towns, tmp_path, monkeypatch):
    pq.write_table(towns, path := tmp_path / "a.parquet")
    monkeypatch.setattr(tempfile, "tempdir", str(tmp_path))
    before = set(threading.enumerate())
    m = wd.explore(path, budget=0)
    question = json.dumps({"kind": "counts", "scopes": [{}], "where": "people > 0"})
    m._server.chunk({"type": "ask", "id": "a", "table": m._table["id"], "text": question, "piece": 0, "pieces": 1})
    m._server._open["a"].future.result()
    [thread] = [each for each in set(threading.enumerate()) - before if each.name.startswith("wheredeck-query")]
    [folder] = tmp_path.glob("wheredeck-*")
    database = weakref.ref(m._state.pushdown.engine._database)
    if closed:
        m.close()
    del m
    deadline = time.monotonic() + 10
    while (thread.is_alive() or database()) and time.monotonic() < deadline:
        gc.collect()
        thread.join(0.05)
    assert (thread.is_alive(), database(), folder.exists()) == (False, None, False)
