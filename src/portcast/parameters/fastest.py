"""The best that was measured, and whether the noise explains its lead over what the model prefers."""

import numpy as np
import pandas as pd
from scipy import stats

from portcast.parameters.noise import repeat_noise
from portcast.parameters.proposals import permitted
from portcast.parameters.runs import ROUGH_BELOW_SETTINGS, Runs
from portcast.stats.encoding import setting_numbers
from portcast.stats.validation import INTERVAL

MOST_CONTENDERS = 2000
# Without repeats, the model's scatter stands for the noise. Beyond this it is more likely the model's fault.
MOST_UNSEEN_NOISE = 0.1
LUCK = 0.05  # the chance that noise alone crowns one of the contenders
MEDIAN_OF_ERRORS = stats.norm.ppf(0.75)  # in deviations


def measured_settings(runs: Runs, *, maximize: bool) -> pd.DataFrame:
    """Of each permitted setting, by the label of its first row: its runs' `median`, `count` and `best`."""
    setting = setting_numbers(runs.settings)
    table = runs.measured.groupby(setting).agg(
        median="median", count="size", best="max" if maximize else "min"
    )
    table.index = runs.settings.index[np.unique(setting, return_index=True)[1]]
    table = table.sort_values("median", ascending=not maximize, kind="stable")
    return table.loc[permitted(runs, runs.settings.loc[table.index]).index]


def run_deviation(runs: Runs, low: float, high: float) -> float:
    """Of the logarithm of one run. `low` and `high` are the model's interval at a setting that ran."""
    if (noise := repeat_noise(runs.settings, runs.measured)) is not None:
        return float(np.log1p(noise) / MEDIAN_OF_ERRORS)
    if runs.scatter is not None:
        return runs.scatter
    if runs.setting_count < ROUGH_BELOW_SETTINGS:  # too few to tell noise from a poor model
        return 0.0
    return min(float(np.log(high / low) / 2 / stats.norm.ppf((1 + INTERVAL) / 2)), MOST_UNSEEN_NOISE)


def contenders(measured: pd.DataFrame, value: float, deviation: float) -> int:
    """The settings that measured better than this value, or within two deviations of it."""
    logarithms = np.log(measured["median"].head(MOST_CONTENDERS))
    return int(
        (
            np.abs(logarithms - logarithms.iloc[0]) <= abs(np.log(value) - logarithms.iloc[0]) + 2 * deviation
        ).sum()
    )


def leads_beyond_noise(measured: pd.DataFrame, value: float, deviation: float, runs_behind: float) -> bool:
    """Whether the first setting differs by more than luck from a value that has so many runs behind it.

    The best of many noisy runs is better than its true value, so the bar rises with their number.
    """
    first = measured.iloc[0]
    spread = deviation * np.sqrt(1 / first["count"] + 1 / runs_behind)
    bar = stats.norm.isf(LUCK / contenders(measured, value, deviation))
    return bool(abs(np.log(value / first["median"])) > bar * spread)
