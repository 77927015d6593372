"""Random requests about vectors and many classes, each held against an oracle that shares no code with symfdiv.

    python benchmarks/soundness_vector.py START STOP [--seconds 8] [--verbose]

It prints each wrong answer, and then the count of each outcome for each verb. A crash counts as wrong. The limit is on
the CPU time of one trial, the oracle's included, by a signal, so it needs Linux or macOS.
"""

import argparse
import signal
import sys
import time
import traceback
from collections import Counter
from pathlib import Path

sys.path.insert(0, str(Path(__file__).resolve().parents[1] / "tests"))

from soundness.vector import trial
from soundness.vector_checks import Wrong

OUTCOMES = ("proved", "refuted", "numerical", "undecided", "timed out", "bad input", "WRONG")
PARTS = {"variational": "only variational", "no value": "without a value at some point"}
"""Kinds of proved answers."""


class TimedOut(BaseException):
    pass


def expire(*_):
    raise TimedOut


def outcome_of(case, seconds):
    signal.setitimer(signal.ITIMER_PROF, seconds, 1)
    try:
        return case.outcome()
    except TimedOut:
        return "timed out", ""
    except Wrong as fault:
        return "WRONG", str(fault)
    except Exception:  # noqa: BLE001 - a crash is a finding, and the run goes on
        return "WRONG", "crash: " + traceback.format_exc(-3)
    finally:
        signal.setitimer(signal.ITIMER_PROF, 0)


def main():
    parser = argparse.ArgumentParser(description=__doc__.splitlines()[0])
    parser.add_argument("start", type=int)
    parser.add_argument("stop", type=int)
    parser.add_argument("--seconds", type=float, default=8, help="CPU time for one trial")
    parser.add_argument("--verbose", action="store_true", help="print every trial, with its outcome and time")
    arguments = parser.parse_args()
    signal.signal(signal.SIGPROF, expire)
    counts = Counter()
    for seed in range(arguments.start, arguments.stop):
        case, start = trial(seed), time.process_time()
        outcome, detail = outcome_of(case, arguments.seconds)
        counts.update(
            (row, name) for row in (case.verb, "all") for name in {outcome, "proved" if outcome in PARTS else outcome}
        )
        if arguments.verbose or outcome == "WRONG":
            spent = time.process_time() - start
            print(seed, outcome, f"{spent:.2f}", case, " ".join(detail.split()), sep="\t", flush=True)
    print(f"{'':12}" + "".join(f"{outcome:>11}" for outcome in OUTCOMES))
    for row in [*sorted({row for row, _ in counts} - {"all"}), "all"]:
        print(f"{row:12}" + "".join(f"{counts[row, outcome]:11}" for outcome in OUTCOMES))
    valid = max(1, arguments.stop - arguments.start - counts["all", "bad input"])
    print(f"proved or refuted: {(counts['all', 'proved'] + counts['all', 'refuted']) / valid:.1%} of the valid inputs")
    for outcome, words in PARTS.items():
        print(f"proved, but {words}: {counts['all', outcome]}")
    return int(counts["all", "WRONG"] > 0)


if __name__ == "__main__":
    sys.exit(main())
