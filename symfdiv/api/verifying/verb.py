"""`verify`: check claim files. Each claim runs in a worker process of its own, under its own time limit."""

import json
import os
import threading
from collections.abc import Generator, Iterable, Iterator, Sequence
from concurrent.futures import CancelledError, Executor, Future, ThreadPoolExecutor
from contextlib import ExitStack
from dataclasses import dataclass, field, replace
from pathlib import Path
from typing import Any

from symfdiv.api import worker
from symfdiv.api.files import FileName
from symfdiv.api.request import DEFAULT_TIMEOUT, checked_format
from symfdiv.api.shown import Shown
from symfdiv.api.verifying.claim_files import Claim, ClaimFile, read_claim_file
from symfdiv.model.errors import BadInput, Undecided
from symfdiv.model.status import Status
from symfdiv.render.markup import Format, undecided
from symfdiv.render.verbs import checklist

ERROR = "error"
"""The status of a claim, or of a whole file, that is bad input."""
MAX_JOBS = 256
_DEFAULT_JOBS = 8
"""At most, since each worker loads SymPy anew."""
_NOT_CLAIMS = ("pyproject.toml", "ruff.toml")


@dataclass(frozen=True)
class Outcome:
    """How one claim fared."""

    name: str
    status: str
    """`proved`, `refuted`, `numerical`, `undecided` or `error`."""
    expected: Status
    file: str
    title: str | None = None
    """That of its file."""
    reason: str | None = None
    """The verdict and its witness, what blocked the claim, or what is wrong with it."""
    derived: bytes | None = field(default=None, repr=False, compare=False)

    @property
    def passed(self) -> bool:
        return self.status == self.expected

    @property
    def failed(self) -> bool:
        """Whether the opposite of what was expected is certain."""
        return not self.passed and self.status in (Status.PROVED, Status.REFUTED)

    def render(self, format: str = "text", steps: bool = False) -> str:
        """The answer in full, as its verb prints it."""
        chosen = checked_format(format)
        if self.status == ERROR:
            raise BadInput(str(self.reason))
        try:
            if self.derived is not None:
                return worker.run("render", self.derived, chosen, steps, timeout=DEFAULT_TIMEOUT)
        except Undecided as blocked:
            return undecided(str(blocked.reason), chosen)
        return undecided(str(self.reason), chosen)

    def line(self, format: Format, steps: bool) -> checklist.Line:
        mark = "ok" if self.passed else "FAIL" if self.failed else "BAD" if self.status == ERROR else "OPEN"
        remark = "" if self.passed else self.reason or ""
        remark = f"Expected {self.expected}. {remark}" if self.failed else remark
        if self.status == ERROR:  # the marks under the user's text make sense only on lines of their own
            remark = "; ".join(_without_marks(remark))
        page = self.render(format, steps) if steps and self.derived else ""
        return checklist.Line(self.file, self.title, mark, self.status, self.name, remark, page)

    def record(self, steps: bool) -> dict[str, Any]:
        data = {key: getattr(self, key) for key in ("name", "status", "expected", "passed", "file", "title", "reason")}
        if self.derived and (steps or not self.passed):
            data["result"] = json.loads(self.render(Format.JSON, steps))
        return data


def _without_marks(error: str) -> list[str]:
    message, *rest = error.split("\n")
    if len(rest) == 2 and rest[1].lstrip().startswith("^"):
        rest = [rest[1].lstrip(" ^")]
    return [part.strip() for part in (message, *rest) if part.strip()]


@dataclass(frozen=True, repr=False)
class Verification(Shown):
    """The outcomes, in the order of the files and of their claims. It is true if every claim passed."""

    claims: tuple[Outcome, ...]

    @property
    def exit_code(self) -> int:
        """0 if every claim has its expected status; 1 if one has the opposite, else 2 if one is bad, else 3."""
        if any(claim.failed for claim in self.claims):
            return 1
        return 0 if self else 2 if any(claim.status == ERROR for claim in self.claims) else 3

    def render(self, format: str = "text", steps: bool = False) -> str:
        """What the command line prints: `text`, `latex`, `markdown` or `json`."""
        return "\n".join(written(self.claims, checked_format(format), steps))

    def __bool__(self) -> bool:
        return all(claim.passed for claim in self.claims)

    def __iter__(self) -> Iterator[Outcome]:
        return iter(self.claims)

    def __len__(self) -> int:
        return len(self.claims)


