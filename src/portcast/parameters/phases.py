"""A scaling law for each phase of the target, and which phase will take the most time at scale."""

from typing import Any

import numpy as np
import pandas as pd

from portcast.parameters.entries import Entry, forecasts, further_allowed, plain
from portcast.parameters.runs import REST, Phases, Runs, law_scales
from portcast.parameters.scaling import HeldOutLaw, fit_law

FURTHER_FACTORS = (2, 4, 8, 16)  # beyond the last forecast, to see whether the lead changes later


def phase_entries(law: HeldOutLaw, runs: Runs) -> Entry:
    """The fields `phases` and `dominant` of the law's entry."""
    laws = _phase_laws(law, runs.phases) if runs.phases else {}
    further = further_allowed(law, runs)
    parts = {name: own for name, own in laws.items() if runs.phases and name in runs.phases.parts}
    largest = (law.settings == pd.Series(law.largest_setting)).all(axis=1)
    shares = runs.phases.times.loc[largest.index[largest]].median() if runs.phases else pd.Series()
    shares = shares / law.measured[largest].median()
    phases = [
        plain({"name": name, "encloses": name not in parts, "share": float(shares[name])})
        | {
            "formula": own.model.formula(),
            "held_out_error": own.error,
            "forecasts": forecasts(own.model, further),
        }
        for name, own in laws.items()
    ]
    farthest = [
        (scale, further.loc[[further[scale].idxmax()]])
        for scale in law.scales
        if len(further) and further[scale].max() > law.settings[scale].max()
    ]
    dominant = [_dominant(parts, scale, setting) for scale, setting in farthest] if len(parts) > 1 else []
    return {"phases": phases, "dominant": dominant}


def _phase_laws(law: HeldOutLaw, phases: Phases) -> dict[str, HeldOutLaw]:
    """A phase may take no time at some settings, as communication does on one process."""
    laws = {}
    for name, times in phases.times.loc[law.settings.index].items():
        if law_scales(settings := law.settings[times > 0]):
            laws[str(name)] = fit_law(law.where, settings, times[times > 0])
    return laws


def _dominant(parts: dict[str, HeldOutLaw], scale: str, setting: pd.DataFrame) -> dict[str, Any]:
    rows = pd.concat([setting.assign(**{scale: setting[scale] * factor}) for factor in (1, *FURTHER_FACTORS)])
    times = pd.DataFrame({name: law.model.predict(rows) for name, law in parts.items()})
    first, second = times.iloc[0].nlargest(2).index
    leaders = times.idxmax(axis=1)
    later = None
    if len(changes := np.flatnonzero(leaders != first)):
        later = {"phase": leaders[changes[0]], "setting": plain(rows.iloc[changes[0]].to_dict())}
    return {
        "setting": plain(rows.iloc[0].to_dict()),
        "phase": first,
        "largest_timer": times.iloc[0].drop(REST, errors="ignore").idxmax(),
        "share": float(times[first][0] / times.iloc[0].sum()),
        "rival": second if times[second][0] >= parts[first].model.predict_interval(setting)[0][0] else None,
        "later": later,
    }
