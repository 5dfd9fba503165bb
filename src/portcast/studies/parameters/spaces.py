"""The spaces that are studied, each with its protocol: which runs are fitted and which are scored."""

from dataclasses import dataclass, replace
from pathlib import Path
from typing import NamedTuple

import numpy as np
import pandas as pd

from portcast.config.expressions import Setting
from portcast.config.parameters import Sweep
from portcast.datasets import stampede2
from portcast.errors import InputError
from portcast.parameters.comparison import FOLDS, setting_folds
from portcast.parameters.noise import repeat_noise
from portcast.parameters.runs import Runs, check_enough
from portcast.parameters.views import setting_text
from portcast.stats.encoding import setting_numbers
from portcast.stats.validation import Fold
from portcast.store.disturbance import REASONS, is_disturbed
from portcast.store.files import StoredRecord


class StudySize(NamedTuple):
    """Training rows and draws of them for a published space, and the sample counts of the learning curves."""

    rows: int
    draws: int
    curve: tuple[int, ...]


FULL = StudySize(600, 3, (25, 50, 100, 200, 400))
QUICK = StudySize(100, 1, (25,))
CURVE_TEST_ROWS = 2000
FEWEST_PUBLISHED_REPEATS = 100


@dataclass(frozen=True)
class Space:
    """`folds` and `curve` are positions in `runs`. Figures and formulas describe `sample`.

    `noise` is the median error that the scatter between repeats makes alone, where there are repeats.
    """

    dataset: str
    device: str
    description: str
    runs: Runs
    cases: pd.Series
    folds: list[Fold]
    curve: list[Fold]
    sample: Runs
    noise: float | None


def published_space(program: str, folder: Path, seed: int, size: StudySize) -> Space:
    """Draws of upstream's training runs. Its test rows are scored, except at settings that were drawn."""
    pool, test = stampede2.read_program(program, folder)
    table = pd.concat([test, pool], ignore_index=True)
    runs = Runs(table.drop(columns="seconds"), table.seconds)
    setting = setting_numbers(runs.settings)
    folds = []
    for draw in range(seed, seed + size.draws):
        train = len(test) + np.random.default_rng(draw).permutation(len(pool))[: size.rows]
        scored = np.flatnonzero(~np.isin(setting[: len(test)], setting[train]))
        folds.append(Fold(f"seed {draw}", train, scored))
    first = folds[0]
    parameters = pool.drop(columns="seconds")
    repeated = parameters.duplicated().sum() >= FEWEST_PUBLISHED_REPEATS
    some = np.random.default_rng(seed).permutation(first.test)[:CURVE_TEST_ROWS]
    return Space(
        dataset=stampede2.NAME,
        device=stampede2.NAME,
        description=f"Published runs on Stampede2: the {size.rows} that seed {seed} draws.",
        runs=runs,
        cases="row " + pd.Series(table.index + 1).astype(str),
        folds=folds,
        curve=[Fold(first.name, first.train[:count], some) for count in size.curve if count < size.rows],
        sample=Runs(runs.settings.iloc[first.train], runs.measured.iloc[first.train]),
        noise=repeat_noise(parameters, pool.seconds) if repeated else None,
    )


def runs_table(records: list[StoredRecord], sweep: Sweep) -> pd.DataFrame:
    """Every run, the failed ones too, in an order that does not depend on which job made it when."""
    rows = [record["setting"] | {name: record[name] for name in ("seconds", "failure")} for record in records]
    table = pd.DataFrame(rows, columns=[*sweep.parameters, "seconds", "failure"]).astype({"seconds": float})
    words = [name for name in sweep.parameters if not pd.api.types.is_numeric_dtype(table[name])]
    table = table.astype(dict.fromkeys(words, str))
    return table.sort_values(list(table.columns), ignore_index=True)


def undisturbed_runs(name: str, records: list[StoredRecord]) -> tuple[list[StoredRecord], list[str]]:
    """The runs that can be used, and a line about the others, if there are any."""
    usable = [record for record in records if not is_disturbed(record)]
    if len(usable) == len(records):
        return usable, []
    return usable, [
        f"{len(records) - len(usable):,} of the {len(records):,} runs of {name} are not used, since "
        f"{REASONS['busy']}. Run the workflow again when the machine is quiet."
    ]


def fastest_runs(records: list[StoredRecord], sweep: Sweep) -> tuple[pd.DataFrame, float | None]:
    """Each setting's fastest run, and its noise.

    The noise is that between the fastest of the even rounds and of the odd ones, so it errs on the high side.
    """
    names = list(sweep.parameters)
    halves = pd.concat(
        runs_table(
            [r for r in records if not r["failure"] and r["repeat"] % 2 == half], sweep
        ).drop_duplicates(names)
        for half in (0, 1)
    )
    fastest = halves.sort_values([*names, "seconds"]).drop_duplicates(names, ignore_index=True)
    return fastest, repeat_noise(halves[names], halves.seconds)


def measured_space(
    name: str, records: list[StoredRecord], sweep: Sweep, seed: int, size: StudySize, *, fastest: bool = False
) -> Space:
    """Cross-validation over the runs that ended well. Raises InputError if they are too few."""
    table = runs_table(records, sweep)
    good = table[table.failure == ""].reset_index(drop=True)
    if good.empty:
        raise InputError(f"the store has no successful run of {name}")
    description = f"{len(good):,} runs measured on {{}}; {len(table) - len(good):,} more failed."
    noise = repeat_noise(good[list(sweep.parameters)], good.seconds)
    if fastest:
        good, noise = fastest_runs(records, sweep)
        description += f" Each of the {len(good):,} settings counts with its fastest run."
    settings = good.drop(columns=["seconds", "failure"])
    # A list that mixes numbers and words is text in the table, but the constraints see what was declared.
    declared = {(key, str(value)): value for record in records for key, value in record["setting"].items()}
    fixed = settings.head(1).to_dict("records")[0]

    def allows(setting: Setting) -> bool:
        return sweep.allows(
            {key: declared.get((key, value), value) for key, value in (fixed | setting).items()}
        )

    runs = Runs(settings.loc[:, settings.nunique() > 1], good.seconds, allows=allows)
    runs = replace(runs, failed=table.loc[table.failure != "", runs.settings.columns])
    check_enough(runs, name)

    setting = setting_numbers(runs.settings)
    generator = np.random.default_rng(seed)
    turn = generator.permutation(setting.max() + 1)[setting]
    largest = (setting.max() + 1) * (FOLDS - 1) / FOLDS
    curve = [
        Fold(
            "the other settings",
            np.flatnonzero(turn < count),
            generator.permutation(np.flatnonzero(turn >= count))[:CURVE_TEST_ROWS],
        )
        for count in size.curve
        if count < largest
    ]
    machines = sorted({record["machine"] for record in records})
    where = machines[0] if len(machines) == 1 else f"{len(machines)} machines"
    return Space(
        dataset="suite",
        device=where,
        description=description.format(where),
        runs=runs,
        cases=pd.Series([setting_text(row) for row in settings.to_dict("records")]),
        folds=setting_folds(runs.settings, seed),
        curve=curve,
        sample=runs,
        noise=noise,
    )
