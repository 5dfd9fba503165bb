"""The timing job of one space: `python -m portcast.parameters SETTINGS_AS_JSON`."""

import json
import os
import signal
import sys
from functools import partial
from pathlib import Path

from portcast.config.parameters import Sweep
from portcast.errors import exit_on_error
from portcast.parameters.sweep import run_sweep
from portcast.parameters.tunable import tunable_sweep
from portcast.store.disturbance import note_retakes


def main(settings: str) -> None:
    given = json.loads(settings)
    name = given["name"]
    run = partial(run_sweep, Path(given["store"]), name, seed=given["seed"], busy_limit=given["busy_limit"])
    # As an exception, so that the running program is ended too.
    for number in (signal.SIGTERM, signal.SIGHUP):
        signal.signal(number, lambda number, _: sys.exit(128 + number))
    # Snakemake sets these to its --cores, which would make a program's time depend on that option.
    for variable in ("OMP", "GOTO", "OPENBLAS", "MKL", "NUMEXPR"):
        os.environ.pop(f"{variable}_NUM_THREADS", None)
    if "sweep" in given:
        retakes = run(Sweep.model_validate(given["sweep"]), job=given["job"])
    else:
        sweep = tunable_sweep(name, given["samples"], cores=len(os.sched_getaffinity(0)))
        retakes = run(sweep, this_machine_only=True)
    note_retakes(retakes)


if __name__ == "__main__":
    with exit_on_error():
        main(sys.argv[1])