def written(claims: Iterable[Outcome], format: Format, steps: bool) -> Iterator[str]:
    """The page, in parts that are ready as soon as their claims are."""
    if format is Format.JSON:
        yield json.dumps({"claims": [claim.record(steps) for claim in claims]})
    else:
        yield from checklist.parts((claim.line(format, steps) for claim in claims), format)


def verify(
    *paths: FileName | Iterable[FileName],
    jobs: int | None = None,
    executor: Executor | None = None,
    timeout: float = DEFAULT_TIMEOUT,
) -> Verification:
    """Check claim files, or folders of them: `jobs` claims at a time, or else on the `executor`, which stays open.

    `timeout` is in seconds, for each claim that sets none. A bad claim or file is an outcome, and raises nothing.
    """
    names = [name for path in paths for name in ([path] if isinstance(path, str | os.PathLike) else path)]
    return Verification(tuple(outcomes(names, jobs, executor, timeout)))


def outcomes(
    paths: Sequence[FileName], jobs: int | None, executor: Executor | None, timeout: float
) -> Generator[Outcome, None, None]:
    """In order, each as soon as it is known."""
    if not paths:
        raise BadInput("there is nothing to verify", hint="give a claim file, or a folder of them")
    if jobs is not None and executor is not None:
        raise BadInput("give jobs or an executor, not both", hint="the executor decides how many claims run at once")
    if jobs is not None and not 1 <= jobs <= MAX_JOBS:
        raise BadInput(f"the number of jobs must be from 1 to {MAX_JOBS}, not {jobs}")
    worker.require_time(timeout)
    with ExitStack() as stack:
        stopped = None
        if executor is None:
            executor = stack.enter_context(ThreadPoolExecutor(jobs or min(_processors(), _DEFAULT_JOBS)))
            stopped = threading.Event()
            stack.callback(stopped.set)
        futures: list[Future[Outcome]] = []
        stack.callback(lambda: [future.cancel() for future in futures if not future.done()])
        for name, file in _files(paths):
            futures += (executor.submit(_outcome, claim, name, file.title, timeout, stopped) for claim in file.claims)
        for future in futures:
            yield future.result()


def _processors() -> int:
    return len(os.sched_getaffinity(0)) if hasattr(os, "sched_getaffinity") else os.cpu_count() or 1


def _files(paths: Sequence[FileName]) -> Iterator[tuple[str, ClaimFile]]:
    """Each file once. One that is bad as a whole stands as a single bad claim."""
    seen: set[str] = set()
    for path in (os.fspath(path) for path in paths):
        for name in (sorted(_under(path)) if os.path.isdir(path) else None) or [path]:
            if (real := os.path.realpath(name)) in seen:
                continue
            seen.add(real)
            try:
                if name == path and os.path.isdir(path):
                    raise BadInput(f"the folder {path} has no claim files", hint="their names end in .toml")
                yield name, read_claim_file(name)
            except BadInput as error:
                yield name, ClaimFile(None, (Claim(name, error=error),))


def _under(folder: str) -> Iterator[str]:
    """The TOML files at any depth, but no hidden ones, and any folder that cannot be read."""
    errors: list[OSError] = []
    for parent, folders, names in os.walk(folder, onerror=errors.append):
        folders[:] = [name for name in folders if not name.startswith(".")]
        for name in names:
            if name.lower().endswith(".toml") and not name.startswith(".") and name not in _NOT_CLAIMS:
                yield str(Path(parent, name))
    yield from (str(Path(error.filename)) + os.sep for error in errors)


def _outcome(claim: Claim, file: str, title: str | None, timeout: float, stopped: threading.Event | None) -> Outcome:
    """Runs on the executor. Its arguments and its value pickle, since only our own threads are given `stopped`."""

    def watch(activity: str, seconds: float) -> None:
        if stopped is not None and stopped.is_set():
            raise CancelledError

    bad = Outcome(claim.name, ERROR, claim.expected, file, title, str(claim.error))
    if claim.error:
        return bad
    try:
        worker.prepare("verifying.jobs", watch)
        status, reason, derived = worker.run(
            "verifying.jobs.answer", claim, timeout=claim.timeout or timeout, watcher=watch
        )
    except BadInput as error:
        return replace(bad, reason=str(error))
    except Undecided as blocked:
        return replace(bad, status=Status.UNDECIDED.value, reason=str(blocked.reason))
    return replace(bad, status=status.value, reason=reason, derived=derived)
