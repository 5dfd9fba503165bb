"""The one bootstrap."""

from collections.abc import Callable

import numpy as np
import pandas as pd
from numpy.typing import ArrayLike, NDArray

from portcast.stats.validation import INTERVAL

DRAWS = 300


def bootstrap_interval(
    predictions: pd.DataFrame, score: Callable[[pd.DataFrame], float], by: str, seed: int, draws: int = DRAWS
) -> tuple[float, float]:
    """The 90% interval of a score, resampling whole groups of the column `by`."""
    return positions_interval(lambda rows: score(predictions.iloc[rows]), predictions[by], seed, draws)


def positions_interval(
    score: Callable[[NDArray[np.intp]], float], groups: ArrayLike, seed: int, draws: int = DRAWS
) -> tuple[float, float]:
    """The same for a score of the rows' positions, which is many times as fast as taking rows of a frame."""
    labels = pd.Series(np.asarray(groups))
    members = list(labels.groupby(labels).indices.values())
    picks = np.random.default_rng(seed).integers(len(members), size=(draws, len(members)))
    scores = [score(np.concatenate([members[i] for i in pick])) for pick in picks]
    low, high = np.nanquantile(scores, [(1 - INTERVAL) / 2, (1 + INTERVAL) / 2])
    return float(low), float(high)


def mean_interval(values: ArrayLike, groups: ArrayLike, seed: int) -> tuple[float, float]:
    """The interval of the mean over rows, from each group's sum. One group alone gives none."""
    _, group, rows = np.unique(np.asarray(groups), return_inverse=True, return_counts=True)
    if len(rows) < 2:
        return np.nan, np.nan
    sums = np.bincount(group, np.asarray(values, float))
    return positions_interval(lambda some: sums[some].sum() / rows[some].sum(), range(len(rows)), seed)
