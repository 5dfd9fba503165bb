"""Settings, with what is predicted of them, as the entries of `portcast fit --json`."""

import math
from typing import Any

import numpy as np
import pandas as pd

from portcast.parameters.distance import far_from_sample, outside_sample
from portcast.parameters.fastest import contenders, leads_beyond_noise, measured_settings, run_deviation
from portcast.parameters.runs import Runs
from portcast.parameters.scaling import Forecaster, HeldOutLaw
from portcast.parameters.search import best_combination, ranked_runs
from portcast.stats.validation import coverage

Entry = dict[str, Any]
TYPICAL_ROWS = 500


def predictions(forecaster: Forecaster, runs: Runs, settings: pd.DataFrame) -> list[Entry]:
    """Each setting's prediction, and how it lies to the runs."""
    if settings.empty:
        return []
    columns = (
        forecasts(forecaster, settings),
        outside_sample(runs.settings, settings),
        far_from_sample(runs.settings, settings),
        forecaster.by_law(settings),
    )
    return [
        entry | {"extrapolated": bool(outside), "outside": outside, "far": far, "by_law": bool(by_law)}
        for entry, outside, far, by_law in zip(*columns, strict=True)
    ]


def best_entries(forecaster: Forecaster, runs: Runs, *, maximize: bool) -> dict[str, Entry | None]:
    """The best combination of sampled values, the best setting that ran, and the best single run.

    The model chooses the first two, unless a setting measured better than the noise explains.
    """
    measured = measured_settings(runs, maximize=maximize)
    ran = ranked_runs(forecaster, runs.settings.loc[measured.index], maximize=maximize)
    found = pd.concat([best_combination(forecaster, runs, ran, maximize=maximize), ran.head(1)])
    some = runs.settings.sample(min(len(runs.settings), TYPICAL_ROWS), random_state=0).assign(**runs.fixed)
    typical = np.median(forecaster.predict(some)) if len(some.drop_duplicates()) > 1 else np.nan
    rivals = forecaster.predict(ran) if len(ran) else np.empty(0)
    entries: list[Entry] = []
    for position, entry in enumerate(predictions(forecaster, runs, found)):
        same = (runs.settings == found.iloc[position]).all(axis=1)
        ties = np.sum((entry["low"] <= rivals) & (rivals <= entry["high"])) - same.any()
        entries.append(
            entry
            | {
                "measured": float(runs.measured[same].median()) if same.any() else None,
                "within_noise": bool(entry["low"] <= typical <= entry["high"]),
                "ties": max(int(ties), 0),
                "by_measurement": False,
            }
        )
    if measured.empty:
        return {"best": entries[0], "best_sampled": None, "best_run": None}

    best, sampled = entries
    record = measured.best.idxmax() if maximize else measured.best.idxmin()
    first, best_run = predictions(forecaster, runs, runs.settings.loc[[measured.index[0], record]])
    deviation = run_deviation(runs, sampled["low"], sampled["high"])
    value = float(measured["median"].iloc[0])

    def beaten(entry: Entry, runs_behind: int = 0) -> bool:
        """Whether the best measured setting beats its prediction, or its own runs, by more than luck."""
        known = [(entry["predicted"], np.inf), *([(entry["measured"], runs_behind)] if runs_behind else [])]
        return any(
            (other < value if maximize else other > value)
            and leads_beyond_noise(measured, other, deviation, count)
            for other, count in known
        )

    if sampled["measured"] != value and beaten(sampled, measured["count"][ran.index[0]]):
        # The model has missed something there, so the setting's own runs are the better forecast of it.
        moved = {key: first[key] * value / first["predicted"] for key in ("predicted", "low", "high")}
        ties = contenders(measured, value, deviation) - 1
        sampled = (
            first | moved | {"measured": value, "within_noise": False, "ties": ties, "by_measurement": True}
        )
        best = best if best["measured"] is None else sampled
    if best["measured"] is None and sampled["measured"] == value and beaten(best):
        best = sampled
    best_run["measured"] = float(measured.best[record])
    return {"best": best, "best_sampled": sampled, "best_run": best_run}


def law_entry(law: HeldOutLaw, runs: Runs) -> Entry:
    return {
        "where": plain(law.where),
        "formula": law.model.formula(),
        "scales": law.scales,
        "held_out_error": law.error,
        "held_out_coverage": coverage(law.held_out),
        "forecasts": forecasts(law.model, further_allowed(law, runs)),
    }


def further_allowed(law: HeldOutLaw, runs: Runs) -> pd.DataFrame:
    further = law.further_settings(runs.fixed)
    if runs.allows:
        return further[[runs.allows(law.where | setting) for setting in further.to_dict("records")]]
    return further


def plain(values: dict[str, Any]) -> dict[str, Any]:
    """For JSON: null for NaN, and 64 for 64.0."""

    def one(value: Any) -> Any:
        if isinstance(value, float) and math.isnan(value):
            return None
        return int(value) if isinstance(value, float) and value.is_integer() and abs(value) < 2**53 else value

    return {name: one(value) for name, value in values.items()}


def forecasts(model: Any, settings: pd.DataFrame) -> list[Entry]:
    if settings.empty:
        return []
    columns = settings.to_dict("records"), model.predict(settings), *model.predict_interval(settings)
    return [
        {"setting": plain(setting), "predicted": float(predicted), "low": float(low), "high": float(high)}
        for setting, predicted, low, high in zip(*columns, strict=True)
    ]
