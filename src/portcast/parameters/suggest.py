"""The settings to run next: those that teach most about the space, or those most likely to be its best."""

import numpy as np
import pandas as pd
from numpy.typing import NDArray

from portcast.config.parameters import SweepGoal
from portcast.parameters.distance import nearest_distances
from portcast.parameters.models.inputs import Inputs, median_runs
from portcast.parameters.models.process import MOST_PROCESS_SETTINGS, Process
from portcast.parameters.proposals import among, permitted, random_combinations, values_to_try, variations
from portcast.parameters.runs import Runs
from portcast.stats.encoding import Floats

MOST_DRAWS = 20_000
MOST_SCREENED = 4000
SHORTLIST = {"learn": 1000, "best": 600}
BEST_RUNS_VARIED = 3
OPTIMISM = 1.0  # in standard deviations of what is not yet known about a setting


def candidates_of(runs: Runs, goal: SweepGoal, *, maximize: bool, seed: int) -> pd.DataFrame:
    """Combinations of the values in a table. To find the best, also the neighbours of its best runs."""
    drawn = random_combinations(runs, MOST_DRAWS, seed)
    if goal == "learn":
        return drawn
    order = np.argsort((-1 if maximize else 1) * runs.measured.to_numpy(), kind="stable")
    best = runs.settings.iloc[order].assign(**runs.fixed).drop_duplicates().head(BEST_RUNS_VARIED)
    return pd.concat([variations(best, values_to_try(runs)), drawn], ignore_index=True)


def suggest(
    runs: Runs,
    candidates: pd.DataFrame,
    count: int,
    goal: SweepGoal,
    *,
    maximize: bool = False,
    seed: int = 0,
) -> pd.DataFrame:
    """Up to `count` of the candidates that have not run, the most useful first.

    Of many candidates only the first are looked at, so they should be in random order.
    """
    candidates = candidates.drop_duplicates()
    candidates = permitted(runs, candidates[~among(candidates, runs.settings)]).head(MOST_SCREENED)
    if candidates.empty:
        return candidates
    order = np.random.default_rng(seed).permutation(len(runs.settings))
    settings, response, _ = median_runs(runs.settings.iloc[order], runs.measured.iloc[order])
    response = -response if maximize else response
    if goal == "best" and len(response) > MOST_PROCESS_SETTINGS:
        kept = response <= np.sort(response)[MOST_PROCESS_SETTINGS // 2]
        first = np.sort(np.argsort(~kept, kind="stable")[:MOST_PROCESS_SETTINGS])
        settings, response = settings.iloc[first], response[first]
    encoded = Inputs(settings)
    known = encoded(settings.head(MOST_PROCESS_SETTINGS))
    process = Process(known, response[: len(known)], encoded.owners)

    inputs, shortlist = encoded(candidates), max(SHORTLIST[goal], 3 * count)
    rows = np.arange(len(inputs))
    if len(runs.failed):  # a setting that is nearer to a failure than to any success will probably fail
        failed = encoded(runs.failed.head(MOST_PROCESS_SETTINGS))
        safe = nearest_distances(inputs, failed) >= nearest_distances(inputs, known)
        rows = rows[safe] if safe.sum() >= count else rows
    if goal == "learn":
        rows = rows[:shortlist]
        return candidates.iloc[rows[_most_informative(process, inputs[rows], count)]]
    mean, deviation = process.predict_with_deviation(inputs[rows])
    hopeful = np.argsort(mean - OPTIMISM * deviation, kind="stable")[:shortlist]
    return candidates.iloc[
        rows[hopeful][_most_promising(process, inputs[rows[hopeful]], mean[hopeful], count)]
    ]


def _most_informative(process: Process, inputs: Floats, count: int) -> list[int]:
    """Each pick most lowers the variance of the other candidates (after Cohn 1996).

    What it takes from each is divided by the square of that one's variance, or the few that are hard to
    predict would draw every run. The sum is multiplied by the pick's own deviation.
    A pick is assumed to have run before the next is made, so a batch does not ask one question twice.
    """
    # In units of the noise, which keeps the squares within single precision.
    covariance = (process.posterior_covariance(inputs) / process.noise_variance).astype(np.float32)
    picks: list[int] = []
    for _ in range(min(count, len(inputs))):
        own = np.diag(covariance)
        variance = np.maximum(own, 0) + 1
        gain = (covariance**2 @ variance**-2 - (own / variance) ** 2) / np.sqrt(variance)
        gain[picks] = -np.inf
        picks.append(int(gain.argmax()))
        _observe(covariance, picks[-1], 1)
    return picks


def _most_promising(process: Process, inputs: Floats, mean: Floats, count: int) -> list[int]:
    """Each pick has the lowest optimistic bound, given the picks before it (Desautels and others 2014)."""
    covariance = process.posterior_covariance(inputs)
    picks: list[int] = []
    for _ in range(min(count, len(inputs))):
        bound = mean - OPTIMISM * np.sqrt(np.maximum(np.diag(covariance), 0))
        bound[picks] = np.inf
        picks.append(int(bound.argmin()))
        _observe(covariance, picks[-1], process.noise_variance)
    return picks


def _observe(covariance: NDArray[np.floating], row: int, noise: float) -> None:
    along = covariance[row] / np.sqrt(max(covariance[row, row], 0) + noise)
    covariance -= np.outer(along, along)
