"""A sweep that chooses each batch of settings from the runs so far, as `portcast fit --suggest` does."""

import pandas as pd
from threadpoolctl import threadpool_limits

from portcast.config.expressions import Setting
from portcast.config.parameters import Sweep, SweepGoal, ValueRange
from portcast.parameters.proposals import among
from portcast.parameters.runs import FEWEST_SETTINGS, Runs
from portcast.parameters.suggest import BEST_RUNS_VARIED, suggest
from portcast.store.disturbance import is_disturbed
from portcast.store.files import StoredRecord

CANDIDATES = 5000
NEIGHBOURS = 32  # values of a range that are tried around each of the best runs
LEAST_BATCH = {"learn": 10, "best": 5}
BATCH_SHARE = {"learn": 0.5, "best": 0.2}  # of the settings so far, so that fits stay few


def first_count(sweep: Sweep) -> int:
    """How many settings are drawn at random, before there is anything to choose by."""
    return min(sweep.samples, start_size(len(sweep.parameters)))


def start_size(parameters: int) -> int:
    return max(FEWEST_SETTINGS, 2 * parameters)


def batch_size(goal: SweepGoal, done: int, wanted: int) -> int:
    return min(max(LEAST_BATCH[goal], int(BATCH_SHARE[goal] * done)), wanted - done)


def next_batch(
    sweep: Sweep, goal: SweepGoal, records: list[StoredRecord], drawn: list[Setting], seed: int
) -> list[Setting]:
    """The next settings among those `drawn` and, to find the best, among the neighbours of the best runs."""
    usable = [record for record in records if not is_disturbed(record)]
    good = sorted((record for record in usable if not record["failure"]), key=lambda r: r["seconds"])
    candidates = drawn
    if goal == "best":
        candidates = [
            new for r in good[:BEST_RUNS_VARIED] for new in _neighbours(sweep, r["setting"])
        ] + drawn
    ran, offered = _table(sweep, [record["setting"] for record in records]), _table(sweep, candidates)
    count = batch_size(goal, len(ran.drop_duplicates()), sweep.samples)
    offered = offered[~among(offered, ran)].drop_duplicates()
    failed = pd.Series([bool(record["failure"]) for record in records])
    known = pd.Series([not is_disturbed(record) for record in records])
    worked = known & ~failed
    runs = Runs(
        ran[worked], pd.Series([record["seconds"] for record in records])[worked], failed=ran[known & failed]
    )
    if runs.setting_count >= FEWEST_SETTINGS:
        with threadpool_limits(1):
            offered = suggest(runs, offered, count, goal, seed=seed)
    return [candidates[position] for position in offered.index[:count]]


def _neighbours(sweep: Sweep, setting: Setting) -> list[Setting]:
    changed = []
    for name, values in sweep.parameters.items():
        if isinstance(values, ValueRange):
            values = [values.at((step + 0.5) / NEIGHBOURS) for step in range(NEIGHBOURS)]
        changed += [{**setting, name: value} for value in values]
    return [new for new in changed if sweep.allows(new)]


def _table(sweep: Sweep, settings: list[Setting]) -> pd.DataFrame:
    """A list that has any word in it is a set of choices."""
    kinds = {
        name: str if isinstance(values, list) and any(isinstance(value, str) for value in values) else float
        for name, values in sweep.parameters.items()
    }
    return pd.DataFrame([{name: kind(setting[name]) for name, kind in kinds.items()} for setting in settings])
