"""The inside of the worker process."""

import faulthandler
import gc
import os
import pickle
import queue
import signal
import sys
import threading
import traceback
from importlib import import_module
from typing import Any, BinaryIO

from symfdiv.api import jobs
from symfdiv.api.derive import Announce
from symfdiv.api.worker import DEBUG_HINT
from symfdiv.model.errors import BadInput, Undecided
from symfdiv.render.prose import Prose, spelt_out

_PR_SET_PDEATHSIG = 1
_LONGEST = 1e6


def _receive(requests: "queue.SimpleQueue[tuple[float, bytes]]") -> None:
    """The pipe closes when the parent ends, however it ends."""
    try:
        while True:
            requests.put(pickle.load(sys.stdin.buffer))
    finally:
        os._exit(0)


def _outcome(job: bytes, announce: Announce) -> tuple[str, bytes]:
    try:
        try:
            announce("reading the input")
            name, arguments = pickle.loads(job)
            module, _, function = name.rpartition(".")
            work = getattr(import_module(f"symfdiv.api.{module}") if module else jobs, function)
            return "value", pickle.dumps(work(announce, *arguments))
        except BadInput as error:
            return "error", pickle.dumps(spelt_out(error))
        except Undecided as error:
            return "error", pickle.dumps(Undecided(Prose()(error.reason)))
    except Exception as error:  # noqa: BLE001 - this is the one place where a fault of ours becomes an answer
        traceback.print_exc()  # the parent discards this stream unless asked
        cause = " ".join(f"{type(error).__name__}: {error}".split())[:200]
        return "error", pickle.dumps(Undecided(f"internal error ({cause}); {DEBUG_HINT}"))


def serve() -> None:
    signal.signal(signal.SIGINT, signal.SIG_IGN)
    os.environ.setdefault("OMP_NUM_THREADS", "1")  # NumPy's threads spin as they wait, and gain nothing here
    if sys.platform == "linux":  # a long C call keeps `_receive` from running
        import ctypes

        ctypes.CDLL(None).prctl(_PR_SET_PDEATHSIG, int(signal.SIGKILL))
    replies: BinaryIO = os.fdopen(os.dup(1), "wb")
    os.dup2(2, 1)
    sys.set_int_max_str_digits(0)
    sys.setrecursionlimit(3000)
    gc.freeze()
    gc.set_threshold(50_000)
    gc.enable()

    def send(tag: str, payload: Any) -> None:
        try:
            pickle.dump((tag, payload), replies)
            replies.flush()
        except OSError:
            os._exit(0)

    requests: queue.SimpleQueue[tuple[float, bytes]] = queue.SimpleQueue()
    threading.Thread(target=_receive, args=(requests,), daemon=True).start()
    with open(os.devnull, "w") as nowhere:
        while True:
            timeout, job = requests.get()
            # This timer needs no interpreter lock, so on any system an orphan ends with its time limit.
            faulthandler.dump_traceback_later(min(timeout, _LONGEST) + 1, exit=True, file=nowhere)
            outcome = _outcome(job, lambda activity: send("activity", pickle.dumps(activity)))
            faulthandler.cancel_dump_traceback_later()
            send(*outcome)
