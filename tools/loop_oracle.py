"""Check portcast's verdicts on generated loops. Fails if one is wrongly cleared, or too few are found."""

import argparse
import os
import sys
from collections import Counter
from pathlib import Path

from oracle.check import LANGUAGES, Outcome, check_loops, write_program
from oracle.generator import generate
from portcast.errors import InputError, exit_on_error, say

BATCH = 125  # loops in one program
os.environ["PORTCAST_CACHE_GB"] = "0"  # no program is built twice
TURN = 250  # loops in a row that are in one language
LEAST_FOUND = 0.9


def language_of(number: int) -> str:
    return list(LANGUAGES)[number // TURN % 2]


def is_warm(number: int) -> bool:
    return number // TURN % 4 >= 2


def describe(outcome: Outcome, what: str) -> str:
    loop = outcome.loop
    said = f"{loop.verdict}: {loop.evidence}" if loop else "not listed"
    why = outcome.fault or "it is independent"
    return f"{what}: loop {outcome.case.number} ({language_of(outcome.case.number)}): {why}\n    {said}"


parser = argparse.ArgumentParser(description=__doc__)
parser.add_argument("--loops", type=int, default=10_000, help="how many to check")
parser.add_argument("--first", type=int, default=0, help="the number of the first, which is also its seed")
parser.add_argument(
    "--missed", action="store_true", help="also list the independent loops that were not found"
)
parser.add_argument("--write", type=Path, metavar="FOLDER", help="only write the loops, as one program")
options = parser.parse_args()
numbers = range(options.first, options.first + options.loops)

if options.write:
    with exit_on_error():
        if options.write.exists() and (not options.write.is_dir() or any(options.write.iterdir())):
            raise InputError(f"{options.write} is a file or holds files. Name a new or empty folder.")
        options.write.mkdir(parents=True, exist_ok=True)
    write_program(
        list(map(generate, numbers)), language_of(options.first), options.write, is_warm(options.first)
    )
    sys.exit()

counts: Counter[str] = Counter()
for start in range(numbers.start - numbers.start % BATCH, numbers.stop, BATCH):
    batch = range(max(start, numbers.start), min(start + BATCH, numbers.stop))
    say(f"Checking loops {batch[0]} to {batch[-1]} ({language_of(start)}).")
    with exit_on_error():
        outcomes = check_loops(batch, language_of(start), is_warm(start))
    for outcome in outcomes:
        counts["cleared"] += outcome.cleared
        counts["incomplete"] += bool(
            outcome.loop and outcome.loop.clauses and not outcome.loop.clauses.complete
        )
        counts["wrong"] += bool(outcome.fault)
        counts["independent"] += outcome.independent
        counts["found"] += outcome.independent and outcome.cleared
        if outcome.fault:
            print(describe(outcome, "Wrong"), flush=True)
        elif options.missed and outcome.independent and not outcome.cleared:
            print(describe(outcome, "Missed"), flush=True)

print(
    f"Of {len(numbers):,} loops, {counts['cleared']:,} were cleared: {counts['wrong']:,} wrongly, and "
    f"{counts['incomplete']:,} with incomplete clauses. Of {counts['independent']:,} independent ones, "
    f"{counts['found']:,} were found ({counts['found'] / max(1, counts['independent']):.1%})."
)
sys.exit(counts["wrong"] > 0 or counts["found"] < LEAST_FOUND * counts["independent"])
