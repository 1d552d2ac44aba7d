"""Runs JavaScript in V8, on one thread that starts V8, makes every call into it and closes it.

On a CPU with memory protection keys, a thread that is older than V8's start crashes the process when it touches V8.
So only text passes to and from that thread, and never an object of mini-racer's, whose finalizer would call V8.
"""

import asyncio
import atexit
import os
import sys
import threading
from concurrent.futures import Future
from queue import SimpleQueue

from py_mini_racer import DEFAULT_V8_FLAGS, MiniRacer, init_mini_racer

# V8 is shared by the process. Without the keys, another library can use mini-racer on its own threads after us.
_FLAGS = (*DEFAULT_V8_FLAGS, "--no-memory-protection-keys")
# V8 reserves 1.4 TiB of addresses, which cost no memory, and aborts the process if it cannot. No flag changes that.
_ADDRESS_SPACE = 2 << 40


def _check_address_space() -> None:
    if sys.platform != "win32":
        import resource

        limit, _ = resource.getrlimit(resource.RLIMIT_AS)
        if limit != resource.RLIM_INFINITY and limit < _ADDRESS_SPACE:
            raise RuntimeError(
                f"wheredeck cannot run with virtual memory limited to {limit / 2**30:.3g} GiB (ulimit -v). Its "
                "JavaScript engine, V8, reserves far more addresses than it uses memory. Start Python after "
                "`ulimit -v unlimited`. On a cluster, ask for a limit on resident memory instead."
            )


class V8Thread:
    """A V8 context with `script` loaded. Any thread may call `evaluate`."""

    def __init__(self, script: str) -> None:
        self._script = script
        self._process = os.getpid()
        self._context: MiniRacer | None = None
        #: Code to evaluate, or None to close the context, and where to put the result.
        self._jobs: SimpleQueue[tuple[str | None, Future[str]]] = SimpleQueue()
        # A daemon, because Python stops other threads before it runs exit handlers.
        # mini-racer adopts a running event loop, and then does its work on that loop's thread.
        threading.Thread(target=lambda: asyncio.run(self._serve()), name="wheredeck-v8", daemon=True).start()
        atexit.register(self._close)

    def start(self) -> None:
        """Loads V8 and the script without waiting. A failure is reported by `evaluate`."""
        self._submit("''")

    def evaluate(self, code: str) -> str:
        """`code` must give a string."""
        if os.getpid() != self._process:
            raise RuntimeError('wheredeck cannot run in a process forked after it was loaded. Use the "spawn" method.')
        return self._submit(code).result()

    def _close(self) -> None:
        if os.getpid() == self._process:
            self._submit(None).result()

    def _submit(self, code: str | None) -> Future[str]:
        result: Future[str] = Future()
        self._jobs.put((code, result))
        return result

    async def _serve(self) -> None:
        while True:
            code, result = self._jobs.get()
            try:
                result.set_result(self._run(code))
            except Exception as error:
                # A new error, because the traceback of this one holds V8's values.
                result.set_exception(RuntimeError(str(error) or repr(error)))

    def _run(self, code: str | None) -> str:
        if code is None:
            if self._context:
                self._context.close()
            self._context = None
            return ""
        if not self._context:
            _check_address_space()
            init_mini_racer(flags=_FLAGS, ignore_duplicate_init=True)
            self._context = MiniRacer()
            self._context.eval(self._script)
        return str(self._context.eval(code))
