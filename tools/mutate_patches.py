"""Damages the examples' patches in every small way, and counts the mutants that the check catches.

    python tools/mutate_patches.py [--harmful] [--jobs N] [EXAMPLE]...

A mutant is caught if it does not pass. The script fails if a right patch does not pass, if a harmless mutant
fails, or if under 98% of the mutants that change the program's meaning are caught.
"""

import argparse
import re
from collections import Counter
from itertools import product
from pathlib import Path
from typing import get_args

import yaml
from joblib import Parallel, delayed

from mutants import mutants
from portcast.advice.advisor import Advisor
from portcast.config import load_config
from portcast.errors import PortcastError, exit_on_error
from portcast.port.check.checker import checking
from portcast.port.check.options import split_runs
from portcast.port.check.workspace import Subject
from portcast.port.patch import Model
from portcast.port.porter import Porter
from portcast.port.steering import Wishes
from portcast.profiler.passes import built
from portcast.studies.advice.plan import EXAMPLES

LEAST_CAUGHT = 0.98
STEPS = ("gcc", "races")  # the others could only catch more
ENTRIES = yaml.safe_load((EXAMPLES / "programs.yaml").read_bytes())
SETTINGS = yaml.safe_load(Path(__file__).with_suffix(".yaml").read_bytes())


def is_harmless(described: str) -> bool:
    return any(re.search(one, described) for patterns in SETTINGS["harmless"].values() for one in patterns)


def judge_mutants(name: str, model: Model, harmful_only: bool) -> Counter[tuple[str, str]]:
    """Counts by label and verdict."""
    entry, folder, counts = ENTRIES[name], EXAMPLES / name, Counter[tuple[str, str]]()
    with built(entry["build"], folder) as profiler:
        profile = profiler.profile([entry["run"], *SETTINGS["profiled"][name].split()])
    _, diff = Porter(Advisor(load_config({}), ["h100"]), [profile], folder, "h100", Wishes(model)).port()
    with checking(Subject(folder, entry["build"], split_runs(SETTINGS["checked"][name]))) as checker:
        if (right := checker.check(diff, model)).verdict != "passed":
            raise PortcastError(f"the right patch of {name} in {model} does not pass.\n{right.text()}")
        for mutant in mutants(diff, model):
            place = f"{name} {model} {mutant.kind} {mutant.file}:{mutant.line}"
            described = f"{place} | {mutant.part} | {mutant.directive}"
            label = "harmless" if is_harmless(described) else "harmful"
            if label == "harmful" or not harmful_only:
                verdict = checker.check(mutant.diff, model, only=STEPS).verdict
                counts[label, verdict] += 1
                is_wrong = (label, verdict) in {("harmful", "passed"), ("harmless", "failed")}
                print(f"{'WRONG: ' if is_wrong else ''}{label}, {verdict}: {described}", flush=True)
    return counts


if __name__ == "__main__":
    parser = argparse.ArgumentParser(
        description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter
    )
    parser.add_argument("examples", nargs="*", default=list(SETTINGS["profiled"]))
    parser.add_argument(
        "--harmful", action="store_true", help="skip the harmless mutants, which take longest"
    )
    parser.add_argument("--jobs", type=int, default=-1, help="patches at a time; by default one a core")
    options = parser.parse_args()
    if unknown := set(options.examples) - set(SETTINGS["profiled"]):
        parser.error(f"unknown example {min(unknown)}; choose from {', '.join(SETTINGS['profiled'])}")
    with exit_on_error():
        jobs = product(options.examples, get_args(Model), [options.harmful])
        results = Parallel(n_jobs=options.jobs)(delayed(judge_mutants)(*job) for job in jobs)
        total = sum(results, Counter[tuple[str, str]]())
        for label in ["harmful"] if options.harmful else ["harmful", "harmless"]:
            shown = (f"{total[label, one]} {one}" for one in ("failed", "inconclusive", "passed"))
            print(f"The {label} mutants: {', '.join(shown)}.")
        caught = total["harmful", "failed"] + total["harmful", "inconclusive"]
        harmful = caught + total["harmful", "passed"]
        print(f"Caught {caught} of the {harmful} mutants that change the meaning.")
        if caught < LEAST_CAUGHT * harmful or total["harmless", "failed"]:
            raise PortcastError("the check misses its target")
