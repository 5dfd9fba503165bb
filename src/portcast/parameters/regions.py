"""A file with several regions of a program: the scaling law of each, the largest region first."""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import Any

from joblib import cpu_count

from portcast.errors import InputError
from portcast.parameters.entries import law_entry
from portcast.parameters.fit import FORMAT, about
from portcast.parameters.proposals import restricted
from portcast.parameters.reading.sources import TableSource
from portcast.parameters.reading.tables import Told, runs_of
from portcast.parameters.runs import FEWEST_SMALL_SCALES, MOST_LAW_PARAMETERS, Runs
from portcast.parameters.scaling import HeldOutLaw, scaling_laws
from portcast.parameters.workers import started

MOST_WORKERS = 8


@dataclass(frozen=True)
class RegionFits:
    """`summary` is what --json prints. `laws` is for the figures."""

    summary: dict[str, Any]
    laws: list[tuple[str, HeldOutLaw]]


def fit_regions(source: TableSource, told: Told, fixed: Sequence[str]) -> RegionFits:
    usable: dict[str, Runs] = {}
    left_out = {}
    for name, sheet in source.regions.items():
        try:
            usable[name] = restricted(runs_of(source, sheet, told), [], fixed)
        except InputError as error:
            left_out[name] = str(error)
    usable = dict(sorted(usable.items(), key=lambda item: -item[1].measured.max()))
    with started(scaling_laws, usable.values(), min(cpu_count(), MOST_WORKERS)) as results:
        laws = dict(zip(usable, results, strict=True))
    lawless = (
        f"a law needs {FEWEST_SMALL_SCALES} values of a parameter, and at most {MOST_LAW_PARAMETERS} "
        "parameters, all positive. Fit it alone with --region."
    )
    left_out |= {name: lawless for name in usable if not laws[name]}
    if not any(laws.values()):
        name, reason = next(iter(left_out.items()))
        raise InputError(f"no region can be fitted. The first is {name!r}: {reason}")
    regions = [
        {"region": name, **about(runs), "laws": [law_entry(law, runs) for law in laws[name]]}
        for name, runs in usable.items()
        if laws[name]
    ]
    summary = {
        "format": FORMAT,
        "target": source.target,
        "regions": regions,
        "warnings": [f"Region {name!r} is left out: {reason}" for name, reason in left_out.items()],
    }
    return RegionFits(summary, [(name, law) for name in usable for law in laws[name]])
