"""The process outlives whatever is done to wheredeck. Each case has a Python of its own."""

import subprocess
import sys

import pytest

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
