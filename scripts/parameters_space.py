"""Compare the models on one parameter space. The argument is the rule's settings, as JSON."""

import json
import sys
from pathlib import Path

from threadpoolctl import threadpool_limits

from portcast.config.parameters import Sweep
from portcast.errors import InputError, exit_on_error
from portcast.files import write_file
from portcast.parameters.sweep import current_records
from portcast.parameters.tunable import tunable_records, tunable_sweep
from portcast.report.tables import csv_text
from portcast.studies.parameters.layout import PUBLISHED, SWEEP_PREFIX, space_file
from portcast.studies.parameters.one_space import leave_out_space, study_space
from portcast.studies.parameters.spaces import (
    FULL,
    QUICK,
    measured_space,
    published_space,
    runs_table,
    undisturbed_runs,
)


def main(settings: str) -> None:
    given = json.loads(settings)
    name, seed, size = given["space"], given["seed"], QUICK if given["quick"] else FULL
    if name in PUBLISHED:
        return study_space(name, published_space(name, Path(given["downloads"]), seed, size), seed)

    store = Path(given["store"])
    if name.startswith(SWEEP_PREFIX):
        sweep = Sweep.model_validate(given["sweep"])
        records = current_records(store, name.removeprefix(SWEEP_PREFIX), sweep)
    else:
        sweep, records = tunable_sweep(name, given["samples"]), tunable_records(store, name, given["samples"])
    records, notes = undisturbed_runs(name, records)
    write_file(Path(space_file(name, "runs.csv")), csv_text(runs_table(records, sweep)))
    try:
        space = measured_space(name, records, sweep, seed, size, fastest=not name.startswith(SWEEP_PREFIX))
    except InputError as error:
        return leave_out_space(name, str(error), notes)
    return study_space(name, space, seed, notes)


if __name__ == "__main__":
    with exit_on_error(), threadpool_limits(1):
        main(sys.argv[1])
