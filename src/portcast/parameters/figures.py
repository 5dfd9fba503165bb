"""Figures of one parameter space, for the study and for the page of `portcast fit`."""

from math import ceil

import numpy as np
import pandas as pd
from matplotlib.axes import Axes
from matplotlib.axis import Axis
from matplotlib.figure import Figure
from matplotlib.ticker import FuncFormatter, LogLocator, NullLocator
from scipy import stats
from scipy.cluster import hierarchy

from portcast.parameters.explain import clustering, correlations
from portcast.parameters.runs import Runs
from portcast.parameters.scaling import FORECAST_FACTORS, HeldOutLaw
from portcast.report.style import GREY, PALETTE, label, new_figure
from portcast.stats.encoding import Floats
from portcast.stats.validation import relative_errors

MOST_POINTS = 1500
MOST_ASSOCIATIONS = 10
MOST_GROUPS = 10
DOTS = {"s": 5, "alpha": 0.35, "linewidths": 0}

SPACE_CAPTION = (
    "The dendrogram joins the parameters and the response at their squared Spearman correlation. "
    "The bars correlate each numeric parameter with the response. The other panels show the runs against one "
    "parameter each, the strongest first, with their median and quartiles."
)
RESIDUAL_CAPTION = (
    "Residuals of the spline regression against its fitted values, and against a normal distribution, "
    "which its F tests and intervals assume."
)


def plain_log_ticks(axis: Axis, values: Floats) -> None:
    """Ticks like 0.2 and 50 for a logarithmic axis. They also draw far faster than powers of ten."""
    decades = np.log10(values.max() / values.min())
    steps = (1, 2, 3, 5, 7) if decades < 0.8 else (1, 2, 5) if decades < 1.7 else (1,)
    axis.set_major_locator(LogLocator(subs=steps, numticks=6 if decades < 4 else 4))
    axis.set_minor_locator(NullLocator())
    axis.set_major_formatter(FuncFormatter(lambda value, _: f"{value:g}"))


def space_figure(runs: Runs, response: str) -> Figure:
    """`response` names the target, with its unit."""
    table = correlations(runs).sort_values("strength", ascending=False, kind="stable")
    shown = table.parameter.head(MOST_ASSOCIATIONS)
    count = 2 + len(shown)
    columns = count if count <= 4 else 3 if count in (5, 6, 9) else 4
    height = max(2.5, 0.13 * len(table))
    figure, panels = new_figure(ceil(count / columns), columns, panel_inches=(2.9, height))
    _dendrogram(panels[0], runs)
    _correlation_bars(panels[1], table.dropna(), str(runs.measured.name))
    for panel, name in zip(panels[2:], shown, strict=False):
        _association(panel, runs.settings[name], runs.measured)
        panel.set(xlabel=_short(name), ylabel=_short(response))
    for panel in panels[count:]:
        panel.remove()
    return figure


def law_figure(laws: list[tuple[str, HeldOutLaw]], response: str) -> Figure:
    """A panel for each titled law and each of its scales. Runs at other values of the rest are grey."""
    wanted = [(title, law, scale) for title, law in laws for scale in law.scales]
    columns = min(len(wanted), 4)
    figure, panels = new_figure(ceil(len(wanted) / columns), columns, panel_inches=(3.2, 2.6))
    for panel, (title, law, scale) in zip(panels, wanted, strict=False):
        values, largest = law.settings[scale], law.largest_setting
        along = np.geomspace(values.min(), max(FORECAST_FACTORS) * values.max(), 60)
        line = pd.DataFrame(largest | {scale: along})
        low, high = law.model.predict_interval(line)
        panel.fill_between(along, low, high, alpha=0.2, linewidth=0)
        panel.plot(along, law.model.predict(line))
        on_line = (law.settings == pd.Series(largest)).drop(columns=scale).all(axis=1)
        for rows, colour in ((~on_line, GREY), (on_line, PALETTE[3])):
            panel.scatter(values[rows][:MOST_POINTS], law.measured[rows][:MOST_POINTS], s=8, color=colour)
        panel.set(
            xscale="log", yscale="log", xlabel=_short(scale), ylabel=_short(response), title=_short(title)
        )
        plain_log_ticks(panel.xaxis, along)
        plain_log_ticks(panel.yaxis, np.r_[low, high, law.measured])
    for panel in panels[len(wanted) :]:
        panel.remove()
    return figure


