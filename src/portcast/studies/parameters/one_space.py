"""One space's job: compare the models on it, and write its section of the report."""

import time
from collections.abc import Sequence
from pathlib import Path
from typing import Any

import numpy as np
import pandas as pd
from sklearn.base import clone
from sklearn.frozen import FrozenEstimator

from portcast.datasets.stampede2 import NAME as STAMPEDE2
from portcast.files import write_file
from portcast.parameters.comparison import parameter_models
from portcast.parameters.entries import best_entries
from portcast.parameters.explain import explain
from portcast.parameters.figures import SPACE_CAPTION, space_figure
from portcast.parameters.scaling import Forecaster
from portcast.parameters.views import TERMS_CAPTION, best_table
from portcast.report.section import ReportSection
from portcast.report.style import note_figure
from portcast.report.tables import plain_csv
from portcast.stats.encoding import setting_numbers
from portcast.stats.validation import PREDICTION_COLUMNS, Fold, cross_validate, relative_errors
from portcast.studies.parameters.layout import SWEEP_PREFIX, space_file, space_tables
from portcast.studies.parameters.spaces import Space


def study_space(name: str, space: Space, seed: int, left_out: Sequence[str] = ()) -> None:
    predictions, fits, explained = [], [], {}
    for model_name, estimator in parameter_models(seed).items():
        for position, fold in enumerate([*space.folds, *space.curve]):
            model, held_out, fit = _fit_and_score(estimator, space, fold)
            fits.append({"program": name, "model": model_name, "full": position < len(space.folds), **fit})
            if position < len(space.folds):
                predictions.append(held_out.assign(model=model_name, case=space.cases))
            if position == 0 and len(fold.train) == len(space.sample.measured):
                explained[model_name] = model
    labelled = pd.concat(predictions).assign(dataset=space.dataset, device=space.device, program=name)

    sample = space.sample
    model, spline = (
        explained.get(key) or parameter_models(seed)[key].fit(sample.settings, sample.measured)
        for key in ("portcast", "spline")
    )
    residuals = {"fitted": sample.measured / np.exp(spline.residuals_), "residual": spline.residuals_}
    _leave(
        name,
        predictions=labelled[PREDICTION_COLUMNS],
        fits=pd.DataFrame(fits).assign(noise=np.nan if space.noise is None else space.noise),
        regression=pd.DataFrame({"program": name, "formula": spline.formula("seconds")} | residuals),
    )
    datasets = [STAMPEDE2] if space.dataset == STAMPEDE2 else []
    with ReportSection(f"parameters_{name}", "parameters", _title(name), datasets) as section:
        for line in left_out:
            section.leave_out(line)
        section.figure(
            f"parameters_{name}", space_figure(sample, "time (s)"), f"{space.description} {SPACE_CAPTION}"
        )
        section.table(
            f"parameters_{name}_correlations",
            explain(model, sample, seed).round(4),
            "Importance is the share of the change in portcast's prediction when one parameter is redrawn. "
            "Strength is Spearman's rho squared, allowing a U shape; it sets the spline's number of knots.",
        )
        section.table(f"parameters_{name}_terms", spline.significance(), TERMS_CAPTION)
        if name.startswith(SWEEP_PREFIX):
            section.table(
                f"parameters_{name}_best",
                best_table(best_entries(Forecaster(model, []), sample, maximize=False)),
                "The fastest settings by portcast's prediction, in seconds, with a 90% interval for one run.",
            )


def leave_out_space(name: str, reason: str, left_out: Sequence[str] = ()) -> None:
    """The rule has promised its outputs, so each is written empty, with the reason."""
    _leave(name, **dict.fromkeys(("predictions", "fits", "regression"), pd.DataFrame(columns=["program"])))
    note = f"The space {name} is left out: {reason.rstrip('.')}. `snakemake parameters` makes missing runs."
    with ReportSection(f"parameters_{name}", "parameters", _title(name)) as section:
        for line in (*left_out, note):
            section.leave_out(line)
        section.figure(f"parameters_{name}", note_figure("Too few runs to draw."), note)
        for table in space_tables(name):
            section.table(table, pd.DataFrame(columns=["too few runs"]), "")


def _title(name: str) -> str:
    return f"The parameter space of {name}"


def _leave(name: str, **tables: pd.DataFrame) -> None:
    for stem, table in tables.items():
        write_file(Path(space_file(name, f"{stem}.csv")), plain_csv(table))


def _fit_and_score(estimator: Any, space: Space, fold: Fold) -> tuple[Any, pd.DataFrame, dict[str, float]]:
    settings, measured = space.runs.settings, space.runs.measured
    start = time.process_time()
    model = clone(estimator).fit(settings.iloc[fold.train], measured.iloc[fold.train])
    seconds = time.process_time() - start
    held_out = cross_validate(FrozenEstimator(model), settings, measured, [fold])
    fit = {
        "samples": setting_numbers(settings.iloc[fold.train]).max() + 1,
        "median_error": relative_errors(held_out).median(),
        "fit_seconds": seconds,
    }
    return model, held_out, fit
