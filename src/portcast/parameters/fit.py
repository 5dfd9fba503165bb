"""`portcast fit`: cross-validate the models on a table of runs, then explain it with the best of ours."""

from dataclasses import asdict, dataclass, replace
from functools import partial
from typing import Any

import numpy as np
import pandas as pd
from joblib import cpu_count
from numpy.typing import NDArray
from sklearn.base import clone
from sklearn.dummy import DummyRegressor

from portcast.config.parameters import SweepGoal
from portcast.errors import InputError
from portcast.parameters.comparison import error_summary, parameter_models, setting_folds
from portcast.parameters.entries import best_entries, law_entry, plain, predictions
from portcast.parameters.explain import explain
from portcast.parameters.models.by_choice import LawsByChoice
from portcast.parameters.noise import beats_constant, repeat_noise, settings_differ
from portcast.parameters.phases import phase_entries
from portcast.parameters.reading.names import is_rate, is_surely_a_rate
from portcast.parameters.runs import FEWEST_SETTINGS, ROUGH_BELOW_SETTINGS, Runs, choices_of
from portcast.parameters.scaling import Forecaster, HeldOutLaw, scaling_laws
from portcast.parameters.suggest import candidates_of, suggest
from portcast.parameters.workers import started
from portcast.stats.splines import SplineRegression
from portcast.stats.validation import Fold, cross_validate

FORMAT = 1
SEED = 0
LONG_ROWS = 50_000  # each worker holds its own encoding of a table, so a long one gets few
SURELY_DIFFERENT = 1.3  # a few runs that are this far apart need no repeats to show that they differ
SUSPICIOUS_NOISE = 0.2
NETWORK_STEPS = 300  # it is only a rival here, and gains little from more


@dataclass(frozen=True)
class Wanted:
    """How many settings to suggest, what for, and from which candidates if not from the table's values."""

    count: int
    goal: SweepGoal
    among: pd.DataFrame | None = None


@dataclass(frozen=True)
class Fit:
    """`summary` is what --json prints. The rest is for the figures."""

    runs: Runs
    summary: dict[str, Any]
    held_out: pd.DataFrame
    spline: SplineRegression
    laws: list[HeldOutLaw]


def fit_runs(
    runs: Runs,
    to_predict: pd.DataFrame | None = None,
    *,
    maximize: bool | None = None,
    wanted: Wanted | None = None,
) -> Fit:
    """Unless `maximize` says otherwise, more is better only of a target that is named as a rate."""
    if maximize is None:
        runs, maximize = _with_direction(runs)
    models = _models(runs)
    small = isinstance(models["portcast"], LawsByChoice)
    for asked in (to_predict, wanted.among if wanted else None) if small else ():
        scales = pd.DataFrame() if asked is None else asked.drop(columns=choices_of(runs.settings))
        if (scales <= 0).any(axis=None):
            name = (scales <= 0).any().idxmax()
            raise InputError(
                f"a scaling law cannot predict {name}={scales[name].min():g}: it must be positive"
            )
    score = partial(_score_fold, models, runs.settings, runs.measured)
    folds = setting_folds(runs.settings, SEED)
    workers = len(folds) if len(runs.settings) < LONG_ROWS else min(cpu_count(), 2)
    with started(score, folds, workers) as scored:
        laws = scaling_laws(runs)
        model = clone(models["portcast"]).fit(runs.settings, runs.measured)
        forecaster = Forecaster(model, [] if small else laws)
        some = simple_rows(len(runs.measured))
        sample = Runs(runs.settings.iloc[some], runs.measured.iloc[some])
        spline = SplineRegression().fit(sample.settings, sample.measured)
        parameters = (
            explain(model, sample, SEED).rename(columns={"parameter": "name"}).drop(columns="strength")
        )
        best = best_entries(forecaster, runs, maximize=maximize)
        predicted = [] if to_predict is None else predictions(forecaster, runs, to_predict)
        suggested = predictions(forecaster, runs, _suggested(runs, wanted, maximize)) if wanted else []
        held_out = pd.concat(scored)

    by_model = dict(list(held_out.groupby("model", sort=False)))
    predicts = beats_constant(by_model["portcast"], by_model["constant"], runs.settings, SEED)
    predicts &= bool(parameters["importance"].any())  # or else the model is a constant itself
    read = about(runs)
    apart = small and read["noise"] is None and runs.measured.max() > SURELY_DIFFERENT * runs.measured.min()
    explained = bool(predicts or apart or settings_differ(runs.settings, runs.measured))
    if not explained:
        parameters["importance"] = 0.0
        best = {key: entry and entry | {"within_noise": True} for key, entry in best.items()}
        laws = laws if small else []
    warnings = [*runs.warnings, *_doubts(runs, read["noise"], predicts=predicts, explained=explained)]
    if wanted and len(suggested) < wanted.count:
        warnings.append(
            f"{wanted.count} settings were asked for, but the allowed candidates that have not run number "
            f"{len(suggested)}. List more with --among."
        )
    summary = {
        **read,
        "warnings": warnings,
        "scored_rows": held_out.index.nunique(),
        "models": {name: plain(error_summary(part)) for name, part in by_model.items()},
        "explained": explained,
        "formula": spline.formula(str(runs.measured.name)),
        "parameters": [plain(entry) for entry in parameters.to_dict("records")],
        "laws": [law_entry(law, runs) | phase_entries(law, runs) for law in laws],
        **best,
        "predictions": predicted,
        "goal": wanted and wanted.goal,
        "suggestions": suggested,
    }
    return Fit(runs, summary, held_out, spline, laws)