def draw_residuals(against_fitted: Axes, against_normal: Axes, fitted: Floats, residuals: Floats) -> None:
    """`residuals` are ln(measured / fitted)."""
    every = ceil(len(fitted) / MOST_POINTS)
    against_fitted.scatter(fitted[::every], residuals[::every], **DOTS)  # type: ignore[arg-type]
    against_fitted.axhline(0, color=GREY, linewidth=0.8)
    against_fitted.set(xscale="log", ylabel="ln(measured / fitted)")
    plain_log_ticks(against_fitted.xaxis, fitted)
    normal, ordered = stats.probplot(residuals[::every] / (residuals.std() or 1), fit=False)
    against_normal.scatter(normal, ordered, **DOTS)  # type: ignore[arg-type]
    against_normal.axline((0, 0), slope=1, color=GREY, linewidth=0.8)
    against_normal.set(xlabel="normal quantile", ylabel="standardised residual")


def residual_figure(fitted: Floats, residuals: Floats, response: str) -> Figure:
    figure, panels = new_figure(1, 2)
    draw_residuals(panels[0], panels[1], fitted, residuals)
    panels[0].set_xlabel(f"fitted {_short(response)}")
    return figure


def draw_error_distributions(panel: Axes, held_out: pd.DataFrame) -> None:
    """The share of held-out runs within each relative error, for each model."""
    errors = {model: relative_errors(rows) for model, rows in held_out.groupby("model", sort=False)}
    shares = np.linspace(0, 1, 201)
    for model, values in errors.items():
        panel.plot(100 * np.quantile(values, shares), 100 * shares, label=model)
    limit = max(100 * float(np.median([np.quantile(values, 0.95) for values in errors.values()])), 0.1)
    panel.set(xlim=(0, limit), ylim=(0, 100), xlabel="relative error (%)", ylabel="runs within it (%)")


def _short(name: str) -> str:
    return label(name if len(name) <= 24 else f"{name[:21]}...")


def _dendrogram(panel: Axes, runs: Runs) -> None:
    names = [*runs.settings.columns, str(runs.measured.name)]
    tree = hierarchy.dendrogram(clustering(runs), no_plot=True)
    for positions, distances in zip(tree["icoord"], tree["dcoord"], strict=True):
        panel.plot(1 - np.array(distances), positions, color=PALETTE[0])
    panel.set_yticks(5 + 10 * np.arange(len(names)), [_short(names[leaf]) for leaf in tree["leaves"]])
    panel.set(xlim=(1, -0.03), xlabel="similarity (Spearman \N{GREEK SMALL LETTER RHO}\N{SUPERSCRIPT TWO})")
    panel.grid(False, axis="y")


def _correlation_bars(panel: Axes, table: pd.DataFrame, target: str) -> None:
    positions = np.arange(len(table))
    panel.barh(positions - 0.2, table.pearson, 0.4, label="Pearson", color=PALETTE[1])
    panel.barh(positions + 0.2, table.spearman, 0.4, label="Spearman", color=PALETTE[0])
    panel.set_yticks(positions, [_short(name) for name in table.parameter])
    panel.set(
        xlim=(-1, 1), ylim=(max(len(table), 1) - 0.4, -0.6), xlabel=f"correlation with {_short(target)}"
    )
    panel.legend(loc="lower center", bbox_to_anchor=(0.5, 0.98), ncols=2, frameon=False, columnspacing=0.8)


def _association(panel: Axes, column: pd.Series, measured: pd.Series) -> None:
    if pd.api.types.is_numeric_dtype(column):
        position = column.astype(float)
        many = column.nunique() > MOST_GROUPS
        groups = pd.qcut(position.rank(), MOST_GROUPS, labels=False, duplicates="drop") if many else position
        if position.min() > 0 and position.max() > 10 * position.min():
            panel.set_xscale("log")
            plain_log_ticks(panel.xaxis, position.to_numpy())
        elif column.nunique() <= 5:
            panel.set_xticks(column.unique())
        style = "o-"
    else:
        levels = measured.groupby(column).median().sort_values().index
        groups = position = column.map({level: place for place, level in enumerate(levels)})
        crowded = sum(len(level) + 1 for level in levels) > 36
        every = ceil(len(levels) / 16)
        panel.set_xticks(range(len(levels))[::every], map(_short, levels[::every]), rotation=90 * crowded)
        panel.set_xlim(-0.5, len(levels) - 0.5)
        style = "o"
    every = ceil(len(column) / MOST_POINTS)
    panel.scatter(position.iloc[::every], measured.iloc[::every], color=GREY, **DOTS)  # type: ignore[arg-type]
    low, median, high = (measured.groupby(groups).quantile(share) for share in (0.25, 0.5, 0.75))
    panel.errorbar(position.groupby(groups).median(), median, [median - low, high - median], fmt=style, ms=3)
    panel.set_yscale("log")
    plain_log_ticks(panel.yaxis, measured.to_numpy())
