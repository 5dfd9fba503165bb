"""The spaces of the two programs in `resources/tunable/`, declared as a user would declare them."""

from pathlib import Path
from typing import Any

from portcast.config.parameters import Sweep
from portcast.parameters.sweep import current_records, key_of
from portcast.store.disturbance import is_disturbed
from portcast.store.files import StoredRecord

BUILD_FOLDER = "results/build/tunable"
MOST_THREADS = 8  # these problems take milliseconds, and more threads would only wait for each other
ROUNDS = 4  # each setting runs once a round, so that a slow spell of the machine spoils only some of its runs

_SIDE = {"min": 16, "max": 64, "step": 8}
_PARAMETERS: dict[str, dict[str, Any]] = {
    "lu": {
        "size": {"min": 128, "max": 512},
        "block": {"min": 8, "max": 128, "step": 4},
        "variant": ["left", "right", "crout"],
    },
    "multigrid": {
        "nx": _SIDE,
        "ny": _SIDE,
        "nz": _SIDE,
        "pre_steps": {"min": 1, "max": 4},
        "post_steps": {"min": 0, "max": 3},
        "cycle": ["V", "W", "F"],
    },
}
# Raise a program's revision when the work that it does, or how that is timed, changes.
_REVISIONS = {"lu": 3, "multigrid": 2}


def tunable_sweep(program: str, samples: int, cores: int = MOST_THREADS) -> Sweep:
    parameters = _PARAMETERS[program] | {"threads": {"min": 1, "max": min(cores, MOST_THREADS)}}
    arguments = " ".join(f"{{{name}}}" for name in parameters)
    return Sweep(
        # Threads that spin while they wait make times erratic wherever cores are shared.
        command=f"OMP_WAIT_POLICY=passive {BUILD_FOLDER}/{program} {arguments}",
        parameters=parameters,
        samples=samples,
        repeats=ROUNDS,
        seconds_pattern=r"^seconds (\S+)",
        timeout_seconds=60,
        revision=_REVISIONS[program],
    )


def tunable_records(store: Path, program: str, samples: int) -> list[StoredRecord]:
    """The runs at the first settings of the machine that measured last: two machines make no one space."""
    sweep = tunable_sweep(program, samples)
    if not (records := current_records(store, program, sweep)):
        return []
    machine = max(records, key=lambda record: (not is_disturbed(record), record["taken_at"]))["machine"]
    records = current_records(store, program, sweep, machine)
    first = set(list(dict.fromkeys(key_of(record["setting"]) for record in records))[:samples])
    return [record for record in records if key_of(record["setting"]) in first]
