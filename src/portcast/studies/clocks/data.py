"""The sweeps that the study learns from: the published ones, and the store's."""

from collections.abc import Iterator
from statistics import median

import numpy as np
import pandas as pd

from portcast.clocks.calibration import read_calibration
from portcast.clocks.laws import FittedClocks
from portcast.clocks.model import ClockModel, make_cases
from portcast.clocks.records import ClockSweep, stored_sweeps
from portcast.config import Config
from portcast.datasets import nv_dvfs
from portcast.stats.validation import Fold, hold_out
from portcast.store.disturbance import REASONS
from portcast.suite.catalogue import load_benchmarks
from portcast.suite.generator import REVISION

SUITE = "suite"


def all_sweeps(settings: Config, published: bool) -> tuple[pd.DataFrame, list[str]]:
    """One row for each kernel and setting; and sentences on the stored sweeps that were left out."""
    usable, left_out = _usable(settings)
    parts = [nv_dvfs.read_sweeps(settings.downloads)] if published else []
    parts += [pd.DataFrame(_rows(sweep)) for sweep in usable]
    if not parts:
        return pd.DataFrame(), left_out
    sweeps = pd.concat(parts, ignore_index=True).astype({"watts": float, "board_watts": float})
    # A device's coefficients refer to one set of clocks, whoever measured it.
    by_device = sweeps.groupby("device")
    references = by_device[["base_core_mhz", "base_memory_mhz", "board_watts"]].transform("first")
    return sweeps.assign(**references, top_core_mhz=by_device.core_mhz.transform("max")), left_out


def _usable(settings: Config) -> tuple[list[ClockSweep], list[str]]:
    # Of one revision, a disturbed sweep does not replace an undisturbed one.
    newest: dict[tuple[str, str], ClockSweep] = {}
    for sweep in stored_sweeps(settings.store):
        older = newest.get((sweep.device, sweep.benchmark), sweep)
        if not sweep.disturbance or older.disturbance or older.revision != sweep.revision:
            newest[sweep.device, sweep.benchmark] = sweep
    catalogue = load_benchmarks(*settings.measure.benchmark_folders) if newest else {}
    revisions = {name: benchmark.revision for name, benchmark in catalogue.items()}
    usable: list[ClockSweep] = []
    unusable: dict[str, list[str]] = {}
    for (device, name), sweep in sorted(newest.items()):
        held = {(point.core_mhz, point.memory_mhz) for point in sweep.points if point.held}
        if sweep.revision != (REVISION if sweep.generated else revisions.get(name)):
            why = "they timed another revision"
        elif sweep.disturbance:
            why = REASONS[sweep.disturbance]
        elif sweep.counters is None:
            why = "they have no counters"
        elif (sweep.clocks.base_core_mhz, sweep.clocks.base_memory_mhz) not in held or len(held) < 2:
            why = "the base clocks, or all others, did not hold under load"
        else:
            usable.append(sweep)
            continue
        unusable.setdefault(why, []).append(f"{name} on {device}")
    return usable, [
        f"These sweeps are not used, since {why}: {', '.join(names)}." for why, names in unusable.items()
    ]


def _rows(sweep: ClockSweep) -> Iterator[dict[str, object]]:
    clocks = sweep.clocks
    for point in sweep.points:
        at_base = (point.core_mhz, point.memory_mhz) == (clocks.base_core_mhz, clocks.base_memory_mhz)
        if point.held:
            yield {
                "dataset": SUITE,
                "program": sweep.benchmark,
                "seconds": median(point.samples_seconds),
                **sweep.model_dump(include={"device", "family", "generated"}),
                **clocks.model_dump(include={"base_core_mhz", "base_memory_mhz", "board_watts"}),
                **point.model_dump(include={"core_mhz", "memory_mhz", "watts"}),
                **(dict(sweep.counters) if at_base and sweep.counters else {}),
            }


def family_folds(rows: pd.DataFrame, most: int | None = None) -> list[Fold]:
    """Hold out each family of real kernels, or `most` groups of them. Generated kernels only ever train."""
    real = np.flatnonzero(~rows.generated.to_numpy(bool))
    labels = rows.family.iloc[real]
    if most is not None:
        labels = [f"kernel group {code % most + 1}" for code in pd.factorize(labels, sort=True)[0]]
    folds = [
        Fold(fold.name, np.setdiff1d(np.arange(len(rows)), real[fold.test]), real[fold.test])
        for fold in hold_out(labels)
    ]
    return [fold for fold in folds if len(fold.train)]


def calibrate(sweeps: pd.DataFrame, published: bool) -> FittedClocks:
    """Fit on everything. Without the published data, the shipped cards stand in for it."""
    if sweeps.empty:
        return read_calibration()
    cases = make_cases(sweeps)
    fitted = ClockModel().fit(cases, cases.seconds).fitted_
    if published:
        return fitted
    shipped = read_calibration()
    return shipped.model_copy(update={"cards": shipped.cards | fitted.cards})
