"""Where the best setting lies, by a fitted model."""

from typing import Any

import numpy as np
import pandas as pd

from portcast.errors import InputError
from portcast.parameters.proposals import permitted, random_combinations, values_to_try, variations
from portcast.parameters.runs import Runs

STARTS = 3
MOST_ROUNDS = 12
MOST_SAMPLED_CANDIDATES = 2000
MOST_DRAWS = 20_000


def ranked_runs(model: Any, ran: pd.DataFrame, *, maximize: bool) -> pd.DataFrame:
    """The leading settings that `ran`, which measured best, with the best predicted first."""
    return _ranked(model, ran.head(MOST_SAMPLED_CANDIDATES), maximize)


def best_combination(model: Any, runs: Runs, ran: pd.DataFrame, *, maximize: bool) -> pd.DataFrame:
    """One row: where changing one parameter at a time leads, from the best of `ran` or from random starts."""
    if runs.suspects and len(ran):  # a result cannot be set, so new combinations with it mean nothing
        return ran.head(1)
    starts = ran
    if len(ran) < STARTS:
        drawn = random_combinations(runs, MOST_DRAWS, seed=0).head(MOST_SAMPLED_CANDIDATES)
        starts = _ranked(model, pd.concat([ran, drawn]), maximize)
    if starts.empty:
        raise InputError("no combination of the sampled values meets --constraint and --fix")
    values = values_to_try(runs)
    points = starts.head(STARTS).reset_index(drop=True)
    for _ in range(MOST_ROUNDS):
        better = _ranked(model, permitted(runs, variations(points, values)), maximize).head(STARTS)
        if better.head(1).to_numpy().tolist() == points.head(1).to_numpy().tolist():
            break
        points = better
    return points.head(1)


def _ranked(model: Any, settings: pd.DataFrame, maximize: bool) -> pd.DataFrame:
    if settings.empty:
        return settings
    return settings.iloc[np.argsort((-1 if maximize else 1) * model.predict(settings), kind="stable")]
