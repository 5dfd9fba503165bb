"""Fitting the calibration on every scored row, and promoting it to the shipped one."""

from pathlib import Path
from typing import Any

import pandas as pd

from portcast.datasets.rajaperf import SWEEPS, V100
from portcast.errors import InputError
from portcast.forecast.calibration import (
    LAWS,
    Calibration,
    read_calibration,
    shipped_calibration,
    write_calibration,
)
from portcast.forecast.directives import compiler_key, with_native_seconds
from portcast.forecast.fitting.time_model import TimeModel
from portcast.forecast.laws.form import Fits, FittedLaw
from portcast.studies.common.applications.rows import APPLICATION_DATA
from portcast.studies.speedup.fingerprint import inputs_sha256
from portcast.studies.speedup.rows import DataAtHand
from portcast.suite.catalogue import load_benchmarks


def has_all_published(sources: DataAtHand) -> bool:
    twins = {name for name, benchmark in load_benchmarks().items() if benchmark.twin_of}
    return {V100, SWEEPS, *APPLICATION_DATA} <= set(sources.datasets) and twins <= sources.benchmarks.keys()


def fit_laws(rows: pd.DataFrame) -> dict[str, Fits]:
    """Each law on its scored rows. That of directives starts from the fit of the GPU law."""
    kinds: dict[str, Fits] = {}
    for kind in LAWS:
        own = rows[(rows.unscored == "") & (rows.kind == kind)]
        if kind == "directives" and len(own):
            own = by_compiler(own, Calibration(kinds=kinds))
        if len(own):
            kinds[kind] = TimeModel(LAWS[kind]).fit(own, own.seconds).fits_
    return kinds


def native_fit(calibration: Calibration, row: Any) -> FittedLaw:
    return calibration.fit("gpu", row.label, int(row.kernels[0]["warp_width"]))[0]


def by_compiler(rows: pd.DataFrame, calibration: Calibration) -> pd.DataFrame:
    """Rows of directives as their law reads them, with the compiler in place of the device."""
    keys = list(map(compiler_key, rows.compiler, rows.language))
    kernels = [with_native_seconds(row.kernels, native_fit(calibration, row)) for row in rows.itertuples()]
    return rows.assign(device=keys, hardware=keys, kernels=kernels)


def calibrate(rows: pd.DataFrame, complete: bool) -> Calibration:
    """`complete` says that the rows hold every published timing.

    If not, the shipped fits rest on more than this run has. They stand, and only other devices are added.
    """
    kinds = fit_laws(rows)
    if "cpu" in kinds:
        # A host's coefficients say little of a machine with other cores and memory channels.
        kinds["cpu"].data_sheet = Calibration().fit("cpu", "")[0]
    if complete:
        return Calibration(inputs_sha256=inputs_sha256(), kinds=kinds)
    for kind, fits in shipped_calibration().kinds.items():
        own = kinds[kind].devices if kind in kinds else {}
        kinds[kind] = fits.model_copy(update={"devices": own | fits.devices})
    return Calibration(kinds=kinds)


def promote(fitted: Path, shipped: Path) -> None:
    """Ship the accelerators' fits. Those of hosts describe only the machines that were measured."""
    calibration = read_calibration(fitted)
    if not calibration.inputs_sha256:
        raise InputError(
            f"{fitted} was not fitted on the whole suite and all published timings. "
            "Run without quick=true, with the published data at hand."
        )
    if calibration.inputs_sha256 != inputs_sha256():
        raise InputError(
            f"{fitted} was fitted before the model's code, a data sheet, a twin or a recording changed. "
            "`snakemake promote` fits it again."
        )
    calibration.kinds.pop("cpu", None)
    write_calibration(calibration, shipped)


def coefficient_table(calibration: Calibration) -> pd.DataFrame:
    """The GPU law's priors, and what each device's timings make of them."""
    fits = calibration.kinds["gpu"]
    columns = {"prior": {name: float(prior.value) for name, prior in LAWS["gpu"].priors.items()}}
    sheets = {f"data sheet, warp of {width}": fit for width, fit in fits.by_warp_width.items()}
    for name, fit in (fits.devices | sheets).items():
        weights = {f"correction: {trait}": weight for trait, weight in fit.correction.items()}
        columns[name] = (
            fit.coefficients
            | weights
            | {"half_width": fit.half_width, "application_doubt": fit.application_doubt}
        )
    return pd.DataFrame(columns).rename_axis("coefficient").reset_index()