def _with_direction(runs: Runs) -> tuple[Runs, bool]:
    """Whether more is better, by the target's name. The runs say so, unless that is plain."""
    target = str(runs.measured.name)
    if is_surely_a_rate(target):
        said = f"{target} is taken as a rate, so the most is the best. If it is not, add --minimize."
        return replace(runs, notes=[*runs.notes, said]), True
    if is_rate(target):
        said = f"The best is taken as the least {target}. If more is better, add --maximize."
        return replace(runs, warnings=[*runs.warnings, said]), False
    return runs, False


def about(runs: Runs) -> dict[str, Any]:
    """What was read, before any model."""
    return {
        "format": FORMAT,
        "target": runs.measured.name,
        "rows": len(runs.settings),
        "settings": runs.setting_count,
        "columns": [asdict(column) for column in runs.columns],
        "notes": runs.notes,
        "skipped_rows": sum(skipped.count for skipped in runs.skipped),
        "skipped": [asdict(skipped) for skipped in runs.skipped],
        "warnings": runs.warnings,
        "noise": repeat_noise(runs.settings, runs.measured),
    }


def _models(runs: Runs) -> dict[str, Any]:
    """A scaling study has too few settings for the flexible models, so its law takes their place."""
    models = parameter_models(SEED)
    models["network"].set_params(steps=NETWORK_STEPS)
    if runs.setting_count < FEWEST_SETTINGS:
        models = {
            "portcast": LawsByChoice(tuple(choices_of(runs.settings))),
            "power law": models["power law"],
        }
    return models | {"constant": DummyRegressor(strategy="median")}


def _score_fold(
    models: dict[str, Any], settings: pd.DataFrame, measured: pd.Series, fold: Fold
) -> pd.DataFrame:
    fewer = fold._replace(train=fold.train[simple_rows(len(fold.train))])
    return pd.concat(
        cross_validate(model, settings, measured, [fold if name == "portcast" else fewer]).assign(model=name)
        for name, model in models.items()
    )


def simple_rows(count: int) -> NDArray[np.intp]:
    """The positions of the rows that the simpler models see. They have too few coefficients for more."""
    return np.sort(np.random.default_rng(SEED).permutation(count)[:LONG_ROWS])


def _suggested(runs: Runs, wanted: Wanted, maximize: bool) -> pd.DataFrame:
    if wanted.among is None:
        candidates = candidates_of(runs, wanted.goal, maximize=maximize, seed=SEED)
    else:
        candidates = wanted.among.sample(frac=1, random_state=SEED)
    return suggest(runs, candidates, wanted.count, wanted.goal, maximize=maximize, seed=SEED)


def _doubts(runs: Runs, noise: float | None, *, predicts: bool, explained: bool) -> list[str]:
    names, target = list(runs.settings), runs.measured.name
    doubts = []
    if not explained:
        subject = f"{names[0]} explains nothing" if len(names) == 1 else "No parameter explains anything"
        doubts.append(
            f"{subject}: a constant predicts the held-out {target} about as well as the model. "
            "These runs show no setting to be better than another."
        )
    elif not predicts:
        doubts.append(
            "The settings differ by more than noise would make them, but these runs do not show that the "
            "model predicts one that has not run. Trust only the settings that ran."
        )
    if noise is not None and noise > SUSPICIOUS_NOISE:
        doubts.append(
            f"Rows with the same settings are typically {noise:.0%} from their middle. If they are not "
            "repeats, a setting is missing from the table, or must be named with --parameter."
        )
    if runs.setting_count < ROUGH_BELOW_SETTINGS:
        doubts.append(
            f"With only {runs.setting_count} distinct settings, the errors and intervals are rough."
        )
    return doubts
