"""The time limit. Work runs in a process that is killed, since nothing else stops a long C call or a thread.

Workers are kept for the next call, one for each thread that is waiting. Each message is a pickle of (tag, bytes).
"""

import atexit
import os
import pickle
import queue
import subprocess
import sys
import threading
import time
from collections.abc import Callable
from contextlib import suppress
from typing import Any

from symfdiv.model.errors import BadInput, Undecided

_START = "import gc, sys; gc.disable(); sys.path[:] = sys.argv[1:]; from symfdiv.api.serve import serve; serve()"
DEBUG_HINT = "SYMFDIV_DEBUG=1 shows the traceback"
_START_LIMIT = 120.0
_TICK = 0.1
"""Seconds between looks at the clock. Windows delivers Ctrl-C only between waits."""

Watcher = Callable[[str, float], None]
"""Told, while a call waits, what is being tried and how many seconds have passed."""


class _Worker:
    def __init__(self) -> None:
        self._replies: queue.SimpleQueue[tuple[str, bytes]] = queue.SimpleQueue()
        self._started = threading.Event()
        self.process: subprocess.Popen[bytes] | None = None
        threading.Thread(target=self._listen, name="symfdiv worker", daemon=True).start()
        self._started.wait()

    def _listen(self) -> None:
        """Start the process here: Linux ends it with the thread that started it, and this one lasts."""
        command, pipe = [sys.executable, "-c", _START, *map(str, sys.path)], subprocess.PIPE
        errors = None if os.environ.get("SYMFDIV_DEBUG") == "1" else subprocess.DEVNULL
        try:
            with suppress(OSError, EOFError, pickle.UnpicklingError):
                self.process = subprocess.Popen(command, stdin=pipe, stdout=pipe, stderr=errors, start_new_session=True)
                self._started.set()
                with self.process:
                    while self.process.stdout:
                        self._replies.put(pickle.load(self.process.stdout))
        finally:
            self._started.set()
            self._replies.put(("ended", b""))

    @property
    def alive(self) -> bool:
        return self.process is not None and self.process.poll() is None

    def kill(self) -> None:
        if self.process is not None:
            self.process.kill()
            self.process.wait()

    def ask(self, job: bytes, timeout: float, watcher: Watcher | None) -> tuple[str, bytes]:
        start, activity = time.monotonic(), "starting"
        if self.process is not None and self.process.stdin is not None:
            with suppress(OSError, ValueError):  # a process that has ended is reported by `_listen`
                pickle.dump((timeout, job), self.process.stdin)
                self.process.stdin.flush()
        while (spent := time.monotonic() - start) < timeout:
            if watcher:
                watcher(activity, spent)
            with suppress(queue.Empty):
                tag, payload = self._replies.get(timeout=min(_TICK, timeout - spent))
                if tag == "ended":
                    raise Undecided(f"internal error: the worker process ended while {activity}; {DEBUG_HINT}")
                if tag != "activity":
                    return tag, payload
                activity = pickle.loads(payload)
        raise Undecided(f"the time limit of {timeout:g} s ran out while {activity}")


_idle: list[_Worker] = []


def start() -> None:
    """Have a worker load SymPy while the caller is still busy."""
    _idle.append(_Worker())


@atexit.register
def stop() -> None:
    while _idle:
        _idle.pop().kill()


if sys.platform != "win32":
    os.register_at_fork(after_in_child=_idle.clear)


def _take() -> _Worker:
    with suppress(IndexError):
        while True:
            if (worker := _idle.pop()).alive:
                return worker
    return _Worker()


def require_time(timeout: float) -> None:
    if not timeout > 0:
        raise BadInput(f"the time limit must be a positive number of seconds, not {timeout}")


def prepare(module: str, watcher: Watcher | None = None) -> None:
    """Wait for a worker that has imported this module of jobs, so that starting is no part of the next job's time."""
    run("load", module, timeout=_START_LIMIT, watcher=watcher)


def run(job: str, *arguments: Any, timeout: float, watcher: Watcher | None = None) -> Any:
    """Call a function of `symfdiv.api.jobs`, or a `module.function` of this package. It is given `announce` first.

    Raises `BadInput` or `Undecided`.
    """
    require_time(timeout)
    message = pickle.dumps((job, arguments))
    worker = _take()
    try:
        tag, payload = worker.ask(message, timeout, watcher)
    except BaseException:
        worker.kill()
        raise
    _idle.append(worker)
    if tag == "error":
        raise pickle.loads(payload)
    return pickle.loads(payload)
