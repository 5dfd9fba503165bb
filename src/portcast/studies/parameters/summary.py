"""The comparison across spaces: errors, their distributions, learning curves, time to fit and formulas."""

from math import ceil
from typing import Any

import pandas as pd
from matplotlib.figure import Figure

from portcast.datasets.stampede2 import NAME as STAMPEDE2
from portcast.parameters.comparison import FOLDS, error_summary
from portcast.parameters.figures import (
    RESIDUAL_CAPTION,
    draw_error_distributions,
    draw_residuals,
    plain_log_ticks,
)
from portcast.report.contents import Score, Scored
from portcast.report.section import ReportSection
from portcast.report.style import new_figure, note_figure
from portcast.stats.validation import PREDICTION_COLUMNS, relative_errors
from portcast.studies.parameters.layout import (
    PUBLISHED,
    SUMMARY_FIGURES,
    SUMMARY_TABLES,
    SWEEP_PREFIX,
    space_file,
)

PAPER_PERCENT = 2.2, 10.5
PAPER = "-".join(map(str, PAPER_PERCENT))
TITLE = "Models over a parameter space"
PANEL_INCHES = (2.9, 2.4)
PROTOCOL = (
    "Relative error on runs that were not fitted. A stampede2 program is fitted on random draws of its "
    f"published runs and scored on upstream's test rows; a space measured here is scored in {FOLDS} folds. "
    "The lowest and highest are those of the draws or folds. The noise is the median error that the "
    "scatter between repeats makes alone, where there are repeats. The power law is the trivial baseline. "
    "The paper's figures are for other programs (SMG2000 and HPL) on other machines."
)


def summarise(spaces: list[str]) -> None:
    predictions, fits, regression = (_gather(spaces, stem) for stem in ("predictions", "fits", "regression"))
    published = [space for space in spaces if space in PUBLISHED]
    with ReportSection("parameters", "parameters", TITLE, [STAMPEDE2] if published else []) as section:
        if not published:
            section.leave_out(f"The six published parameter spaces need the {STAMPEDE2} data set.")
        section.predictions("parameters", predictions.reindex(columns=PREDICTION_COLUMNS))
        if predictions.empty:
            note = "No space has enough runs yet."
            for name in SUMMARY_TABLES:
                section.table(name, pd.DataFrame(columns=["too few runs"]), note)
            for name in SUMMARY_FIGURES:
                section.figure(name, note_figure(note), note)
            return

        errors, curves = error_table(predictions, fits), learning_curves(predictions, fits)
        _score(section, errors)
        section.table("parameters_errors", errors, PROTOCOL)
        section.figure(
            "parameters_errors", _error_figure(predictions), "The distribution of each model's error."
        )
        learning = "Median error against the number of sampled settings. All but the last rest on one draw."
        section.figure("parameters_learning", _learning_figure(curves), learning)
        section.table("parameters_learning", curves, f"{learning} In per cent.")
        seconds = fits[fits.full].pivot_table("fit_seconds", "program", "model", "median", sort=False)
        section.table(
            "parameters_fit_seconds",
            seconds.reset_index(),
            "Processor seconds to fit one model. Unlike the other tables, this differs from run to run.",
        )
        section.table(
            "parameters_formulas",
            regression[["program", "formula"]].drop_duplicates(),
            "The regressions. rcs(x, k) is a restricted cubic spline with k knots, and a:b is a product.",
        )
        section.figure("parameters_residuals", _residual_figure(regression), RESIDUAL_CAPTION)


def error_table(predictions: pd.DataFrame, fits: pd.DataFrame) -> pd.DataFrame:
    folds = fits[fits.full].groupby(["program", "model"])
    lines = []
    for (dataset, program, model), rows in predictions.groupby(["dataset", "program", "model"], sort=False):
        summary, each = error_summary(rows), folds.get_group((program, model))
        lines.append(
            {
                "dataset": dataset,
                "program": program,
                "model": model,
                "samples": round(each.samples.median()),
                "scored": len(rows),
                "median error (%)": 100 * summary["median_error"],
                "lowest": 100 * each.median_error.min(),
                "highest": 100 * each.median_error.max(),
                "noise (%)": 100 * each.noise.iloc[0],
                "90th percentile (%)": 100 * summary["p90_error"],
                "inside 90% interval (%)": 100 * summary["coverage"],
                "paper's median (%)": PAPER,
            }
        )
    return pd.DataFrame(lines)


