"""The protocols: a family held out on every device, and then a device held out as well."""

from collections.abc import Iterator
from functools import partial

import numpy as np
import pandas as pd

from portcast.forecast.calibration import LAWS
from portcast.forecast.fitting.time_model import TimeModel
from portcast.stats.resampling import positions_interval
from portcast.stats.validation import (
    PREDICTION_COLUMNS,
    Fold,
    coverage,
    cross_validate,
    error_factor,
)
from portcast.studies.speedup.baselines import ConstantSpeedup, Roofline
from portcast.studies.speedup.rows import PUBLISHED, SUITE

OURS = "portcast"
LONG_SECONDS = 20e-6  # shorter times are mostly launches, which are easy to forecast
ABLATIONS = {"physics alone": False, "always corrected": True}
_KEPT = ["dataset", "label", "program", "benchmark", "family", "case", "cpu_seconds", "unscored"]


def told_apart(devices: pd.Series, datasets: pd.Series) -> pd.Series:
    """Device names for a table or figure that does not say whose timings they are."""
    return devices.astype(str) + np.where(datasets == SUITE, "", PUBLISHED)


def family_folds(
    rows: pd.DataFrame, most: int | None = None, *, applications: bool = False
) -> Iterator[Fold]:
    """One fold for each family, or `most` folds of whole families.

    Unscored rows are forecast but never fitted. Generated kernels are fitted but never forecast.
    Applications are held out with their family, but only their own study forecasts them.
    """
    forecast = rows.application if applications else ~rows.generated & ~rows.application
    families = sorted(set(rows.family[forecast]))
    count = min(len(families), most or len(families))
    for names in (families[first::count] for first in range(count)):
        held = rows.family.isin(names) & ~rows.generated
        yield Fold(
            "+".join(names), np.flatnonzero(~held & (rows.unscored == "")), np.flatnonzero(held & forecast)
        )


def device_folds(rows: pd.DataFrame) -> Iterator[Fold]:
    """Neither the device nor the family has been seen: what a data-sheet forecast for a new program faces."""
    hardware = rows.get("hardware", rows.device)
    for device in sorted(set(hardware)):
        own = (hardware == device).to_numpy()
        for fold in family_folds(rows):
            if own[fold.test].any():
                yield Fold(f"{device}/{fold.name}", fold.train[~own[fold.train]], fold.test[own[fold.test]])


def out_of_fold(
    rows: pd.DataFrame, *, device_held_out: bool = False, ablations: bool = False
) -> pd.DataFrame:
    """Every model's prediction for every row. Each kind of device has its own law, and is fitted apart."""
    parts = []
    for kind, own in rows.groupby("kind"):
        folds = list(device_folds(own) if device_held_out else family_folds(own))
        models = {OURS: TimeModel(LAWS[kind]), "constant": ConstantSpeedup(), "roofline": Roofline()}
        for name, model in models.items() if folds else ():
            variants = ABLATIONS if ablations and name == OURS else {}
            more = {variant: partial(TimeModel.predict, corrected=how) for variant, how in variants.items()}
            found = cross_validate(model, own, own.seconds, folds, **more).sort_index()
            found = found.join(own[_KEPT]).rename(columns={"label": "device"})
            common = found.drop(columns=list(variants))
            parts.append(common.assign(model=name))
            for variant in variants:
                parts.append(common.assign(model=variant, predicted=found[variant], low=np.nan, high=np.nan))
    if not parts:
        return pd.DataFrame(columns=list(dict.fromkeys([*PREDICTION_COLUMNS, *_KEPT])))
    return pd.concat(parts).dropna(subset="predicted")  # a constant speedup needs a CPU time


def error_interval(predictions: pd.DataFrame, seed: int, draws: int) -> tuple[float, float]:
    """The bootstrap interval of the error factor, over families."""
    errors = np.abs(np.log((predictions.predicted / predictions.measured).to_numpy(float)))
    return positions_interval(lambda rows: np.exp(errors[rows].mean()), predictions.family, seed, draws)


def error_table(predictions: pd.DataFrame, seed: int, draws: int) -> pd.DataFrame:
    lines = []
    for (dataset, device, model), every in predictions.groupby(["dataset", "device", "model"], sort=False):
        scored = every[every.unscored == ""]
        if scored.empty:
            continue
        long = scored[scored.measured > LONG_SECONDS]
        low, high = error_interval(scored, seed, draws)
        lines.append(
            {
                "data": dataset,
                "device": device,
                "model": model,
                "scored rows": len(scored),
                "error factor": error_factor(scored),
                "90% low": low,
                "90% high": high,
                "above 20 µs": error_factor(long) if len(long) else np.nan,
                "coverage %": 100 * coverage(scored),
                "median high / low": (scored.high / scored.low).dropna().quantile(0.5),
                "all rows": len(every),
                "error factor, all": error_factor(every),
                "coverage %, all": 100 * coverage(every),
            }
        )
    if not lines:
        return pd.DataFrame(columns=["data", "device", "model", "error factor"])
    return pd.DataFrame(lines).sort_values(["data", "device"], kind="stable", ignore_index=True)


def worst_table(predictions: pd.DataFrame, most: int = 6) -> pd.DataFrame:
    """Each device's worst scored programs, and all its unscored ones."""
    ours = predictions[predictions.model == OURS]
    errors = np.log((ours.predicted / ours.measured).astype(float))
    table = (
        ours.assign(size=errors.abs(), sign=errors, device=told_apart(ours.device, ours.dataset))
        .groupby(["device", "program", "unscored"], as_index=False)[["size", "sign"]]
        .mean()
        .sort_values(["device", "size"], ascending=[True, False])
    )
    scored = table.unscored == ""
    table = pd.concat([table[scored].groupby("device").head(most), table[~scored]])
    table = table.sort_values("device", kind="stable")
    return pd.DataFrame(
        {
            "device": table.device,
            "program": table.program,
            "error factor": np.exp(table["size"]),
            "forecast / measured": np.exp(table.sign),
            "unscored because": table.unscored,
        }
    )
