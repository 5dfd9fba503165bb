"""Time the LU and multigrid spaces afresh, and print each model's error beside the noise between repeats.

    python tools/benchmark_tunable.py [SAMPLES]

This is what the workflow does for these two spaces, in a scratch folder. It needs a quiet machine.
"""

import os
import subprocess
import sys
import tempfile
from contextlib import chdir, redirect_stderr
from io import StringIO
from pathlib import Path

import pandas as pd
from threadpoolctl import threadpool_limits

from portcast.config.parameters import TUNABLE, ParametersSettings
from portcast.errors import exit_on_error
from portcast.parameters.comparison import parameter_models
from portcast.parameters.sweep import run_sweep
from portcast.parameters.tunable import BUILD_FOLDER, tunable_records, tunable_sweep
from portcast.paths import RESOURCES
from portcast.stats.validation import coverage, cross_validate, relative_errors
from portcast.studies.parameters.spaces import FULL, measured_space, undisturbed_runs


def benchmark(program: str, samples: int) -> dict[str, object]:
    binary, store = Path(BUILD_FOLDER, program), Path("store")
    binary.parent.mkdir(parents=True, exist_ok=True)
    source = RESOURCES / f"tunable/{program}.cpp"
    subprocess.run([os.environ.get("CXX", "g++"), "-O3", "-fopenmp", source, "-o", binary], check=True)
    sweep, before = tunable_sweep(program, samples, cores=len(os.sched_getaffinity(0))), os.times()
    with redirect_stderr(StringIO()):
        run_sweep(store, program, sweep, seed=0, this_machine_only=True)
    seconds = sum(os.times()[:4]) - sum(before[:4])
    records, _ = undisturbed_runs(program, tunable_records(store, program, samples))
    space = measured_space(program, records, sweep, 0, FULL, fastest=True)
    held_out = {
        name: cross_validate(model, space.runs.settings, space.runs.measured, space.folds)
        for name, model in parameter_models(0).items()
    }
    return {
        "program": program,
        **{name: 100 * relative_errors(rows).median() for name, rows in held_out.items()},
        "noise": space.noise and 100 * space.noise,
        "inside 90% interval": 100 * coverage(held_out["portcast"]),
        "CPU seconds of timing": seconds,
        "load": os.getloadavg()[0],
    }


if __name__ == "__main__":
    count = int(sys.argv[1]) if sys.argv[1:] else ParametersSettings().samples
    with exit_on_error(), tempfile.TemporaryDirectory() as scratch, chdir(scratch), threadpool_limits(1):
        lines = [benchmark(program, count) for program in TUNABLE]
    print(f"Median error in per cent, over {count} settings in five folds:")
    print(pd.DataFrame(lines).to_string(index=False, float_format="{:.1f}".format))