def learning_curves(predictions: pd.DataFrame, fits: pd.DataFrame) -> pd.DataFrame:
    """One row for each program and number of samples, one column for each model."""
    keys = ["program", "model"]
    pooled = predictions.assign(error=relative_errors(predictions)).groupby(keys).error.median()
    last = fits[fits.full].groupby(keys).samples.median().round().to_frame().assign(median_error=pooled)
    points = pd.concat([fits[~fits.full], last.reset_index()]).astype({"samples": int})
    curves = 100 * points.pivot_table("median_error", ["program", "samples"], "model")
    return curves.loc[fits.program.unique(), fits.model.unique()].reset_index()


def _gather(spaces: list[str], stem: str) -> pd.DataFrame:
    tables = [pd.read_csv(space_file(space, f"{stem}.csv"), dtype={"device": str}) for space in spaces]
    return pd.concat([table for table in tables if len(table)] or tables, ignore_index=True)


def _score(section: ReportSection, errors: pd.DataFrame) -> None:
    for dataset, rows in errors[~errors.program.str.startswith(SWEEP_PREFIX)].groupby("dataset", sort=False):
        medians = rows.pivot_table("median error (%)", "program", "model", sort=False)
        note = "The paper modelled other programs, on other machines."
        if (noise := rows["noise (%)"]).notna().all():
            note += f" The scatter between repeated runs alone makes an error of up to {noise.max():.1f}%."
        section.score(
            Score(
                measure="The time at settings that were not sampled (median error)",
                unit="% error",
                cases=[
                    Scored(platforms=[], case=str(program), ours=one["portcast"], baseline=one["power law"])
                    for program, one in medians.iterrows()
                ],
                rule="a power law",
                datasets=[dataset] if dataset == STAMPEDE2 else [],
                paper_range=PAPER_PERCENT,
                note=note,
            )
        )


def _grid(table: pd.DataFrame, panels_each: int = 1) -> tuple[Figure, list[tuple[pd.DataFrame, Any]]]:
    """A figure, and each program's rows with its titled panels."""
    programs = list(table.groupby("program", sort=False))
    count = len(programs) * panels_each
    columns = min(count, 4)
    figure, panels = new_figure(ceil(count / columns), columns, panel_inches=PANEL_INCHES)
    for panel in panels[count:]:
        panel.remove()
    for position in range(count):
        panels[position].set_title(programs[position // panels_each][0])
    return figure, [(rows, panels[i * panels_each :][:panels_each]) for i, (_, rows) in enumerate(programs)]


def _with_legend(figure: Figure) -> Figure:
    figure.legend(*figure.axes[0].get_legend_handles_labels(), loc="outside upper center", ncols=4)
    return figure


def _error_figure(predictions: pd.DataFrame) -> Figure:
    figure, programs = _grid(predictions)
    for rows, (panel,) in programs:
        draw_error_distributions(panel, rows)
    return _with_legend(figure)


def _learning_figure(curves: pd.DataFrame) -> Figure:
    figure, programs = _grid(curves)
    for rows, (panel,) in programs:
        errors = rows.drop(columns=["program", "samples"]).clip(lower=0.01)
        panel.loglog(rows.samples, errors, "o-", markersize=3, label=list(errors.columns))
        plain_log_ticks(panel.xaxis, rows.samples.to_numpy())
        plain_log_ticks(panel.yaxis, errors.to_numpy())
        panel.set(xlabel="sampled settings", ylabel="median error (%)")
    return _with_legend(figure)


def _residual_figure(regression: pd.DataFrame) -> Figure:
    figure, programs = _grid(regression, panels_each=2)
    for rows, (against_fitted, against_normal) in programs:
        draw_residuals(against_fitted, against_normal, rows.fitted.to_numpy(), rows.residual.to_numpy())
        against_fitted.set_xlabel("fitted time (s)")
    return figure
