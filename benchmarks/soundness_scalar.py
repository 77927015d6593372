"""Random requests in one variable or with two classes, each held against an oracle that shares no code with symfdiv.

    python benchmarks/soundness_scalar.py START STOP [--seconds 5] [--verbose]

It prints each wrong answer, and then the count of each outcome for each verb. A crash counts as wrong. The limit is on
CPU time, by a signal, so it needs Linux or macOS.
"""

import argparse
import sys
import traceback
from collections import Counter
from pathlib import Path

sys.path.insert(0, str(Path(__file__).resolve().parents[1] / "tests"))

from soundness.scalar_cases import case
from soundness.scalar_trial import OUTCOMES, Trial


def main():
    parser = argparse.ArgumentParser(description=__doc__.splitlines()[0])
    parser.add_argument("start", type=int)
    parser.add_argument("stop", type=int)
    parser.add_argument("--seconds", type=float, default=5, help="CPU time for one request")
    parser.add_argument("--verbose", action="store_true", help="print every case, with its outcome and time")
    arguments = parser.parse_args()
    counts, unchecked = Counter(), 0
    for seed in range(arguments.start, arguments.stop):
        trial = Trial(case(seed), arguments.seconds)
        try:
            trial.run()
        except Exception:  # noqa: BLE001 - a crash is a finding, and the run goes on
            trial.outcome, trial.detail = "WRONG", "crash: " + " ".join(traceback.format_exc(-3).split())
        counts.update((row, trial.outcome) for row in ("--check" if trial.claim else trial.case.verb, "all"))
        unchecked += trial.outcome in ("proved", "refuted", "bad input") and not trial.checked
        if arguments.verbose or trial.outcome == "WRONG":
            print(seed, trial.outcome, f"{trial.spent:.2f}", trial.command, trial.detail, sep="\t", flush=True)
    print(f"{'':12}" + "".join(f"{outcome:>11}" for outcome in OUTCOMES))
    for row in [*sorted({row for row, _ in counts} - {"all"}), "all"]:
        print(f"{row:12}" + "".join(f"{counts[row, outcome]:11}" for outcome in OUTCOMES))
    valid = max(1, arguments.stop - arguments.start - counts["all", "bad input"])
    print(f"proved or refuted: {(counts['all', 'proved'] + counts['all', 'refuted']) / valid:.1%} of the valid inputs")
    print(f"answers that the oracle could not judge: {unchecked}")
    return int(counts["all", "WRONG"] > 0)


if __name__ == "__main__":
    sys.exit(main())
