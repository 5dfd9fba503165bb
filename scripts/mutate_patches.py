"""Damages the examples' patches in every small way, and counts the mutants that the check catches.

Arguments: the examples to take, by default all that get a patch. It fails if a right patch does not pass, or
if under 98% of the mutants that change the program's meaning are caught.
"""

import re
import sys
from collections import Counter
from itertools import product
from pathlib import Path
from typing import get_args

import yaml
from joblib import Parallel, delayed

from portcast.advice.advisor import Advisor
from portcast.config import load_config
from portcast.errors import PortcastError, exit_on_error
from portcast.port.check.checker import checking
from portcast.port.check.mutants import mutants
from portcast.port.check.options import split_runs
from portcast.port.check.workspace import Subject
from portcast.port.patch import Model
from portcast.port.porter import Porter
from portcast.profiler.passes import built
from portcast.studies.advice.plan import EXAMPLES

LEAST_CAUGHT = 0.98
STEPS = ("gcc", "races")  # the others could only catch more
ENTRIES = yaml.safe_load((EXAMPLES / "programs.yaml").read_bytes())
SETTINGS = yaml.safe_load(Path(__file__).with_suffix(".yaml").read_bytes())


def why_harmless(described: str) -> str:
    reasons = SETTINGS["harmless"].items()
    return next((why for why, patterns in reasons if any(re.search(one, described) for one in patterns)), "")


def judge_mutants(name: str, model: Model) -> Counter[str]:
    entry, folder, counts = ENTRIES[name], EXAMPLES / name, Counter[str]()
    with built(entry["build"], folder) as profiler:
        profile = profiler.profile([entry["run"], *SETTINGS["profiled"][name].split()])
    _, diff = Porter(Advisor(load_config({}), ["h100"]), profile, folder, "h100", model).port()
    with checking(Subject(folder, entry["build"], split_runs(SETTINGS["checked"][name]))) as checker:
        if (right := checker.check(diff, model)).verdict != "passed":
            raise PortcastError(f"the right patch of {name} in {model} does not pass.\n{right.text()}")
        for mutant in mutants(diff, model):
            is_caught = checker.check(mutant.diff, model, only=STEPS).verdict != "passed"
            place = f"{name} {model} {mutant.kind} {mutant.file}:{mutant.line}"
            why = why_harmless(described := f"{place} | {mutant.part} | {mutant.directive}")
            outcome = (
                ("harmless, but failed" if why else "caught")
                if is_caught
                else "harmless"
                if why
                else "MISSED"
            )
            counts[outcome] += 1
            print(f"{outcome}: {described}", flush=True)
    return counts


if __name__ == "__main__":
    with exit_on_error():
        jobs = product(sys.argv[1:] or SETTINGS["profiled"], get_args(Model))
        total = sum(Parallel(n_jobs=-1)(delayed(judge_mutants)(*job) for job in jobs), Counter[str]())
        harmful = total["caught"] + total["MISSED"]
        print(f"Caught {total['caught']} of the {harmful} mutants that change the meaning.")
        print(f"Of the others, {total['harmless']} passed and {total['harmless, but failed']} failed.")
        if total["caught"] < LEAST_CAUGHT * harmful or total["harmless, but failed"]:
            raise PortcastError("the check misses its target")
