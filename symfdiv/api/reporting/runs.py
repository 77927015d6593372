"""Deriving a report: its parts run side by side in worker processes, each under its own time limit."""

import os
import threading
from collections.abc import Callable, Iterator, Sequence
from concurrent.futures import CancelledError, Future, ThreadPoolExecutor
from contextlib import contextmanager
from dataclasses import dataclass, field, replace
from typing import Any

from symfdiv.api import worker
from symfdiv.api.request import Request
from symfdiv.model.errors import Undecided
from symfdiv.model.status import Status
from symfdiv.render.documents.blocks import Paragraph, words
from symfdiv.render.documents.parts import Pair, Part, Sheet

_MOST_WORKERS = 8
"""Each loads SymPy anew, and fills caches of its own."""
_INDEPENDENT = ("convex", "derivative", "activation", "composition")
"""The parts that do not go through the first one."""


@dataclass(frozen=True)
class Runner:
    timeout: float
    watcher: worker.Watcher | None = None
    stopped: threading.Event = field(default_factory=threading.Event)
    speaking: threading.Lock = field(default_factory=threading.Lock)

    def run(self, job: str, *arguments: Any) -> Any:
        def watch(activity: str, seconds: float) -> None:
            if self.stopped.is_set():
                raise CancelledError
            if self.watcher:
                with self.speaking:
                    self.watcher(activity, seconds)

        worker.prepare("reporting.jobs", watch)
        return worker.run(f"reporting.jobs.{job}", *arguments, timeout=self.timeout, watcher=watch)

    def part(self, title: str, job: str, *arguments: Any) -> Part:
        try:
            return self.run(job, *arguments)
        except Undecided as blocked:
            return unanswered(title, str(blocked.reason))

    @contextmanager
    def threads(self, wanted: int) -> Iterator[ThreadPoolExecutor]:
        """Whatever ends the block also ends the work that is left."""
        with ThreadPoolExecutor(min(wanted, os.cpu_count() or 1, _MOST_WORKERS)) as pool:
            try:
                yield pool
            except BaseException:
                self.stopped.set()
                pool.shutdown(cancel_futures=True)
                raise


def unanswered(title: str, reason: str, status: str = Status.UNDECIDED) -> Part:
    text = words(reason)
    return Part(title, status, words("not found"), (Paragraph(text, "Reason"),), (text,))


def derived(request: Request, runner: Runner) -> tuple[list[Sheet], list[Pair], list[bytes]]:
    """The sheets, the pairs that were compared, and the pickled definitions."""
    with runner.threads(2) as pool:  # a second worker loads SymPy while the first does
        reading, _ = pool.submit(runner.run, "read", request), pool.submit(runner.run, "ready")
        sheets, plans, definitions = zip(*reading.result(), strict=True)

    def work(definition: bytes, name: str, title: str, first: Future[Part] | None) -> Part:
        if first and name not in _INDEPENDENT and (needed := first.result()).derived is None:
            return unanswered(title, f"it needs the part “{needed.title}”, which was cut short")
        return runner.part(title, "part", definition, name, title, request.names, first is None)

    def compare(first: int, second: int) -> Part:
        if any(firsts[n].result().derived is None for n in (first, second)):
            return unanswered("Equivalence", "it needs a part that was cut short")
        return runner.part("Equivalence", "pair", definitions, first, second, request.names)

    with runner.threads(len(sheets) + 1) as pool:
        heads = [next(iter(plan)) for plan in plans]
        firsts = [pool.submit(work, definitions[n], head, plans[n][head], None) for n, head in enumerate(heads)]
        pairs = pool.submit(lambda: list(_compared(len(sheets), compare)))
        futures = []
        for definition, plan, first in zip(definitions, plans, firsts, strict=True):
            head, *rest = plan
            rest.sort(key=lambda name: name != "identify")  # the slowest, as a rule
            later = {name: pool.submit(work, definition, name, plan[name], first) for name in rest}
            futures.append({head: first, **later})
        done = [
            replace(sheet, parts={name: own[name].result() for name in plan})
            for sheet, plan, own in zip(sheets, plans, futures, strict=True)
        ]
        return done, pairs.result(), list(definitions)


def _compared(count: int, compare: Callable[[int, int], Part]) -> Iterator[Pair]:
    """Each definition against the first of each class so far. Equivalence is transitive, so that settles all pairs."""
    leaders: list[int] = []
    for second in range(count):
        for first in leaders:
            yield (pair := Pair(first, second, compare(first, second)))
            if pair.part.status in (Status.PROVED, Status.NUMERICAL):
                break
        else:
            leaders.append(second)


def in_parallel(runner: Runner, jobs: Sequence[Callable[[], Part]]) -> list[Part]:
    with runner.threads(len(jobs)) as pool:
        return [future.result() for future in [pool.submit(job) for job in jobs]]
