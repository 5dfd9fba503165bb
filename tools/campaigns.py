"""Campaigns replayed on published runs: a suggested setting is looked up instead of being run."""

from collections.abc import Iterator

import numpy as np
import pandas as pd

from portcast.config.parameters import SweepGoal
from portcast.parameters.models.blend import ProcessAndTrees
from portcast.parameters.runs import Runs
from portcast.parameters.sampling import batch_size, start_size
from portcast.parameters.suggest import suggest
from portcast.stats.encoding import setting_numbers
from portcast.stats.validation import Fold, cross_validate, relative_errors

CANDIDATES = 4000
LEARNING_COUNTS = (50, 100, 200, 300)
MOST_SEARCH_RUNS = 150
NEAR_BEST = 1.05
SCORED_ROWS = 3000
# The size of each program's problem, so that settings of different sizes can be compared by their speed.
WORK = {
    "geqrf": "m * n**2 - n**3 / 3",
    "gemm": "m * n * k",
    "bcast": "msgsize * ppn * nnodes",
    "exafmm": "nbodies * ppn",
    "amg": "nx * ny * nz * ppn",
    "kripke": "groups * directions",
}


def candidate_runs(pool: pd.DataFrame, seed: int) -> Runs:
    """Distinct settings from the published training runs, in random order."""
    settings = pool.drop(columns="seconds")
    drawn = (
        settings.iloc[np.random.default_rng(seed).permutation(len(pool))].drop_duplicates().head(CANDIDATES)
    )
    return Runs(drawn.reset_index(drop=True), pool.seconds[drawn.index].reset_index(drop=True))


def campaign(offered: Runs, goal: SweepGoal, most: int, seed: int) -> Iterator[list[int]]:
    """The positions that have run after each batch, in the batches of a sweep. Only those are ever seen."""
    settings, ran = offered.settings, list(range(start_size(offered.settings.shape[1])))
    yield ran
    while len(ran) < most:
        known = Runs(settings.iloc[ran], offered.measured.iloc[ran])
        fresh = settings.sample(frac=1, random_state=seed + len(ran))
        ran = ran + suggest(known, fresh, batch_size(goal, len(ran), most), goal, seed=seed).index.tolist()
        yield ran


def learning_curve(offered: Runs, test: pd.DataFrame, seed: int) -> Iterator[dict[str, object]]:
    """The median error on upstream's test rows, less the settings that either way of sampling ran."""
    *_, chosen = campaign(offered, "learn", max(LEARNING_COUNTS), seed)
    orders = {"suggested": chosen, "random": list(range(2 * max(LEARNING_COUNTS)))}
    test = test.sample(min(len(test), SCORED_ROWS), random_state=seed)
    settings = pd.concat([offered.settings, test.drop(columns="seconds")], ignore_index=True)
    setting, first = setting_numbers(settings), len(offered.settings)
    scored = first + np.flatnonzero(~np.isin(setting[first:], setting[chosen + orders["random"]]))
    for sampling, order in orders.items():
        for count in sorted({*LEARNING_COUNTS, len(order)}):
            fold = Fold(sampling, np.array(order[:count]), scored)
            held_out = cross_validate(
                ProcessAndTrees(seed), settings, np.r_[offered.measured, test.seconds], [fold]
            )
            yield {"sampling": sampling, "runs": count, "value": 100 * relative_errors(held_out).median()}


def search_curve(offered: Runs, seed: int) -> pd.DataFrame:
    """After each run, how far the best so far is above the best of all candidates, in per cent."""
    cost = offered.measured.to_numpy() / offered.measured.min()
    for chosen in campaign(offered, "best", MOST_SEARCH_RUNS, seed):
        if cost[chosen].min() == 1:
            break
    orders = {"suggested": np.resize(chosen, MOST_SEARCH_RUNS), "random": np.arange(MOST_SEARCH_RUNS)}
    runs = np.arange(1, MOST_SEARCH_RUNS + 1)
    return pd.concat(
        pd.DataFrame(
            {"sampling": name, "runs": runs, "value": 100 * (np.minimum.accumulate(cost[order]) - 1)}
        )
        for name, order in orders.items()
    )


def random_runs_needed(offered: Runs) -> float:
    """The expected number of draws, without replacement, until one is within 5% of the best."""
    good = (offered.measured <= NEAR_BEST * offered.measured.min()).sum()
    return float((len(offered.measured) + 1) / (good + 1))


def per_work(offered: Runs, program: str) -> Runs:
    """Seconds for each unit of work. The least seconds are simply those of the smallest problem."""
    return Runs(offered.settings, offered.measured / offered.settings.eval(WORK[program]))
