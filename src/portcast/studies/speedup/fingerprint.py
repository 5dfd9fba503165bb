"""A hash of what the shipped calibration is made from, the same on any machine and with any compiler.

It covers the published files, their labels, the data sheets, the twins' revisions, the project's own
recordings, the applications' counts and the code from a profile to a fit.
The profiler is left out: closed forms test its counts.
"""

import ast
import hashlib
import json
from pathlib import Path

from portcast.code_digest import PACKAGE, files_behind, meaning
from portcast.datasets.applications import APPLICATIONS, applications, catalogue
from portcast.datasets.rajaperf import SWEEPS, V100, labels
from portcast.datasets.registry import datasets
from portcast.devices import load_devices
from portcast.forecast.instructions import TABLE
from portcast.forecast.predict import SHEET_FIELDS
from portcast.paths import RESOURCES
from portcast.studies.common.applications.rows import APPLICATION_DATA
from portcast.suite.catalogue import load_benchmarks

# Of what the fit imports, these parts compute. The rest reads settings and files, whose content is hashed.
_COMPUTING = (
    "datasets/applications.py",
    "datasets/rajaperf.py",
    "forecast",
    "profiler/profile/scaled_time.py",
    "profiler/profile/scaling.py",
    "profiler/profile/tree.py",
    "stats",
    "studies",
)
_DEVICES = ("v100", "h100", "mi300a")


def fitting_code() -> list[Path]:
    """The modules between a profile and the calibration."""
    behind = files_behind(Path(__file__).resolve().with_name("calibrate.py"))
    return [path for path in behind if any(path.is_relative_to(PACKAGE / part) for part in _COMPUTING)]


def inputs_sha256() -> str:
    devices, used = load_devices([]), labels()
    timed = [platform.device for platform in catalogue().platforms.values()]
    inputs = {
        "data": [sorted(datasets()[name].checksums().values()) for name in (V100, SWEEPS, *APPLICATION_DATA)],
        "labels": [
            used.families,
            used.sweep_tunings,
            sorted(used.v100_unscored),
            sorted(used.sweep_unscored),
        ],
        "sheets": [
            devices[name].data_sheet.model_dump(include=set(SHEET_FIELDS))
            for name in sorted({*_DEVICES, *timed})
        ],
        "applications": [one.model_dump(exclude={"notes"}) for one in applications().values()],
        "platforms": catalogue().model_dump(include={"platforms"}),
        "twins": [
            benchmark.model_dump(include={"revision", "profile_sizes", "twin_of"})
            for benchmark in load_benchmarks().values()
            if benchmark.twin_of
        ],
        "recordings": [
            hashlib.sha256(path.read_bytes()).hexdigest()
            for path in (
                *sorted(RESOURCES.glob("measurements/suite/*.jsonl")),
                *sorted(APPLICATIONS.glob("*.gz")),
                TABLE,
            )
        ],
        "code": [meaning(ast.parse(path.read_bytes()), arithmetic_only=True) for path in fitting_code()],
    }
    return hashlib.sha256(json.dumps(inputs, sort_keys=True).encode()).hexdigest()
